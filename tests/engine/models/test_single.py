"""t tests and correlations against published values, closed forms and plain quadrature."""

import math

import numpy as np
import pytest
from helpers import correlation, run, t_test
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, special, stats

from oddsmith.engine.errors import InputError
from oddsmith.engine.probability.univariate import log_tail

THREE = "delta = 0; delta > 0; delta < 0"


def familiar(model, **options):
    test = run(model, **options).test
    return [math.exp(log) for log in (test.log_bf_10, test.log_bf_plus_0, test.log_bf_minus_0)]


def test_a_small_t():
    assert familiar(t_test(0.5, 20, 20)) == pytest.approx([0.3411, 0.4574, 0.2249], abs=5e-5)


@pytest.mark.parametrize(("t", "expected", "step"), [(4.99, 0.09614, 1e-5), (5.01, 0.09607, 1e-5), (15, 0.0866, 1e-4)])
def test_the_wrong_direction_has_no_jump(t, expected, step):
    assert familiar(t_test(t, 10))[2] == pytest.approx(expected, abs=step / 2)


def test_a_huge_t_and_a_huge_n():
    assert run(t_test(1000, 100, 100)).test.log_bf_10 == pytest.approx(836.05, abs=0.005)
    assert familiar(t_test(3, 60_000, 60_000))[0] == pytest.approx(0.586, abs=5e-4)


@pytest.mark.parametrize(("r", "n"), [(0.99, 20), (0.9, 1000), (-0.3, 3), (0.2, 50)])
@pytest.mark.parametrize("width", [1, 1 / 3, 2])
def test_correlations_match_the_closed_form(r, n, width):
    """Ly, Verhagen and Wagenmakers (2016), after Euler's transformation, which keeps the series finite."""
    shape, c = 1 / width, (n + 2 / width) / 2
    constant = special.betaln(0.5, shape + (n - 1) / 2) - special.betaln(0.5, shape)
    series = special.hyp2f1(shape + 0.5, shape + 0.5, c, r * r)
    expected = constant + (c - n + 1) * math.log(1 - r * r) + math.log(series)
    found = run(correlation(r, n), prior={"family": "beta", "width": width}).test
    assert found.log_bf_10 == pytest.approx(expected, abs=1e-6)


def test_an_informed_prior_equal_to_the_default_gives_its_answer():
    prior = {"family": "t", "location": 0, "scale": math.sqrt(0.5), "df": 1}
    assert run(t_test(2.2, 14, 19), THREE, prior=prior).hypotheses == run(t_test(2.2, 14, 19), THREE).hypotheses


@given(st.floats(-3, 3), st.floats(0.31, 8), st.floats(-2.5, 2), st.sampled_from([-1, 1]))
def test_a_normal_prior_has_closed_forms_however_extreme_the_data(log_t, log_n, log_scale, sign):
    t, n, scale = sign * 10**log_t, round(10**log_n), 10**log_scale
    spread = 1 + n * scale**2
    expected = -math.log(spread) / 2 - n / 2 * (math.log1p(t * t / spread / (n - 1)) - math.log1p(t * t / (n - 1)))
    lean = t * math.sqrt(n * scale**2 / spread * n / (n - 1 + t * t / spread))
    plus, minus = log_tail(np.array([-lean, lean]), n)
    found = run(t_test(t, n), prior={"family": "normal", "scale": scale}).test
    assert found.log_bf_error < 1e-4
    assert found.log_bf_10 == pytest.approx(expected, abs=1e-6, rel=1e-9)
    assert found.log_bf_plus_minus == pytest.approx(plus - minus, abs=1e-6, rel=1e-9)


@pytest.mark.parametrize(
    ("prior", "before"),
    [
        ({"family": "t", "location": 0.35, "scale": 0.102, "df": 3}, stats.t(3, 0.35, 0.102)),
        ({"family": "cauchy", "location": -0.5, "scale": 0.05}, stats.cauchy(-0.5, 0.05)),
        ({"family": "normal", "location": 1, "scale": 0.3}, stats.norm(1, 0.3)),
    ],
)
def test_ranges_points_and_estimates_match_plain_quadrature(prior, before):
    deltas = np.linspace(-2, 3, 5001)
    joint = before.pdf(deltas) * stats.nct.pdf(1.7, 26, deltas * math.sqrt(12 * 16 / 28))
    below = integrate.cumulative_simpson(joint, x=deltas, initial=0)
    total, share = below[-1], lambda value: np.interp(value, deltas, below / below[-1])
    text = "A := 0.1 < delta < 0.6; 2 * delta = 0.5; twice := 1 - 2 * delta; twice > 1.4"
    result = run(t_test(1.7, 12, 16), text, prior=prior, credible_level=0.9, estimate_under="A")
    ratios = [
        (share(0.6) - share(0.1)) / (before.cdf(0.6) - before.cdf(0.1)),
        np.interp(0.25, deltas, joint) / total / before.pdf(0.25),
        share(-0.2) / before.cdf(-0.2),
    ]
    assert [row.log_bf_u for row in result.hypotheses] == pytest.approx(np.log(ratios), abs=1e-4)
    assert result.hypotheses[0].constraints[1].probability == pytest.approx(share(0.6), abs=1e-5)
    (delta,), twice = result.parameters, result.contrasts[0]
    assert delta.estimate == pytest.approx(integrate.simpson(deltas * joint, x=deltas) / total, abs=1e-5)
    assert [share(delta.lower), share(delta.upper)] == pytest.approx([0.05, 0.95], abs=1e-4)
    assert [twice.lower, twice.upper] == pytest.approx([1 - 2 * delta.upper, 1 - 2 * delta.lower])
    inside = (share(result.constrained.parameters[0].upper) - share(0.1)) / (share(0.6) - share(0.1))
    assert inside == pytest.approx(0.95, abs=1e-3)


def test_the_familiar_bayes_factors_agree_with_the_table():
    result = run(t_test(-1.3, 25), THREE, prior={"family": "cauchy", "location": 0.2, "scale": 0.4})
    (null, plus, minus), test = (row.log_bf_u for row in result.hypotheses), result.test
    assert [test.log_bf_10, test.log_bf_plus_0, test.log_bf_minus_0, test.log_bf_plus_minus] == pytest.approx(
        [-null, plus - null, minus - null, plus - minus]
    )
    assert result.complement is None


def test_priors_in_words():
    words = run(t_test(2, 30), prior={"family": "normal", "probability": 0.9, "within": 0.5}).test.prior
    assert words.scale == pytest.approx(0.5 / stats.norm.ppf(0.95))
    assert round(run(t_test(2, 30), prior={"family": "cauchy", "scale": 1}).test.prior.p_large, 2) == 0.57


def test_extreme_prior_odds():
    result = run(t_test(4, 50), "Null := delta = 0", prior_weights={"Null": 1e20})
    assert result.complement.probability * 1e20 == pytest.approx(math.exp(result.test.log_bf_10))


@pytest.mark.parametrize(
    ("model", "text", "rest"),
    [
        (t_test(1, 9), "delta = 0", ("Alternative", "delta ≠ 0")),
        (t_test(1, 9), "|delta| < 0.1", ("Alternative", "delta < -0.1 or delta > 0.1")),
        (t_test(1, 9), "delta < -1; delta > 0.5", ("None of these", "-1 < delta < 0.5")),
        (correlation(0.2, 30), "0.3 < rho < 1", ("Alternative", "rho < 0.3")),
        (correlation(0.2, 30), "-1 < rho < 0; 0 < ρ < 1", None),
    ],
)
def test_the_rest_is_spelled_out(model, text, rest):
    found = run(model, text).complement
    assert (found and (found.name, found.text)) == rest


@pytest.mark.parametrize(
    ("model", "options", "words"),
    [
        (t_test(2, 1), {}, "n is 1"),
        (t_test(2, 10, 1), {}, "at least 2 in each group"),
        ({"kind": "t_test", "t": 2}, {}, "both “t” and “n”"),
        ({"kind": "t_test"}, {}, "either"),
        ({"kind": "t_test", "groups": [{"name": "a", "n": 9, "mean": 1, "sd": 0}]}, {}, "“a” does not vary"),
        (t_test(2, 10), {"prior": {"family": "cauchy", "scale": 0}}, "the prior's scale"),
        (t_test(2, 10), {"prior": {"family": "t", "scale": 1}}, "needs “df”"),
        (t_test(2, 10), {"prior": {"family": "beta", "width": 1}}, "belongs to a correlation"),
        (t_test(2, 10), {"method": "approximate"}, "takes a “prior”"),
        (t_test(2, 10), {"hypotheses": "delta > 1e9"}, "beyond a million"),
        (correlation(1, 10), {}, "between −1 and 1"),
        (correlation(0.5, 4, controlled=2), {}, "n of at least 5"),
        (correlation(0.5, 10), {"hypotheses": "rho = 1"}, "can never hold"),
        (correlation(0.5, 10), {"hypotheses": "|rho| < 1"}, "always true"),
    ],
)
def test_refusals(model, options, words):
    with pytest.raises(InputError, match=words):
        run(model, **options)
