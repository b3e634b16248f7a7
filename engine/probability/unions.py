"""The probability of "at least one of these regions" and of "none", as signed sums of regions' masses.

Only the smaller side is summed; the other follows by a subtraction that cancels nothing. The sum starts as a few
rough pieces, and the piece with the largest error is split or refined until the total is good enough.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability.masses import BUDGET, Estimator, Mass, Partition
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.sampler import Sampler

_FEW = 3  # up to this many regions are cut out of a piece exactly; more are first tried by rejection
_MOST_PIECES = 400
_SPLIT_WORK = 2e4


class Source(Protocol):
    def estimator(self, region: Region, seed: int = 0) -> Estimator: ...

    def sampler(self, region: Region, avoided: Sequence[Region], seed: int) -> Sampler: ...

    def log_failures(self, region: Region) -> Array:
        """The log probability with which each inequality fails."""


@dataclass
class _Piece:
    """A region without the `avoided` ones. Until it has an estimator, only an upper bound on it is known."""

    sign: int
    region: Region
    avoided: Sequence[Region]
    log_bound: float
    estimator: Estimator | None = None
    final: bool = False

    @property
    def mass(self) -> Mass:
        return self.estimator.mass if self.estimator else Mass(self.log_bound - math.log(2), 1.0)


def partition(source: Source, regions: Sequence[Region], target: float) -> Partition:
    if len(regions) > 1 or log_sum(source.log_failures(regions[0])) > math.log(0.1):
        masses = {region: source.estimator(region).mass for region in regions}
        regions = sorted(regions, key=lambda region: -masses[region].log)
        total = math.exp(log_sum(np.array([mass.log for mass in masses.values()])))
        error = max(mass.error for mass in masses.values())
        if len(regions) == 1 and total < 0.99 and error < target * (1 - total):
            return Partition(masses[regions[0]], masses[regions[0]].rest())
        if total < 0.75 or (total < 0.99 and error < target * (1 - total) / total):
            pieces = [_Piece(1, region, regions[:index], masses[region].log) for index, region in enumerate(regions)]
            return _Sum(source, pieces).settled(target)
    return _Sum(source, [_Piece(1, regions[0].take(slice(0)), regions, 0.0)]).settled(target).swapped()


class _Sum:
    def __init__(self, source: Source, pieces: list[_Piece]) -> None:
        self._source, self._pieces = source, pieces
        self._work, self._seed = 0.0, 0
        self._given = {piece.region for piece in pieces}

    def settled(self, target: float) -> Partition:
        while True:
            total, errors = self._total()
            odds_factor = 1 / max(-math.expm1(min(total.log, 0)), 1e-3)
            errors[[piece.final for piece in self._pieces]] = 0
            if total.error * odds_factor <= target or not errors.any() or self._work > BUDGET:
                break
            self._improve(int(errors.argmax()))
        total = Mass(min(total.log, -1e-12), total.error)
        return Partition(total, total.rest())

    def _total(self) -> tuple[Mass, Array]:
        """The sum, and what each piece adds to its error. Mere bounds add up in full; random errors, in squares."""
        masses = [piece.mass for piece in self._pieces]
        logs = np.array([mass.log for mass in masses])
        sizes = np.exp(logs - logs.max())
        errors = sizes * [mass.error for mass in masses]
        total = max(float(sizes @ [piece.sign for piece in self._pieces]), 1e-15)
        bounded = np.array([piece.estimator is None or piece.final for piece in self._pieces])
        error = math.hypot(errors[bounded].sum(), math.sqrt((errors[~bounded] ** 2).sum()))
        return Mass(float(logs.max()) + math.log(total), error / total), errors

    def _improve(self, index: int) -> None:
        piece = self._pieces[index]
        estimator, room = piece.estimator, len(self._pieces) < _MOST_PIECES
        if estimator is None:
            self._open(index, room)
        elif isinstance(estimator, Sampler) and piece.avoided and estimator.kept < 0.25 and room:
            self._pieces[index : index + 1] = self._outside(piece, piece.avoided[estimator.largest_avoided])
        else:
            self._work -= estimator.work
            piece.final = not estimator.refine()
            self._work += estimator.work

    def _open(self, index: int, room: bool) -> None:
        piece = self._pieces[index]
        self._seed += 1
        self._work += _SPLIT_WORK
        piece.avoided = [other for other in piece.avoided if not (piece.region & other).is_empty()]
        if not piece.avoided:
            piece.estimator = self._source.estimator(piece.region, 0 if piece.region in self._given else self._seed)
        elif len(piece.avoided) > _FEW or not room:
            piece.estimator = self._source.sampler(piece.region, piece.avoided, self._seed)
        else:
            self._pieces[index : index + 1] = self._cut(piece)

    def _cut(self, piece: _Piece) -> list[_Piece]:
        """Cut the largest avoided region out: by subtraction where that cancels little, else by its outside."""
        if not len(piece.region) and len(piece.avoided) == 1:
            return self._outside(piece, piece.avoided[0])
        whole = self._source.estimator(piece.region).mass.log
        overlaps = [self._source.estimator(piece.region & other).mass.log for other in piece.avoided]
        largest = piece.avoided[int(np.argmax(overlaps))]
        if log_sum(np.array(overlaps)) > whole + math.log(0.6):
            piece.log_bound = whole
            return self._outside(piece, largest)
        others = [other for other in piece.avoided if other is not largest]
        overlap = piece.region & largest
        self._given.add(overlap)
        return [_Piece(piece.sign, piece.region, others, whole), _Piece(-piece.sign, overlap, others, max(overlaps))]

    def _outside(self, piece: _Piece, region: Region) -> list[_Piece]:
        """The piece in parts, by which of the region's inequalities is the first to fail."""
        failures = self._source.log_failures(region)
        order = np.argsort(-failures.round(9), kind="stable")
        others = [other for other in piece.avoided if other is not region]
        parts = [piece.region & part for part in region.take(order).first_failures()]
        self._work += _SPLIT_WORK
        return [
            _Piece(piece.sign, part, others, min(piece.log_bound, bound))
            for part, bound in zip(parts, failures[order].tolist(), strict=True)
            if not (len(piece.region) and part.is_empty())
        ]
