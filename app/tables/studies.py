"""A pasted table of several studies' statistics."""

import re
from typing import Any

from oddsmith.app.tables import cells, pasted
from oddsmith.engine.errors import InputError

_LABEL = re.compile(r"study|label|experiment|paper|source", re.I)


def studies(text: str, as_t_tests: bool) -> list[dict[str, Any]]:
    """From a row a study with t or r, or a row a group with means and SDs."""
    rows, mark = pasted.grid(text)
    if len(rows) < 2:
        raise InputError("Paste a row of column names, and under it the studies.")
    header = [name.lower().replace(" ", "") for name in rows[0]]
    label = next((index for index, name in enumerate(header) if _LABEL.fullmatch(name)), None)
    if "t" in header or ("r" in header and not any("mean" in name or "sd" in name for name in header)):
        return [_statistic(header, row, number, mark, label) for number, row in enumerate(rows[1:], 2)]
    if label is None:
        raise InputError(
            "The table needs columns “t” and “n”, or “r” and “n”, or a column “study” with group statistics."
        )
    whole = pasted.group_statistics(text)
    place = whole["factors"].index(rows[0][label])
    whole["factors"].pop(place)
    found: dict[str, list[dict[str, Any]]] = {}
    for group in whole["groups"]:
        found.setdefault(group["name"].pop(place), []).append(group)
    if "" in found:
        raise InputError("A row has no study. Repeat the study's label in each of its rows.")
    if not as_t_tests:
        return [{"label": name, "model": {**whole, "groups": groups}} for name, groups in found.items()]
    order = [group["name"] for group in whole["groups"]]
    return [{"label": name, "model": _t_test(name, groups, order)} for name, groups in found.items()]


def _statistic(
    header: list[str], row: list[str], number: int, mark: cells.Mark | None, label: int | None
) -> dict[str, Any]:
    if any(row[len(header) :]):
        raise InputError(f"Row {number} has {len(row)} cells, but the first row names {len(header)}.")
    given = {name: cell for name, cell in zip(header, row, strict=False) if not cells.is_missing(cell)}

    def value(name: str) -> float:
        return pasted.typed_number(given.get(name, ""), f"“{name}” in row {number}", mark)

    if "t" in header:
        sizes: list[str] = [name for name in ("n1", "n2") if name in given]
        model = {"kind": "t_test", "t": value("t"), "n": list(map(value, sizes or ["n"]))}
    else:
        model = {"kind": "correlation", "r": value("r"), "n": value("n")}
    place = label if label is not None else 0 if header[0] not in ("t", "r", "n", "n1", "n2") else len(row)
    return {"label": "".join(row[place : place + 1]) or None, "model": model}


def _t_test(label: str, groups: list[dict[str, Any]], order: list[list[str]]) -> dict[str, Any]:
    """The groups keep the order in which the table first names them, so that all effects have one direction."""
    if len(groups) != 2 or len(groups[0]["mean"]) != 1:
        raise InputError(f"A t test from means needs two rows with one mean each, and “{label}” has other rows.")
    return {
        "kind": "t_test",
        "groups": [
            {
                "name": ":".join(own["name"]) or f"group {place}",
                "n": own["n"],
                "mean": own["mean"][0],
                "sd": own["sd"][0],
            }
            for place, own in enumerate(sorted(groups, key=lambda own: order.index(own["name"])), 1)
        ],
    }
