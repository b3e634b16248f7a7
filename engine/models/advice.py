"""What the data or the hypotheses call for: options of the linear model, or a second look."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from oddsmith.engine.errors import listed
from oddsmith.engine.hypotheses.reading import Hypothesis
from oddsmith.engine.models.linear import LinearModel

UNEQUAL = 2.0  # the ratio of two groups' SDs from which pooling them is doubtful


@dataclass(frozen=True)
class Advice:
    option: Literal["standardize", "unequal_variances"]
    message: str


def advise(model: LinearModel, hypotheses: Sequence[Hypothesis]) -> list[Advice]:
    return [advice for advice in (_standardize(model, hypotheses), _unequal_variances(model)) if advice]


def tiny_groups(model: LinearModel) -> list[str]:
    """A group of one is often a typing slip, and its mean is that case's own value.

    A mean and a spread give both cases of a pair. The pooled spread, less the other groups', is that of a lone pair.
    """
    summary = model.summary
    lone, pairs = ([summary.describe(at) for at in np.flatnonzero(summary.counts == n).tolist()] for n in (1, 2))
    warning = "Check that the label is no typing slip, and note that a shared result shows that case's values."
    notes = [f"There is only one case for {listed(lone, most=4)}. {warning}"] if lone else []
    if len(pairs) == 1 or (pairs and (model.unequal_variances or model.separate_slopes)):
        notes.append(f"There are only two cases for {listed(pairs, most=4)}. A shared result gives their values away.")
    return notes


def _standardize(model: LinearModel, hypotheses: Sequence[Hypothesis]) -> Advice | None:
    summary = model.summary
    if model.standardize or len(summary.covariates) < 2:
        return None
    for constraint in (constraint for hypothesis in hypotheses for constraint in hypothesis.constraints):
        slopes = [index // len(summary.outcomes) - len(summary.counts) for index in constraint.form.terms]
        if len({slope % len(summary.covariates) for slope in slopes if slope >= 0}) > 1:
            message = f"“{constraint.text}” compares raw slopes, which depend on each covariate's unit."
            return Advice("standardize", f"{message} Unless the units are the same, standardize them.")
    return None


def _unequal_variances(model: LinearModel) -> Advice | None:
    summary = model.summary
    cells = np.flatnonzero(summary.counts >= 5)
    if model.unequal_variances or len(cells) < 2:
        return None
    variances = summary.scatters[cells].diagonal(axis1=1, axis2=2) / (summary.counts[cells, None] - 1)
    for name, own in zip(summary.outcomes, np.sqrt(variances.T[len(summary.covariates) :]), strict=True):
        if own.max() >= UNEQUAL * own.min() > 0:
            low, high = (f"{own[at]:.3g} for {summary.describe(cells[at])}" for at in (own.argmin(), own.argmax()))
            return Advice(
                "unequal_variances", f"The SD of “{name}” is {low} but {high}. The model takes them as equal."
            )
    return None
