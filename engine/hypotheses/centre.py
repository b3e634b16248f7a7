"""Where the prior is centred: one point for the whole set of hypotheses."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from oddsmith.engine.arrays import Array, row_norms, row_space
from oddsmith.engine.probability.region import Region


@dataclass(frozen=True)
class Centre:
    """`point` is the centre; only its part in the constrained directions, the orthonormal `span`, has a meaning."""

    point: Array
    span: Array
    on_boundaries: bool
    regions: Sequence[Region]

    @property
    def rank(self) -> int:
        """The rank of all constraint rows together with their constants."""
        return max(len(self.span) + (not self.on_boundaries), 1)


def centre(regions: Sequence[Region]) -> Centre:
    """Each distinct contrast aims at the middle of the values that equalities give it, else of its bounds."""
    rows = np.concatenate([region.rows for region in regions])
    values = np.concatenate([region.values for region in regions])
    span = row_space(rows)
    if not values.any():
        return Centre(np.zeros(rows.shape[1]), span, True, regions)
    norms = row_norms(rows)
    rows, values = rows / norms[:, None], values / norms
    point = np.linalg.lstsq(rows, values)[0]
    if np.abs(rows @ point - values).max() <= 1e-13 * np.abs(values).max():
        return Centre(point, span, True, regions)
    return Centre(np.linalg.lstsq(*_targets(regions))[0], span, False, regions)


def _targets(regions: Sequence[Region]) -> tuple[Array, Array]:
    """Contrasts and their targets. They come from projections, so how a hypothesis is written does not matter."""
    planes = []
    found: list[tuple[Array, float]] = []
    for region in regions:
        fixed, bounds = region.rows[: region.equalities], region.inequalities
        inverse = np.linalg.pinv(fixed)
        projector, point = inverse @ fixed, inverse @ region.values[: region.equalities]
        if region.equalities:
            planes.append((projector, point))
        found += zip(projector, point, strict=True)
        found += zip(bounds.rows - bounds.rows @ projector, bounds.values - bounds.rows @ point, strict=True)
    contrasts: dict[bytes, tuple[Array, list[float]]] = {}
    for row, value in found:
        if (norm := float(np.linalg.norm(row))) > 1e-12:
            scale = norm * np.sign(row[np.abs(row) > 1e-9 * norm][0])
            key = ((row / scale).round(9) + 0.0).tobytes()
            contrasts.setdefault(key, (row / scale, []))[1].append(value / scale)
    targets = []
    for row, limits in contrasts.values():
        given = [row @ point for projector, point in planes if np.abs(projector @ row - row).max() < 1e-9] or limits
        targets.append((min(given) + max(given)) / 2)
    return np.array([row for row, _ in contrasts.values()]), np.array(targets)
