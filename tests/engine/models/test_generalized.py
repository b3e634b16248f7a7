"""Logistic, ordinal and Poisson regression against R."""

import math

import numpy as np
import pandas as pd
import pytest
from helpers import example, record, run
from statsmodels.miscmodels.ordinal_model import OrderedModel

from oddsmith.engine.errors import InputError
from oddsmith.engine.models import ordinal

SWISS = example("swiss")
SWISS["high"], SWISS["band"] = (SWISS.Fertility > 70) * 1, pd.cut(SWISS.Fertility, [0, 65, 70, 80, 100], labels=False)


def regression(family, outcome, covariates="", factors="", **options):
    roles = {"covariates": covariates.split(), "factors": factors.split()}
    return {"kind": "regression", "family": family, "outcome": outcome, **roles, **options}


def slopes(result):
    return [
        number for each in result.parameters[1:] for number in (each.estimate, (each.upper - each.estimate) / 1.959964)
    ]


def test_logistic_regression_matches_glm_and_bain():
    """bain 0.2.11 on glm's estimates and covariance."""
    text = "Education < 0 & Catholic = 0; Catholic > 0; Agriculture = Education = 0"
    result = run(regression("logistic", "high", "Agriculture Education Catholic"), text, SWISS)
    assert slopes(result) == pytest.approx(
        [-0.05669414, 0.02636758, -0.22865718, 0.09066593, 0.03410477, 0.01127048], rel=1e-3
    )
    assert [row.log_bf_u for row in result.hypotheses] == pytest.approx([-2.552303, 0.691907, -0.675903], abs=0.005)
    assert result.particulars.ratios[1].estimate == pytest.approx(math.exp(-0.22865718))


def test_ordinal_regression_matches_polr():
    result = run(regression("ordinal", "band", "Education Catholic"), "Education < 0", SWISS)
    assert slopes(result) == pytest.approx([-0.13035477, 0.04650994, 0.0220717, 0.00768753], rel=2e-3)
    middle = -0.13035477 * SWISS.Education.mean() + 0.0220717 * SWISS.Catholic.mean()
    assert result.parameters[0].estimate == pytest.approx(middle - (-1.6878424 - 0.50868 + 1.3991252) / 3, abs=1e-4)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("seed", range(5))
def test_the_ordinal_fit_is_that_of_statsmodels(seed):
    rng = np.random.default_rng(seed)
    design = rng.normal(size=(60, 2))
    outcome = np.unique(np.digitize(design @ [seed, -1] + rng.logistic(size=60), [-2, 0, 0.5, 3]), return_inverse=True)[
        1
    ]
    model, (values, covariance) = OrderedModel(outcome, design, distr="logit"), ordinal.fit(design, outcome)
    theirs = model.fit(method="newton", disp=False)
    assert values == pytest.approx(
        [*theirs.params[:2], *model.transform_threshold_params(theirs.params)[1:-1]], abs=1e-5
    )
    assert covariance[:3, :3] == pytest.approx(theirs.cov_params()[:3, :3], rel=1e-3, abs=1e-5)


def test_two_ordered_answers_are_a_logistic_regression():
    data = SWISS.assign(side=np.where(SWISS.Catholic > 50, "catholic", "protestant"))
    ordinal, logistic = (
        record(regression(family, "high", "Education", "side"), "", data).fitted for family in ("ordinal", "logistic")
    )
    assert ordinal.values == pytest.approx(logistic.values, abs=1e-5)
    assert np.ravel(ordinal.covariance) == pytest.approx(np.ravel(logistic.covariance), rel=2e-3)


def test_counts_get_at_least_the_quasi_poisson_and_the_sandwich_error():
    slope, error = slopes(run(regression("poisson", "Education", "Agriculture"), "Agriculture < 0", SWISS))
    assert slope == pytest.approx(-0.0236643921)
    assert max(0.00351595, 0.00442487) <= error < 0.0048


def test_overdispersed_counts_are_not_overconfident():
    rng, covered = np.random.default_rng(1), []
    for _ in range(200):
        data = pd.DataFrame({"g": ["a", "b"] * 60, "y": rng.negative_binomial(1, 0.1, 120)})
        [ratio] = run(regression("poisson", "y", "", "g"), "a < b", data).particulars.ratios
        covered.append(ratio.lower < 1 < ratio.upper)
    assert 0.92 <= np.mean(covered) < 1


def test_standardized_slopes_are_per_sd():
    raw, scaled = (
        run(regression("logistic", "high", "Education", standardize=own), "Education < 0", SWISS)
        for own in (False, True)
    )
    assert slopes(scaled) == pytest.approx(np.multiply(slopes(raw), SWISS.Education.std()))


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (regression("logistic", "high", "Catholic Fertility"), "“Fertility” separates its values"),
        (regression("ordinal", "band", "Catholic Fertility"), "“Fertility” separates its values"),
        (regression("logistic", "high", "", "band"), "throughout band “0”"),
        (regression("poisson", "high", "", "band"), "throughout band “0”"),
        (regression("poisson", "Fertility", "Education"), "Row 2 of “Fertility” holds 80.2, which is no count"),
        (regression("logistic", "band", "Education"), "4 different answers"),
        (regression("logistic", "high", "Education twice"), "collinear"),
        (regression("ordinal", "word", "Education"), "their order first"),
    ],
)
def test_refusals(model, words):
    with pytest.raises(InputError, match=words):
        run(model, "", SWISS.assign(twice=2 * SWISS.Education, word=SWISS.band.map(dict(enumerate("abcd")))))
