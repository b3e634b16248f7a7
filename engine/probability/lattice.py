"""A hierarchy's marginal likelihood, as a sum over a lattice of its log g.

Where the terms are orthogonal, the sum factors given σ² and needs no sampling. Otherwise the factored sum is the
proposal from which lattice points are drawn and reweighted.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability import points
from oddsmith.engine.probability.hierarchy import NEGLIGIBLE, Hierarchy
from oddsmith.engine.probability.masses import Mass, least_error, settle
from oddsmith.engine.probability.points import REPLICATES

_FEWEST_NODES, _MOST_NODES = 48, 1536
_FIRST_POINTS = 64  # in each replicate
_ROUGH = 2e-5
_FLATTER = 0.5


def marginal_likelihood(model: Hierarchy, target: float, seed: int) -> Mass:
    """Up to a factor that all models of the same responses share."""
    if not len(model.scales):
        return Mass(-model.df / 2 * math.log(model.residual))
    factored = _factored(model)
    estimate = _Reweighting(model, factored, seed, _FIRST_POINTS)
    if not model.is_tight and not estimate.is_exact:
        # With few residuals the integrand has ridges that the factored one lacks, and a flatter proposal finds them.
        estimate = _Reweighting(model, factored.flattened(_FLATTER), seed, 4 * _FIRST_POINTS)
    return settle(estimate, target)


@dataclass(frozen=True)
class _Factored:
    """An integrand whose `logs` and `squares` are sums over the axes. Each array is (axes, nodes)."""

    nodes: Array
    logs: Array
    squares: Array
    df: float
    error: float

    def flattened(self, power: float) -> "_Factored":
        return replace(self, logs=power * self.logs, df=power * self.df)

    @cached_property
    def _table(self) -> tuple[Array, Array]:
        """The log mass at each node of log precision, and given it each axis's cumulative probabilities."""
        shape = self.df / 2
        step = min(0.5, 0.8 / math.sqrt(shape))
        lowest = -math.log(self.squares.max(axis=1).sum()) - 6 / math.sqrt(shape) - NEGLIGIBLE / shape
        precisions = np.arange(lowest, 6 / math.sqrt(shape) - math.log(self.squares.min(axis=1).sum()), step)
        terms = self.logs - shape * np.exp(precisions)[:, None, None] * self.squares
        tops = terms.max(axis=2)
        running = np.exp(terms - tops[:, :, None]).cumsum(axis=2)
        masses = shape * (precisions + math.log(shape)) + (tops + np.log(running[:, :, -1])).sum(axis=1)
        constant = math.log(step) - math.lgamma(shape) + np.log(self.nodes[:, 1] - self.nodes[:, 0]).sum()
        return masses + constant, running / running[:, :, -1:]

    @cached_property
    def total(self) -> Mass:
        return Mass(log_sum(self._table[0]), self.error)

    def draw(self, uniforms: Array) -> tuple[Array, Array]:
        """Columns of log g, and the log of the factored integrand there."""
        masses, running = self._table
        (axes, count), rows = self.nodes.shape, np.arange(len(self.nodes))[:, None]
        lines = np.exp(masses - self.total.log).cumsum()[:-1].searchsorted(uniforms[0]) * axes + rows
        ladder = running.reshape(-1, count) + np.arange(len(masses) * axes)[:, None]
        chosen = ladder.ravel().searchsorted(lines + uniforms[1:]) - lines * count
        squares = self.squares[rows, chosen].sum(axis=0)
        return self.nodes[rows, chosen], self.logs[rows, chosen].sum(axis=0) - self.df / 2 * np.log(squares)


def _factored(model: Hierarchy) -> _Factored:
    """From the integrand along each axis through one point. Axes are narrowed or filled in until they are smooth."""
    (point, lower, upper), count = model.outlook(), _FEWEST_NODES
    axes = np.arange(len(point))
    while True:
        nodes = lower[:, None] + np.outer(upper - lower, np.arange(count) / (count - 1))
        places = np.where(np.eye(len(point), dtype=bool)[:, :, None], nodes, point[:, None, None])
        values = model.evaluate(np.hstack([point[:, None], places.reshape(len(point), -1)]))
        logs, squares = (each[1:].reshape(nodes.shape) for each in values)
        profile = logs - model.df / 2 * np.log(squares)
        heights = np.exp(profile - profile.max(axis=1, keepdims=True))
        # The trapezoid rule's error about squares when its step is halved.
        rough = float((((heights[:, ::2] - heights[:, 1::2]).sum(axis=1) / heights.sum(axis=1)) ** 2).sum())
        if rough < _ROUGH or count == _MOST_NODES:
            break
        kept = heights > math.exp(-NEGLIGIBLE)
        first, last = (
            np.maximum(kept.argmax(axis=1) - 1, 0),
            np.minimum(count - kept[:, ::-1].argmax(axis=1), count - 1),
        )
        if model.is_tight and (last - first).min() < 0.7 * count:
            point, lower, upper = (nodes[axes, at] for at in (profile.argmax(axis=1), first, last))
        else:
            count *= 2
    base = max(values[1][0] - (values[1][0] - squares[:, -1]).sum(), model.residual)
    error = rough + float(((heights[:, 0] + heights[:, -1]) / heights.sum(axis=1)).sum())
    logs = logs - values[0][0] * (1 - 1 / len(point))
    return _Factored(nodes, logs, squares - squares[:, -1:] + base / len(point), model.df, error)


class _Reweighting:
    def __init__(self, model: Hierarchy, factored: _Factored, seed: int, first: int) -> None:
        self._model, self._factored, self._seed, self._first = model, factored, seed, first
        self._sums, self._count = np.full(REPLICATES, -np.inf), 0
        self._own = Mass(0.0)
        self.refine()

    @property
    def work(self) -> float:
        return REPLICATES * self._count * sum(20 + len(stratum.owners) ** 2 / 4 for stratum in self._model.strata)

    @property
    def mass(self) -> Mass:
        return self._factored.total * self._own

    @property
    def is_exact(self) -> bool:
        """Whether the draws add no error to that of the lattice."""
        return self.mass.error < 1.01 * self._factored.error + 1e-9

    def refine(self) -> bool:
        if self._count and self.is_exact:
            return False
        end = 2 * self._count or self._first
        while self._count < end:
            step = min(end - self._count, points.TABLE)
            uniforms = points.uniforms(len(self._model.scales) + 1, self._count, step, self._seed)
            places, proposed = self._factored.draw(uniforms)
            logs, squares = self._model.evaluate(places)
            weights = (logs - self._model.df / 2 * np.log(squares) - proposed).reshape(REPLICATES, step)
            self._sums = np.logaddexp(self._sums, np.logaddexp.reduce(weights, axis=1))
            self._count += step
        log = log_sum(self._sums) - math.log(REPLICATES)
        error = float(np.exp(self._sums - log).std(ddof=1)) / math.sqrt(REPLICATES)
        self._own = Mass(log - math.log(self._count), max(error, least_error(self._own.error, 1 / 2)))
        return True
