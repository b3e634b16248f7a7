"""Reads the part of each workspace's form that describes the data."""

from collections.abc import Callable
from typing import Any

from oddsmith.app.forms import special
from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.tables import cells, pasted
from oddsmith.app.tables.description import MOST_LEVELS
from oddsmith.app.tables.pasted import typed_number
from oddsmith.engine.errors import InputError


def _outcomes(source: Source, what: str = "an outcome") -> list[str]:
    if not (outcomes := source.names("outcome")):
        raise IncompleteError(f"Choose {what} to begin: the column that your theory makes predictions about.")
    return outcomes


def _linear(source: Source) -> dict[str, Any]:
    roles = {"factors": source.names("factor"), "covariates": source.names("covariate")}
    return {"kind": "linear", "outcomes": _outcomes(source), **roles}


def _own(source: Source) -> dict[str, Any]:
    model = _linear(source)
    return model if special.subject(source) == "means" else special.of_columns(source)


def _anova(source: Source) -> dict[str, Any]:
    model = _linear(source)
    if len(model["outcomes"] + model["factors"] + model["covariates"]) < 2:
        raise IncompleteError("Choose a factor or a covariate, or more outcomes for repeated measures.")
    return model


def _one_sample(source: Source) -> dict[str, Any]:
    test_value = source.number("test_value", "the test value", 0)
    return {"kind": "t_test", "outcomes": _outcomes(source), "test_value": test_value}


def _paired(source: Source) -> dict[str, Any]:
    if not (source.names("outcome") and source.names("second")):
        raise IncompleteError("Choose a first and a second measure to begin.")
    return {**_one_sample(source), "paired_with": source.names("second")}


def _two_groups(source: Source) -> dict[str, Any]:
    model, factors = _one_sample(source), source.columns("factor")
    if len(factors) != 1:
        raise IncompleteError("Choose the one column that holds the groups.")
    if not source.levels and factors[0].distinct:
        raise InputError(f"“{factors[0].name}” has over {MOST_LEVELS} values. Choose the column that holds the groups.")
    return {**model, "factor": factors[0].name, "levels": source.compared if source.levels[1:] else []}


def _correlation(source: Source) -> dict[str, Any]:
    if len(source.names("outcome")) < 2:
        raise IncompleteError("Choose two variables to begin.")
    return {"kind": "correlation", "variables": source.names("outcome"), "controls": source.names("covariate")}


def _size(source: Source, name: str, what: str) -> float:
    if (size := source.number(name, what)) < 1 or size % 1:
        raise InputError(f"Check {what}: it must be a whole number from 1.")
    return size


def _typed_t(source: Source) -> dict[str, Any]:
    design = source.get("design", "two_groups")
    places = {"two_groups": ["the first group's", "the second group's"]}.get(design, ["the sample's"])
    sizes = [_size(source, f"n{index}", f"{whose} n") for index, whose in enumerate(places, 1)]
    if source.get("given", "t") == "t":
        return {"kind": "t_test", "t": source.number("t", "t"), "n": sizes}
    model: dict[str, Any] = {"kind": "t_test", "test_value": source.number("test_value", "the test value", 0)}
    if design == "paired":
        places, sizes = ["the first measure's", "the second measure's"], sizes * 2
        model["correlation"] = source.number("pair_r", "the measures' correlation")
    names = ["first", "second"] if len(places) > 1 else ["outcome"]
    model["groups"] = [
        {"name": name, "n": n}
        | {key: source.number(f"{key}{index}", f"{whose} {what}") for key, what in (("mean", "mean"), ("sd", "SD"))}
        for index, (name, whose, n) in enumerate(zip(names, places, sizes, strict=True), 1)
    ]
    return model


def _typed_r(source: Source) -> dict[str, Any]:
    r, n = source.number("r", "r"), _size(source, "cases", "n")
    controlled = source.number("controlled", "the number of variables controlled for", 0)
    return {"kind": "correlation", "r": r, "n": n, "controlled": controlled}


def _summary(source: Source) -> dict[str, Any]:
    rows = [[cells.clean(cell) for cell in row] for row in source.groups if any(map(str.strip, row))]
    if not rows or not all(map(all, rows)):
        raise IncompleteError("Fill in each group's name, n, mean and SD.")
    groups = []
    for name, *typed in rows:
        n, mean, sd = (
            typed_number(text, f"The {what} of “{name}”") for text, what in zip(typed, ("n", "mean", "SD"), strict=True)
        )
        if n < 1 or n % 1 or sd < 0:
            raise InputError(f"For “{name}”, n must be a whole number from 1, and the SD cannot be negative.")
        groups.append({"name": name, "n": n, "mean": mean, "sd": sd})
    if special.subject(source) == "variances":
        return {"kind": "variances", "groups": [{key: group[key] for key in ("name", "n", "sd")} for group in groups]}
    return {"kind": "summary", "groups": groups}


def _cells(source: Source) -> dict[str, Any]:
    if not source.get("table").strip():
        raise IncompleteError("Paste a table of group statistics to begin.")
    return pasted.group_statistics(source.get("table"))


def _estimates(source: Source) -> dict[str, Any]:
    values, covariance, n = (source.get(name) for name in ("values", "covariance", "cases"))
    if not (values.strip() and covariance.strip() and n.strip()):
        raise IncompleteError("Paste the estimates and their covariance matrix, and give the sample size.")
    return {**pasted.estimates(values, covariance), "n": typed_number(n, "The sample size")}


# By the workspace's kind.
READERS: dict[str, Callable[[Source], dict[str, Any]]] = {
    "linear": _own,
    "counts": special.counts,
    "two_groups": _two_groups,
    "paired": _paired,
    "one_sample": _one_sample,
    "correlation": _correlation,
    "anova": _anova,
    "summary": _summary,
    "cells": _cells,
    "estimates": _estimates,
    "typed_t": _typed_t,
    "typed_r": _typed_r,
}
