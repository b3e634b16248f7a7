"""Order constraints as a graph, and a plan for integrating independent variables along it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.automaton import Automaton, Edges, build, cumulative
from oddsmith.engine.probability.region import Region

_Move = Literal["below", "above", "highest", "lowest", "between", "total"]
_WIDE = 8  # from this many parallel variables on, a double integral beats their down-sets


@dataclass(frozen=True)
class Orders:
    """Regions that only compare variables with each other and with constants, which follow them as nodes."""

    variables: Array
    constants: list[float]
    edges: list[Edges]

    @property
    def size(self) -> int:
        return len(self.variables) + len(self.constants)

    @property
    def is_chain(self) -> bool:
        [edges, *others] = self.edges
        ends = [len(set(side)) for side in zip(*edges, strict=True)]
        return not others and ends == [len(edges)] * 2 and len(edges) == self.size - 1


def as_orders(regions: Sequence[Region], noise: float) -> Orders | None:
    """None unless every row is `x > y`, `x > c` or `x < c`. Constants within `noise` of each other are one."""
    rows = np.concatenate([region.rows for region in regions])
    variables = np.flatnonzero(rows.any(axis=0))
    terms = np.count_nonzero(rows, axis=1)
    if terms.max() > 2:
        return None
    rows = rows[:, variables]
    constants: list[float] = []
    edges = []
    values = np.concatenate([region.values for region in regions])
    columns = terms, rows.argmin(axis=1), rows.argmax(axis=1), rows.min(axis=1), rows.max(axis=1), values
    for count, low, high, least, most, value in zip(*(column.tolist() for column in columns), strict=True):
        if count == 2 and (value or abs(least + most) > 1e-12 * most or most <= 0):
            return None
        if count == 1:
            bound = value / (most if most > 0 else least)
            node = next((index for index, known in enumerate(constants) if abs(known - bound) <= noise), None)
            if node is None:
                node, constants = len(constants), [*constants, bound]
            low, high = (len(variables) + node, high) if most > 0 else (low, len(variables) + node)
        edges.append((low, high))
    ends = np.cumsum([0, *map(len, regions)]).tolist()
    return Orders(variables, constants, [edges[a:b] for a, b in pairwise(ends)])


@dataclass
class Plan:
    """Moves that each integrate variables out, then an automaton over the nodes that are left."""

    moves: list[tuple[_Move, int, list[int]]] = field(default_factory=list)
    left: list[int] = field(default_factory=list)
    automaton: Automaton | None = None

    def work(self, cells: int) -> int:
        """Operations for one batch on a grid of this many cells."""
        passes = sum(len(others) * cells / 4 if move == "between" else 1 for move, _, others in self.moves)
        return int(cells * (passes + (self.automaton.moves if self.automaton else 0)))

    def probability(self, cells: Array) -> Array:
        """From the cell masses (nodes, batch, cells), the order's probability for each batch."""
        masses, total = list(cells), np.ones(cells.shape[1])
        for move, node, others in self.moves:
            own = masses[node]
            if move == "total":
                total = total * own.sum(axis=1)
            elif move == "between":
                masses[node] = _highest_above(own, [masses[other] for other in others])
            else:
                side = cumulative if move in ("below", "highest") else _survival
                other = masses[others[0]]
                masses[node] = own * side(other) + (other * side(own) if move in ("highest", "lowest") else 0)
        if self.automaton:
            total = total * self.automaton.probability(np.array([masses[node] for node in self.left]))
        return total


def _survival(masses: Array) -> Array:
    return cumulative(masses[:, ::-1])[:, ::-1]


def _highest_above(floor: Array, block: list[Array]) -> Array:
    """Cell masses of the block's highest variable, jointly with the whole block lying above `floor`."""
    highest = np.zeros_like(floor)
    for batch, weights in enumerate(floor):
        within, reached = np.ones((len(weights),) * 2), np.zeros((len(weights),) * 2)
        share = np.triu(within) - np.eye(len(weights)) / 2  # [i, j]: how much of cell j lies above the middle of i
        for masses in block:
            own = share * masses[batch]
            below = cumulative(own)
            reached, within = reached * below + within * own, within * below
        highest[batch] = weights @ reached
    return highest


def plan(orders: Orders, negated: bool = False) -> Plan | None:
    """How to integrate over the union of the orders, or over its outside. None where that would take too long."""
    made = Plan(left=list(range(orders.size)))
    edges = orders.edges
    if len(edges) == 1 and not negated:
        graph = _Graph(orders.size, edges[0])
        while graph.below and (graph.cut_leaves(made) or graph.merge_twins(made)):
            pass
        made.left = sorted(graph.below)
        edges = [[(made.left.index(low), made.left.index(high)) for high in made.left for low in graph.below[high]]]
    if made.left:
        made.automaton = build(len(made.left), edges, negated)
    return made if made.automaton or not made.left else None


class _Graph:
    """An order's Hasse diagram, which shrinks as its variables are integrated out."""

    def __init__(self, size: int, edges: Edges) -> None:
        self.below: dict[int, set[int]] = {node: set() for node in range(size)}
        self.above: dict[int, set[int]] = {node: set() for node in range(size)}
        for low, high in _covering(size, edges) if len(edges) >= size else edges:
            self.below[high].add(low)
            self.above[low].add(high)

    def _remove(self, node: int) -> None:
        for low in self.below.pop(node):
            self.above[low].remove(node)
        for high in self.above.pop(node):
            self.below[high].remove(node)

    def cut_leaves(self, made: Plan) -> bool:
        before = len(self.below)
        for node in list(self.below):
            lows, highs = self.below[node], self.above[node]
            if len(lows) + len(highs) == 1:
                made.moves.append(("below" if highs else "above", next(iter(lows | highs)), [node]))
            elif not lows and not highs:
                made.moves.append(("total", node, []))
            else:
                continue
            self._remove(node)
        return len(self.below) < before

    def merge_twins(self, made: Plan) -> bool:
        """Nodes with the same neighbours matter only through their highest, their lowest, or both."""
        groups: dict[tuple[frozenset[int], frozenset[int]], list[int]] = {}
        for node in self.below:
            groups.setdefault((frozenset(self.below[node]), frozenset(self.above[node])), []).append(node)
        for (lows, highs), [first, *twins] in groups.items():
            if twins and not (lows and highs):
                for twin in twins:
                    made.moves.append(("highest" if highs else "lowest", first, [twin]))
                    self._remove(twin)
                return True
        for (lows, highs), block in groups.items():
            floor = min(lows, default=-1)
            if len(block) >= _WIDE and len(lows) == 1 and not self.below[floor] and self.above[floor] == set(block):
                made.moves.append(("between", floor, block))
                for node in block:
                    self._remove(node)
                self.above[floor] = set(highs)
                for high in highs:
                    self.below[high].add(floor)
                return True
        return False


def _covering(size: int, edges: Edges) -> Edges:
    """The edges that no path implies."""
    direct = np.zeros((size, size), dtype=np.float32)
    direct[*zip(*edges, strict=True)] = 1
    paths = direct
    for _ in range(size.bit_length()):
        paths = np.minimum(paths + paths @ paths, 1)
    return [(low, high) for low, high in np.argwhere((direct > 0) & (direct @ paths == 0)).tolist()]
