"""The route for orders and equalities among independent beta or gamma variables: closed forms and a grid."""

import math
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.grid import extrapolated
from oddsmith.engine.probability.masses import Mass
from oddsmith.engine.probability.posets import Orders, Plan, as_orders, plan
from oddsmith.engine.probability.region import Region

_WORK = 3e7
_REACH = 36  # how far a log density falls within the grid


@dataclass(frozen=True)
class Bumps:
    """Independent variables: beta with shapes a and b, or gamma with shape a and rate b, or the logs of those gammas.

    The grid is in their logits or logs, where each density is one smooth bump.
    """

    kind: Literal["beta", "gamma", "log gamma"]
    a: Array
    b: Array

    def _log_kernel(self, places: Array) -> Array:
        a, b = self.a[:, None], self.b[:, None]
        if self.kind == "beta":
            return np.asarray(-a * np.logaddexp(0, -places) - b * np.logaddexp(0, places))
        return np.asarray(a * places - b * np.exp(places))

    @property
    def log_norms(self) -> Array:
        return np.asarray(
            special.betaln(self.a, self.b) if self.kind == "beta" else special.gammaln(self.a) - self.a * np.log(self.b)
        )

    def mass(self, region: Region) -> Mass | None:
        """None unless the region is made of orders, and of equalities that merge variables or fix betas."""
        merged = self._merged(region) if region.equalities else (self, region, 0.0)
        if merged is None:
            return None
        bumps, region, log = merged
        if not len(region):
            return Mass(log)
        orders = as_orders([region], 0)
        if orders is None or (orders.constants and self.kind != "beta") or (made := plan(orders)) is None:
            return None
        own = replace(bumps, a=bumps.a[orders.variables], b=bumps.b[orders.variables])
        found = own._on_grid(orders, made)
        return found and found * Mass(log)

    def _merged(self, region: Region) -> tuple["Bumps", Region, float] | None:
        """The variables that the equalities leave, the inequalities on those, and the equalities' log density."""
        rows, inverse = region.rows[: region.equalities], np.linalg.pinv(region.rows[: region.equalities])
        free, point = np.eye(len(self.a)) - inverse @ rows, inverse @ region.values[: region.equalities]
        fixed = free.diagonal() < 1e-9
        blocks = np.unique(np.abs(free[~fixed]) > 1e-9, axis=0).astype(float)
        sizes = blocks.sum(axis=1)
        if not np.allclose(blocks.T / sizes @ blocks, free, atol=1e-9) or np.abs(point[~fixed]).max(initial=0) > 1e-12:
            return None
        if fixed.any() and self.kind != "beta":
            return None
        repeats = sizes - 1  # a density of a variable itself has its shapes less 1 as powers
        bumps = replace(
            self,
            a=blocks @ self.a - repeats * (self.kind != "log gamma"),
            b=blocks @ self.b - repeats * (self.kind == "beta"),
        )
        log = (
            bumps.log_norms.sum()
            - self.log_norms.sum()
            + (np.log(sizes).sum() - np.linalg.slogdet(rows @ rows.T)[1]) / 2
        )
        log += (self.a[fixed] - 1) @ np.log(point[fixed]) + (self.b[fixed] - 1) @ np.log1p(-point[fixed])
        bounds = region.inequalities
        merged = bounds.rows @ blocks.T
        return (
            bumps,
            Region(merged * (np.abs(merged) > 1e-12), bounds.values - bounds.rows[:, fixed] @ point[fixed]),
            float(log),
        )

    def _edges(self, constants: Array) -> Array:
        """About a standard deviation apart near each bump, and closer where a density is steep at a constant."""
        modes = np.log(self.a / self.b)
        spreads = np.sqrt(1 / self.a + (1 / self.b if self.kind == "beta" else 0))
        # An order can push any variable past the outermost bump, where it needs room for its own tail.
        below = (9 * spreads + _REACH / self.a).max()
        above = (
            9 * spreads.clip(max=1) + (_REACH / self.b if self.kind == "beta" else np.log1p(_REACH / self.a))
        ).max()
        spreads = spreads.clip(max=1) * min(1, 4 / len(self.a))
        slopes = np.abs(self._log_kernel(constants + 1e-6) - self._log_kernel(constants)).max(axis=0) * 1e6
        places, scales = np.concatenate([modes, constants]), np.concatenate([spreads, 1 / np.maximum(slopes, 1)])
        edges, stops = [places.min() - below], [*np.sort(constants).tolist(), places.max() + above]
        for stop in stops:
            while edges[-1] < stop:
                step = float((scales + np.abs(places - edges[-1]) / 8).min())
                edges.append(stop if edges[-1] + 1.3 * step > stop else edges[-1] + step)
        return np.array(edges)

    def _on_grid(self, orders: Orders, made: Plan) -> Mass | None:
        if not all(0 < constant < 1 for constant in orders.constants):
            return None
        constants = special.logit(np.array(orders.constants))
        edges = self._edges(constants)

        def log_probability(fineness: int) -> float | None:
            if made.work(len(edges) * fineness) > _WORK:
                return None
            fine = np.interp(np.arange((len(edges) - 1) * fineness + 1) / fineness, np.arange(len(edges)), edges)
            # Each constant is a cell of no width, in which only that constant's node has mass.
            fine = np.sort(np.concatenate([fine, constants]))
            logs, cells = self._log_kernel((fine[1:] + fine[:-1]) / 2), np.zeros((orders.size, 1, len(fine) - 1))
            masses = np.exp(logs - logs.max(axis=1, keepdims=True)) * np.diff(fine)
            cells[: len(logs), 0] = masses / masses.sum(axis=1, keepdims=True)
            cells[len(logs) + np.arange(len(constants)), 0, fine.searchsorted(constants)] = 1
            probability = float(made.probability(cells)[0])
            return math.log(probability) if probability > 1e-250 else None

        return extrapolated(log_probability, 1e-9, 2e-6)
