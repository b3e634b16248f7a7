"""Workbooks, SPSS and Stata files, which the tests write themselves."""

import datetime
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from files import saved
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith.app.tables.preparation import Reading
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.errors import InputError

TABLE = pd.DataFrame({"group": ["None", "low dose", "höch", "None"], "score": [1.25, 987.0, np.nan, -0.000012345]})


def excel(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.merge_cells(row) if isinstance(row, str) else sheet.append(row)
    book.save(file)
    return file.getvalue()


FORMS = ["xlsx", "xls", "ods", "sav", "zsav", "dta", "old.dta"]


def assert_same(table, expected):
    levels, codes = table.column("group").labels
    assert [levels[code] for code in codes] == expected.group.tolist()
    assert table.column("score").numbers() == pytest.approx(expected.score.to_numpy(), rel=1e-14, nan_ok=True)


@pytest.mark.parametrize("form", FORMS)
def test_each_format_gives_the_table(form, tmp_path):
    assert_same(read_table(saved(TABLE, form, tmp_path)), TABLE)


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["a", "b c", "é;", 'say "x"', "None", "a, b"]),
            st.floats(-1e12, 1e12).map(lambda value: round(value, 5)),
        ),
        min_size=2,
        max_size=6,
    ),
    st.sampled_from(FORMS),
)
def test_tables_survive_every_format(tmp_path_factory, rows, form):
    table = pd.DataFrame(rows, columns=["group", "score"])
    assert_same(read_table(saved(table, form, tmp_path_factory.getbasetemp())), table)


@pytest.mark.parametrize("form", FORMS)
def test_a_damaged_file_is_refused(form, tmp_path):
    content = saved(TABLE, form, tmp_path)
    with pytest.raises(InputError, match="damaged"):
        read_table(content[: len(content) // 2])


def test_a_sheet_as_people_lay_it_out():
    rows = [
        ["Pilot study"],
        [],
        [None, "group", "score"],
        [None, "a", 1.5],
        [None, None, "#DIV/0!"],
        [None, "b", " 2 "],
        [None, "b", 3],
        [None, "Total", 6.5],
        "B4:B5",
    ]
    table = read_table(excel(Readme=[["Notes"], ["See the next sheet"]], Data=rows))
    assert_same(table, pd.DataFrame({"group": list("aabb"), "score": [1.5, np.nan, 2, 3]}))
    assert (table.sheets, table.decided.sheet, table.numbers.tolist()) == (["Readme", "Data"], "Data", [4, 5, 6, 7])


def test_a_sheet_can_be_chosen():
    content = excel(One=[["y"], [1], [2]], Two=[["y"], [3], [4]])
    assert read_table(content, Reading(sheet="Two")).column("y").numbers().tolist() == [3, 4]
    with pytest.raises(InputError, match="Its sheets are One and Two"):
        read_table(content, Reading(sheet="Three"))


def test_a_number_that_excel_made_a_date_is_named():
    with pytest.raises(InputError, match="Row 3 of “y” holds “2026-05-01"):
        read_table(excel(Data=[["y"], [1.2], [datetime.date(2026, 5, 1)], [3]])).column("y").numbers()


def test_spss_labels_and_declared_missing_values(tmp_path):
    table = pd.DataFrame({"scale": [1, 4, 7, 99, 2], "arm": [2, 1, 2, 1, 3]})
    labels = {"scale": {1: "never", 7: "always", 99: "no answer"}, "arm": {1: "placebo", 2: "drug", 3: "drug"}}
    content = saved(
        table, "sav", tmp_path, variable_value_labels=labels, missing_ranges={"scale": [{"lo": 90, "hi": 99}]}
    )
    found = read_table(content)
    assert found.column("scale").kind == "number"
    np.testing.assert_array_equal(found.column("scale").numbers(), [1, 4, 7, np.nan, 2])
    assert found.column("arm").sorted_levels == ["placebo", "drug (2)", "drug (3)"]
    assert "declares 1 of the values in “scale” missing" in found.notes[0]
    assert read_table(content, Reading(declared_missing="values")).column("scale").numbers()[3] == 99


def test_stata_labels_and_missing_values(tmp_path):
    options = {"variable_value_labels": {"arm": {1: "placebo", 2: "drug"}}, "missing_user_values": {"arm": ["a"]}}
    column = read_table(saved(pd.DataFrame({"arm": [2, 1, "a"]}), "dta", tmp_path, **options)).column("arm")
    assert (column.labels[0], column.labels[1].tolist()) == (["placebo", "drug"], [1, 0, -1])


def test_what_is_past_the_limits_is_refused():
    file = io.BytesIO()
    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("sheet", "w") as part,
    ):
        for _ in range(201):
            part.write(bytes(10**6))
    wide = ",".join(f"c{index}" for index in range(5001)).encode() + b"\n" + b"1," * 5000 + b"1"
    for content, words in [
        (file.getvalue(), "Unpacked"),
        (wide, "5,001 columns"),
        (excel(Empty=[]), "is empty"),
        (b"%PDF-1.4", "cannot be read"),
    ]:
        with pytest.raises(InputError, match=words):
            read_table(content)


@pytest.mark.parametrize("form", ["xlsx", "ods"])
def test_a_label_in_merged_cells_belongs_to_each_of_its_rows(form, tmp_path):
    table = pd.DataFrame({"group": [*"aaabb"], "case": [*"vwxyz"], "score": [1, 2, 3, 4, 5]})
    table.set_index(["group", "case"]).to_excel(path := tmp_path / f"data.{form}", startrow=2, startcol=1)
    found = read_table(path.read_bytes())
    levels, codes = found.column("group").labels
    assert [levels[code] for code in codes] == [*"aaabb"] and "merged cells" in found.notes[-1]
