"""The recursion over down-sets: place the variables from low to high, and track which orders still hold."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from oddsmith.engine.arrays import Array

Edges = list[tuple[int, int]]  # (lower, upper)
_MOST_STATES = 60_000  # in one layer


@dataclass(frozen=True)
class _Layer:
    """The moves that place one more variable. `gather` sums them by the state that they lead to."""

    sources: Array
    variables: Array
    gather: csr_array


@dataclass(frozen=True)
class Automaton:
    layers: list[_Layer]

    @property
    def moves(self) -> int:
        return sum(len(layer.sources) for layer in self.layers)

    def probability(self, cells: Array) -> Array:
        """From the cell masses (variables, batch, cells), the probability of an accepted order for each batch."""
        if self.moves * cells[0].size > 1e6 and cells.shape[1] > 1:  # one at a time stays within the cache
            return np.concatenate([self.probability(cells[:, [index]]) for index in range(cells.shape[1])])
        below = masses = np.ones((1, *cells.shape[1:]))
        for layer in self.layers:
            moved = below[layer.sources]
            moved *= cells[layer.variables]
            masses = (layer.gather @ moved.reshape(len(moved), -1)).reshape(-1, *cells.shape[1:])
            below = cumulative(masses)
        total: Array = masses.sum(axis=(0, 2))
        return total


def cumulative(masses: Array) -> Array:
    """The mass below each cell's middle."""
    below: Array = masses.cumsum(axis=-1)
    below -= masses / 2
    return below


def build(size: int, orders: list[Edges], negated: bool = False) -> Automaton | None:
    """Accepts the orderings that satisfy one of `orders`, or none if `negated`. None where it would be too large."""
    if size + len(orders) > 62:
        return None
    lower = np.zeros((len(orders), size), dtype=np.int64)
    lower_ends = np.zeros(len(orders), dtype=np.int64)
    for index, edges in enumerate(orders):
        for low, high in edges:
            lower[index, high] |= 1 << low
            lower_ends[index] |= 1 << low
    bits, everyone = 1 << np.arange(size), (1 << size) - 1
    flags = 1 << np.arange(len(orders))
    # A state is the set of placed variables, and above those bits the set of orders that still hold.
    states, tables = np.array([flags.sum() << size]), []
    for _ in range(size):
        sets, which = np.unique(states & everyone, return_inverse=True)
        allowed = ((lower[None] & ~sets[:, None, None]) == 0).transpose(0, 2, 1) @ flags
        alive, placed = (states >> size)[:, None] & allowed[which], (states & everyone)[:, None]
        # Once an order has all its lower ends placed nothing can break it, and the others no longer matter.
        safe = (((lower_ends & ~(sets[:, None] | bits)[:, :, None]) == 0) @ flags)[which]
        certain = alive & safe
        valid = ((placed & bits) == 0) & ((certain if negated else alive == 0) == 0)
        first_safe = safe & -safe
        targets = np.where(certain > 0, first_safe, alive) << size | placed | bits
        states, numbers = np.unique(targets[valid], return_inverse=True)
        if not 0 < len(states) <= _MOST_STATES:
            return None
        tables.append(np.full(valid.shape, -1))
        tables[-1][valid] = numbers
    return Automaton(_minimised(tables, len(states)))


def _minimised(tables: list[Array], finals: int) -> list[_Layer]:
    """Merge states with the same future, from the last layer back, and drop those that have none."""
    classes, count, layers = np.zeros(finals, dtype=int), 1, []
    for table in reversed(tables):
        futures = np.append(classes, -1)[table]
        keys = futures.view(np.dtype((np.void, futures.strides[0]))).ravel()
        live = np.flatnonzero(futures.max(axis=1) >= 0)
        _, first, numbers = np.unique(keys[live], return_index=True, return_inverse=True)
        classes = np.full(len(table), -1)
        classes[live] = numbers
        futures = futures[live[first]]
        sources, variables = np.nonzero(futures >= 0)
        targets = futures[sources, variables]
        starts = np.append(0, np.bincount(targets, minlength=count).cumsum())
        gather = csr_array((np.ones(len(targets)), targets.argsort(kind="stable"), starts), (count, len(targets)))
        layers.append(_Layer(sources, variables, gather))
        count = len(first)
    return layers[::-1]
