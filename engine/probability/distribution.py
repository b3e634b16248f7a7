"""What a model hands to the comparison rule: something that can weigh regions and describe contrasts."""

from collections.abc import Sequence
from typing import Protocol

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.masses import TARGET, Mass, Partition
from oddsmith.engine.probability.region import Region


class Marginals(Protocol):
    """The separate distributions of some contrasts. Arguments and results have one entry a contrast."""

    @property
    def mean(self) -> Array: ...

    def quantile(self, probability: float) -> Array: ...

    def above(self, values: Array) -> Array: ...

    def density(self, values: Array) -> Array: ...


class Distribution(Protocol):
    """`target` is the standard error to aim for in a log mass, or in the log odds of a partition."""

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        """The density of the equalities times the probability of the inequalities given them."""

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        """The probability of at least one of these regions, which have no equalities, and of none."""

    def log_densities(self, rows: Array, values: Array) -> Array:
        """Of each contrast by itself."""


class Posterior(Distribution, Protocol):
    def marginals(self, rows: Array) -> Marginals: ...

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        """Weights that sum to 1, and draws (rows, n) of these contrasts, given that θ lies in the region."""
