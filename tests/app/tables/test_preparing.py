import numpy as np
import pandas as pd
import pytest
from helpers import example, linear, log_bfs, record, run

from oddsmith.app.plots import rows
from oddsmith.app.spec import parse
from oddsmith.app.tables.doubts import doubts
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.tables.preparing import prepared
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.errors import InputError

SURVEY = b"id,g,a,b\n1,x,1,5\n2,y,2,4\n3,z,,2\n4,x,5,1\n5,,4,4\n"


def table(content, *steps, **reading):
    preparation = parse(Preparation, {"steps": steps, "reading": reading})
    return prepared(read_table(content, preparation.reading), preparation)


def cells(found, name):
    column = found.column(name)
    if column.values is not None:
        return [None if np.isnan(value) else value for value in column.values.tolist()]
    return [column.labels[0][code] if code >= 0 else None for code in column.labels[1]]


@pytest.mark.parametrize(
    ("step", "name", "expected", "removed"),
    [
        ({"step": "missing", "columns": ["a", "g"], "codes": [5, "z"]}, "a", [1, 2, None, None, 4], 0),
        ({"step": "missing", "columns": ["g"], "codes": ["z"]}, "g", ["x", "y", None, "x", None], 0),
        ({"step": "filter", "column": "a", "keep": ">=", "value": "2"}, "id", [2, 4, 5], 2),
        ({"step": "filter", "column": "g", "keep": "!=", "value": "x"}, "id", [2, 3, 5], 2),
        ({"step": "levels", "column": "g", "names": {"y": "x", "z": None}}, "g", ["x", "x", "x", None], 1),
        ({"step": "levels", "column": "b", "names": {"1": "no", "2": "no"}}, "b", ["5", "4", "no", "no", "4"], 0),
        ({"step": "kind", "column": "a", "kind": "text"}, "a", ["1", "2", None, "5", "4"], 0),
        ({"step": "rename", "column": "b", "name": "c"}, "c", [5, 4, 2, 1, 4], 0),
        (
            {"step": "mean", "name": "m", "columns": ["a"], "reversed": ["b"], "scale": [1, 5]},
            "m",
            [1, 2, None, 5, 3],
            0,
        ),
        ({"step": "mean", "name": "m", "columns": ["a", "b"], "at_least": 1}, "m", [3, 3, 2, 3, 4], 0),
        ({"step": "difference", "name": "d", "first": "a", "second": "b"}, "d", [-4, -2, None, 4, 0], 0),
        ({"step": "log", "name": "l", "column": "b"}, "l", np.log([5, 4, 2, 1, 4]).tolist(), 0),
        ({"step": "median_split", "name": "s", "column": "a"}, "s", ["low", "low", None, "high", "high"], 0),
    ],
)
def test_each_step(step, name, expected, removed):
    found = table(SURVEY, step)
    assert (cells(found, name), found.steps[0].removed) == (expected, removed)


def test_levels_keep_their_order_and_lose_the_unused():
    steps = (
        {"step": "levels", "column": "g", "order": ["z", "y"]},
        {"step": "filter", "column": "id", "keep": "!=", "value": 2},
    )
    assert table(SURVEY, *steps).column("g").sorted_levels == ["z", "x"]


@pytest.mark.parametrize(
    ("step", "words"),
    [
        ({"step": "filter", "column": "g", "keep": "=", "value": "X"}, "“g” has no “X”"),
        ({"step": "filter", "column": "g", "keep": "<", "value": "x"}, "holds text"),
        ({"step": "filter", "column": "a", "keep": ">", "value": 9}, "No row would be left"),
        ({"step": "mean", "name": "m", "reversed": ["a"]}, "lowest and highest"),
        (
            {"step": "mean", "name": "m", "reversed": ["a"], "scale": [1, 4]},
            "Row 5 of “a” holds 5, which is off the scale",
        ),
        ({"step": "log", "name": "a", "column": "b"}, "There is a column “a” already"),
        ({"step": "rename", "column": "nope", "name": "c"}, r"Step 1 \(rename\): The data have no column “nope”"),
        ({"step": "log", "column": "b"}, "Check name"),
    ],
)
def test_a_step_that_cannot_be_done(step, words):
    with pytest.raises(InputError, match=words):
        table(SURVEY, step)


@pytest.mark.parametrize(
    ("content", "offer", "expected"),
    [
        (b"y\n1\n2\n4\n999", "Declare “999” missing", [1, 2, 4, None]),
        (b"y\n1\n2\n4\n-99\n999", "Declare “-99” missing", [1, 2, 4, None, 999]),
        (b"g;y\na;1,5\na;absent\nb;2", "Declare “absent” missing", [1.5, None, 2]),
        (b"y\n1\n2\nother", "These are labels", ["1", "2", "other"]),
        (b"y\nControl\ncontrol\ncontrol\nb", "Merge as “control”", ["control"] * 3 + ["b"]),
        (b'g,y\na,"1,250"\nb,987', "It is 1.25", [1.25, 987]),
        (b'g,y\na,"1,250"\nb,987', "It is 1250", [1250, 987]),
    ],
)
def test_each_doubt_offers_its_cure(content, offer, expected):
    offers = {label: step for doubt in doubts(table(content)) for label, step in doubt.offers.items()}
    assert cells(table(content, offers[offer]), "y") == expected


def test_a_stray_word_is_named_by_its_row_in_the_file_and_goes_with_it():
    content, keep = b"id,y\n1,1\n2,oops\n3,late\n4,2\n5,3", {"step": "filter", "column": "id", "keep": "!="}
    assert "Row 4 of “y” holds “late”" in doubts(table(content, {**keep, "value": 2}))[0].message
    assert cells(table(content, {**keep, "value": 2}, {**keep, "value": 3}), "y") == [1, 2, 3]


@pytest.mark.parametrize(
    ("content", "reading", "expected"),
    [
        (b"g,y\na,1\nb,2\nc,3", {"first_row": 3, "last_row": 3}, [2]),
        (b"x,z\ng,y\n1,1\n2,2", {"header_row": 2}, [1, 2]),
        (b"g;y\na;1,250\nb;2,500", {"decimal": "."}, [1250, 2500]),
        (b"g,h;y\na,b;1\nc,d;2", {"separator": ";"}, [1, 2]),
        ("y\nłódź\nb".encode("cp1250"), {"encoding": "cp1250"}, ["łódź", "b"]),
        (b"y,x\nNA,1\nEU,2", {"na_labels": "missing"}, [None, "EU"]),
        (b"g,y\na,1\nb,2\nc,4\nTotal,7", {"summary_rows": "cases"}, [1, 2, 4, 7]),
    ],
)
def test_each_decision_of_the_reader_can_be_changed(content, reading, expected):
    found = table(content, **reading)
    assert cells(found, "y") == expected
    assert found.steps[0].text.startswith("Read with")


def test_subtotals_are_no_cases_but_a_group_called_average_is():
    blocks = "g,y\n" + "a,1\na,2\na,4\na,4\nMean,2.75\nSD,1.5\n" + "b,3\nb,5\nb,6\nb,6\nMean,5\nSD,1.41\n"
    assert cells(table(blocks.encode()), "g") == list("aaaabbbb")
    assert table(b"g,y\nlow,1\nlow,3\naverage,2\naverage,5\nhigh,7\nhigh,6\nhigh,8").rows == 7


CHILDREN = example("orthodont").assign(subject=range(27))
LEVELS = {
    "age8": ["early", "first"],
    "age10": ["early", "second"],
    "age12": ["late", "first"],
    "age14": ["late", "second"],
}
LONG = CHILDREN.melt(["subject", "sex"], var_name="age").sample(frac=1, random_state=1)
LONG[["phase", "visit"]] = LONG.age.map(LEVELS).tolist()
WIDEN = {"step": "widen", "subject": "subject", "within": ["age"], "value": "value"}
LABEL = {"step": "within", "factors": ["phase", "visit"], "columns": LEVELS}
AGES = " ".join(LEVELS)


def test_long_form_gives_the_result_of_wide_form():
    text, gone = "age8 < age10 < age12; Male:age14 > Female:age14", (LONG.subject == 3) & (LONG.age == "age10")
    order = {"step": "levels", "column": "sex", "order": ["Male", "Female"]}
    long = run(linear(AGES, "sex"), text, LONG[~gone], steps=[WIDEN, order])
    wide = run(linear(AGES, "sex"), text, CHILDREN.drop(3), steps=[order])
    assert log_bfs(long) == pytest.approx(log_bfs(wide), abs=1e-6)
    assert (long.excluded, long.steps[0].removed, long.data_notes) == (1, 0, [])


def test_a_repeated_pair_is_reported_or_averaged():
    twice = pd.concat([LONG, LONG[:1].assign(value=LONG.value[:1] + 2)]).to_csv(index=False).encode()
    with pytest.raises(
        InputError, match=f"Rows 2 and 110 are both subject “{LONG.subject.iloc[0]}” in “{LONG.age.iloc[0]}”"
    ):
        table(twice, WIDEN)
    found = table(twice, {**WIDEN, "average": True})
    assert sum(found.column(name).numbers().sum() for name in LEVELS) == pytest.approx(LONG.value.sum() + 1)


def test_two_within_factors_from_labels_and_from_long_form():
    text = "late > early & late:second - late:first > 0; second = first"
    labelled = run(linear("age14 age8 age12 age10"), text, CHILDREN, steps=[LABEL])
    outcomes = "early_first early_second late_first late_second"
    widened = run(linear(outcomes), text, LONG, steps=[{**WIDEN, "within": ["phase", "visit"]}])
    plain = run(linear(AGES), "age12 + age14 > age8 + age10 & age14 > age12; age10 + age14 = age8 + age12", CHILDREN)
    assert log_bfs(labelled) == pytest.approx(log_bfs(plain)) == log_bfs(widened)
    assert [test.effect for test in labelled.classical.f_tests] == ["phase", "visit", "phase × visit"]
    assert run(linear(AGES), "age8 < early:second", CHILDREN, steps=[LABEL]).parameters[0].name == "early:first"
    with pytest.raises(InputError, match="No outcome is “late:second”"):
        run(linear("age8 age10 age12"), "", CHILDREN, steps=[LABEL])


def test_a_group_that_varies_within_subjects_is_pointed_out():
    assert "“age” varies within one “subject”" in run(linear("value", "age sex"), "age8 < age10", LONG).data_notes[0]
    assert (
        "“phase” varies" in run({"kind": "t_test", "outcomes": ["value"], "factor": "phase"}, data=LONG).data_notes[0]
    )
    assert run(linear("age8", "sex"), data=CHILDREN).data_notes == []


def test_residuals_are_those_of_the_model():
    stored = record(linear("age12 age14", "sex", "age8", separate_slopes=True), data=CHILDREN)
    found = rows.cases(stored, table(CHILDREN.to_csv(index=False).encode()))
    male = (CHILDREN.sex == "Male").to_numpy()
    design = np.column_stack([male, ~male, male * CHILDREN.age8, ~male * CHILDREN.age8])
    assert (found.residuals**2).sum(axis=0) == pytest.approx(np.linalg.lstsq(design, CHILDREN[["age12", "age14"]])[1])
    assert found.adjusted[found.cells == 0].mean(axis=0) == pytest.approx(
        [each.estimate for each in stored.result.parameters[:2]]
    )


def test_steps_through_the_api(client):
    dataset = client.post("/api/datasets", content=SURVEY + b"6,y,999,3\n7,y,3,3\n").json()
    assert dataset["notes"] == [dataset["doubts"][0]["message"]]
    steps = [*dataset["doubts"][0]["offers"].values(), {"step": "levels", "column": "g", "names": {"z": None}}]
    described = client.post(f"/api/datasets/{dataset['id']}/description", json={"steps": steps}).json()
    assert (described["rows"], described["notes"], described["columns"][2]["missing"]) == (6, [], 1)
    spec = {"model": linear("a", "g"), "hypotheses": "x > y", "steps": steps}
    made = client.post("/api/analyses", json={**spec, "dataset": dataset["id"]}).json()
    assert [step["removed"] for step in made["result"]["steps"]] == [0, 1]
    assert "“z” is dropped, which removed 1 row." in client.get(made["url"]).text
    assert [client.get(f"{made['url']}/plots/{kind}.svg").status_code for kind in ("points", "residuals")] == [404] * 2
    assert (
        client.post("/api/analyses", json={**spec, "based_on": made["id"]}).json()["result"]["steps"]
        == made["result"]["steps"]
    )
    assert client.post("/api/analyses", json={**spec, "based_on": made["id"], "steps": []}).status_code == 422
    assert client.post(f"/api/datasets/{dataset['id']}/description", json={}).json()["rows"] == 7
