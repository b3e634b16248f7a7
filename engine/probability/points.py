"""Scrambled Sobol points with fixed seeds, in independent replicates whose spread gives the error."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.engine.arrays import Array

if TYPE_CHECKING:
    from scipy.stats.qmc import Sobol

REPLICATES = 8
_TABLE_BITS = 10
TABLE = 1 << _TABLE_BITS
_CELLS = 1 << 30


def uniforms(dimensions: int, start: int, count: int, seed: int) -> Array:
    """Points `start` to `start + count` of every replicate, as (dimensions, REPLICATES * count).

    The stretch must not cross a multiple of TABLE. A digital net is linear over bits, so later stretches are the
    first one XORed with a few direction numbers, and another seed is one more XOR.
    """
    width = max(16, 1 << (dimensions - 1).bit_length())
    block, first = divmod(start, TABLE)
    shift = _shift(width, seed)
    for bit in range(block.bit_length()):
        if block >> bit & 1:
            shift = shift ^ _direction(width, _TABLE_BITS + bit)
    cells = _table(width)[:dimensions, :, first : first + count] ^ shift[:dimensions, :, None]
    points: Array = ((cells + 0.5) / _CELLS).reshape(dimensions, REPLICATES * count)
    return points


def _engines(width: int) -> list["Sobol"]:
    from scipy.stats.qmc import Sobol  # scipy.stats takes half a second to import, and most analyses never sample

    return [Sobol(width, bits=30, rng=np.random.default_rng([replicate, width])) for replicate in range(REPLICATES)]


def _cells(points: list[Array]) -> Array:
    return np.ascontiguousarray((np.array(points) * _CELLS).astype(np.int32).transpose(2, 0, 1))


@cache
def _table(width: int) -> Array:
    return _cells([engine.random(TABLE) for engine in _engines(width)])


@cache
def _direction(width: int, bit: int) -> Array:
    """In Gray-code order, points 2^bit - 1 and 2^bit differ by that bit's direction number."""
    pair = _cells([engine.fast_forward((1 << bit) - 1).random(2) for engine in _engines(width)])
    direction: Array = pair[:, :, 0] ^ pair[:, :, 1]
    return direction


@cache
def _shift(width: int, seed: int) -> Array:
    return np.random.default_rng([seed, width, 1]).integers(_CELLS, size=(width, REPLICATES), dtype=np.int32)
