"""A result's numbers as one CSV table, unrounded. Rows and columns are named as in the JSON."""

import csv
import io
import math
from collections.abc import Iterable, Iterator
from typing import Any

from oddsmith.app.formatting import inert
from oddsmith.app.result import Record, Result
from oddsmith.app.series.results import PlanResult, Synthesis
from oddsmith.engine.evidence.planning import QUANTILES

Row = dict[str, Any]


def write(record: Record) -> bytes:
    parts = record.result.parts
    rows = [
        ({"test": part.test.sample.name} if part.test and parts[1:] else {}) | _with_plain_values(row)
        for part in parts
        for row in _rows(part)
    ]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
    writer.writeheader()
    writer.writerows({name: inert(own) if isinstance(own, str) else own for name, own in row.items()} for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _with_plain_values(row: Row) -> Row:
    """Each log gets its number before it, where a float can hold that."""
    found: Row = {}
    for name, value in row.items():
        if name.startswith("log_") and not name.endswith("_error") and value is not None:
            found[name.removeprefix("log_")] = math.exp(value) if abs(value) < 700 else None
        found[name] = value
    return found


def _table(name: str, items: Iterable[object], /, **more: object) -> list[Row]:
    return [
        {"table": name, **more, **{key: own for key, own in vars(each).items() if isinstance(own, str | int | float)}}
        for each in items
        if each
    ]


def _rows(result: Result) -> Iterator[Row]:
    yield from _table("hypotheses", result.rows)
    yield from ({"table": "frozen", "name": name, "text": text} for name, text in (result.frozen or {}).items())
    if anova := result.anova:
        yield from _table("effects", anova.effects)
        for model in anova.models:
            yield from _table("models", [model], name=" + ".join(model.terms) or "Null model")
    yield from _table("parameters", result.parameters) + _table("contrasts", result.contrasts)
    if under := result.constrained:
        yield from _table("constrained", under.parameters + under.contrasts, hypothesis=under.hypothesis)
    for hypothesis in result.hypotheses:
        yield from _table("constraints", hypothesis.constraints, hypothesis=hypothesis.name)
    yield from _table("pairs", result.pairs)
    if test := result.test:
        yield from (
            _table("test", [test]) + _table("sample", [test.sample]) + _table("descriptives", test.sample.descriptives)
        )
    for part in filter(None, [result.exploration, result.classical]):
        for name, items in vars(part).items():
            yield from _table({"parameters": "signs"}.get(name, name), items)
    if own := result.particulars:
        yield from _table("ratios", own.ratios)
        yield from (
            {"table": "counts", "name": name, "text": answer, "n": n}
            for name, row in own.counts.items()
            for answer, n in row.items()
        )
        for name, log in vars(own.independence).items() if own.independence else []:
            yield {"table": "independence", "name": name, "log_bf": log}
    yield from _studies(result.studies) if result.studies else _plan(result.plan) if result.plan else []
    yield {"table": "analysis", "n": result.n, "excluded": result.excluded, "credible_level": result.credible_level}


def _studies(found: Synthesis) -> Iterator[Row]:
    def each(table: str, name: str, logs: list[float], **more: object) -> Iterator[Row]:
        for hypothesis, log in zip(found.names, logs, strict=True):
            yield {"table": table, "name": name, "hypothesis": hypothesis, "log_bf_u": log, **more}

    for column in found.columns:
        for study, logs in zip(found.studies, column.studies, strict=True):
            yield from each("studies", study.label, logs, prior=column.prior, n=study.n)
        for way, logs in column.totals.items():
            yield from each("totals", way, logs, prior=column.prior)
    for way, course in found.courses.items():
        for table, rows in vars(course).items():
            for study, logs in zip(found.studies, rows, strict=True):
                yield from each(table, study.label, logs, combine=way)
    for study in found.studies:
        yield from _table("contrasts", study.contrasts, study=study.label)
    yield from _table("common", found.common)


def _plan(plan: PlanResult) -> Iterator[Row]:
    yield from _table("plan", [plan])
    for outlook in plan.outlooks:
        logs = {f"log_bf_{100 * share:.0f}": log for share, log in zip(QUANTILES, outlook.log_bf, strict=True)}
        yield _table("outlooks", [outlook])[0] | logs
    yield from _table("assumed", plan.assumed)
