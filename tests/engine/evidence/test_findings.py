import math

import numpy as np
import pytest
from helpers import METHODS, example, groups, linear, record, run, simulated
from scipy import stats

from oddsmith.app.analysis import check_prior
from oddsmith.engine.errors import InputError
from oddsmith.engine.probability import masses, unions

MODEL = groups([0, 0.3, 0.5], 25)


def test_the_comparison_rule():
    result = run(MODEL, "a < b < c; a = b = c; a > c")
    order, equal, reverse = result.hypotheses
    fit = math.exp(order.log_fit)
    assert math.exp(order.log_bf_u) == pytest.approx(6 * fit)
    assert math.exp(order.log_bf_c) == pytest.approx(5 * fit / (1 - fit))
    assert equal.log_bf_c == equal.log_bf_u
    assert math.exp(result.complement.log_complexity) == pytest.approx(1 / 3)
    assert math.exp(result.complement.log_fit) == pytest.approx(1 - fit - math.exp(reverse.log_fit))
    assert (result.pairs[0].first, result.pairs[0].second) == ("H1", "H2")
    assert result.pairs[0].log_bf == pytest.approx(order.log_bf_u - equal.log_bf_u)


@pytest.mark.parametrize(
    ("fail_safe", "priors"),
    [("complement", [0.6, 0.2, 0.2]), ("unconstrained", [0.6, 0.2, 0, 0.2]), ("none", [0.75, 0.25, 0])],
)
def test_posterior_probabilities(fail_safe, priors):
    rows = run(MODEL, "a < b < c; Null := a = b = c", fail_safe=fail_safe, prior_weights={"H1": 3}).rows
    weights = np.array(priors) * np.exp([row.log_bf_u for row in rows])
    assert [row.prior_probability for row in rows] == pytest.approx(priors)
    assert [row.probability for row in rows] == pytest.approx(weights / weights.sum())


@pytest.mark.parametrize(("weights", "words"), [({"H9": 1}, "given for “H9”"), ({"H1": 0, "fail_safe": 0}, "above 0")])
def test_bad_prior_weights(weights, words):
    with pytest.raises(InputError, match=words):
        run(MODEL, "a < b", prior_weights=weights)


def test_none_of_these_at_its_extremes():
    assert run(MODEL, "a < b; a > b").complement is None
    assert run(MODEL, "a = b").complement.log_bf_u == 0


def test_twenty_ordered_means_without_a_trend_have_a_bayes_factor_of_one():
    [found] = run(
        groups(np.zeros(20), np.arange(20, 40)), " < ".join("abcdefghijklmnopqrst"), method="approximate"
    ).hypotheses
    assert found.log_complexity == pytest.approx(-math.lgamma(21))
    sizes = groups(np.zeros(20), 30)
    assert run(sizes, " < ".join("abcdefghijklmnopqrst")).hypotheses[0].log_bf_u == pytest.approx(0, abs=1e-9)
    assert abs(found.log_bf_u) < 0.5


def test_each_constraint_shows_whether_it_sinks_the_hypothesis():
    result = run(groups([0, 1, 0.2], 25), "a < b < c & a = 0")
    first, second, equality = result.hypotheses[0].constraints
    scale = math.sqrt(2 / 25)
    assert [first.probability, second.probability] == pytest.approx(stats.t.cdf([1 / scale, -0.8 / scale], 72))
    assert (second.text, second.contrast.name, second.contrast.estimate) == ("b < c", "c - b", pytest.approx(-0.8))
    assert equality.log_bf_u == pytest.approx(run(groups([0, 1, 0.2], 25), "a = 0").hypotheses[0].log_bf_u)


def test_a_range_is_one_contrast_and_shows_the_priors_centre():
    result = run(MODEL, "0.1 < b - a < 0.5; |a - c| < 0.2")
    assert [(each.name, sorted(each.bounds)) for each in result.contrasts] == [
        ("b - a", [0.1, 0.5]),
        ("a - c", [-0.2, 0.2]),
    ]
    assert result.prior_centre == pytest.approx({"b - a": 0.3, "a - c": 0})
    assert run(MODEL, "a < b").prior_centre is None


def test_a_result_says_so_when_the_budget_ends_first(monkeypatch):
    for module in (masses, unions):
        monkeypatch.setattr(module, "BUDGET", 1)
    result = run(linear("y1 y2 y3", "g"), "a:y1 < a:y2 < a:y3 & b:y1 < b:y2 < b:y3 < c:y3", simulated(1, outcomes=3))
    assert not result.precise
    assert result.hypotheses[0].log_bf_error > 0.001
    assert "budget ended" in result.notes[0]


def test_estimates_under_an_inequality_are_those_of_a_truncated_normal():
    under = run(groups([0.2, 0], 25), "a < b", method="approximate", estimate_under="H1").constrained
    scale = math.sqrt(2 / 25)
    expected = stats.truncnorm(0.2 / scale, np.inf, -0.2, scale)
    [contrast] = under.contrasts
    assert (contrast.estimate, contrast.lower, contrast.upper) == pytest.approx(
        (expected.mean(), *expected.interval(0.95)), abs=1e-3
    )
    assert under.parameters[0].estimate == pytest.approx(0.1 - expected.mean() / 2, abs=1e-3)


@pytest.mark.parametrize("method", METHODS)
def test_estimates_under_an_equality_pool_the_groups(method):
    data = simulated(2, outcomes=2)
    under = run(linear("y1 y2", "g"), "a:y1 = b:y1 & a:y2 = b:y2", data, method=method, estimate_under="H1").constrained
    pooled = data[data.g != "c"][["y1", "y2"]].mean().tolist()
    assert [each.estimate for each in under.parameters[:4]] == pytest.approx(pooled * 2, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_exploring_equals_typing_the_same_hypotheses(method):
    data, model = example("tooth_growth"), linear("len", "supp dose")
    effects = {each.name: each.log_bf for each in run(model, "", data, method=method).exploration.effects}
    typed = {
        "supp": "OJ = VC",
        "dose": "low = mid = high",
        "supp × dose": "OJ:low - VC:low = OJ:mid - VC:mid = OJ:high - VC:high",
    }
    assert effects == pytest.approx(
        {name: -run(model, text, data, method=method).hypotheses[0].log_bf_u for name, text in typed.items()}
    )
    sign = run(MODEL, "", method=method).exploration.parameters[1]
    rows = run(MODEL, "b = 0; b < 0; b > 0", method=method, prior_weights={"H1": 2}).hypotheses
    assert [sign.zero, sign.negative, sign.positive] == pytest.approx([row.probability for row in rows])


def test_the_prior_check_repeats_the_analysis_under_each_prior():
    text = "a = b = c; a < b < c"
    check = check_prior(record(MODEL, text))
    for variant in [*check.methods, check.widths[0], check.widths[-1]]:
        rows = run(MODEL, text, method=variant.method, prior_width=variant.width).rows
        assert variant.log_bf_u == pytest.approx([row.log_bf_u for row in rows])
    assert [variant.method for variant in check.methods] == METHODS
    assert check.best_changes
    assert "“H2” is with a prior" in check.message and "narrower" in check.message


def test_the_prior_check_says_when_nothing_changes():
    check = check_prior(record(groups([0, 1, 2], 25), "a = b = c; a < b < c"))
    assert not check.best_changes
    assert check.message.startswith("“H2” stays the most probable under all 3 methods")
