"""A spec that carries a dataset's summary statistics, and so runs anywhere without the rows."""

from dataclasses import replace
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, model_validator

from oddsmith.app import analysis
from oddsmith.app.kinds import MOST_TESTS, Names, Number, Strict
from oddsmith.app.result import Prepared, Record, StepReport, stored_summary
from oddsmith.app.series.kinds import HIDDEN, MOST_STUDIES
from oddsmith.app.spec import Spec, parse
from oddsmith.app.special.kinds import Tally
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.generalized import Fitted
from oddsmith.engine.models.samples import LARGEST_T, Sample
from oddsmith.engine.models.summary import Factor, Summary, check_size

_MISFIT = "The “statistics” do not fit the model. Use the spec as Oddsmith wrote it."


def portable(record: Record) -> dict[str, Any]:
    """Without its registration, which only the server that holds it can vouch for."""
    spec, prepared = record.spec.model_copy(update={"registration": None}), record.prepared
    written = spec.model_dump(mode="json", exclude_defaults=True) | {"hypotheses": spec.hypotheses}
    written |= {"method": spec.method} if spec.has_method else {}
    if spec.model.links and not record.linked:
        raise InputError("This plan was stored without the statistics that it started from. Plan it again for a zip.")
    if spec.freeze or not (spec.model.selection or record.linked):
        return written
    parts = {
        "summary": prepared.summary and stored_summary(_needed(prepared.summary, spec)),
        "samples": prepared.samples,
        "fitted": prepared.fitted,
        "steps": prepared.steps,
        "notes": prepared.notes,
        "linked": list(map(portable, record.linked)),
    }
    return written | {"statistics": {name: part for name, part in parts.items() if part}}


def _needed(summary: Summary, spec: Spec) -> Summary:
    """Without what the model does not use, since a tiny group's statistics are its rows."""
    model, pairs, centred = spec.model, summary.counts == 2, np.zeros_like(summary.means)
    if model.kind == "regression":  # whose fit comes along, and needs only the overall SDs
        scatters = np.zeros_like(summary.scatters)
        scatters[0] = np.diag(summary.deviations**2 * (summary.n - 1))
        return replace(summary, means=centred, scatters=scatters)
    if model.kind in ("variances", "correlations"):
        return replace(summary, means=centred)
    if model.kind == "linear" and pairs.any() and not model.has_own_spreads:  # only their sum counts
        shared = summary.scatters[pairs].mean(axis=0)
        return replace(summary, scatters=np.where(pairs[:, None, None], shared, summary.scatters))
    return summary


class _Summary(Strict):
    outcomes: Names
    factors: list[Factor]
    covariates: Names
    counts: list[Tally]
    means: list[list[Number]]
    scatters: list[list[list[float]]]
    excluded: Tally = 0
    within: list[Factor] = Field(default_factory=list)

    def restored(self) -> Summary:
        check_size(len(self.outcomes) or 1, self.factors, len(self.covariates))
        arrays: dict[str, Any] = {name: np.array(getattr(self, name)) for name in ("counts", "means", "scatters")}
        summary = Summary(**(dict(self) | arrays))
        cells, size = len(summary.cells), len(summary.variables)
        shapes = [(cells,), (cells, size), (cells, size, size)] if size else [(cells,), (0,), (0,)]
        crossed = np.prod([len(factor.levels) for factor in self.within]) if self.within else len(self.outcomes)
        if [each.shape for each in arrays.values()] != shapes or not cells or crossed != len(self.outcomes):
            raise ValueError
        if size and (min(self.counts) < 1 or not all(map(_is_scatter, summary.scatters))):
            raise ValueError
        return summary


def _is_scatter(matrix: Any) -> bool:
    margin = 1e-9 * np.abs(matrix).max()
    return bool(np.abs(matrix - matrix.T).max() <= margin and np.linalg.eigvalsh(matrix).min() >= -margin)


class _Statistics(Strict):
    summary: _Summary | None = None
    samples: Annotated[list[Sample], Field(max_length=MOST_TESTS, default_factory=list)]
    fitted: Fitted | None = None
    steps: list[StepReport] = Field(default_factory=list)
    notes: list[str] = Field(default_factory=list)
    linked: Annotated[list[Spec], Field(max_length=MOST_STUDIES, default_factory=list)]

    @model_validator(mode="after")
    def _check(self) -> Self:
        for each in self.samples:
            is_within = abs(each.value) < 1 if each.statistic == "r" else abs(each.value) <= LARGEST_T
            if not (is_within and len(each.sizes) in (1, 2) and min(each.sizes) > 0 and 0 < each.df < each.n):
                raise ValueError(_MISFIT)
        if any(each.needs_store or each.freeze or each.model.kind in ("studies", "plan") for each in self.linked):
            raise ValueError(_MISFIT)
        return self


def _fits(spec: Spec, given: _Statistics, summary: Summary | None) -> bool:
    """Whether they are the statistics that this kind of model makes of a dataset, and no others."""
    kind, of_rows = spec.model.kind, bool(spec.model.selection)
    if spec.model.links != [HIDDEN] * len(given.linked):
        return False
    if of_rows and spec.is_single:
        statistic = "t" if kind == "t_test" else "r"
        return {each.statistic for each in given.samples} == {statistic} and not (summary or given.fitted)
    if given.samples or bool(summary) != of_rows or bool(given.fitted) != (kind == "regression"):
        return False
    if summary and given.fitted:
        size = len(summary.counts) + len(summary.covariates)
        if [len(given.fitted.values), *map(len, given.fitted.covariance)] != [size] * (size + 1):
            return False
    is_of_counts = kind in ("proportions", "table")
    return not summary or is_of_counts != bool(summary.outcomes)


def restored(spec: Spec) -> Prepared:
    """They may have been edited, so nothing about them is taken on trust."""
    given = parse(_Statistics, spec.statistics or {})
    try:
        summary = given.summary.restored() if given.summary else None
    except ValueError:
        raise InputError(_MISFIT) from None
    if not _fits(spec, given, summary):
        raise InputError(_MISFIT)
    linked = [analysis.analyse(each, restored(each) if each.statistics else Prepared()) for each in given.linked]
    return Prepared(summary, given.samples, linked=linked, steps=given.steps, notes=given.notes, fitted=given.fitted)
