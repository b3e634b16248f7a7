"""Each route against closed forms, and against the others."""

import math
from dataclasses import replace

import numpy as np
import pytest
from scipy import integrate, special, stats

from oddsmith.engine.probability import cones, formulas, grid, masses, univariate
from oddsmith.engine.probability.blocks import split_block
from oddsmith.engine.probability.conditional import ConditionalDraws
from oddsmith.engine.probability.families import MatrixT, Shrunk, student
from oddsmith.engine.probability.fitted import FittedDraws
from oddsmith.engine.probability.points import TABLE, uniforms
from oddsmith.engine.probability.products import LogGammas
from oddsmith.engine.probability.proposals import Proposal, best
from oddsmith.engine.probability.region import Region, cover_everything
from oddsmith.engine.probability.reweighted import ReweightedDraws
from oddsmith.engine.probability.routes import LinearDistribution
from oddsmith.engine.probability.rowwise import RowwiseDraws
from oddsmith.engine.probability.sampler import Sampler
from oddsmith.engine.probability.truncated import TruncatedDraws


def order(size, edges):
    return Region(np.array([np.eye(size)[high] - np.eye(size)[low] for low, high in edges]), np.zeros(len(edges)))


def chain(size, nodes=None):
    nodes = list(range(size)) if nodes is None else list(nodes)
    return order(size, [(nodes[index], nodes[index + 1]) for index in range(len(nodes) - 1)])


def blocks(*sizes):
    parts = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return order(sum(sizes), [(a, b) for i in range(len(sizes) - 1) for a in parts[i] for b in parts[i + 1]])


def on_grid(family, region):
    return grid.order_mass(family, region, grid.independent_orders(family, [region]))


def sampled(family, region, seed=0):
    return masses.settle(Sampler(family, region, seed), masses.TARGET)


def covariance(rng, size):
    root = rng.normal(size=(size, 3 * size))
    return root @ root.T / (3 * size)


def assert_agree(first, second):
    assert abs(first.log - second.log) < 4.5 * math.hypot(first.error, second.error) + 1e-7


@pytest.mark.parametrize("sizes", [(1,) * 20, (5, 5), (1, 29), (15, 15), (3, 4, 3), (4, 12, 4)])
def test_the_grid_counts_orderings_of_exchangeable_variables(sizes):
    size = sum(sizes)
    expected = sum(math.lgamma(own + 1) for own in sizes) - math.lgamma(size + 1)
    assert_agree(on_grid(student(np.zeros(size), np.eye(size)), blocks(*sizes)), masses.Mass(expected))


@pytest.mark.parametrize("sizes", [(1,) * 20, (5, 5), (9, 9), (2, 3, 2)])
def test_equal_correlations_do_not_change_an_ordering(sizes):
    size = sum(sizes)
    expected = sum(math.lgamma(own + 1) for own in sizes) - math.lgamma(size + 1)
    found = LinearDistribution(student(np.zeros(size), np.eye(size) + 1), 0).mass(blocks(*sizes))
    assert 0 < found.error <= masses.TARGET
    assert_agree(found, masses.Mass(expected))


def test_a_large_block_splits_into_disjoint_parts():
    region, points = blocks(8, 9), np.random.default_rng(1).normal(size=(17, 2000)) + np.repeat([0, 3], [8, 9])[:, None]
    parts = split_block(region)
    assert [len(part) for part in parts] == [16] * 8
    assert (sum((part.rows @ points > 0).all(axis=0) for part in parts) == (region.rows @ points > 0).all(axis=0)).all()


@pytest.mark.parametrize("seed", range(12))
def test_grid_and_sampler_agree_on_partial_orders_with_bounds(seed):
    rng = np.random.default_rng(seed)
    size = int(rng.integers(3, 8))
    edges = {tuple(sorted(rng.choice(size, 2, replace=False))) for _ in range(size + 1)}
    bounds = Region(np.array([np.eye(size)[0], -np.eye(size)[-1]]), np.array([-0.5, -2.0]))
    region = order(size, sorted(edges)) & bounds.take(slice(seed % 3))
    family = student(rng.normal(size=size), np.diag(rng.uniform(0.5, 2, size)), [12, 60, math.inf, 500][seed % 4])
    assert_agree(on_grid(family, region), sampled(family, region))


@pytest.mark.parametrize("seed", range(12))
def test_the_formula_for_two_inequalities_agrees_with_the_sampler(seed):
    rng = np.random.default_rng(seed)
    family = student(rng.normal(size=2) * (1 + seed % 3), covariance(rng, 2), [1, 5, 40, math.inf][seed % 4])
    region = Region(np.eye(2), np.zeros(2))
    assert_agree(formulas.wedge(family, region), sampled(family, region))


def test_orthants_agree_with_the_sampler():
    scale = covariance(np.random.default_rng(3), 3)
    found = sampled(student(np.zeros(3), scale, 3), Region(np.eye(3), np.zeros(3)))
    assert_agree(found, masses.Mass(formulas.log_orthant(scale, np.eye(3))))


def test_a_fit_of_1e_minus_4000():
    """Equal correlations make the orthant a one-dimensional integral."""
    family, region = student(np.full(4, -110.0), (np.eye(4) + 1) / 2), Region(np.eye(4), np.zeros(4))
    shared = np.linspace(100, 150, 20001)
    terms = stats.norm.logpdf(shared) + 4 * special.log_ndtr(shared - 110 * math.sqrt(2))
    expected = special.logsumexp(terms) + math.log(shared[1] - shared[0])
    assert expected < -4000 * math.log(10)
    assert_agree(LinearDistribution(family, 0).mass(region), masses.Mass(expected))


def test_a_fit_within_1e_minus_100_of_one():
    found = LinearDistribution(student(np.arange(5) * 32.0, np.eye(5)), 0).partition([chain(5)])
    expected = math.log(4) + special.log_ndtr(-32 / math.sqrt(2))
    assert expected < -100 * math.log(10)
    assert_agree(found.outside, masses.Mass(expected))
    assert found.inside.log == pytest.approx(-math.exp(expected), rel=2e-3, abs=0)


@pytest.mark.parametrize(("x", "df"), [(45, 5000), (1e4, 200), (1e3, 1e7), (3, 4)])
def test_students_tail_in_logs(x, df):
    top = stats.t.logpdf(x, df)
    rate = (df + 1) * x / (df + x * x)
    area = integrate.quad(lambda step: math.exp(stats.t.logpdf(x + step / rate, df) - top), 0, np.inf)[0] / rate
    assert univariate.log_tail(np.array([float(x)]), df)[0] == pytest.approx(top + math.log(area), abs=1e-6)


@pytest.mark.parametrize("df", [3, 9, 60])
@pytest.mark.parametrize("equalities", [0, 1])
def test_the_ways_of_drawing_a_matrix_t_agree(df, equalities):
    rng = np.random.default_rng(df)
    family = MatrixT(rng.normal(size=(3, 2)) / 2, covariance(rng, 3), df * covariance(rng, 2), df)
    region = Region(chain(6, [0, 2, 3, 5]).rows, np.array([0.1, 0, -0.3]), equalities)
    kinds = [ConditionalDraws, RowwiseDraws] + [ReweightedDraws] * (df > 3)
    pilots = [Proposal(kind(family, region, np.empty((0, 6)))).warped().pilot() for kind in kinds]
    assert max(error for _, error in pilots) < 0.02
    for pilot in pilots[1:]:
        assert_agree(masses.Mass(*pilots[0]), masses.Mass(*pilot))


@pytest.mark.parametrize(("shapes", "bound"), [([1] * 5, 0), ([1, 2, 7, 3, 30], 0.4)])
def test_the_ways_of_drawing_log_gammas_agree(shapes, bound):
    family = LogGammas(np.array(shapes, float), np.arange(1.0, 6))
    region = Region(np.array([[1.0, -2, 1, 0, 0], [0, 1, 0, -1, 0], [-1, 0, 0, 1, 0.5]]), np.array([bound, 0, -1]))
    draws = [kind(family, region, region.rows) for kind in (FittedDraws, TruncatedDraws)]
    first, second = (masses.Mass(*Proposal(each).warped().pilot()) for each in draws)
    assert max(first.error, second.error) < 0.05
    assert_agree(first, second)
    logs, values = draws[1].draw(uniforms(5, 0, 64, 0))
    assert (region.values - 1e-6 < values[:, np.isfinite(logs)].T).all()


def test_truncated_draws_keep_their_digits_far_in_the_upper_tail():
    draws = TruncatedDraws(LogGammas(np.ones(1), np.ones(1)), Region(np.eye(1), np.log([200])), np.eye(1))
    assert draws.draw(uniforms(1, 0, 8, 0))[0] == pytest.approx(-200)


def test_a_far_region_of_log_gammas_keeps_the_fitted_draws():
    region = Region(np.array([[1.0, -2, 1, 0], [0, 1, 0, -1]]), np.array([20, 0]))
    assert isinstance(best(LogGammas(np.ones(4), np.ones(4)), region, region.rows).draws, FittedDraws)


@pytest.mark.parametrize("shape", [(3, 2), (2, 4), (1, 3), (4, 1)])
def test_masses_agree_with_plain_simulation(shape):
    rng, (rows, columns), df, count = np.random.default_rng(5), shape, 7, 200_000
    parts = rng.normal(size=shape) / 2, covariance(rng, rows), df * covariance(rng, columns), df
    sigma = stats.invwishart(df, parts[2]).rvs(count, random_state=rng).reshape(count, columns, columns)
    noise = np.linalg.cholesky(parts[1]) @ rng.normal(size=(count, *shape)) @ np.linalg.cholesky(sigma).mT
    theta, size = (parts[0] + noise).reshape(count, -1), rows * columns
    regions = [Region(rng.normal(size=(2, size)), rng.normal(size=2) / 2) for _ in range(5)]
    inside = np.array([(theta @ region.rows.T > region.values).all(axis=1) for region in regions])
    shrunk = Shrunk(*parts, np.zeros(size), np.arange(2.0, size + 2))
    prior = np.exp(-(theta**2 / shrunk.prior_variance).sum(axis=1) / 2)
    for family, weights in ((MatrixT(*parts), None), (shrunk, prior)):
        distribution = LinearDistribution(family, 0)
        for chosen in (1, 2):
            expected = np.average(~inside[:chosen].any(axis=0), weights=weights)
            assert math.exp(distribution.partition(regions[:chosen], 2e-3).outside.log) == pytest.approx(
                expected, abs=0.008
            )


def main_effects(equalities):
    """The columns' means rise, the first step perhaps being flat, and so do the rows' means."""
    steps = np.diff(np.eye(3), axis=0)
    return Region(np.vstack([np.kron(np.ones(3), steps), np.kron(steps, np.ones(3))]), np.zeros(4), equalities)


@pytest.mark.parametrize("equalities", [0, 1])
def test_a_cone_that_does_not_depend_on_sigma_factors_out(equalities):
    rng, region = np.random.default_rng(1), main_effects(equalities)
    family = MatrixT(np.tile([0, 0.3, -0.2], (3, 1)), np.eye(3), covariance(rng, 3), 5)
    found = LinearDistribution(family, 0).mass(region)
    assert found.error < 1e-5
    assert_agree(found, masses.settle(Sampler(family, region, 0), 2e-3))
    assert cones.split(replace(family, shape=np.diag([1, 2, 3])), region) is None
    assert cones.split(replace(family, mean=family.mean + np.diag([0, 0, 1])), region) is None


@pytest.mark.parametrize("equalities", [0, 2])
def test_cones_are_shared_between_scales_and_nothing_else_is(equalities):
    rng, region = np.random.default_rng(2), Region(chain(6, [0, 2, 3, 5]).rows, np.zeros(3), equalities)
    first = MatrixT(np.zeros((3, 2)), covariance(rng, 3), covariance(rng, 2), 2)
    changes = [
        {},
        {"shape": 9 * first.shape, "scatter": first.scatter / 2, "mean": first.mean + 7},
        {"scatter": first.scatter * np.outer([1, 3], [1, 3])},
        {"mean": np.eye(3, 2)},
        {"df": 9},
    ]
    families = [replace(first, **change) for change in changes]
    with cones.shared():
        found = [LinearDistribution(family, stream).mass(region, 3e-3) for stream, family in enumerate(families)]
    assert [each.error == found[0].error for each in found] == [True, True, False, False, False]
    for family, mass in zip(families, found, strict=True):
        assert_agree(mass, LinearDistribution(family, 9).mass(region, 3e-3))


@pytest.mark.parametrize("spread", [0.3, 2.5, 8])
@pytest.mark.parametrize("count", [3, 6])
def test_none_of_these_on_the_grid_and_by_pieces(spread, count):
    """A shift that all variables share changes no order, but takes the problem off the grid."""
    rng = np.random.default_rng(count)
    regions = [chain(6, sorted(rng.choice(6, 3, replace=False))) for _ in range(count)]
    mean, scale = spread * np.arange(6), np.diag(rng.uniform(0.5, 2, 6))
    first, second = (LinearDistribution(student(mean, scale + shared, 80), 0).partition(regions) for shared in (0, 1))
    assert_agree(first.outside, second.outside)
    assert_agree(first.inside, second.inside)


def test_covering_everything_is_decided_by_logic():
    orders = [chain(3, nodes) for nodes in ([0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0])]
    assert cover_everything(orders)
    assert not cover_everything(orders[1:])
    assert not cover_everything([Region(np.array([[1.0]]), np.array([1e-6])), Region(np.array([[-1.0]]), np.zeros(1))])


def test_later_stretches_continue_the_sobol_net():
    points = np.hstack([uniforms(2, start, TABLE, 7)[:, :TABLE] for start in range(0, 4 * TABLE, TABLE)])
    assert (np.histogram2d(*points, bins=64, range=[[0, 1], [0, 1]])[0] == 1).all()


def test_reported_errors_are_honest():
    """Over random problems, two independent runs differ by about what their errors say.

    That includes several outcomes far in a tail, where the budget can end before the target is met.
    """
    scores = []
    for seed in range(150):
        rng = np.random.default_rng(seed)
        rows, columns = int(rng.integers(3, 8)), 1 if seed % 5 else 2
        df = [math.inf if columns == 1 else 25, 8, 40, 300][seed % 4]
        scatter = covariance(rng, columns) * (df if math.isfinite(df) else 1)
        family = MatrixT(rng.normal(size=(rows, columns)) * rng.choice([0.3, 1, 3]), covariance(rng, rows), scatter, df)
        count = int(rng.integers(3, rows + 1))
        region = Region(rng.normal(size=(count, rows * columns)), np.zeros(count), int(seed % 7 == 0))
        first, second = (LinearDistribution(family, stream).mass(region) for stream in (1, 2))
        assert columns > 1 or max(first.error, second.error) <= masses.TARGET
        scores += [(first.log - second.log) / math.hypot(first.error, second.error)] * (first.error > 1e-7)
    assert len(scores) > 120
    assert 0.6 < np.std(scores) < 1.3
    assert np.abs(scores).max() < 4.5
