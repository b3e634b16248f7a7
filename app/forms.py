"""Between the workspace's form and a spec."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from oddsmith.app.formatting import plain
from oddsmith.app.result import Record
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.app.store.store import Form, Workspace
from oddsmith.app.tables import cells, pasted
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.pasted import typed_number
from oddsmith.engine.errors import InputError

ROLES = ("outcome", "factor", "covariate")
_SWITCHES = ("separate_slopes", "standardize", "unequal_variances")


class IncompleteError(InputError):
    """The form is not wrong, only not filled in yet."""


@dataclass(frozen=True)
class Source:
    """A workspace with what it stands on: an upload, or the spec of a shared result."""

    workspace: Workspace
    description: Description | None = None
    shared: Spec | None = None

    def get(self, name: str, default: str = "") -> str:
        return (self.workspace.form.get(name) or [default])[0]

    @property
    def weighted(self) -> list[str]:
        """The names that have a field for their prior weight."""
        return [key.removeprefix("weight-") for key in self.workspace.form if key.startswith("weight-")]

    @property
    def groups(self) -> list[tuple[str, ...]]:
        """The typed rows of name, n, mean and SD."""
        return list(zip(*(self.workspace.form.get(name, []) for name in ("group", "n", "mean", "sd")), strict=False))


def to_spec(source: Source) -> Spec:
    workspace, get = source.workspace, source.get
    model = source.shared.model.model_dump() if source.shared else _MODELS[workspace.kind](source)
    switches = {"linear": _SWITCHES, "summary": ("unequal_variances",)}.get(model["kind"], ())
    model |= {name: bool(get(name)) for name in switches}
    only_approximate = model["kind"] == "estimates" or model.get("unequal_variances")
    method = "approximate" if only_approximate else get("method", "fractional")
    return parse_spec(
        {
            "dataset": workspace.dataset,
            "based_on": workspace.based_on,
            "model": model,
            "hypotheses": get("hypotheses"),
            "method": method,
            "fraction": typed_number(get("fraction") or "1", "The fraction") if method == "approximate" else 1,
            "prior_width": typed_number(get("prior_width") or "1", "The prior's width"),
            "prior_weights": {
                name: typed_number(get(f"weight-{name}") or "1", "A prior weight") for name in source.weighted
            },
            "fail_safe": get("fail_safe", "complement"),
            "credible_level": _level(get("credible_level")),
            "estimate_under": get("estimate_under") or None,
        }
    )


def _level(text: str) -> float:
    percent = typed_number(text.strip().removesuffix("%") or "95", "The credible interval's level")
    if not 50 <= percent <= 99.99:
        raise InputError("The credible interval's level must be between 50 and 99.99 percent.")
    return round(percent / 100, 10)


def from_record(record: Record) -> Form:
    """The fields that are not about the data."""
    spec = record.spec
    names = [*(hypothesis.name for hypothesis in record.result.hypotheses), *spec.prior_weights]
    fields = {
        "hypotheses": spec.hypotheses,
        "method": spec.method,
        "fraction": plain(spec.fraction),
        "prior_width": plain(spec.prior_width),
        "fail_safe": spec.fail_safe,
        "credible_level": plain(100 * spec.credible_level),
        "estimate_under": spec.estimate_under or "",
        **{f"weight-{name}": plain(spec.prior_weights.get(name, 1)) for name in dict.fromkeys(names)},
        **{name: "on" for name in _SWITCHES if getattr(spec.model, name, False)},
    }
    return {name: [value] for name, value in fields.items()}


def role_fields(description: Description, roles: dict[str, str]) -> Form:
    return {f"role-{index}": [roles[each.name]] for index, each in enumerate(description.columns) if each.name in roles}


def obvious_roles(description: Description) -> dict[str, str]:
    """One measured column and at most one of labels leave nothing to choose."""
    columns = [
        each for each in description.columns if not re.fullmatch(r"id|subject|participant|column 1", each.name, re.I)
    ]
    numbers, texts = ([each for each in columns if each.kind == kind] for kind in ("number", "text"))
    if len(numbers) != 1 or len(texts) > 1 or any(not 2 <= each.distinct <= 20 for each in texts):
        return {}
    return {numbers[0].name: "outcome", **{each.name: "factor" for each in texts}}


def _linear(source: Source) -> dict[str, Any]:
    columns = list(enumerate(source.description.columns if source.description else []))
    chosen = {
        f"{role}s": [each.name for index, each in columns if source.get(f"role-{index}") == role] for role in ROLES
    }
    if not chosen["outcomes"]:
        raise IncompleteError("Choose an outcome to begin: the column that your theory makes predictions about.")
    return {"kind": "linear", **chosen}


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


_MODELS: dict[str, Callable[[Source], dict[str, Any]]] = {
    "linear": _linear,
    "summary": _summary,
    "cells": _cells,
    "estimates": _estimates,
}
TYPED_KINDS = tuple(kind for kind in _MODELS if kind != "linear")
