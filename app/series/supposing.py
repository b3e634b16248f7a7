"""What-if curves of a result, and look-alike data with exactly its descriptives."""

import csv
import io
from dataclasses import replace

import numpy as np

from oddsmith.app import building
from oddsmith.app.formatting import inert
from oddsmith.app.result import Record
from oddsmith.engine.errors import InputError, within_precision
from oddsmith.engine.evidence import supposing
from oddsmith.engine.evidence.supposing import Vary, WhatIf
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.models import reshaping
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.models.summary import Cell, Summary, from_cells

_MOST_VALUES = 2_000_000


@within_precision()
def what_if(record: Record, vary: Vary) -> WhatIf:
    spec, result = record.spec, record.result
    if not result.has_what_if:
        raise InputError("What-if curves need hypotheses on means or slopes, a t test or a correlation.")
    model = building.build_model(spec, record.prepared)
    assert isinstance(model, LinearModel | SingleModel)
    options = replace(spec.options, prior_weights={})
    return supposing.what_if(
        model, result.test.sample if result.test else None, read(spec.hypotheses, model.vocabulary), options, vary
    )


def look_alike(record: Record, n: int | None) -> str:
    """CSV text. Another `n` is shared out over the groups in their proportions."""
    if not record.result.has_look_alike:
        raise InputError("Look-alike data need group statistics, a linear model or a t test.")
    model = building.build_model(record.spec, record.prepared)
    if isinstance(model, LinearModel):
        summary = model.summary
        if record.summary and summary.counts.min() < 3:
            raise InputError("Look-alike data would give away the rows of a group with fewer than three cases.")
    else:
        summary = _of_t_test(record.prepared.samples[0])
    n = summary.n if n is None else n
    if not len(summary.counts) <= n <= (most := _MOST_VALUES // len(summary.variables)):
        raise InputError(f"Look-alike data of this analysis can have from {len(summary.counts)} to {most:,} rows.")
    summary = reshaping.resized(
        summary, np.maximum(np.diff((summary.counts.cumsum() * (n / summary.n)).round(), prepend=0), 1).astype(int)
    )
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(map(inert, [*(factor.name for factor in summary.factors), *summary.variables]))
    for cell, block in zip(summary.cells, reshaping.look_alike(summary), strict=True):
        labels = list(map(inert, cell))
        writer.writerows(labels + row for row in block.tolist())
    return text.getvalue()


def _of_t_test(sample: Sample) -> Summary:
    """In standard deviations where the means and SDs are not known."""
    rows, factors = sample.descriptives, ["group"] * (len(sample.sizes) - 1)
    if not rows or any(row.sd is None for row in rows):
        groups = zip(["first", "second"], sample.sizes, [sample.observed, 0], strict=False)
        return from_cells(
            ["outcome"], factors, [Cell((name,) * len(factors), n, [mean], [1]) for name, n, mean in groups]
        )
    names, cells = list(dict.fromkeys(row.variable for row in rows)), []
    for start in range(0, len(rows), len(names)):
        own = rows[start : start + len(names)]
        first, *more = deviations = [row.sd or 0.0 for row in own]
        r = (
            float(np.clip((first**2 + more[0] ** 2 - more[1] ** 2) / (2 * first * more[0] or 1), -1, 1))
            if more
            else None
        )
        cells.append(Cell((own[0].group,) * len(factors), own[0].n, [row.mean for row in own[:2]], deviations[:2], r))
    return from_cells(names[:2], factors, cells)
