"""What hypotheses can be about, given the kinds of the chosen columns, and the forms of those models."""

from typing import Any

from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.tables import pasted
from oddsmith.engine.errors import InputError

_TABLES = {
    "rows": "each answer's share within a group",
    "cells": "each cell's share of the whole table",
    "log_odds": "log odds ratios",
}
_LABELS = {
    "means": "means or slopes",
    "proportions": "the chance of an answer",
    "logistic": "the odds of an answer (logistic)",
    "variances": "variances",
    "poisson": "rates of counts (Poisson)",
    "ordinal": "ordered answers (ordinal)",
    **_TABLES,
}
_FEW = 12  # answers, up to which numbers may be categories


def subjects(source: Source) -> dict[str, str]:
    """By what the choice says. The first is the default."""
    if source.workspace.kind == "summary":
        return {"means": "means", "variances": "variances"}
    if source.workspace.kind == "counts":
        return {"proportions": "chances of a success"} if "successes" in source.get("table").lower() else _TABLES
    outcomes, factors, covariates = map(source.columns, ("outcome", "factor", "covariate"))
    if len(outcomes) != 1:
        return {"means": "means or slopes", **({"correlations": "correlations"} if outcomes and not covariates else {})}
    [outcome] = outcomes
    is_number, count = outcome.kind == "number", len(outcome.levels)
    is_category = not is_number or 0 < count <= _FEW
    fitting = {
        "proportions": (count == 2 or (count == 1 and not is_number)) and not covariates,
        "logistic": count == 2,
        "means": is_number,
        "variances": is_number and count != 2 and factors and not covariates,
        "poisson": outcome.is_count and count != 2,
        **dict.fromkeys(["rows", "cells"], is_category and not covariates),
        "log_odds": is_category and len(factors) == 1 and not covariates,
        "ordinal": is_category and count != 2 and (factors or covariates),
    }
    return {name: _LABELS[name] for name, fits in fitting.items() if fits}


def subject(source: Source) -> str:
    offered = subjects(source)
    return source.get("about") if source.get("about") in offered else next(iter(offered))


def answers(source: Source) -> list[str]:
    """Those that can count as the success, with the chosen one first. By default that is the later one."""
    outcomes = source.columns("outcome")
    levels = outcomes[0].levels[::-1] if outcomes and subject(source) in ("proportions", "logistic") else []
    return sorted(levels, key=lambda level: level != source.get("success"))


def _prior(source: Source, about: str) -> dict[str, float]:
    if about == "proportions":
        return {name: source.number(f"shape-{name}", f"the prior's {name}", 1) for name in "ab"}
    return {"concentration": source.number("concentration", "the prior's concentration", 1)}


def of_columns(source: Source) -> dict[str, Any]:
    about, outcomes, factors = subject(source), source.names("outcome"), source.names("factor")
    if about == "correlations":
        return {"kind": about, "variables": outcomes, "factors": factors}
    model: dict[str, Any] = {
        "outcome": outcomes[0],
        "factors": factors,
        **dict(zip(["success"], answers(source), strict=False)),
    }
    if about in ("logistic", "ordinal", "poisson"):
        return {"kind": "regression", "family": about, "covariates": source.names("covariate"), **model}
    if about in _TABLES:
        return {"kind": "table", "about": about, **model, **_prior(source, about)}
    return {"kind": about, **model, **(_prior(source, about) if about == "proportions" else {})}


def counts(source: Source) -> dict[str, Any]:
    if not source.get("table").strip():
        raise IncompleteError("Type or paste the counts to begin.")
    (header, *rows), about = pasted.grid(source.get("table"))[0] or [[]], subject(source)
    header = ["", *header] if rows and len(rows[0]) == len(header) + 1 else header
    if not rows or len(header) < 3 or any(len(row) != len(header) for row in rows):
        raise InputError(
            "Give a row of column names, and under it rows with a name and a count for each of two or more columns."
        )
    tallies = [[_count(cell, row[0], name) for name, cell in zip(header[1:], row[1:], strict=True)] for row in rows]
    if about != "proportions":
        names = [row[0] for row in rows] if rows[1:] else []
        return {
            "kind": "table",
            "about": about,
            "rows": names,
            "columns": header[1:],
            "counts": tallies,
            **_prior(source, about),
        }
    if sorted(keys := [name.lower() for name in header[1:]]) != ["n", "successes"]:
        raise InputError("For proportions, name the columns “group”, “successes” and “n”.")
    groups = [{"name": row[0], **dict(zip(keys, own, strict=True))} for row, own in zip(rows, tallies, strict=True)]
    return {"kind": "proportions", "groups": groups, **_prior(source, about)}


def _count(text: str, row: str, column: str) -> int:
    what = f"The count of “{column}” for “{row}”"
    if not text.isdecimal() or len(text) > 10:
        raise InputError(f"{what} is “{text}”. Counts are whole numbers from 0, without separators.")
    return int(text)
