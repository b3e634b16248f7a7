"""Variances and several correlations."""

import math

import numpy as np
import pytest
from helpers import example, log_bfs, record, run
from scipy import stats

from oddsmith.app.plots.catalogue import digest
from oddsmith.engine.errors import InputError

PLANTS = {"kind": "variances", "outcome": "weight", "factors": ["group"]}
TEXT = "trt2 < ctrl < trt1; trt2 = ctrl = trt1; trt2 = ctrl < trt1"
SWISS = {"kind": "correlations", "variables": ["Fertility", "Education", "Catholic"]}


def test_variances_match_bfpack():
    """BFpack 1.6.0 on bartlett_test, with 4 million draws. Its equality is exact."""
    found = [row.log_bf_u for row in run(PLANTS, TEXT, example("plant_growth")).hypotheses]
    assert found == pytest.approx([1.298194, 1.210851, 1.485498], abs=0.003)
    assert found[1] == pytest.approx(1.210851344)


def test_two_variances_follow_the_f_distribution():
    model = {"kind": "variances", "groups": [{"name": "a", "n": 300, "sd": 1}, {"name": "b", "n": 12, "sd": 9}]}
    result = run(model, "a > b")
    assert result.hypotheses[0].log_fit == pytest.approx(
        stats.f(11, 299).logsf(81), abs=4 * result.hypotheses[0].log_bf_error + 1e-4
    )
    assert result.parameters[1].upper == pytest.approx(9 * math.sqrt(11 / stats.chi2(11).ppf(0.025)), rel=1e-4)


def test_variances_do_not_depend_on_the_unit():
    data = example("plant_growth")
    moved = data.assign(weight=data.weight * 1e6 + 1e9)
    assert log_bfs(run(PLANTS, TEXT, moved)) == pytest.approx(log_bfs(run(PLANTS, TEXT, data)), abs=1e-5)


def test_dependent_correlations_follow_dunn_and_clark():
    r = example("swiss")[SWISS["variables"]].corr().to_numpy()
    a, b, c = r[0, 1], r[0, 2], r[1, 2]
    shared = (c * (1 - a * a - b * b) - a * b * (1 - a * a - b * b - c * c) / 2) / ((1 - a * a) * (1 - b * b))
    z = (math.atanh(a) - math.atanh(b)) * math.sqrt(44 / (2 - 2 * shared))
    text = "Education:Fertility > Fertility:Catholic; Fertility:Catholic > 0.3"
    result = run(SWISS, text, example("swiss"))
    assert [row.log_fit for row in result.hypotheses] == pytest.approx(
        stats.norm.logcdf([z, (math.atanh(b) - math.atanh(0.3)) * 44**0.5])
    )
    assert [row.log_complexity for row in result.hypotheses] == pytest.approx([math.log(0.5)] * 2)
    found = result.parameters[0]
    assert [found.lower, found.estimate] == pytest.approx([math.tanh(math.atanh(a) - 1.959964 / 44**0.5), a], abs=1e-4)


def test_correlations_between_groups_are_independent():
    data = example("orthodont")
    male, female = (math.atanh(data[data.sex == sex].age8.corr(data.age14)) for sex in ("Male", "Female"))
    model = {"kind": "correlations", "variables": ["age8", "age14"], "factors": ["sex"]}
    [row] = run(model, "Male:age8:age14 = Female:age8:age14", data).hypotheses
    assert row.log_bf_u == pytest.approx(
        stats.norm(0, (1 / 13 + 1 / 8) ** 0.5).logpdf(male - female) - stats.norm(0, 2).logpdf(0)
    )
    assert np.isfinite(row.constraints[0].contrast.lower)


@pytest.mark.parametrize(
    ("model", "data", "text", "words"),
    [
        (PLANTS, "plant_growth", "ctrl > 2 * trt1", "cannot be evaluated"),
        (PLANTS, "plant_growth", "ctrl > 1", "cannot be evaluated"),
        ({**PLANTS, "factors": []}, "plant_growth", "", "at least two groups"),
        (SWISS, "swiss", "Fertility:Education - Fertility:Catholic > 0.1", "cannot be evaluated"),
        (SWISS, "swiss", "Fertility:Education < 1", "between −1 and 1"),
    ],
)
def test_refusals(model, data, text, words):
    with pytest.raises(InputError, match=words):
        run(model, text, example(data))


def test_relabelled_groups_do_not_share_a_remembered_prior_check():
    model, data = {"kind": "correlations", "variables": ["age8", "age14"], "factors": ["sex"]}, example("orthodont")
    swapped = data.assign(sex=data.sex.map({"Male": "Female", "Female": "Male"}))
    first, second = (record(model, "Male:age8:age14 > Female:age8:age14", own) for own in (data, swapped))
    assert digest("sensitivity", first) != digest("sensitivity", second)
