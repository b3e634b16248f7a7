"""The route for order constraints on independent variables: cumulative integration on a grid.

The midpoint rule's error is a series in the squared cell width, so a few grids extrapolate to zero width, and the
last correction is the reported error. All sums have positive terms, so small probabilities keep their digits.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability.families import MatrixT, Normals
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.masses import Mass, Partition
from oddsmith.engine.probability.mixing import QUADRATURE_ERROR, quadrature
from oddsmith.engine.probability.posets import Orders, Plan, as_orders, plan
from oddsmith.engine.probability.region import Region

SMALLEST_REST = 1e-9  # below this, one minus a probability from the grid has lost too many digits
_FINENESS = (2, 3, 4, 6, 8, 12, 16, 24)
_ACCURACY = 1.5e-4
_REACH = 7.5  # standard deviations that the grid covers
_TREE_WORK, _WORK = 2e6, 4e8  # the sampler is good at trees, so they are handed over sooner


class _OutOfReachError(Exception):
    """The grid would be too large, or its numbers too small."""


def extrapolated(
    log_probability: Callable[[int], float | None], floor: float, wanted: float = _ACCURACY
) -> Mass | None:
    """To zero cell width, from ever finer grids. None where they give out before the error is acceptable."""
    row: list[float] = []
    found = None
    for level, fineness in enumerate(_FINENESS):
        if (log := log_probability(fineness)) is None:
            break
        above, row = row, [log]
        for back, coarser in enumerate(above[:3], 1):
            row.append(row[-1] + (row[-1] - coarser) / ((fineness / _FINENESS[level - back]) ** 2 - 1))
        if level > 1 and (error := abs(row[-1] - row[-2])) < _ACCURACY:
            found = Mass(row[-1], math.hypot(error, floor))
            if error < wanted:
                break
    return found


def independent_orders(family: MatrixT, regions: Sequence[Region]) -> Orders | None:
    """The regions' inequalities as orders, if they are orders on variables that are independent given σ."""
    if family.columns > 1:
        return None
    normal = family.given(family.typical[None]).conditioned(regions[0])
    orders = as_orders([region.inequalities for region in regions], 1e-12 * float(normal.deviation.max()))
    if orders is None:
        return None
    covariance = normal.covariance[0][orders.variables][:, orders.variables]
    units = np.sqrt(covariance.diagonal())
    return orders if np.count_nonzero(np.abs(covariance) > 1e-9 * units * units[:, None]) == len(units) else None


def order_mass(family: MatrixT, region: Region, orders: Orders) -> Mass | None:
    """The mass of one region, or None where the grid cannot reach."""
    try:
        return _Integral(family, region, orders, plan(orders)).extrapolated()
    except _OutOfReachError:
        return None


def order_partition(family: MatrixT, regions: Sequence[Region], orders: Orders, log_total: float) -> Partition | None:
    """The regions' union and its outside as shares of the family's total, or None where the grid cannot reach."""
    total = Mass(log_total)
    anchor = regions[0] if len(regions) == 1 else regions[0].take(slice(0))
    try:
        integral = _Integral(family, anchor, orders, plan(orders))
        if integral.rough - log_total < math.log(0.5):
            inside = integral.extrapolated() / total
            return Partition(inside, inside.rest())
        try:
            outside = _Integral(family, anchor, orders, integral.plan, rest=True).extrapolated() / total
        except _OutOfReachError:
            if len(regions) == 1:
                raise
            outside = _Integral(family, anchor, orders, plan(orders, negated=True)).extrapolated() / total
        return Partition(outside.rest(), outside)
    except _OutOfReachError:
        return None


class _Integral:
    """The probability of a plan's event (one minus it, if `rest`), mixed over σ. `anchor` says where to look."""

    def __init__(self, family: MatrixT, anchor: Region, orders: Orders, made: Plan | None, rest: bool = False) -> None:
        if made is None:
            raise _OutOfReachError
        self.plan, self._orders, self._rest = made, orders, rest
        self._limit = _TREE_WORK if len(orders.edges) == 1 and len(orders.edges[0]) < orders.size else _WORK
        self._slope, centre = 0.0, family.typical
        if len(anchor):
            found = focus(family, anchor)
            self._slope, centre = float(found.multipliers.max()), found.sigma
            if found.mode @ found.mode > 1000:
                raise _OutOfReachError
        self._middle = family.given(centre[None]).conditioned(anchor)
        self._counts = self._cell_counts()
        nodes, terms = quadrature(family, centre, orders.size, lambda at: self._logs(at.conditioned(anchor), 2))
        self._nodes, self.rough = nodes.conditioned(anchor), log_sum(terms)
        self._floor = QUADRATURE_ERROR if len(terms) > 1 else 1e-9
        self._smallest = log_sum(self._nodes.log_weight) + math.log(SMALLEST_REST if rest else 1e-250)

    def extrapolated(self) -> Mass:
        def log_probability(fineness: int) -> float | None:
            log = self.rough if fineness == _FINENESS[0] else log_sum(self._logs(self._nodes, fineness))
            return log if log >= self._smallest else None

        if (found := extrapolated(log_probability, self._floor)) is None:
            raise _OutOfReachError
        return found

    def _layout(self, normals: Normals) -> tuple[Array, Array, Array]:
        """Means, deviations and the ends of the grid's stretches, which meet at the constants; a row a normal."""
        mean, deviation = normals.mean[:, self._orders.variables], normals.deviation[:, self._orders.variables]
        origin = mean[:, :1]
        mean, margin = mean - origin, _REACH * deviation.max(axis=1)
        ends = np.empty((len(deviation), len(self._orders.constants) + 2))
        ends[:, 0], ends[:, -1] = (mean - _REACH * deviation).min(axis=1), (mean + _REACH * deviation).max(axis=1)
        if self._orders.constants:
            ends[:, 1:-1] = np.sort(self._orders.constants) - origin
            ends[:, 0], ends[:, -1] = (
                np.minimum(ends[:, 0], ends[:, 1] - margin),
                np.maximum(ends[:, -1], ends[:, -2] + margin),
            )
        return mean, deviation, ends

    def _cell_counts(self) -> list[int]:
        """Cells in each stretch at fineness 1: narrow enough for the variables' spacing and for steep tails."""
        _, deviation, ends = self._layout(self._middle)
        spacing = 1.2 if self.plan.automaton and self.plan.automaton.moves > 2000 else min(1.0, 4 / self._orders.size)
        counts = np.diff(ends[0]) / deviation.min() / min(spacing, 1.5 / max(self._slope, 1))
        return [max(math.ceil(count), 4) for count in counts.tolist()]

    def _logs(self, normals: Normals, fineness: int) -> Array:
        counts, size = [count * fineness for count in self._counts], len(self._orders.variables)
        if self.plan.work(sum(counts) * max(fineness, 4) // fineness) * len(normals.log_weight) > self._limit:
            raise _OutOfReachError
        mean, deviation, ends = self._layout(normals)
        # Each constant is a cell of no width between two stretches, in which only that constant's node has mass.
        stretch = np.repeat(np.arange(len(counts)), np.add(counts, 1))[:-1]
        starts = np.cumsum([0, *counts[:-1]]) + np.arange(len(counts))
        width = (np.diff(ends, axis=1) / counts)[:, stretch]
        middle = ends[:, stretch] + width * (np.arange(len(stretch)) - starts[stretch] + 0.5)
        width[:, starts[1:] - 1] = 0
        cells = np.zeros((self._orders.size, *middle.shape))
        distance = (middle - mean.T[:, :, None]) / deviation.T[:, :, None]
        np.exp(-0.5 * distance * distance, out=cells[:size])
        cells[:size] *= width
        cells[:size] /= np.maximum(cells[:size].sum(axis=2, keepdims=True), 1e-300)
        cells[size + np.argsort(self._orders.constants).astype(int), :, starts[1:] - 1] = 1
        probability = self.plan.probability(cells)
        probability = np.maximum(1 - probability, 1e-16) if self._rest else np.maximum(probability, 1e-300)
        logs: Array = normals.log_weight + np.log(probability)
        return logs
