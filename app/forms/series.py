"""Reads the forms for combining studies, planning one, and registering hypotheses."""

import re
from collections.abc import Callable
from typing import Any

from oddsmith.app import priors
from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.tables import cells, pasted, studies
from oddsmith.engine.errors import InputError


def _studies(source: Source) -> dict[str, Any]:
    of_t, table = source.workspace.kind == "studies_t", source.get("table")
    found = studies.studies(table, of_t) if table.strip() else []
    for line in filter(str.strip, source.get("links").splitlines()):
        *label, link = line.split()
        found.append({"label": " ".join(label).rstrip(":,;") or None, "link": link})
    if not found:
        raise IncompleteError("Paste a table of studies, or the links of their results, to begin.")
    presets, chosen = priors.PRESETS["t_test"], source.workspace.form.get("also_under", [])
    others = [presets[key].prior if key in presets else key for key in chosen]
    return {"kind": "studies", "studies": found, "combine": source.get("combine", "independent"), "also_under": others}


def _plan(source: Source) -> dict[str, Any]:
    if link := source.get("link").strip():
        start: dict[str, Any] = {"link": link}
    elif source.workspace.kind == "plan_t":
        groups = 1 if source.get("design") == "one_sample" else 2
        start = {
            "assumed": {"kind": "effect", "delta": source.number("delta", "the true effect size"), "groups": groups}
        }
    elif source.get("table").strip():
        start = {"assumed": pasted.group_statistics(source.get("table"), with_n=False)}
    else:
        raise IncompleteError("Paste the means and SDs that you expect, or the link of an earlier result, to begin.")
    sizes = [pasted.typed_number(size, "A sample size") for size in re.findall(r"[^\s,;]+", source.get("sizes"))]
    return {
        "kind": "plan",
        **start,
        **({"sizes": sizes} if sizes else {}),
        "simulations": source.number("simulations", "the number of simulated studies"),
        "evidence": source.number("evidence", "the Bayes factor that you want"),
        "chance": source.share("chance", "The chance", 80, 5, 99),
        "seed": source.number("seed", "the seed", 1),
    }


def _names(text: str) -> list[str]:
    return [name for name in map(cells.clean, text.split(",")) if name]


def typed_levels(source: Source) -> dict[str, list[str]]:
    """From a line for each factor: its name, a colon, and its groups."""
    lines = [line.partition(":") for line in source.get("factors").splitlines() if line.strip()]
    for name, _, levels in lines:
        if not _names(levels):
            raise IncompleteError(f"List the groups after the column's name, as in “{name.strip()}: control, treated”.")
    return {cells.clean(name): _names(levels) for name, _, levels in lines}


def _register(source: Source) -> dict[str, Any]:
    outcomes, levels = _names(source.get("outcomes")), typed_levels(source)
    if not outcomes:
        raise IncompleteError("Name the outcome's column to begin.")
    if source.workspace.kind == "register":
        return {
            "kind": "linear",
            "outcomes": outcomes,
            "factors": list(levels),
            "covariates": _names(source.get("covariates")),
        }
    factor, groups = next(iter(levels.items()), (None, []))
    if levels and _names(source.get("paired_with")):
        raise InputError("Give either two groups or a second measure.")
    test = {
        "paired_with": _names(source.get("paired_with")),
        "test_value": source.number("test_value", "the test value", 0),
    }
    return {"kind": "t_test", "outcomes": outcomes, "factor": factor, "levels": groups, **test}


READERS: dict[str, Callable[[Source], dict[str, Any]]] = {
    **dict.fromkeys(["studies", "studies_t"], _studies),
    **dict.fromkeys(["plan", "plan_t"], _plan),
    **dict.fromkeys(["register", "register_t"], _register),
}
