"""Splits a large block constraint into parts that are far easier to sample.

`(a, b, ...) < (c, d, ...)` is a row for every pair. Given which of a, b, ... is the highest, it is a row a variable.
"""

import numpy as np

from oddsmith.engine.probability.region import Region

_WORTHWHILE = 48  # rows that a split must save


def split_block(region: Region) -> list[Region]:
    """Disjoint parts that make up the region; just the region where it has no large block."""
    if len(region) - region.equalities <= _WORTHWHILE:
        return [region]
    rows = region.rows
    simple = (np.count_nonzero(rows, axis=1) == 2) & (region.values == 0)
    simple &= np.abs(rows.sum(axis=1)) <= 1e-12 * rows.max(axis=1)
    simple[: region.equalities] = False
    best: tuple[int, int, int, list[int]] = (0, 0, 1, [])
    for sign in (1, -1):  # the highest of the lower block, or the lowest of the upper
        ends, others = (sign * rows).argmin(axis=1), (sign * rows).argmax(axis=1)
        blocks: dict[frozenset[int], list[int]] = {}
        for end in np.unique(ends[simple]).tolist():
            blocks.setdefault(frozenset(others[simple & (ends == end)].tolist()), []).append(end)
        best = max([best, *(((len(own) - 1) * (len(far) - 1), -len(own), sign, own) for far, own in blocks.items())])
    saved, _, sign, block = best
    if saved < _WORTHWHILE:
        return [region]
    ends, unit, parts = (sign * rows).argmin(axis=1), sign * np.eye(rows.shape[1]), []
    for extreme in block:
        rest = [other for other in block if other != extreme]
        kept = ~(simple & np.isin(ends, rest))
        part = Region(rows[kept], region.values[kept], region.equalities)
        parts.append(part & Region(unit[extreme] - unit[rest], np.zeros(len(rest))))
    return parts
