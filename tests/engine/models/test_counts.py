"""Proportions and tables against closed forms, plain simulation and R's BayesFactor."""

import math

import numpy as np
import pytest
from helpers import contingency, example, log_bfs, proportions, run
from scipy import integrate, special, stats

from oddsmith.engine.errors import InputError

TABLE = [[12, 7, 3], [8, 9, 6], [0, 8, 14]]


def assert_near(row, expected, slack=1e-5):
    assert row.log_bf_error <= 1e-3
    assert row.log_bf_u == pytest.approx(expected, abs=4 * row.log_bf_error + slack)


def test_one_proportion_against_a_value():
    result, after = run(proportions((7, 20), a=2, b=3), "a = 0.5; 0.2 < a < 0.5"), stats.beta(9, 16)
    before = stats.beta(2, 3)
    assert_near(result.hypotheses[0], math.log(after.pdf(0.5) / before.pdf(0.5)))
    assert_near(result.hypotheses[1], math.log(np.diff(after.cdf([0.2, 0.5]))[0] / np.diff(before.cdf([0.2, 0.5]))[0]))
    [found] = result.parameters
    assert [found.estimate, found.lower, found.upper] == pytest.approx([after.mean(), *after.interval(0.95)], abs=1e-5)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ((4, 40), (20, 39)),
        ((0, 30), (0, 50)),
        ((30, 30), (0, 30)),
        ((6000, 10_000), (4000, 10_000)),
        ((90_000, 100_000), (10, 100)),
    ],
)
def test_two_proportions_have_closed_forms(first, second):
    (a, b), (c, d) = ((successes + 1, n - successes + 1) for successes, n in (first, second))
    steps = np.arange(c)
    below = special.logsumexp(
        special.betaln(a + steps, b + d) - np.log(d + steps) - special.betaln(1 + steps, d)
    ) - special.betaln(a, b)
    equal, less = run(proportions(first, second), "a = b; a < b").hypotheses
    assert_near(equal, special.betaln(a + c - 1, b + d - 1) - special.betaln(a, b) - special.betaln(c, d))
    assert_near(less, below + math.log(2))


def test_a_difference_of_proportions():
    first, second = stats.beta(5, 37), stats.beta(10, 30)
    above = integrate.quad(lambda p: first.pdf(p) * second.sf(p + 0.1), 0, 0.9)[0]
    there = integrate.quad(lambda p: first.pdf(p) * second.pdf(p + 0.2), 0, 0.8)[0]
    result = run(proportions((4, 40), (9, 38)), "b - a > 0.1; b = a + 0.2")
    assert_near(result.hypotheses[0], math.log(above / (0.9**2 / 2)))
    assert_near(result.hypotheses[1], math.log(there / 0.8))
    assert result.hypotheses[0].constraints[0].probability == pytest.approx(above, abs=0.002)


@pytest.mark.parametrize(
    ("about", "text", "holds"),
    [
        ("rows", "a:x > b:x > c:x", lambda p: (p[0, 0] > p[1, 0]) & (p[1, 0] > p[2, 0])),
        ("rows", "a:x > b:x & a:z < b:z + 0.1", lambda p: (p[0, 0] > p[1, 0]) & (p[0, 2] < p[1, 2] + 0.1)),
        (
            "cells",
            "a:x > a:y & c:z > (b:y, c:y)",
            lambda p: (p[0, 0] > p[0, 1]) & (p[2, 2] > np.maximum(p[1, 1], p[2, 1])),
        ),
        ("cells", "a:x + c:z > 0.35", lambda p: p[0, 0] + p[2, 2] > 0.35),
        ("log_odds", "a_vs_b:x_vs_y > 0.5", lambda p: p[0, 0] * p[1, 1] > math.exp(0.5) * p[0, 1] * p[1, 0]),
        ("log_odds", "(a_vs_b:x_vs_y, a_vs_b:y_vs_z) > 0", lambda p: (np.diff(p[1] / p[0], axis=0) > 0).all(axis=0)),
    ],
)
def test_tables_match_plain_simulation(about, text, holds):
    rng, shares = np.random.default_rng(1), []
    for counts in (np.array(TABLE), np.zeros((3, 3))):
        gammas = rng.gamma(counts[:, :, None] + 1, size=(3, 3, 300_000))
        shares.append(holds(gammas / gammas.sum(axis=1 if about == "rows" else (0, 1), keepdims=True)).mean())
    noise = math.sqrt(sum((1 - share) / share for share in shares) / 300_000)
    assert_near(run(contingency(TABLE, about), text).hypotheses[0], math.log(shares[0] / shares[1]), 3.5 * noise)


@pytest.mark.parametrize(
    ("concentration", "expected"),
    [(1, [8.51858429, 7.36239825, 7.37695708]), (2.5, [6.09479931, 5.8446516, 5.85489166])],
)
def test_independence_is_that_of_the_bayes_factor_package(concentration, expected):
    """contingencyTableBF in BayesFactor 0.9.12-4.4. Equal rows are the same hypothesis, by another route."""
    result = run(contingency(TABLE, concentration=concentration), "a:x = b:x = c:x & a:y = b:y = c:y & a:z = b:z = c:z")
    assert list(vars(result.particulars.independence).values()) == pytest.approx(expected)
    assert_near(result.hypotheses[0], -expected[1])


def test_equal_cells_have_closed_forms():
    counts = np.array([20, 14, 9, 0])
    alike, paired = run(contingency([counts.tolist()], "cells"), "x = y = z = w; x = w").hypotheses
    assert_near(alike, stats.dirichlet(counts + 1).logpdf([0.25] * 4) - math.log(6))
    total = counts.sum() + 4  # x - w is their sum times 2u - 1, for independent betas
    assert_near(paired, math.log(stats.beta(21, 1).pdf(0.5) * (total - 1) / 21 / 3))


def test_one_log_odds_ratio_has_its_density():
    def density(first, second):
        """Of the difference of two betas' logits, at 0."""
        return special.betaln(*np.add(first, second)) - special.betaln(*first) - special.betaln(*second)

    [row] = run(contingency([[120, 5], [0, 110]], "log_odds"), "a_vs_b = 0").hypotheses
    assert_near(row, density((121, 6), (1, 111)) - density((1, 1), (1, 1)))


def test_a_rows_last_share_is_a_parameter_like_the_others():
    result = run(contingency(TABLE), "a:z > 0.2")
    assert result.hypotheses[0].log_fit == pytest.approx(stats.beta(4, 21).logsf(0.2), abs=1e-5)
    assert (result.contrasts[0].estimate, result.contrasts[0].bounds) == (pytest.approx(4 / 25), [pytest.approx(0.2)])
    assert result.averages == {}


def test_ranges_that_cover_all_probabilities_leave_no_rest():
    assert run(proportions((3, 10)), "0 < a < 0.5; 0.5 < a < 1").complement is None


def test_rows_give_the_result_of_their_counts():
    model = {"kind": "proportions", "outcome": "survived", "factors": ["sex"]}
    typed = log_bfs(run(proportions((367, 1731), (344, 470)), "a < b - 0.5; a = b"))
    assert log_bfs(run(model, "male < female - 0.5; male = female", example("titanic"))) == pytest.approx(typed)
    died = run({**model, "success": "no"}, "male = female", example("titanic"))
    assert (died.hypotheses[0].log_bf_u, died.parameters[0].estimate) == pytest.approx((typed[2], 1365 / 1733))


@pytest.mark.parametrize(
    ("model", "text", "words"),
    [
        (proportions((5, 4)), "", "5 successes in only 4 trials"),
        (proportions((-1, 4)), "", "successes. It must be greater than or equal to 0"),
        (contingency([[1, -2]]), "", "counts"),
        (contingency([[0, 0], [0, 0]]), "", "no data"),
        (proportions((1, 4)), "a > 1", "can never hold"),
        (proportions((1, 4)), "a = 0", "can never hold"),
        (proportions((1, 4), (2, 4)), "a < b + 1", "always true"),
        (contingency(TABLE), "a:x > 0.5 & a:z > 0.5", "can never hold"),
        (contingency([[1, 2]], "log_odds"), "", "two ways"),
    ],
)
def test_refusals(model, text, words):
    with pytest.raises(InputError, match=words):
        run(model, text)
