"""Regions of the parameter space, and their geometry."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import nnls

from oddsmith.engine.arrays import Array, row_norms

_FLAT = 1e-10  # a region thinner than this, relative to its constants, counts as empty


@dataclass(frozen=True, eq=False)
class Region:
    """`rows @ θ = values` for the first `equalities` rows, and `rows @ θ > values` for the others."""

    rows: Array
    values: Array
    equalities: int = 0

    @classmethod
    def everything(cls, size: int) -> "Region":
        return cls(np.empty((0, size)), np.empty(0))

    def __len__(self) -> int:
        return len(self.values)

    def __and__(self, other: "Region") -> "Region":
        """The intersection with a region that has no equalities."""
        rows, values = np.concatenate([self.rows, other.rows]), np.concatenate([self.values, other.values])
        return Region(rows, values, self.equalities)

    @cached_property
    def key(self) -> tuple[bytes, bytes, int]:
        return self.rows.tobytes(), self.values.tobytes(), self.equalities

    @property
    def plane(self) -> "Region":
        """The equalities alone."""
        return Region(self.rows[: self.equalities], self.values[: self.equalities], self.equalities)

    @property
    def inequalities(self) -> "Region":
        return self.take(slice(self.equalities, None)) if self.equalities else self

    def take(self, index: slice | Sequence[int] | Array) -> "Region":
        """Some of the inequalities."""
        return Region(self.rows[index], self.values[index])

    def on(self, rows: Array) -> "Region":
        """The same constraints, written in other coordinates."""
        return Region(rows, self.values, self.equalities)

    def failure(self, row: int) -> "Region":
        """Where one inequality fails."""
        return Region(-self.rows[row : row + 1], -self.values[row : row + 1])

    def first_failures(self) -> Iterator["Region"]:
        """The outside of these inequalities in disjoint parts, by which of them is the first to fail."""
        return (self.failure(row) & self.take(slice(row)) for row in range(len(self)))

    def is_empty(self) -> bool:
        """Whether the inequalities leave no volume: by Gordan's theorem, whether 0 is a mean of the cone's rows."""
        if self.rows.shape[1] == 1:  # an interval
            signs, bounds = self.rows[:, 0] > 0, self.values / self.rows[:, 0]
            return bool(bounds[signs].max(initial=-np.inf) >= bounds[~signs].min(initial=np.inf))
        system = np.vstack([self._cone.T, np.ones(len(self) + 1)])
        return _cone_distance(system, np.eye(len(system))[-1]) < _FLAT

    def essential(self) -> list[int]:
        """The inequalities that the others do not imply (Farkas' lemma)."""
        private = (self.rows[:, np.count_nonzero(self.rows, axis=0) == 1] != 0).any(axis=1)
        kept = np.ones(len(self) + 1, dtype=bool)
        for row in np.flatnonzero(~private):
            kept[row] = False
            kept[row] = _cone_distance(self._cone[kept].T, self._cone[row]) > _FLAT
        return np.flatnonzero(kept[:-1]).tolist()

    @cached_property
    def _cone(self) -> Array:
        """Unit rows of the homogeneous system in (θ, t), with t > 0, freed of the constants' offset and scale."""
        widths = np.abs(self.rows).max(axis=0, initial=0)
        rows = self.rows[:, widths > 0] / widths[widths > 0]
        norms = row_norms(rows)
        cone = np.zeros((len(self) + 1, rows.shape[1] + 1))
        cone[:-1, :-1], cone[-1, -1] = rows / norms[:, None], 1
        if self.values.any():
            values = self.values / norms
            slack = values - cone[:-1, :-1] @ np.linalg.lstsq(cone[:-1, :-1], values)[0]
            if np.abs(slack).max() > 1e-14 * np.abs(values).max():
                cone[:-1, -1] = -slack / np.abs(slack).max()
        unit: Array = cone / row_norms(cone)[:, None]
        return unit


def cover_everything(
    regions: Sequence[Region], within: Region | None = None, is_empty: Callable[[Region], bool] = Region.is_empty
) -> bool:
    """Whether the regions leave no volume uncovered."""
    if within is None:
        return len(regions) > 1 and cover_everything(regions, Region.everything(regions[0].rows.shape[1]), is_empty)
    for index, region in enumerate(regions):
        if not is_empty(within & region):
            parts = (within & part for part in region.first_failures())
            return all(is_empty(part) or cover_everything(regions[index + 1 :], part, is_empty) for part in parts)
    return False


def nearest_multipliers(rows: Array, bounds: Array) -> Array:
    """Multipliers λ ≥ 0 such that `λ @ rows` is the point of `rows @ z ≥ bounds` nearest to the origin."""
    reach = bounds.max(initial=0)
    if reach <= 0:
        return np.zeros(len(bounds))
    system = np.vstack([rows.T, bounds / reach])
    weights, distance = nnls(system, np.eye(len(system))[-1], maxiter=100 * len(bounds))
    multipliers: Array = weights * reach / max(distance**2, 1e-300)
    return multipliers


def _cone_distance(generators: Array, point: Array) -> float:
    return float(nnls(generators, point, maxiter=100 * generators.shape[1])[1])
