"""Reads the data page's forms: each changes how an upload is prepared."""

import json
from typing import Any

from oddsmith.app.spec import parse
from oddsmith.app.store.store import Form
from oddsmith.app.tables.pasted import typed_number
from oddsmith.app.tables.preparation import Preparation, Reading
from oddsmith.engine.errors import InputError

_LISTS = ("columns", "reversed", "within")


def changed(preparation: Preparation, form: Form) -> Preparation:
    """The field `step` names a new step, or is "reading" or "remove". `offer` holds a whole step."""
    given: dict[str, Any] = {name: own if name in _LISTS else own[0] for name, own in form.items() if own != [""]}
    reading, steps = preparation.reading.model_dump(), [step.model_dump() for step in preparation.steps]
    if given.get("step") == "reading":
        reading = {name: given.get(name) for name in Reading.model_fields}
    elif given.get("step") == "remove":
        steps = [step for place, step in enumerate(steps) if str(place) != given.get("place")]
    elif "offer" in given:
        try:
            steps.append(json.loads(given["offer"]))
        except ValueError:
            raise InputError("That offer could not be read. Reload the page.") from None
    else:
        steps.append(_step(given, form))
    return parse(Preparation, {"reading": reading, "steps": steps})


def _step(given: dict[str, Any], form: Form) -> dict[str, Any]:
    match given.get("step"):
        case "missing":
            given["codes"] = [code.strip() for code in given.get("codes", "").split(";") if code.strip()]
        case "mean" if ends := [given.pop(name) for name in ("lowest", "highest") if name in given]:
            given["scale"] = [typed_number(end, "The scale's end") for end in ends]
        case "levels":
            return _levels(given["column"], form)
        case "within":
            rows = zip(*(form.get(name, []) for name in ("column", "first", "second")), strict=False)
            columns = {
                name: [own for own in levels if own.strip()] for name, *levels in rows if "".join(levels).strip()
            }
            return {"step": "within", "factors": [name for name in form.get("factor", []) if name], "columns": columns}
    return given


def _levels(column: str, form: Form) -> dict[str, Any]:
    rows = list(zip(*(form.get(name, []) for name in ("old", "new", "place")), strict=False))
    names = {old: None if old in form.get("drop", []) else new.strip() or old for old, new, _ in rows}
    ranked = sorted(
        (row for row in rows if row[2].strip()), key=lambda row: typed_number(row[2], "A place in the order")
    )
    order = [name for old, _, _ in ranked if (name := names[old])]
    names = {old: new for old, new in names.items() if new != old}
    if not names and not order:
        raise InputError("Type a new name or a place in the order, or tick a level to drop.")
    return {"step": "levels", "column": column, "names": names, "order": list(dict.fromkeys(order))}
