"""Masses under the linear model's distributions. Each region takes the cheapest route that is valid for it."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability import formulas, grid, marginals, unions
from oddsmith.engine.probability.distribution import Marginals
from oddsmith.engine.probability.families import MatrixT, Normals, Shrunk, student
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.masses import TARGET, Estimator, Known, Mass, Partition, Scaled, settle
from oddsmith.engine.probability.mixing import QUADRATURE_ERROR, integral
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.sampler import Sampler, batches
from oddsmith.engine.probability.sequential import SequentialDraws

_ONE = Mass(0.0)
_SEEDS = 100_000  # in one stream


class LinearDistribution:
    """The distribution of `θ = mapping @ vec B`. Different `stream`s have independent sampling errors."""

    def __init__(self, family: MatrixT, stream: int, mapping: Array | None = None) -> None:
        self._family, self._mapping = family, mapping
        self._routes = _Routes(family, stream * _SEEDS)
        self._partitions: dict[object, Partition] = {}

    def _mapped(self, rows: Array) -> Array:
        return rows if self._mapping is None else rows @ self._mapping

    def mass(self, region: Region) -> Mass:
        return settle(self._routes.estimator(region.on(self._mapped(region.rows))))

    def partition(self, regions: Sequence[Region]) -> Partition:
        distinct = {region.key: region.on(self._mapped(region.rows)) for region in regions}
        key = tuple(distinct)
        if key not in self._partitions:
            self._partitions[key] = self._routes.partition(list(distinct.values()))
        return self._partitions[key]

    def marginals(self, rows: Array) -> Marginals:
        rows = self._mapped(rows)
        return marginals.students(self._family, rows) or marginals.mixtures(self._routes.components, rows)

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        draws = SequentialDraws(self._family, region.on(self._mapped(region.rows)), self._mapped(rows))
        logs, values = zip(*batches(draws, 0, 4096 if draws.cost < 100 else 512, self._routes.seed), strict=True)
        weights = np.concatenate(logs)
        return np.exp(weights - log_sum(weights)), np.concatenate(values, axis=1)


class _Routes:
    def __init__(self, family: MatrixT, seed: int) -> None:
        self._family, self.seed = family, seed
        self._estimators: dict[object, Estimator] = {}

    def partition(self, regions: Sequence[Region]) -> Partition:
        family, regions_there = _reduced(self._family, regions)
        first = regions_there[0]
        if len(regions) == 1 and family.is_student:
            if len(first) == 1:
                inside, outside = self.log_failures(regions[0].failure(0)), self.log_failures(regions[0])
                return Partition(Mass(float(inside[0])), Mass(float(outside[0])))
            if formulas.is_centred(family, first):
                mass = settle(self.estimator(regions[0]))  # a cone holds at most half
                return Partition(mass, mass.rest())
            if formulas.is_interval(first) or self.log_failures(regions[0]).max() < math.log(grid.SMALLEST_REST):
                return unions.partition(self, regions)
        orders = grid.independent_orders(family, regions_there) if len(regions) != 2 else None  # two cut quickly
        if orders and family.is_student and all(formulas.is_centred(family, region) for region in regions_there):
            family = student(family.mean[:, 0], family.shape)
        found = orders and grid.order_partition(family, regions_there, orders, self._total.log)
        if found and len(regions) == 1:
            self._estimators[regions[0].key] = Known(found.inside)
        return found or unions.partition(self, regions)

    def estimator(self, region: Region, seed: int = 0) -> Estimator:
        if region.key not in self._estimators:
            family, [there] = _reduced(self._family, [region])
            found = _student(family, there, self.seed + seed) if family.is_student else self._mixed(family, there, seed)
            self._estimators[region.key] = found
        return self._estimators[region.key]

    def _mixed(self, family: MatrixT, region: Region, seed: int) -> Estimator:
        return Scaled(_mixture(family, region, self.seed + seed), _ONE / self._total)

    @cached_property
    def _total(self) -> Mass:
        """What the family's weights add up to."""
        if not isinstance(self._family, Shrunk):
            return _ONE
        everything = Region.everything(self._family.mean.size)
        return settle(_mixture(self._family, everything, self.seed + _SEEDS - 1), TARGET / 3)

    def sampler(self, region: Region, avoided: Sequence[Region], seed: int) -> Sampler:
        family, [there, *others] = _reduced(self._family, [region, *avoided])
        if family.is_student and all(formulas.is_centred(family, part) for part in [there, *others]):
            family = student(family.mean[:, 0], family.shape)
        return Sampler(family, there, self.seed + seed, others, self._total)

    def log_failures(self, region: Region) -> Array:
        exact = marginals.students(self._family, -region.rows)
        if exact:
            return exact.log_above(-region.values)
        return np.array([self.estimator(region.failure(row)).mass.log for row in range(len(region))])

    @cached_property
    def components(self) -> Normals:
        return marginals.components(self._family, self.seed)


def _reduced(family: MatrixT, regions: Sequence[Region]) -> tuple[MatrixT, list[Region]]:
    if len(regions) == 1:
        family, rows = family.reduced(regions[0].rows) if len(regions[0]) else (family, regions[0].rows)
        return family, [regions[0].on(rows)]
    family, rows = family.reduced(np.concatenate([region.rows for region in regions]))
    parts = np.split(rows, np.cumsum([len(region) for region in regions])[:-1])
    return family, [region.on(part) for region, part in zip(regions, parts, strict=True)]


def _student(family: MatrixT, region: Region, seed: int) -> Estimator:
    if region.equalities:
        family, density = family.conditioned(region)
        family, [region] = _reduced(family, [region.inequalities])
        return Scaled(_student(family, region, seed), Mass(density))
    if formulas.is_interval(region):
        return Known(Mass(float(formulas.log_interval(family.given(family.typical[None]), region, family.df)[0])))
    centred = formulas.is_centred(family, region)
    if centred:
        family = student(family.mean[:, 0], family.shape)
        if (log := formulas.log_orthant(family.shape, region.rows)) is not None:
            return Known(Mass(log))
    if orders := grid.independent_orders(family, [region]):
        if centred and (log := formulas.log_exchangeable(family.shape, orders)) is not None:
            return Known(Mass(log))
        if mass := grid.order_mass(family, region, orders):
            return Known(mass)
    return Sampler(family, region, seed)


def _mixture(family: MatrixT, region: Region, seed: int) -> Estimator:
    """The mass under a family that is normal only given Σ, before its weights are normalised."""
    if not len(region) and not isinstance(family, Shrunk):
        return Known(_ONE)
    if family.columns > 1:
        return Sampler(family, region, seed)
    if formulas.is_interval(bounds := region.inequalities):
        log = integral(
            family,
            focus(family, region).sigma,
            len(region),
            lambda normals: formulas.log_interval(normals.conditioned(region), bounds, math.inf),
        )
        return Known(Mass(log, QUADRATURE_ERROR))
    orders = grid.independent_orders(family, [region])
    mass = orders and grid.order_mass(family, region, orders)
    return Known(mass) if mass else Sampler(family, region, seed)
