"""What if? The Bayes factors had the sample, the differences or the variance been larger or smaller."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.findings import Options, compare, prior_centre
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models import reshaping, samples
from oddsmith.engine.models.linear import LinearModel
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.single import SingleModel
from oddsmith.engine.probability import cones

Vary = Literal["n", "differences", "variance"]

# Fifty factors each, one of which is 1.
_FACTORS = {
    "n": 10 ** (np.arange(-19, 31) / 30),
    "differences": np.arange(50) / 20,
    "variance": 4 ** (np.arange(-25, 25) / 24),
}


@dataclass(frozen=True)
class WhatIf:
    """`values` are total sample sizes, or multiples of what was observed. Each has a row of the hypotheses' logs."""

    vary: Vary
    names: list[str]
    actual: float
    values: list[float]
    log_bf_u: list[list[float]]
    log_bf_c: list[list[float]]
    log_bf_error: float


@cones.shared()
def what_if(
    model: LinearModel | SingleModel, sample: Sample | None, reading: Reading, options: Options, vary: Vary
) -> WhatIf:
    """`sample` is that of a t test or correlation. Sizes that are too small for the model are left out."""
    tables = {}
    for factor in _FACTORS[vary].tolist():
        with suppress(InputError):
            if isinstance(model, SingleModel):
                assert sample
                own = _other_sample(sample, vary, factor)
                other: LinearModel | SingleModel = SingleModel(own.likelihood, model.prior, own.n)
            else:
                other = _other_model(model, reading, vary, factor)
            if (value := other.n if vary == "n" else factor) not in tables:
                tables[value] = compare(other, reading, options)[: len(reading.hypotheses)]
    return WhatIf(
        vary,
        [hypothesis.name for hypothesis in reading.hypotheses],
        model.n if vary == "n" else 1.0,
        list(tables),
        [[row.log_bf_u for row in rows] for rows in tables.values()],
        [[row.log_bf_c or 0.0 for row in rows] for rows in tables.values()],
        max(row.log_bf_c_error or 0.0 for rows in tables.values() for row in rows),
    )


def _other_model(model: LinearModel, reading: Reading, vary: Vary, factor: float) -> LinearModel:
    """The differences are those that the hypotheses constrain, counted from the prior's centre."""
    if vary == "n":
        summary = reshaping.resized(model.summary, reshaping.scaled_counts(model.summary.counts, factor))
    elif vary == "differences":
        summary = reshaping.changed(model, (1 - factor) * model.restriction(prior_centre(model, reading)), 1)
    else:
        summary = reshaping.changed(model, np.zeros_like(model.fit.coefficients), math.sqrt(factor))
    return replace(model, summary=summary)


def _other_sample(sample: Sample, vary: Vary, factor: float) -> Sample:
    """For a correlation, the differences are the slope of one variable on the other, and the variance is around it."""
    sizes = reshaping.scaled_counts(np.array(sample.sizes), factor if vary == "n" else 1).tolist()
    effect = sample.observed * {"n": 1, "differences": factor, "variance": (factor or 1) ** -0.5}[vary]
    if sample.statistic == "t":
        return samples.from_d(effect, sizes)
    return samples.from_r(effect / math.sqrt(effect**2 + 1 - sample.value**2), sizes[0], sample.n - 2 - sample.df)
