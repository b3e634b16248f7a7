"""Carries out the steps that prepare a table."""

import operator
from dataclasses import replace
from functools import singledispatch

import numpy as np

from oddsmith.app.formatting import plain
from oddsmith.app.result import StepReport
from oddsmith.app.tables import cells, repeated
from oddsmith.app.tables.columns import Column, parsed, relabelled
from oddsmith.app.tables.pasted import typed_number
from oddsmith.app.tables.preparation import (
    Derived,
    Difference,
    Filter,
    Label,
    Levels,
    Mean,
    Missing,
    Preparation,
    Reading,
    Rename,
    SetKind,
    Widen,
)
from oddsmith.app.tables.table import Table
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed

_RELATIONS = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
Done = tuple[Table, str]  # with what the step found, for its report


def prepared(table: Table, preparation: Preparation) -> Table:
    """Of a table that was read with the preparation's `reading`."""
    reports = [StepReport(str(preparation.reading), 0)] * (preparation.reading != Reading())
    for place, step in enumerate(preparation.steps, 1):
        try:
            before, (table, found) = table.rows, _apply(step, table)
            if not table.rows:
                raise InputError("No row would be left.")
        except InputError as error:
            raise InputError(f"Step {place} ({step.step.replace('_', ' ')}): {error}") from None
        removed = 0 if isinstance(step, Widen) else before - table.rows
        reports.append(StepReport(f"{step} ({found})" if found else str(step), removed))
    return replace(table, steps=reports)


@singledispatch
def _apply(step: object, table: Table) -> Done:
    raise NotImplementedError


_apply.register(Widen, repeated.widened)
_apply.register(Label, repeated.labelled)


def _adding(table: Table, column: Column) -> Table:
    return table.having(replace(column, name=table.free(column.name)))


@_apply.register
def _kind(step: SetKind, table: Table) -> Done:
    column = table.column(step.column)
    if step.kind == "text":
        ordered = column.is_ordered or column.values is not None
        return table.having(Column(column.name, "text", texts=column.labels, is_ordered=ordered)), ""
    if column.values is not None:
        return table.having(replace(column, texts=None)), ""
    dialect = replace(column.dialect, chosen=step.decimal or column.dialect.chosen)
    return table.having(parsed(column.name, column.labels, table.numbers, dialect, as_numbers=True)), ""


@_apply.register
def _rename(step: Rename, table: Table) -> Done:
    old, new = table.column(step.column), table.free(step.name)
    columns = [replace(own, name=new) if own is old else own for own in table.columns.values()]
    return replace(table, columns={own.name: own for own in columns}), ""


def _check_levels(column: Column, levels: list[str], named: list[str]) -> None:
    if unknown := [level for level in named if level not in levels]:
        raise InputError(f"“{column.name}” has no “{unknown[0]}”. It holds {listed([f'“{own}”' for own in levels])}.")


@_apply.register
def _levels(step: Levels, table: Table) -> Done:
    column = table.column(step.column)
    names = {cells.clean(old): (new and cells.clean(new)) or None for old, new in step.names.items()}
    _check_levels(column, column.labels[0], list(names))
    (levels, codes), order = (
        relabelled(column.labels, lambda level: names.get(level, level)),
        list(map(cells.clean, step.order)),
    )
    _check_levels(column, levels, order)
    order = list(dict.fromkeys(order + levels))
    codes = np.array([*map(order.index, levels), -1])[codes]
    ordered = bool(step.order) or column.is_ordered or column.values is not None
    table = table.having(Column(column.name, "text", texts=(order, codes), is_ordered=ordered))
    return table.take((codes >= 0) | column.absent), ""


@_apply.register
def _missing(step: Missing, table: Table) -> Done:
    texts, count = set(map(cells.clean, step.texts)), 0
    values = [typed_number(text, "The code") for text in texts if cells.is_number(text)]

    def is_code(level: str) -> bool:
        return level in texts or (cells.number(level, ".") in values and "," not in level)

    for column in map(table.column, step.columns):
        hits = np.zeros(table.rows, dtype=bool) if column.values is None else np.isin(column.values, values)
        if column.texts:
            hits |= np.array([*map(is_code, column.texts[0]), False])[column.texts[1]]
        own = replace(
            column,
            values=None if column.values is None else np.where(hits, np.nan, column.values),
            texts=column.texts and (column.texts[0], np.where(hits, -1, column.texts[1])),
        )
        table, count = table.having(own.settled(table.numbers)), count + int(hits.sum())
    return table, f"{count:,} cell{'s' * (count != 1)}"


@_apply.register
def _filter(step: Filter, table: Table) -> Done:
    column, relation = table.column(step.column), _RELATIONS[step.keep]
    text = cells.clean(step.value) if isinstance(step.value, str) else plain(step.value, 17).replace("−", "-")
    is_label = column.values is None or (column.texts is not None and not cells.is_number(text))
    if is_label and step.keep in ("=", "!="):
        levels, codes = column.labels
        _check_levels(column, levels, [text])
        kept = relation(codes, levels.index(text))
    else:
        kept = relation(column.numbers(), typed_number(text, "The value"))
    empty = int((column.absent & ~kept).sum())
    return table.take(kept), f"{empty:,} of the others had no value" * bool(empty)


def _refuse(table: Table, name: str, wrong: Array, why: str) -> None:
    if wrong.any():
        value = table.column(name).numbers()[wrong.argmax()]
        raise InputError(f"Row {table.numbers[wrong.argmax()]} of “{name}” holds {value:g}, {why}")


@_apply.register
def _mean(step: Mean, table: Table) -> Done:
    lowest, highest = step.scale or (-np.inf, np.inf)
    total, answered = np.zeros((2, table.rows))
    for name in step.items:
        values = table.column(name).numbers()
        _refuse(
            table, name, (values < lowest) | (values > highest), "which is off the scale. Is it a code for missing?"
        )
        total += np.nan_to_num(lowest + highest - values if name in step.reversed else values)
        answered += ~np.isnan(values)
    means = np.where(answered >= (step.at_least or len(step.items)), total / np.maximum(answered, 1), np.nan)
    return _adding(table, Column(step.name, "number", means)), ""


@_apply.register
def _difference(step: Difference, table: Table) -> Done:
    values = table.column(step.first).numbers() - table.column(step.second).numbers()
    return _adding(table, Column(step.name, "number", values)), ""


@_apply.register
def _derived(step: Derived, table: Table) -> Done:
    values = table.column(step.column).numbers()
    if step.step == "log":
        _refuse(table, step.column, values <= 0, "which has no log. Filter such rows out, or declare them missing.")
        return _adding(table, Column(step.name, "number", np.log(values))), ""
    present = values[~np.isnan(values)]
    if not len(present) or (median := float(np.median(present))) == present.max():
        raise InputError(f"No value of “{step.column}” lies above its median.")
    labels = ["low", "high"], np.where(np.isnan(values), -1, values > median)
    return _adding(table, Column(step.name, "text", texts=labels, is_ordered=True)), f"low is up to {plain(median, 6)}"
