"""The default ANOVA and regression against R's BayesFactor, and against sums over the whole lattice."""

import math

import numpy as np
import pytest
from helpers import example, groups, linear, record, run, simulated, t_test
from scipy import stats
from scipy.linalg import helmert

from oddsmith.engine.arrays import log_sum
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.anova import Anova, Scales
from oddsmith.engine.probability.lattice import marginal_likelihood

AGES = "age8 age10 age12 age14"
UNEVEN = example("tooth_growth").drop([0, 1, 2, 3, 4, 5, 14, 32, 33, 34, 57]).assign(half=np.arange(49) % 2)

# Log Bayes factors and their errors from BayesFactor 0.9.12-4.4, with a million iterations or more: anovaBF (in long
# form, with the case as a random factor), regressionBF, and generalTestBF where factors meet covariates. The method is
# "simple", since the importance sampler's answers lie below those by more than its stated errors.
PEER = {
    "factorial": (
        linear("len", "supp dose"),
        example("tooth_growth"),
        {},
        {
            "supp": (0.181285, 0.000093),
            "dose": (29.237181, 0.000000),
            "supp + dose": (33.292484, 0.001127),
            "supp + dose + supp × dose": (34.296024, 0.001378),
        },
    ),
    "three unbalanced factors": (
        linear("len", "supp dose half"),
        UNEVEN,
        {},
        {
            "half": (-1.169376, 0.000070),
            "supp + half": (-2.022641, 0.000955),
            "supp + dose + half": (19.817786, 0.001814),
            "supp + half + supp × half": (-3.001970, 0.001266),
            "supp + dose + half + supp × dose": (20.821883, 0.002183),
            "supp + dose + half + supp × dose + supp × half + dose × half": (19.525593, 0.003169),
        },
    ),
    "repeated": (linear(AGES), example("orthodont"), {}, {"measure": (28.155840, 0.001904)}),
    "mixed": (
        linear(AGES, "sex"),
        example("orthodont"),
        {},
        {
            "sex": (2.088738, 0.001141),
            "measure": (28.155969, 0.001903),
            "measure + sex": (30.275231, 0.001990),
            "measure + sex + sex × measure": (30.305868, 0.002620),
        },
    ),
    "other scales": (
        linear(AGES, "sex"),
        example("orthodont"),
        {"fixed": 1, "random": 0.4},
        {"sex": (2.317838, 0.001112), "measure + sex + sex × measure": (29.626067, 0.003772)},
    ),
    "regression": (
        linear("Fertility", "", "Agriculture Education Catholic"),
        example("swiss"),
        {},
        {
            "Agriculture": (1.275333, 0.000002),
            "Catholic": (3.416172, 0.000089),
            "Agriculture + Education": (9.096889, 0.000001),
            "Education + Catholic": (14.342493, 0.000001),
            "Agriculture + Education + Catholic": (16.213659, 0.000001),
        },
    ),
    "ancova": (
        linear("age14", "sex", "age8 age10"),
        example("orthodont"),
        {},
        {
            "sex + age8": (5.993176, 0.000450),
            "age8 + age10": (7.195723, 0.000012),
            "sex + age8 + age10": (9.556980, 0.000670),
        },
    ),
}


def by_terms(comparison):
    return {" + ".join(model.terms): model for model in comparison.models}


@pytest.mark.parametrize("name", PEER)
def test_bayes_factor_package(name):
    model, data, scales, expected = PEER[name]
    result = run(model, data=data, anova=scales)
    found = by_terms(result.anova)
    assert result.precise
    for terms, (log, error) in expected.items():
        slack = 3.5 * math.hypot(error, found[terms].log_bf_error) + 1e-5
        assert found[terms].log_bf == pytest.approx(log, abs=slack), terms


def test_two_repeated_factors_get_random_slopes():
    """BayesFactor's lmBF, as above, with id + id:A + id:B in every model."""
    levels = {"age8": ["a1", "b1"], "age10": ["a1", "b2"], "age12": ["a2", "b1"], "age14": ["a2", "b2"]}
    steps = [{"step": "within", "factors": ["A", "B"], "columns": levels}]
    found = by_terms(run(linear(AGES), data=example("orthodont"), anova={}, steps=steps).anova)
    assert [found[terms].log_bf for terms in ("A", "A + B", "A + B + A × B")] == pytest.approx(
        [15.084412, 19.152557, 18.389341], abs=3 * 0.0116
    )


def test_two_groups_are_the_default_t_test():
    result = run(groups([0, 0.8], [14, 23]), anova={})
    t = math.sqrt(result.classical.f_tests[0].f)
    assert by_terms(result.anova)["group"].log_bf == pytest.approx(run(t_test(t, 14, 23)).test.log_bf_10, abs=1e-4)


def test_inclusion_follows_from_the_models():
    comparison = run(linear("len", "supp dose"), data=example("tooth_growth"), anova={}).anova
    found = by_terms(comparison)
    supp, dose, both, full = (
        math.exp(found[terms].log_bf) for terms in ("supp", "dose", "supp + dose", "supp + dose + supp × dose")
    )
    main, _, interaction = comparison.effects
    assert (comparison.count, main.prior_probability, interaction.prior_probability) == (5, 0.6, 0.2)
    assert main.probability == pytest.approx((supp + both + full) / (1 + supp + dose + both + full))
    assert math.exp(main.log_bf) == pytest.approx((supp + both + full) / 3 / ((1 + dose) / 2))
    assert math.exp(main.log_bf_matched) == pytest.approx((supp + both) / (1 + dose))
    assert math.exp(interaction.log_bf_matched) == pytest.approx(full / both)


def test_units_and_offsets_change_nothing():
    data, model = example("orthodont"), linear("age12 age14", "sex", "age8")
    moved = data.assign(age8=data.age8 / 1000 - 5, age12=data.age12 * 100 + 1e9, age14=data.age14 * 100 + 1e9)
    first, second = (run(model, data=own, anova={}).anova.models for own in (data, moved))
    assert [each.log_bf for each in second] == pytest.approx([each.log_bf for each in first], abs=1e-5)


def test_the_errors_are_honest_in_small_unbalanced_designs():
    scores = []
    for seed in range(12):
        outcomes, data = 1 + seed % 2, simulated(seed, cells=2, outcomes=2, covariates=1, n=4 + seed)
        model = linear("y1 y2", "g") if outcomes > 1 else linear("y1", "g", "x1")
        anova = Anova(record(model, "a > b", data).summary, Scales())
        hierarchy = anova.hierarchy(anova.models()[3])
        _, lower, upper = hierarchy.outlook()
        axes = np.linspace(lower - 1, upper + 2, 64).T
        logs, squares = hierarchy.evaluate(np.array(np.meshgrid(*axes)).reshape(len(axes), -1))
        whole = log_sum(logs - hierarchy.df / 2 * np.log(squares)) + np.log(axes[:, 1] - axes[:, 0]).sum()
        found = marginal_likelihood(hierarchy, 7e-4, seed)
        assert found.error <= 7e-4
        scores.append((found.log - whole) / max(found.error, 2e-5))
    assert np.sqrt(np.mean(np.square(scores))) < 1.7


def test_many_covariates_list_the_best_models_and_the_null():
    names = [f"x{index + 1}" for index in range(10)]
    comparison = run(linear("y1", "", " ".join(names)), data=simulated(3, covariates=10, n=40), anova={}).anova
    assert (comparison.count, len(comparison.models), comparison.models[-1].terms) == (1024, 201, [])
    assert [effect.name for effect in comparison.effects] == names


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (linear("y1"), "needs a factor"),
        (linear("y1", "g", unequal_variances=True), "share their variance"),
        (linear("y1", "g", " ".join(f"x{index + 1}" for index in range(8))), "more than 400 models"),
        (linear("y1", "", " ".join(f"x{index + 1}" for index in range(17))), "at most 16"),
        (t_test(2, 10), "needs a linear model"),
    ],
)
def test_refusals(model, words):
    with pytest.raises(InputError, match=words):
        run(model, data=simulated(1, covariates=17), anova={})


def dense_log_evidence(y, designs, scales):
    """From the covariance of all rows, 1 + Σ g X X', summed over a grid of log g. The cases' g comes last."""
    centre, axes = helmert(len(y)), [np.arange(-6, 14, 0.7)] * (len(scales) - 1) + [np.arange(-3, 3, 0.25)]
    grid = np.array(np.meshgrid(*axes)).reshape(len(scales), -1).T
    x = centre @ np.hstack(designs)
    g = np.exp(grid).repeat([design.shape[1] for design in designs], axis=1)
    precisions, y = x.T @ x + np.eye(x.shape[1]) / g[:, None], centre @ y
    squares = y @ y - np.linalg.solve(precisions, x.T @ y) @ (x.T @ y)
    logs = -(np.linalg.slogdet(precisions)[1] + np.log(g).sum(axis=1) + len(y) * np.log(squares)) / 2
    priors = stats.invgamma.logpdf(np.exp(grid), 0.5, scale=np.square(scales) / 2) + grid
    return log_sum(logs + priors.sum(axis=1)) + sum(math.log(axis[1] - axis[0]) for axis in axes)


def test_a_mixed_design_equals_the_model_written_out_in_long_form():
    data = example("orthodont")
    y, cases = data[AGES.split()].to_numpy().ravel(), np.eye(27).repeat(4, axis=0)
    sex, measure = helmert(2).T[(data.sex == "Male").to_numpy().repeat(4).astype(int)], np.tile(helmert(4).T, (27, 1))
    expected = dense_log_evidence(y, [sex, measure, cases], [0.5, 0.5, 1]) - dense_log_evidence(y, [cases], [1])
    found = by_terms(run(linear(AGES, "sex"), data=data, anova={}).anova)["measure + sex"]
    assert found.log_bf == pytest.approx(expected, abs=3 * found.log_bf_error + 1e-4)
