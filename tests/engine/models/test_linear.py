"""The linear model against independent computations on the raw rows, and its refusals."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import METHODS, example, groups, linear, log_bfs, run, simulated
from scipy import stats

from oddsmith.engine.errors import InputError


def design(data, covariates, separate=False):
    cells = pd.get_dummies(data.g).to_numpy(float)
    centred = (data[covariates] - data[covariates].mean()).to_numpy()
    return np.hstack(
        [cells, *([cells[:, [cell]] * centred for cell in range(cells.shape[1])] if separate else [centred])]
    )


def least_squares(x, y, weights):
    inverse = np.linalg.inv(x.T * weights @ x)
    coefficients = inverse @ (x.T * weights) @ y
    return coefficients, inverse, (y - x @ coefficients).T * weights @ (y - x @ coefficients)


@pytest.mark.parametrize("separate", [False, True])
def test_the_fractional_bayes_factor_from_raw_rows(separate):
    data = simulated(1, outcomes=2, covariates=2)
    x, y = design(data, ["x1", "x2"], separate), data[["y1", "y2"]].to_numpy()
    (n, k), sizes = x.shape, data.groupby("g").g.transform("size").to_numpy()
    coefficients, inverse, scatter = least_squares(x, y, np.ones(n))
    _, prior_inverse, prior_scatter = least_squares(x, y, (k + 2) / (3 * sizes))
    left, right, df = np.eye(k)[0] - np.eye(k)[2], np.array([-1, 1]), n - k - 1
    posterior = stats.t(
        df, left @ coefficients @ right, math.sqrt(left @ inverse @ left * (right @ scatter @ right) / df)
    )
    prior = stats.cauchy(0, math.sqrt(left @ prior_inverse @ left * (right @ prior_scatter @ right)))

    text = "d := (a:y2 - a:y1) - (c:y2 - c:y1); d = 0; d > 0; |d| < 0.3"
    result = run(linear("y1 y2", "g", "x1 x2", separate_slopes=separate), text, data, credible_level=0.9)
    within = [each.cdf(0.3) - each.cdf(-0.3) for each in (posterior, prior)]
    expected = [posterior.pdf(0) / prior.pdf(0), 2 * posterior.sf(0), within[0] / within[1]]
    assert [math.exp(each.log_bf_u) for each in result.hypotheses] == pytest.approx(expected)
    assert [each.estimate for each in result.parameters] == pytest.approx(coefficients.ravel())
    assert (result.contrasts[0].lower, result.contrasts[0].upper) == pytest.approx(posterior.interval(0.9))


@pytest.mark.parametrize("fraction", [1, 3])
def test_the_approximate_bayes_factor_of_two_groups(fraction):
    result = run(groups([0, 0.5], n=[20, 30]), "a = b", method="approximate", fraction=fraction)
    expected = stats.norm(0.5, math.sqrt(1 / 20 + 1 / 30)).pdf(0) / stats.norm(0, math.sqrt(4 / fraction)).pdf(0)
    assert result.hypotheses[0].log_bf_u == pytest.approx(math.log(expected))


def test_unequal_variances_use_each_groups_own():
    model = groups([0, 0.5, 1], n=[20, 30, 10], sd=[1, 3, 5])
    assert [advice.option for advice in run(model, "a = b").advice] == ["unequal_variances"]
    result = run({**model, "unequal_variances": True}, "a = b")
    expected = stats.norm(0.5, math.sqrt(1 / 20 + 9 / 30)).pdf(0) / stats.norm(0, math.sqrt(3 * (1 + 9))).pdf(0)
    assert result.hypotheses[0].log_bf_u == pytest.approx(math.log(expected))
    assert not result.advice


def test_unequal_variances_with_separate_slopes_are_separate_regressions():
    data = simulated(2, covariates=1)
    result = run(linear("y1", "g", "x1", separate_slopes=True, unequal_variances=True), "b:x1 > 0", data)
    own = stats.linregress(data[data.g == "b"].x1, data[data.g == "b"].y1)
    assert result.contrasts[0].upper == pytest.approx(own.slope + stats.norm.ppf(0.975) * own.stderr)


def test_one_standardized_slope_has_the_variance_of_a_correlation():
    data = example("swiss")
    r = data.Fertility.corr(data.Education)
    slope = run(linear("Fertility", "", "Education", standardize=True), "", data, method="approximate").parameters[1]
    assert slope.estimate == pytest.approx(r)
    assert slope.upper - r == pytest.approx(stats.norm.ppf(0.975) * (1 - r * r) / math.sqrt(len(data)))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("factors", ["", "g"])
def test_standardized_slopes_do_not_depend_on_units(method, factors):
    data, text = simulated(3, covariates=2), "x1 > x2 > 0; x1 = x2"
    assert [advice.option for advice in run(linear("y1", factors, "x1 x2"), text, data).advice] == ["standardize"]
    model, rescaled = linear("y1", factors, "x1 x2", standardize=True), data.assign(x1=data.x1 * 1000, y1=data.y1 / 7)
    expected = log_bfs(run(model, text, data, method=method))
    assert log_bfs(run(model, text, rescaled, method=method)) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("method", METHODS)
def test_summary_statistics_give_the_result_of_their_rows(method):
    data, outcomes = example("boys_synthetic"), ["neutral", "negative"]
    typed = [
        {
            "name": name,
            "n": len(own),
            "mean": list(own.mean()),
            "sd": list(own.std()),
            "correlations": own.corr().iloc[0, 1],
        }
        for name, own in data.groupby("aggression", sort=False)[outcomes]
    ]
    text = "neutral < negative; high:neutral = high:negative"
    result = run({"kind": "summary", "outcomes": outcomes, "groups": typed}, text, method=method)
    assert log_bfs(result) == pytest.approx(
        log_bfs(run(linear("neutral negative", "aggression"), text, data, method=method)), abs=1e-6
    )


def test_rows_with_missing_values_are_left_out_and_counted():
    data = simulated(4, covariates=1).assign(unused=np.nan)
    holed = data.copy()
    holed.loc[1, "y1"] = holed.loc[2, "x1"] = holed.loc[3, "g"] = None
    result = run(linear("y1", "g", "x1"), "a < b", holed)
    assert (result.n, result.excluded) == (len(data) - 3, 3)
    assert log_bfs(result) == pytest.approx(log_bfs(run(linear("y1", "g", "x1"), "a < b", data.drop([1, 2, 3]))))


def test_classical_tests_match_scipy():
    plants, boys = example("plant_growth"), example("boys_synthetic")
    classical = run(linear("weight", "group"), "ctrl < trt2", plants).classical
    expected = stats.f_oneway(*(own for _, own in plants.groupby("group").weight))
    assert (classical.f_tests[0].f, classical.f_tests[0].p) == pytest.approx(tuple(expected))
    assert classical.descriptives[0].sd == pytest.approx(plants.weight[:10].std())
    paired = run(linear("neutral negative"), "neutral < negative", boys).classical
    assert (paired.t_tests[0].t, paired.t_tests[0].p) == pytest.approx(
        tuple(stats.ttest_rel(boys.negative, boys.neutral))
    )
    mixed = {test.effect: test.f for test in run(linear("neutral negative", "aggression"), "", boys).classical.f_tests}
    rises = (boys.negative - boys.neutral).groupby(boys.aggression)
    assert mixed["aggression × outcome"] == pytest.approx(stats.f_oneway(*(own for _, own in rises)).statistic)


DATA = simulated(5, outcomes=2, covariates=2)


@pytest.mark.parametrize(
    ("model", "data", "words"),
    [
        (linear("len", "supp dose"), example("tooth_growth")[10:], "no complete row for supp “VC” and dose “low”"),
        (linear("y1", "g"), DATA.assign(y1=DATA.y1.where(DATA.g != "b")), "no complete row for g “b”"),
        (linear("y1", "g"), DATA.assign(y1=0.1), "“y1” does not vary"),
        (linear("y1", "g", "x1"), DATA.assign(x1=DATA.g.map(ord) / 7), "“x1” does not vary within the groups"),
        (
            linear("y1", "", "x1 x2 x3"),
            DATA.assign(x3=DATA.x1 - 2 * DATA.x2),
            "“x3” follows exactly from “x1” and “x2”",
        ),
        (linear("y1 y2", "g"), DATA.assign(y2=DATA.y1 + 1), "“y2” follows exactly from “y1”"),
        (linear("y1", "", "x1 x2"), DATA[:3], "Too few rows: a model of “y1”, “x1” and “x2” needs at least 4"),
        (linear("y1", "g"), DATA.assign(g="a"), "“g” has fewer than two levels"),
        (linear("y1", "x1 x2"), DATA, "“x1” has \\d+ levels"),
        (linear("y1", "g", "x1", separate_slopes=True), DATA.assign(x1=DATA.x1 * (DATA.g != "c")), "within g “c”"),
        (linear("y1", "g", unequal_variances=True), DATA.assign(y1=DATA.y1 * (DATA.g != "c")), "variation in g “c”"),
        (linear("g"), DATA, "“g” holds text"),
        (linear("y1", "", "y1"), DATA, "“y1” is chosen twice"),
        (linear("y9"), DATA, "no column “y9”"),
        (groups([1, 2], names="aa"), None, "“a” is there twice"),
        (groups([1, 2], sd=0), None, "does not vary"),
    ],
)
def test_refusals_name_the_column_or_group(model, data, words):
    with pytest.raises(InputError, match=words):
        run(model, "", data)


def test_impossible_correlations_are_refused():
    group = {"name": "a", "n": 20, "mean": [0, 0, 0], "sd": [1, 1, 1], "correlations": -0.9}
    with pytest.raises(InputError, match="No data can have the correlations given in the group “a”"):
        run({"kind": "summary", "outcomes": ["u", "v", "w"], "groups": [group]})


def test_tiny_groups_do_not_show_their_spread_and_are_pointed_out():
    result = run(linear("y", "g"), "a < b", b"g,y\na,1\nb,2\nb,4\nc,1\nc,2\nc,4\n")
    assert [row.sd is None for row in result.classical.descriptives] == [True, True, False]
    assert "only one case for g “a”" in result.notes[0]
