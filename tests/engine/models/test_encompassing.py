import math

import numpy as np
import pytest
from helpers import example, groups, linear, run, simulated
from scipy import stats

from oddsmith.engine.errors import InputError

SMALL, MEDIUM = np.array([-0.5, -0.3, -0.1, 0.1, 0.3, 0.5]), np.array([-0.8, -0.48, -0.16, 0.16, 0.48, 0.8])
ONE_SWAP, TWO_SWAPS = SMALL[[0, 2, 1, 3, 4, 5]], SMALL[[0, 2, 1, 3, 5, 4]]


@pytest.mark.parametrize(
    ("means", "n", "printed"),
    [
        (np.zeros(6), 100, 1.05),
        (SMALL, 10, 29.51),
        (SMALL, 100, 470.29),
        (MEDIUM, 10, 91.55),
        (MEDIUM, 100, 694.27),
        (ONE_SWAP, 10, 20.52),
        (ONE_SWAP, 100, 48.22),
        (TWO_SWAPS, 10, 12.74),
        (TWO_SWAPS, 100, 4.75),
    ],
)
def test_van_de_schoots_table_4(means, n, printed):
    [found] = run(groups(means, n), "a < b < c < d < e < f", method="encompassing").hypotheses
    assert math.exp(found.log_bf_u) == pytest.approx(printed, rel=0.05)


def test_konijns_equal_means():
    [found] = run(groups([47.24, 47.24], [29, 43], [13.32, 11.49]), "a = b", method="encompassing").hypotheses
    assert round(math.exp(found.log_bf_u), 2) == 3.09


def test_a_full_ordering_of_repeated_measures_has_complexity_one_over_k_factorial():
    result = run(
        linear("age8 age10 age12 age14"), "age8 < age10 < age12 < age14", example("orthodont"), method="encompassing"
    )
    assert result.hypotheses[0].log_complexity == pytest.approx(-math.log(24))


def gibbs(x, y, prior_mean, prior_variance, chains=400, sweeps=260):
    """Draws of B, with the normal that each was drawn from."""
    rng, (n, outcomes) = np.random.default_rng(0), y.shape
    theta, kept = np.tile(prior_mean, (chains, 1)), []
    for _ in range(sweeps):
        residuals = y - x @ theta.reshape(chains, -1, outcomes)
        noise = rng.normal(size=(chains, n, outcomes)) @ np.linalg.cholesky(np.linalg.inv(residuals.mT @ residuals)).mT
        precision = noise.mT @ noise
        covariance = np.linalg.inv(np.kron(x.T @ x, precision) + np.diag(1 / prior_variance))
        mean = np.matvec(covariance, (x.T @ y @ precision).reshape(chains, -1) + prior_mean / prior_variance)
        theta = mean + np.matvec(np.linalg.cholesky(covariance), rng.normal(size=mean.shape))
        kept.append((theta, mean, covariance))
    return [np.concatenate(part) for part in zip(*kept[10:], strict=True)]


@pytest.mark.parametrize(("cells", "outcomes"), [(2, 2), (2, 3), (1, 3)])
def test_several_outcomes_against_a_gibbs_sampler(cells, outcomes):
    data, names = simulated(6, cells, outcomes, n=8), [f"y{index + 1}" for index in range(outcomes)]
    x, y = np.eye(cells)[data.g.factorize()[0]], data[names].to_numpy()
    # Every mean is tied to the others, so the prior centres on the grand mean, with one variance.
    size, variance = cells * outcomes, ((y - y.mean()) ** 2).sum(axis=0).mean() / (len(y) - 1) / 4
    theta, means, covariances = gibbs(x, y, np.full(size, y.mean()), np.full(size, variance))
    parameters = [f"{cell}:{name}" for cell in "ab" for name in names] if cells > 1 else names
    text = f"{' < '.join(parameters)}; {parameters[0]} = {parameters[-1]}"

    result = run(linear(" ".join(names), "g" * (cells > 1)), text, data, method="encompassing")
    fit, row = (np.diff(theta) > 0).all(axis=1).mean(), np.eye(size)[0] - np.eye(size)[-1]
    assert math.exp(result.hypotheses[0].log_fit) == pytest.approx(fit, abs=5 * math.sqrt(fit / len(theta)))
    density = stats.norm.pdf(0, means @ row, np.sqrt(covariances @ row @ row)).mean()
    expected = density / stats.norm.pdf(0, 0, math.sqrt(2 * variance))
    assert math.exp(result.hypotheses[1].log_bf_u) == pytest.approx(expected, rel=0.01)
    assert [each.estimate for each in result.parameters] == pytest.approx(theta.mean(axis=0), abs=0.005)
    assert [each.lower for each in result.parameters] == pytest.approx(np.quantile(theta, 0.025, axis=0), abs=0.015)


def test_values_beyond_all_precision_get_a_message():
    cells = [("a", [1e9, 6.1]), ("b", [5.1, 5.3])]
    groups = [{"name": name, "n": 20, "mean": means, "sd": [1, 1.2], "correlations": 0.6} for name, means in cells]
    model = {"kind": "summary", "outcomes": ["pre", "post"], "groups": groups}
    with pytest.raises(InputError, match="too extreme"):
        run(model, "a:post - a:pre > b:post - b:pre > 0", method="encompassing")
