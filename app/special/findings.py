"""What a result of those models says beside its findings: what its parameters are, and its prior."""

import math

from oddsmith.app.formatting import plain
from oddsmith.app.result import Particulars, Prepared
from oddsmith.app.special.kinds import Contingency, Proportions, Regression, Special, Variances
from oddsmith.engine.evidence import estimation
from oddsmith.engine.evidence.estimation import Estimate
from oddsmith.engine.evidence.findings import Findings
from oddsmith.engine.hypotheses.reading import Reading
from oddsmith.engine.models.counts import CountsModel
from oddsmith.engine.models.model import Model

_TABLES = {
    "rows": "each answer's share within its row",
    "cells": "each cell's share of the whole table",
    "log_odds": "log odds ratios of neighbouring rows and neighbouring answers",
}


def prior_name(given: Special) -> str:
    if isinstance(given, Proportions):
        return f"Beta({plain(given.a)}, {plain(given.b)}) for each group"
    if isinstance(given, Contingency):
        return f"Dirichlet, with {plain(given.concentration)} for each cell"
    return "adjusted fractional" if isinstance(given, Variances) else "approximate method"


def particulars(given: Special, prepared: Prepared, model: Model, reading: Reading, findings: Findings) -> Particulars:
    prior = prior_name(given)
    if isinstance(model, CountsModel):
        answers = model.answers
        chance = (
            f"chances that “{answers.name}” is “{answers.levels[0]}”" if prepared.summary else "chances of a success"
        )
        rows = [":".join(cell) or "All" for cell in model.cells]
        counts = {
            row: dict(zip(answers.levels, own, strict=True))
            for row, own in zip(rows, model.counts.tolist(), strict=True)
        }
        return Particulars(_TABLES.get(model.about, chance), prior, counts=counts, independence=model.independence)
    if not isinstance(given, Regression):
        what = (
            "standard deviations" + f" of “{given.outcome}”" * bool(given.outcome)
            if isinstance(given, Variances)
            else "correlations"
        )
        return Particulars(f"{what}, estimated by their medians", prior)
    assert prepared.fitted and prepared.summary
    meaning, cells = prepared.fitted.meaning, len(prepared.summary.counts)
    if given.covariates:
        meaning += f", at the covariates' means, and their slopes per {'SD' if given.standardize else 'unit'}"
    if prepared.fitted.dispersion:
        meaning += f". The counts vary {prepared.fitted.dispersion:.3g} times as much as a Poisson's, and any excess"
        meaning += " is allowed for"
    # A lone cell's parameter is no ratio; a slope, or a difference of cells, is.
    forms = [each.form for each in estimation.contrasts(reading)]
    differences = [
        estimate
        for estimate, form in zip(findings.contrasts, forms, strict=True)
        if min(form.terms) < cells and not sum(weight for index, weight in form.terms.items() if index < cells)
    ]
    ratios = [
        Estimate(each.name, *(math.exp(min(log, 700)) for log in (each.estimate, each.lower, each.upper)))
        for each in [*findings.parameters[cells:], *differences]
    ]
    return Particulars(meaning, prior, "Rate ratio" if given.family == "poisson" else "Odds ratio", ratios)
