import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from oddsmith.app.tables.doubts import doubts
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.errors import InputError

ROWS = [["None", "1.488"], ["low dose", "2.349"], ["höch", "-0.565"], ["None", "1.25"], ["höch", "3"]]


def written(separator=",", mark=".", end="\n", before="", under="", after="", pad=""):
    lines = [separator.join(pad + cell.replace(".", mark) + pad for cell in row) + end for row in ROWS]
    return before + f"group{separator}score{end}" + under + "".join(lines) + after


SAVED = {
    "plain": written().encode(),
    "byte order mark": written(end="\r\n").encode("utf-8-sig"),
    "European Excel": written(";", ",", "\r\n").encode("cp1252"),
    "Unicode text": written("\t", end="\r\n").encode("utf-16"),
    "tabs and decimal commas": written("\t", ",").encode(),
    "old Mac line ends": written(end="\r").encode(),
    "declared separator": written(";", ",", before="sep=;\n").encode(),
    "title rows": written(before="Pilot study,\n,\n").encode(),
    "comment lines": written(before="# exported 2026, by hand\n").encode(),
    "Qualtrics": written(under='Which group?,How well?\n"{""ImportId"":""Q1""}","{""ImportId"":""Q2""}"\n').encode(),
    "trailing separators": written(end=",\n").encode(),
    "empty rows": written(end="\n\n", after=",\n").encode(),
    "spaces": written(pad="\u00a0 ").encode(),
    "totals": written(after="Total,7.522\n").encode(),
    "remark": written(after="\nSource: lab 2\n").encode(),
    "dashes under the names": written(under=",-\n").encode(),
    "a rule under the names": written(under="-----,-----\n").encode(),
    "fenced": written(before="```csv\n", after="```\n").encode(),
    "Word's minus": written().replace("-", "−").encode(),
    "decomposed accent": written().replace("ö", "o\u0308", 1).encode(),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_table(content):
    table = read_table(content)
    levels, codes = table.column("group").labels
    assert list(table.columns) == ["group", "score"]
    assert [levels[code] for code in codes] == [row[0] for row in ROWS]
    assert table.column("score").numbers().tolist() == [float(row[1]) for row in ROWS]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("g;y\na;0,512\na;1,250\nb;2,5", [0.512, 1.25, 2.5]),
        ("g;y\na;1,250\nb;2,500", [1.25, 2.5]),
        ("g;y\na;1.250,5\nb;2", [1250.5, 2]),
        ("g;y\na;1.250\nb;2.500", [1.25, 2.5]),
        ('g,y\na,"1,250.5"\nb,2', [1250.5, 2]),
        ('g,y\na,"1,5"\nb,2', [1.5, 2]),
        ("y\n1,5\n2,25", [1.5, 2.25]),
        ('"g" "y"\n"a b" 1\n"c" 2', [1, 2]),
        ('"","y"\n"1",4\n"2",5', [4, 5]),
        ("x,y\nms,kg\n1,2\n3,4", [2, 4]),
        ("g,y\na,NA\na,\nb,#DIV/0!\nb,.\nb,2", [np.nan] * 4 + [2]),
        ("x,y\n" + "1,2\n2,3\n" * 4 + "12,20", [2, 3] * 4),
    ],
)
def test_numbers(text, expected):
    np.testing.assert_array_equal(read_table(text.encode()).column("y").numbers(), expected)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"g,y\na,1\n\nb,oops\nb,3", "Row 4 of “y” holds “oops”"),
        (b"g,y\na,1\nb,inf", "Row 3 of “y” holds “inf”"),
        (b'g,y\na,"1,250"\nb,987', "Row 2 of “y” holds “1,250”.*decimals or thousands"),
        (b"g;y\na;987\nb;1.250", "Row 3 of “y” holds “1.250”.*decimals or thousands"),
        (b"x;y\n0,5;1.250\n0,7;2.500", "decimals or thousands"),
        (b"g,y\na,1\nb,2,5\nb,3", "Row 3 has more cells"),
        (b"g,y\n" + b"a,1\n" * 300 + b"b,2,5,6\n", "Row 302 has more cells"),
        (b'g,y\na,1\n"b,2\nb,3', "quotation mark"),
        (b"a,1\nb,2\na,3", "values, not names"),
        (b"g,y\n", "no data"),
        (b" \n", "empty"),
        (b"", "empty"),
        (b"PK\x03\x04 a workbook", "damaged"),
        (bytes(range(256)), "Save it as"),
    ],
)
def test_what_is_unclear_gets_a_message(content, words):
    with pytest.raises(InputError, match=words):
        read_table(content).column("y").numbers()


def test_na_is_a_group_unless_the_numbers_use_it_for_missing():
    assert read_table(b"g,y\nNA,1\nEU,2").column("g").labels[0] == ["NA", "EU"]
    table = read_table(b"g,y\nNA,1\nEU,2\nEU,NA")
    assert table.column("g").labels[0] == ["EU"]
    assert "read as missing" in table.notes[0]


def test_doubtful_values_are_pointed_out():
    table = read_table(b"g,y,y\nControl,1,1\ncontrol,2,1\nb,3,1\nb,-99,1")
    notes = " ".join(table.notes + [doubt.message for doubt in doubts(table)])
    assert "“Control” and “control” are separate groups" in notes
    assert "-99 in “y” counts as a value" in notes
    assert "Two columns are called “y”" in notes


@given(
    st.lists(st.floats(-1e6, 1e6).map(lambda value: round(value, 4)), min_size=2, max_size=8),
    st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", ","), ("\t", ".")]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_numbers_survive_every_dialect(values, dialect, encoding):
    separator, mark = dialect
    text = f"größe{separator}y\n" + "".join(f"é{separator}{value:.4f}\n".replace(".", mark) for value in values)
    table = read_table(text.encode(encoding))
    assert table.column("y").numbers() == pytest.approx(values, rel=1e-14)
    assert table.column("größe").labels[0] == ["é"]
