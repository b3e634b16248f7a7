"""All that the linear model needs of the data: each cell's count, means and centred cross-products."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.limits import check_parameters


@dataclass(frozen=True)
class Factor:
    name: str
    levels: list[str]


@dataclass(frozen=True)
class Summary:
    """Cells are in the order of the crossed factors, the last fastest. Variables are covariates, then outcomes.

    Where the outcomes are the cells of several `within` factors, they are in the same kind of order.
    """

    outcomes: list[str]
    factors: list[Factor]
    covariates: list[str]
    counts: Array
    means: Array
    scatters: Array
    excluded: int = 0
    within: list[Factor] = field(default_factory=list)

    @property
    def n(self) -> int:
        return int(self.counts.sum())

    @property
    def variables(self) -> list[str]:
        return self.covariates + self.outcomes

    @property
    def cells(self) -> list[tuple[str, ...]]:
        return list(product(*(factor.levels for factor in self.factors)))

    def describe(self, cell: int) -> str:
        """A cell as it stands in a message."""
        pairs = zip(self.factors, self.cells[cell], strict=True)
        return listed([f"{factor.name} “{level}”" for factor, level in pairs]) or "the sample"

    @property
    def grand_means(self) -> Array:
        grand: Array = self.means[0] + self.counts @ (self.means - self.means[0]) / self.n
        return grand

    @property
    def deviations(self) -> Array:
        """Each variable's standard deviation over all rows."""
        between = self.counts @ (self.means - self.grand_means) ** 2
        return np.asarray(np.sqrt((self.scatters.sum(axis=0).diagonal() + between) / (self.n - 1)))


def check_size(outcomes: int, factors: Sequence[Factor], slopes: int) -> None:
    parameters = (math.prod(len(factor.levels) for factor in factors) + slopes) * outcomes
    causes = [f"“{factor.name}” has {len(factor.levels):,} levels" for factor in factors]
    advice = f"{listed(causes) + '. ' if causes else ''}Choose fewer columns, or use a measured one as a covariate."
    check_parameters(parameters, advice=advice)


def summarise(
    outcomes: Mapping[str, Array], factors: Sequence[tuple[Factor, Array]], covariates: Mapping[str, Array]
) -> Summary:
    """From columns. A factor comes with each row's level number. NaN and -1 are missing, and leave the row out."""
    design = [factor for factor, _ in factors]
    check_size(len(outcomes), design, len(covariates))
    values = np.array([*covariates.values(), *outcomes.values()], dtype=float)
    cells, complete, size = np.zeros(values.shape[1], dtype=np.int16), ~np.isnan(values).any(axis=0), 1
    for factor, codes in factors:
        if len(factor.levels) < 2:
            raise InputError(f"“{factor.name}” has fewer than two levels, so it makes no groups.")
        cells, size = cells * len(factor.levels) + codes.astype(np.int16), size * len(factor.levels)
        complete &= codes >= 0
    if not complete.any():
        columns = [*covariates, *outcomes, *(factor.name for factor in design)]
        raise InputError(f"No row has a value in all of {listed([f'“{name}”' for name in columns])}.")
    cells[~complete] = size
    counts = np.bincount(cells, minlength=size + 1)[:size]
    means, scatters = np.zeros((size, len(values))), np.zeros((size, len(values), len(values)))
    summary = Summary(list(outcomes), design, list(covariates), counts, means, scatters, int((~complete).sum()))
    if not counts.all():
        advice = "Every combination of levels needs data." if len(design) > 1 else "Remove its rows from the file."
        raise InputError(f"There is no complete row for {summary.describe(int(counts.argmin()))}. {advice}")
    order, start = cells.argsort(kind="stable"), 0
    for cell, count in enumerate(counts.tolist()):
        block = values.take(order[start : start + count], axis=1)
        first = block[:, 0].copy()
        block -= first[:, None]  # exact for values that are close, however large
        shift = block.sum(axis=1) / count
        block -= shift[:, None]
        means[cell], scatters[cell], start = first + shift, block @ block.T, start + count
    return summary


@dataclass(frozen=True)
class Cell:
    """A group's statistics as typed. `correlations` between its outcomes are one number or a matrix."""

    levels: tuple[str, ...]
    n: int
    means: Sequence[float]
    deviations: Sequence[float]
    correlations: float | Sequence[Sequence[float]] | None = None


def from_cells(outcomes: list[str], factor_names: list[str], cells: Sequence[Cell]) -> Summary:
    given: dict[tuple[str, ...], Cell] = {}
    for cell in cells:
        label = ":".join(cell.levels)
        if len(cell.levels) != len(factor_names) or not all(cell.levels):
            raise InputError(f"The group “{label}” needs one level for each of {listed(factor_names)}.")
        if not len(cell.means) == len(cell.deviations) == len(outcomes):
            raise InputError(f"The group “{label}” needs one mean and one SD for each of {listed(outcomes)}.")
        if given.setdefault(cell.levels, cell) is not cell:
            raise InputError(f"The group “{label}” is there twice. Give each group its own name.")
    levels = zip(factor_names, zip(*given, strict=True), strict=True)
    factors = [Factor(name, list(dict.fromkeys(own))) for name, own in levels]
    check_size(len(outcomes), factors, 0)
    try:
        ordered = [given[key] for key in product(*(factor.levels for factor in factors))]
    except KeyError as missing:
        raise InputError(f"The group “{':'.join(missing.args[0])}” is missing. Every combination is needed.") from None
    counts, deviations = np.array([cell.n for cell in ordered]), np.array([cell.deviations for cell in ordered])
    scatters = (counts - 1)[:, None, None] * deviations[:, :, None] * deviations[:, None, :]
    if len(outcomes) > 1:
        scatters = scatters * np.array([_correlations(cell, len(outcomes)) for cell in ordered])
    return Summary(outcomes, factors, [], counts, np.array([cell.means for cell in ordered], dtype=float), scatters)


def _correlations(cell: Cell, size: int) -> Array:
    where = f" in the group “{':'.join(cell.levels)}”" if cell.levels else ""
    given = cell.correlations
    if given is None:
        raise InputError(f"The correlations between the outcomes are missing{where}. Comparing them depends on those.")
    if isinstance(given, float | int):
        given = [[1 if row == column else given for column in range(size)] for row in range(size)]
    matrix = np.array(given) if [len(row) for row in given] == [size] * size else None
    if matrix is None or (matrix != matrix.T).any() or (matrix.diagonal() != 1).any():
        raise InputError(f"The correlations{where} must be a symmetric {size} × {size} matrix with 1 on its diagonal.")
    if np.linalg.eigvalsh(matrix)[0] < -1e-12:
        raise InputError(f"No data can have the correlations given{where}. Check their signs and sizes.")
    return matrix
