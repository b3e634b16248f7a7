"""Shortcuts for cones: regions whose bounds all pass through a distribution's centre, as a prior's mostly do."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

import numpy as np

from oddsmith.engine.arrays import Array, connected, row_norms, row_space
from oddsmith.engine.probability import formulas
from oddsmith.engine.probability.families import MatrixT, Shrunk
from oddsmith.engine.probability.region import Region

T = TypeVar("T")

_SHARED: ContextVar[dict[object, Any] | None] = ContextVar("cones", default=None)


@contextmanager
def shared() -> Iterator[None]:
    """Within this, distributions that differ only in scale and centre compute each cone once."""
    token = _SHARED.set({})
    try:
        yield
    finally:
        _SHARED.reset(token)


def once(family: MatrixT, regions: Sequence[Region], question: object, compute: Callable[[], T]) -> T:
    """`compute` must give what does not depend on the family's overall scale."""
    known = _SHARED.get()
    if known is None or isinstance(family, Shrunk) or not all(formulas.is_centred(family, each) for each in regions):
        return compute()
    likeness = family.df, _outline(family.shape), _outline(family.scatter)
    key = question, likeness, *((each.rows.tobytes(), each.equalities) for each in regions)
    if key not in known:
        known[key] = compute()
    found: T = known[key]
    return found


def _outline(covariance: Array) -> bytes:
    """The same for all its multiples."""
    units = np.sqrt(covariance.diagonal())
    return bytes((np.append(covariance / np.outer(units, units), np.log(units / units[0])).round(10) + 0.0).tobytes())


def split(family: MatrixT, region: Region) -> tuple[Region, Region] | None:
    """A cone that is independent of the rest of the region, and that rest.

    Given Σ, constraints on uncorrelated contrasts of B's rows are independent. If one set of them is a cone on a single
    contrast of the columns, its probability is the same for every Σ. Main effects of a mixed design are such.
    """
    if isinstance(family, Shrunk) or family.is_student or len(region) < 2:
        return None
    blocks = region.rows.reshape(len(region), *family.mean.shape) * np.sqrt(family.scatter.diagonal())
    whitened = (blocks.mT @ np.linalg.cholesky(family.shape)).reshape(len(region) * family.columns, -1)
    whitened /= row_norms(whitened.reshape(len(region), -1)).repeat(family.columns)[:, None]
    coupling = np.abs(whitened @ whitened.T).reshape(2 * (len(region), family.columns)).max(axis=(1, 3))
    for own in np.unique(connected(coupling > 1e-12), axis=0):
        if own.all():
            break
        is_plain = not own[: region.equalities].any() and len(row_space(blocks[own].reshape(-1, family.columns))) == 1
        if is_plain and formulas.is_centred(family, region.take(own)):
            return region.take(own), Region(region.rows[~own], region.values[~own], region.equalities)
    return None
