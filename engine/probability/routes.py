"""Masses under the linear model's distributions. Each region takes the cheapest route that is valid for it."""

import math
from collections.abc import Sequence
from functools import cached_property, partial

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability import cones, formulas, grid, marginals, proposals, unions
from oddsmith.engine.probability.blocks import split_block
from oddsmith.engine.probability.distribution import Marginals
from oddsmith.engine.probability.families import MatrixT, Normals, Shrunk, student
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.masses import TARGET, Estimator, Known, Mass, Partition, Scaled, Total, settle
from oddsmith.engine.probability.mixing import QUADRATURE_ERROR, integral
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.sampler import Sampler

_ONE = Mass(0.0)
_STREAMS, _SEEDS = 100, 100_000  # seeds in one stream


class LinearDistribution:
    """The distribution of `θ = mapping @ vec B`. Different `stream`s have independent sampling errors."""

    def __init__(self, family: MatrixT, stream: int, mapping: Array | None = None) -> None:
        if isinstance(family, Shrunk) and len(family.shape) < family.columns:  # a smaller Σ is cheaper to integrate
            order = np.arange(family.mean.size).reshape(family.mean.shape).T.ravel()
            family, mapping = family.transposed(), (np.eye(len(order)) if mapping is None else mapping)[:, order]
        self._family, self._mapping = family, mapping
        self._routes = _Routes(family, stream * _SEEDS)
        self._partitions: dict[object, Partition] = {}

    def _mapped(self, rows: Array) -> Array:
        return rows if self._mapping is None else rows @ self._mapping

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        region = region.on(self._mapped(region.rows))
        unit = Mass(region.equalities * math.log(self._family.deviations[0]))  # a density shrinks as the scale grows

        def at_unit_scale() -> Mass:
            return settle(self._routes.estimator(region), target) * unit

        return cones.once(self._family, [region], ("mass", target), at_unit_scale) / unit

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        distinct = {region.key: region.on(self._mapped(region.rows)) for region in regions}
        key, mapped = tuple(distinct), list(distinct.values())
        if key not in self._partitions:
            compute = partial(self._routes.partition, mapped, target)
            self._partitions[key] = cones.once(self._family, mapped, ("partition", target), compute)
        return self._partitions[key]

    def log_densities(self, rows: Array, values: Array) -> Array:
        if exact := marginals.students(self._family, self._mapped(rows)):
            return exact.log_density(values)
        return np.array([self.mass(Region(rows[[row]], values[[row]], 1)).log for row in range(len(rows))])

    def marginals(self, rows: Array) -> Marginals:
        rows = self._mapped(rows)
        return marginals.students(self._family, rows) or marginals.mixtures(self._routes.components, rows)

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        region = region.on(self._mapped(region.rows))
        return proposals.weighted_draws(self._family, region, self._mapped(rows), self._routes.seed)


class _Routes:
    def __init__(self, family: MatrixT, seed: int) -> None:
        self._family, self.seed = family, seed
        self._estimators: dict[object, Estimator] = {}

    def partition(self, regions: Sequence[Region], target: float) -> Partition:
        if len(regions) == 1 == len(regions[0]) and (exact := marginals.students(self._family, regions[0].rows)):
            return exact.partition(regions[0].values)
        return self._on_grid(regions) or unions.partition(self, regions, target)

    def _on_grid(self, regions: Sequence[Region]) -> Partition | None:
        """The grid gives both sides at once. It is not tried where a sum of a few masses is quicker."""
        if len(regions) == 2 or (len(regions) == 1 and len(regions[0]) <= 2 and not isinstance(self._family, Shrunk)):
            return None
        family, there = _reduced(self._family, regions)
        if family.is_student and all(formulas.is_centred(family, region) for region in there):
            if len(regions) == 1:
                return None
            family = student(family.mean[:, 0], family.shape)
        orders = grid.independent_orders(family, there)
        if not orders or (len(regions) == 1 and self.log_failures(regions[0]).max() < math.log(grid.SMALLEST_REST)):
            return None
        found = grid.order_partition(family, there, orders, self._total.log)
        if found and len(regions) == 1:
            self._estimators[regions[0].key] = Known(found.inside)
        return found

    def estimator(self, region: Region, seed: int = 0) -> Estimator:
        if region.key not in self._estimators:
            family, [there] = _reduced(self._family, [region])
            if family.is_student:
                found = _student(family, there, self.seed + seed)
            elif parts := cones.split(self._family, region):
                found = Scaled(self.estimator(parts[1], seed), settle(self.estimator(parts[0], seed), TARGET / 3))
            else:
                found = self._mixed(family, there, seed)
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
    if len(region) == 2 and (mass := formulas.wedge(family, region)):
        return Known(mass)
    if orders := grid.independent_orders(family, [region]):
        if centred and (log := formulas.log_exchangeable(family.shape, orders)) is not None:
            return Known(Mass(log))
        if mass := grid.order_mass(family, region, orders):
            return Known(mass)
    return _sampled(family, region, seed)


def _mixture(family: MatrixT, region: Region, seed: int) -> Estimator:
    """The mass under a family that is normal only given Σ, before its weights are normalised."""
    if not len(region) and not isinstance(family, Shrunk):
        return Known(_ONE)
    if family.columns > 1:
        return _sampled(family, region, seed)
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
    return Known(mass) if mass else _sampled(family, region, seed)


def _sampled(family: MatrixT, region: Region, seed: int) -> Estimator:
    parts = split_block(region) if family.columns == 1 else [region]
    samplers: list[Estimator] = [
        Sampler(family, part, seed + index * _STREAMS * _SEEDS) for index, part in enumerate(parts)
    ]
    return Total(samplers) if len(samplers) > 1 else samplers[0]
