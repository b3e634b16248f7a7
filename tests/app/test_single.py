"""t tests and correlations from rows and from means, with their curves, through each interface."""

import json
import math

import numpy as np
import pytest
from helpers import correlation, example, record, run, simulated, t_test
from scipy import stats

from oddsmith.app import analysis, single
from oddsmith.app.cli import main
from oddsmith.app.gallery import FOLDER
from oddsmith.app.plots import catalogue
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.errors import InputError

PAIRED = {"kind": "t_test", "outcomes": ["drug2"], "paired_with": ["drug1"]}
TWO = {"kind": "t_test", "outcomes": ["len"], "factor": "supp"}
SEVERAL = {"kind": "t_test", "outcomes": ["age8", "age14"], "factor": "sex"}


# BayesFactor 0.9.12-4.4: ttestBF and correlationBF with their defaults.
@pytest.mark.parametrize(
    ("model", "data", "prior", "expected"),
    [
        (PAIRED, "sleep", None, 2.848327),
        ({"kind": "t_test", "outcomes": ["drug1"], "test_value": 0.5}, "sleep", None, -1.091638),
        (TWO, "tooth_growth", None, 0.181285),
        (
            {"kind": "correlation", "variables": ["age8", "age14"]},
            "orthodont",
            {"family": "beta", "width": 1 / 3},
            3.656007,
        ),
    ],
)
def test_bayes_factor_package(model, data, prior, expected):
    assert run(model, data=example(data), prior=prior).test.log_bf_10 == pytest.approx(expected, abs=1e-4)


def measure(name, values):
    return {"name": name, "n": len(values), "mean": values.mean(), "sd": values.std()}


def test_rows_means_and_t_agree():
    sleep, teeth = example("sleep"), example("tooth_growth")
    juice, vitamin = (teeth.len[teeth.supp == name] for name in ("OJ", "VC"))
    pair = {"groups": [measure("b", sleep.drug2), measure("a", sleep.drug1)], "correlation": sleep.corr().iloc[0, 1]}
    for model, data, means, classical, sizes in [
        (PAIRED, sleep, pair, stats.ttest_rel(sleep.drug2, sleep.drug1), [10]),
        (
            TWO,
            teeth,
            {"groups": [measure("a", juice), measure("b", vitamin)]},
            stats.ttest_ind(juice, vitamin),
            [30, 30],
        ),
    ]:
        tests = [run(model, data=data), run({"kind": "t_test", **means}), run(t_test(classical.statistic, *sizes))]
        assert [each.test.log_bf_plus_0 for each in tests] == pytest.approx([tests[2].test.log_bf_plus_0] * 3)
        assert tests[0].test.sample.p == pytest.approx(classical.pvalue)


def test_the_direction_follows_the_levels_and_not_the_rows():
    teeth = example("tooth_growth")
    usual, reversed_rows = (run(TWO, data=rows).test for rows in (teeth, teeth[::-1].assign(len=teeth.len + 1e9)))
    swapped = run({**TWO, "levels": ["VC", "OJ"]}, data=teeth).test
    assert "in “OJ” minus that in “VC”" in usual.sample.meaning
    assert [reversed_rows.log_bf_plus_0, swapped.log_bf_minus_0] == pytest.approx([usual.log_bf_plus_0] * 2, abs=1e-6)


def test_each_test_loses_only_its_own_missing_rows():
    data = simulated(1, cells=3, outcomes=2)
    data.loc[[0, len(data) - 1], "y2"] = np.nan
    model = {"kind": "t_test", "outcomes": ["y1", "y2"], "factor": "g", "levels": ["a", "b"]}
    first, second = run(model, "delta > 0", data).parts
    assert (first.n, first.excluded, second.n, second.excluded) == ((data.g != "c").sum(), 0, first.n - 1, 1)
    assert second.hypotheses == run({**model, "outcomes": ["y2"]}, "delta > 0", data).hypotheses


def test_a_partial_correlation_is_that_of_the_residuals():
    swiss, controls = example("swiss"), ["Education", "Catholic"]
    design, pair = np.column_stack([np.ones(47), swiss[controls]]), swiss[["Fertility", "Agriculture"]].to_numpy()
    r = np.corrcoef((pair - design @ np.linalg.lstsq(design, pair)[0]).T)[0, 1]
    found = run({"kind": "correlation", "variables": ["Fertility", "Agriculture"], "controls": controls}, data=swiss)
    for typed in (correlation(r, 47, controlled=2), correlation(r, 45)):
        assert found.test.log_bf_minus_0 == pytest.approx(run(typed).test.log_bf_minus_0)


@pytest.mark.parametrize(
    ("model", "rows", "words"),
    [
        ({"outcomes": ["y"]}, "y\n3\n3\n3", "“y” does not vary"),
        ({"outcomes": ["y"]}, "y\n3", "n = 1"),
        ({"outcomes": ["y"], "paired_with": ["x"]}, "y,x\n100.1,100\n7.3,7.2\n55.6,55.5", "“y − x” does not vary"),
        ({"outcomes": ["y"], "factor": "g"}, "y,g\n1,a\n2,a\n3,b", "n = 1 in g “b”"),
        ({"outcomes": ["y"], "factor": "g"}, "y,g\n1,a\n2,b\n3,c", "“g” has 3 groups"),
        ({"outcomes": ["y"], "factor": "g", "levels": ["a", "z"]}, "y,g\n1,a\n2,b", "no group “z”"),
        ({"kind": "correlation", "variables": ["x", "y"]}, "x,y\n1,2\n2,4\n4,8\n5,10", "“y” follows exactly from “x”"),
    ],
)
def test_rows_that_allow_no_test(model, rows, words):
    with pytest.raises(InputError, match=words):
        run({"kind": "t_test", **model}, data=rows.encode())


@pytest.mark.parametrize("text", ["delta = 0", "delta = 0; delta < 0", "|delta| < 0.1", "delta > 0; delta < 0"])
@pytest.mark.parametrize("family", ["cauchy", "normal"])
def test_each_point_of_a_curve_is_an_analysis_with_that_prior(text, family):
    options = {"model": t_test(-2.4, 40, 35), "hypotheses": text}
    check = analysis.check_prior(record(**options, prior={"family": family, "location": 0.1, "scale": 0.5}))
    assert len(check.by_scale.scales) == 100
    for curve, row, column in [(check.by_scale, 0, 0), (check.by_scale, 0, 70), (check.by_location_and_scale, 24, 0)]:
        prior = {"family": family, "location": curve.locations[row], "scale": curve.scales[column]}
        logs = {each.name: each.log_bf_u for each in run(**options, prior=prior).rows}
        assert curve.log_bf[row][column] == pytest.approx(logs[curve.first] - logs[curve.second], abs=1e-6)


def test_the_trajectory_is_the_analysis_of_the_first_rows():
    stored = record(PAIRED, "delta = 0", example("sleep"))
    course = single.trajectory(stored, 0, read_table((FOLDER / "sleep.csv").read_bytes()))
    assert (course.first, course.second, course.n) == ("Alternative", "H1", list(range(2, 11)))
    assert course.log_bf == pytest.approx([run(PAIRED, data=example("sleep")[:n]).test.log_bf_10 for n in course.n])


@pytest.mark.parametrize(
    ("model", "text", "prior"),
    [
        (t_test(1000, 100, 100), "delta = 0; delta < 0", None),
        (t_test(0, 2), "delta > 0; delta < 0", {"family": "normal", "location": 5, "scale": 0.001}),
        (t_test(2.5, 10**9), "delta = 3; delta = -2", None),
        (correlation(0.999999, 3), "rho > 0.5", {"family": "beta", "width": 100}),
    ],
)
def test_extreme_results_can_be_drawn(model, text, prior):
    stored = record(model, text, prior=prior)
    check = analysis.check_prior(stored)
    assert all(math.isfinite(log) for log in check.by_scale.log_bf[0])
    for kind in catalogue.available(stored):
        assert b"<svg" in catalogue.draw(kind, stored, check)


def test_the_api_shares_the_tests_but_not_their_trajectory(client):
    dataset = client.post("/api/datasets", content=(FOLDER / "orthodont.csv").read_bytes()).json()["id"]
    spec = {"model": SEVERAL, "hypotheses": "delta = 0"}
    made = client.post("/api/analyses", json={**spec, "dataset": dataset}).json()
    second = made["result"]["others"][0]["test"]
    assert "method" not in made["spec"]
    course = client.post("/api/trajectories?part=1", json={**spec, "dataset": dataset}).json()
    assert (course["name"], course["log_bf"][-1]) == ("age14", pytest.approx(second["log_bf_10"]))
    assert client.get(made["url"] + "/plots/posterior.svg?part=1").status_code == 200
    assert client.get(made["url"] + "/plots/trajectory.svg").status_code == 404
    assert client.get(made["url"] + "?part=2").status_code == 422
    assert client.post("/api/trajectories", json={**spec, "based_on": made["id"]}).status_code == 422
    again = {"model": SEVERAL, "hypotheses": "delta > 0", "based_on": made["id"]}
    assert client.post("/api/analyses", json=again).json()["result"]["others"][0]["test"]["sample"] == second["sample"]
    assert client.post("/api/analyses", json={**again, "model": {**SEVERAL, "test_value": 1}}).status_code == 422


def test_the_command_line_adds_curves_to_each_test(tmp_path, capsys):
    (spec := tmp_path / "spec.json").write_text(json.dumps({"model": SEVERAL, "hypotheses": "delta = 0"}))
    assert main(["run", str(spec), "--data", str(FOLDER / "orthodont.csv"), "--sensitivity", "--trajectory"]) == 0
    [second] = json.loads(capsys.readouterr().out)["others"]
    assert second["trajectory"]["log_bf"][-1] == pytest.approx(second["test"]["log_bf_10"])
    assert [each["method"] for each in second["sensitivity"]["methods"]] == ["JASP", "unit Cauchy", "Williams", "Bem"]
