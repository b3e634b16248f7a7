"""The first form of an upload that is analysed as it was registered."""

from oddsmith.app.forms import fields, menu
from oddsmith.app.kinds import Correlation, Linear, TTest
from oddsmith.app.result import Record
from oddsmith.app.store.store import Form
from oddsmith.app.tables.description import Description
from oddsmith.engine.errors import InputError, listed


def opening(record: Record, description: Description, notices: list[str]) -> tuple[str, Form]:
    """The workspace's kind and form. Registered columns that the upload lacks are left for the user to choose."""
    model, form = record.spec.model, fields.from_record(record)
    if not record.spec.freeze:
        raise InputError("That result is no registration.")
    if isinstance(model, Linear):
        kind, columns = "linear", {"outcome": model.outcomes, "factor": model.factors, "covariate": model.covariates}
        form |= {"about": ["means"]}
    elif isinstance(model, TTest):
        kind = "two_groups" if model.factor else "paired" if model.paired_with else "one_sample"
        columns = {"outcome": model.outcomes, "second": model.paired_with, "factor": [model.factor or ""]}
        form |= {
            "test_value": [repr(model.test_value)],
            "first_level": model.levels[:1],
            "second_level": model.levels[1:],
        }
    else:
        assert isinstance(model, Correlation)
        kind, columns = "correlation", {"outcome": model.variables, "covariate": model.controls}
    roles = {name: role for role, names in columns.items() for name in names if name}
    if missing := [f"“{name}”" for name in roles if name not in [column.name for column in description.columns]]:
        notices = [
            *notices,
            f"The registration names {listed(missing)}, which this file lacks. Choose the columns here.",
        ]
    return kind, form | {"notice": notices} | menu.role_fields(roles)
