"""Estimates and their covariance matrix from any other program, under the approximate method."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, repeated
from oddsmith.engine.hypotheses.centre import Centre
from oddsmith.engine.hypotheses.names import Parameter, Part, Vocabulary
from oddsmith.engine.limits import check_parameters
from oddsmith.engine.models import design
from oddsmith.engine.models.model import POSTERIOR_STREAM, PRIOR_STREAM
from oddsmith.engine.models.summary import Summary
from oddsmith.engine.probability.distribution import Distribution, Posterior
from oddsmith.engine.probability.families import student
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.routes import LinearDistribution


@dataclass(frozen=True)
class EstimatesModel:
    """With a `design`, they are its cells' parameters and its slopes, and are named as in a linear model."""

    names: list[str]
    values: list[float]
    covariance: list[list[float]]
    n: int
    fraction: float = 1.0
    design: Summary | None = None

    def __post_init__(self) -> None:
        check_parameters(size := len(self.names))
        if len(self.values) != size or [len(row) for row in self.covariance] != [size] * size:
            raise InputError(f"{size} names need {size} estimates and a {size} × {size} covariance matrix.")
        if twice := repeated(self.names):
            raise InputError(f"The name “{twice}” is there twice.")
        for index, name in enumerate(self.names):
            if self.covariance[index][index] <= 0:
                raise InputError(f"The variance of “{name}” must be above 0. Leave out parameters that were fixed.")
        units = np.sqrt(self._matrix.diagonal())
        correlation = np.array(self.covariance) / np.outer(units, units)
        if np.abs(correlation - correlation.T).max() > 1e-6:
            row, column = divmod(int(np.abs(correlation - correlation.T).argmax()), size)
            raise InputError(f"The two covariances of “{self.names[row]}” and “{self.names[column]}” differ.")
        if np.linalg.eigvalsh(correlation)[0] < 1e-10:
            last = next(end for end in range(size) if np.linalg.eigvalsh(correlation[: end + 1, : end + 1])[0] < 1e-10)
            raise InputError(
                f"The covariance matrix is not positive definite from “{self.names[last]}” on. Paste it with more "
                "decimals, and leave out parameters that follow from others."
            )

    @cached_property
    def _matrix(self) -> Array:
        matrix = np.array(self.covariance, dtype=float)
        return np.asarray((matrix + matrix.T) / 2)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        """A name such as a:b has two parts, but no part alone stands for an average."""
        if self.design:
            return design.vocabulary(self.design, separate_slopes=False)
        pieces = [name.split(":") for name in self.names]
        plain = all(all(own) and len(set(own)) == len(own) for own in pieces)
        if not plain or len(set(map(frozenset, pieces))) < len(pieces):
            pieces = [[name] for name in self.names]
        parts = {piece: Part(piece, (piece,), required=True) for own in pieces for piece in own}
        return Vocabulary([Parameter(tuple(parts[piece] for piece in own)) for own in pieces])

    @cached_property
    def _posterior(self) -> Posterior:
        return LinearDistribution(student(np.array(self.values, dtype=float), self._matrix), POSTERIOR_STREAM)

    def distributions(self, centre: Centre, width: float = 1.0) -> tuple[Distribution, Posterior]:
        prior = student(centre.point, self._matrix * (self.n * width**2 / (self.fraction * centre.rank)))
        return LinearDistribution(prior, PRIOR_STREAM), self._posterior

    def effects(self) -> dict[str, Region]:
        return design.absences(self.design, separate_slopes=False) if self.design else {}
