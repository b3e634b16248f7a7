"""The analyses that a workspace can hold, and how each one's form starts."""

from dataclasses import dataclass

from oddsmith.app.forms.source import Source
from oddsmith.app.series.kinds import Studies
from oddsmith.app.store.store import Form
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.repeated import is_id


@dataclass(frozen=True)
class Choice:
    """`roles` label what a column can be in this analysis."""

    label: str
    hint: str
    roles: dict[str, str]


_LINEAR_ROLES = {"outcome": "Outcome", "factor": "Factor (groups)", "covariate": "Covariate"}
_REPEATED = "For repeated measures, choose several outcomes."
OF_DATA = {
    "linear": Choice("Own hypotheses", _REPEATED, _LINEAR_ROLES),
    "anova": Choice("ANOVA, regression", _REPEATED, _LINEAR_ROLES),
    "correlation": Choice(
        "Correlation", "Each pair of variables is tested.", {"outcome": "Variable", "covariate": "Control for"}
    ),
    "two_groups": Choice("Two-group t test", "Each outcome is tested.", {"outcome": "Outcome", "factor": "Groups"}),
    "paired": Choice(
        "Paired t test",
        "The second measure is subtracted from the first. Several are paired in their order.",
        {"outcome": "First measure", "second": "Second measure"},
    ),
    "one_sample": Choice("One-sample t test", "Each outcome is tested.", {"outcome": "Outcome"}),
}
TYPED = {
    "summary": "Summary statistics",
    "cells": "Table of statistics",
    "estimates": "Estimates",
    "counts": "Counts",
    "typed_t": "t test",
    "typed_r": "Correlation",
    "studies_t": "Combined t tests",
    "studies": "Combined studies",
    "plan_t": "Plan for a t test",
    "plan": "Study plan",
    "register": "Hypotheses to register",
    "register_t": "t test to register",
}
_PARAMETERS = {
    **dict.fromkeys(
        ["t_test", "two_groups", "paired", "one_sample", "typed_t", "studies_t", "plan_t", "register_t"], "delta"
    ),
    **dict.fromkeys(["correlation", "typed_r"], "rho"),
}


def parameter(source: Source) -> str | None:
    """The one parameter of a t test or correlation."""
    if not (shared := source.shared):
        return _PARAMETERS.get(source.workspace.kind)
    if not isinstance(shared.model, Studies):
        return _PARAMETERS.get(shared.model.kind)
    if shared.prior:
        return "rho" if shared.prior.family == "beta" else "delta"
    kinds = {study.model.kind if study.model else "" for study in shared.model.studies}
    return _PARAMETERS.get(kinds.pop()) if len(kinds) == 1 else None


def usual_hypotheses(name: str) -> dict[str, tuple[str, str]]:
    """Button labels, with the hypotheses on one parameter and the fail-safe that they set."""
    null, positive, negative = f"Null := {name} = 0", f"Positive := {name} > 0", f"Negative := {name} < 0"
    return {
        "null or any effect": (null, "complement"),
        "null or positive": (f"{null}\n{positive}", "none"),
        "null or negative": (f"{null}\n{negative}", "none"),
        "positive or negative": (f"{positive}\n{negative}", "complement"),
        "null, positive or negative": (f"{null}\n{positive}\n{negative}", "complement"),
        "negligible or not": (f"Negligible := |{name}| < 0.1", "complement"),
    }


def opening(kind: str) -> Form:
    return {"hypotheses": [f"Null := {_PARAMETERS[kind]} = 0"]} if kind in _PARAMETERS else {}


def carried_over(source: Source, kind: str) -> Form:
    """The first form of another analysis of the same upload, with the columns that are chosen here."""
    measures = source.names("outcome") + source.names("second")
    roles = {name: role for role in ("factor", "covariate") for name in source.names(role)}
    if kind == "correlation":
        roles = dict.fromkeys(source.names("covariate"), "outcome")
    roles |= dict.fromkeys(measures, "outcome")
    if kind == "paired" and len(measures) == 2:
        roles[measures[1]] = "second"
    fitting = {name: role for name, role in roles.items() if role in OF_DATA[kind].roles}
    return opening(kind) | role_fields(fitting)


def role_fields(roles: dict[str, str]) -> Form:
    return {f"role-{name}": [role] for name, role in roles.items()}


def obvious_roles(description: Description) -> dict[str, str]:
    """One measured column and at most one of labels leave nothing to choose."""
    columns = [each for each in description.columns if not is_id(each.name) and each.name != "column 1"]
    numbers, texts = ([each for each in columns if each.kind == kind] for kind in ("number", "text"))
    if len(numbers) != 1 or len(texts) > 1 or any(not 2 <= each.distinct <= 20 for each in texts):
        return {}
    return {numbers[0].name: "outcome", **{each.name: "factor" for each in texts}}
