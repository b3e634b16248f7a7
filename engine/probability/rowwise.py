"""Draws from a heavy-tailed matrix t, such as the fractional prior, one row of B at a time.

Given the earlier rows, a row is a Student whose scatter has grown by theirs. So Σ is never drawn, and with it goes
most of the variance. Within a row this is separation of variables, with each constraint bounding its last entry.
"""

import numpy as np

from oddsmith.engine.arrays import Array, cholesky
from oddsmith.engine.probability.draws import coordinates, gamma_draws, last_variables, pivots, steps
from oddsmith.engine.probability.families import MatrixT
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import LOG_2PI, truncated_normal


class RowwiseDraws:
    def __init__(self, family: MatrixT, region: Region, watched: Array) -> None:
        rows = np.concatenate([region.rows, watched])
        offsets = rows @ family.mean.ravel()
        units = np.sqrt(family.shape.diagonal()), np.sqrt(family.scatter.diagonal())
        blocks = rows.reshape(len(rows), *family.mean.shape) * np.outer(*units)
        # In bases made of the constraints' own contrasts, most constraints are a single entry of B.
        right, blocks = _rebased(blocks)
        left, blocks = _rebased(blocks.mT)
        left, right, rows = left / units[0], right / units[1], blocks.mT.reshape(len(rows), -1)
        self._left, self._right = cholesky(left @ family.shape @ left.T), cholesky(right @ family.scatter @ right.T)
        self._df = family.df - family.columns + 1
        self._watched, self._origin = rows[len(region) :], offsets[len(region) :, None]
        system = np.column_stack([region.values - offsets[: len(region)], rows[: len(region)]])
        self._fixed = _eliminate(system, region.equalities)
        order, self._steps = steps(system[region.equalities :, 1:], rows.shape[1])
        self._system = system[region.equalities :][order]
        self.dimensions = len(left) + rows.shape[1]
        self.cost = self.dimensions * (1 + len(right) / 10) + len(rows) / 10

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        (rows, columns), count = (len(self._left), len(self._right)), uniform.shape[1]
        entries, weights = np.zeros((1 + rows * columns, count)), np.zeros(count)
        entries[0] = -1  # so that a row of the system times the entries is its slack
        whitened, factor = np.zeros((rows, columns, count)), self._right[:, :, None] * np.ones(count)
        for row, own in enumerate(uniform.reshape(rows, 1 + columns, count)):
            gamma, logs = gamma_draws((self._df + row) / 2, own[0])
            weights += logs
            spread, standard = 1 / np.sqrt(2 * gamma), np.zeros((columns, count))
            means = np.tensordot(self._left[row, :row], whitened[:row], 1)
            for column in range(columns):
                known = whitened[row, column]
                mean = means[column] + self._left[row, row] * known
                deviation = self._left[row, row] * spread * factor[column, column]
                index = row * columns + column
                draws, logs = self._entry(index, entries[: 1 + index], mean, deviation, own[1 + column])
                weights += logs
                entries[1 + index], standard[column] = mean + deviation * draws, spread * draws
                whitened[row, column:] += factor[column:, column] * standard[column]
            if row < rows - 1:
                _grow(factor, standard)
        return weights, self._origin + self._watched @ entries[1:]

    def _entry(self, index: int, known: Array, mean: Array, deviation: Array, uniform: Array) -> tuple[Array, Array]:
        """Standard normal draws for one entry that keep its constraints, and their log weights."""
        if (equality := self._fixed.get(index)) is not None:
            draws = (equality[: 1 + index] @ known / -equality[1 + index] - mean) / deviation
            return draws, -(draws * draws + LOG_2PI) / 2 - np.log(deviation * abs(equality[1 + index]))
        step = self._steps[index]
        own = self._system[step.start : step.end]
        limits = (own[:, : 1 + index] / -own[:, 1 + index, None] @ known - mean) / deviation
        return truncated_normal(*step.bounds(limits), uniform)


def _rebased(blocks: Array) -> tuple[Array, Array]:
    """A basis among the blocks' own rows, and the blocks in it."""
    rows = blocks.reshape(-1, blocks.shape[2])
    rows = rows * (np.abs(rows) > 1e-12 * np.abs(blocks).max(axis=(1, 2)).repeat(blocks.shape[1])[:, None])
    basis = rows[pivots(rows)]
    return basis, coordinates(rows, basis).reshape(*blocks.shape[:2], len(basis))


def _eliminate(system: Array, equalities: int) -> dict[int, Array]:
    """Solve each equality for its last entry, and remove that entry from the later rows."""
    fixed = {}
    for row in range(equalities):
        last = int(last_variables(system[row : row + 1, 1:])[0])
        later = system[row + 1 :]
        change = np.outer(later[:, 1 + last] / system[row, 1 + last], system[row])
        later[:] = np.where(np.abs(later - change) > 1e-10 * np.abs(change), later - change, 0)
        fixed[last] = system[row]
    return fixed


def _grow(factor: Array, standard: Array) -> None:
    """From the factor L of a scatter matrix to that of L (I + v v') L', in place."""
    totals = np.concatenate([np.ones((1, standard.shape[1])), 1 + (standard * standard).cumsum(axis=0)])
    later = np.zeros_like(standard)
    for column in reversed(range(len(standard))):
        old, root = factor[column:, column].copy(), np.sqrt(totals[column + 1] * totals[column])
        factor[column:, column] = (old * totals[column + 1] + later[column:] * standard[column]) / root
        later[column:] += old * standard[column]
