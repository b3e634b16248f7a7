"""Reads SPSS and Stata files, with their value labels and declared missing values."""

import io
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyreadstat

from oddsmith.app.kinds import LONGEST_NAME
from oddsmith.app.tables import cells
from oddsmith.app.tables.columns import Column, Dialect, parsed, relabelled, text_labels, written
from oddsmith.app.tables.preparation import Reading
from oddsmith.app.tables.table import Table, check_bytes, check_width, refusing_damage
from oddsmith.engine.errors import InputError


def read_labelled(content: bytes, reading: Reading, is_stata: bool) -> Table:
    """Stata's own missing values are no numbers, so they are always missing."""
    read: Any = pyreadstat.read_dta if is_stata else pyreadstat.read_sav
    with refusing_damage(f"This {'Stata' if is_stata else 'SPSS'} file is damaged. Open it and save it again."):
        facts = read(io.BytesIO(content), metadataonly=True)[1]
        check_width(facts.number_columns)
        check_bytes((facts.number_rows or 0) * sum(facts.variable_storage_width.values()))
        frame, facts = read(io.BytesIO(content), user_missing=not is_stata)
        is_string = {name: facts.readstat_variable_types[name] == "string" for name in frame.columns}
        if not all(0 < len(cells.clean(name)) == len(name) < LONGEST_NAME for name in is_string):
            raise ValueError  # neither program writes such a name
    if frame.empty:
        raise InputError("The file has no cases.")
    columns, notes, declared = {}, [], facts.missing_ranges
    for name, series in frame.items():
        if name in declared and reading.declared_missing != "values":
            codes = np.any([series.between(each["lo"], each["hi"]) for each in declared[name]], axis=0)
            notes += [f"The file declares {codes.sum():,} of the values in “{name}” missing."] * bool(codes.any())
            series = series.mask(codes)
        is_number = not is_string[name] and pd.api.types.infer_dtype(series) in _NUMBERS
        columns[name] = _column(name, series, is_number, facts.variable_value_labels.get(name, {}))
    decided = Reading(declared_missing=reading.declared_missing or ("missing" if declared else None))
    return Table(np.arange(1, len(frame) + 1), columns, decided, notes)


_NUMBERS = ("floating", "integer", "mixed-integer-float", "empty")


def _column(name: str, series: "pd.Series[Any]", is_number: bool, labels: Mapping[Any, str]) -> Column:
    """A labelled number keeps all its values. The labels name its groups where it is used as a factor."""
    column = (
        Column(name, "number", series.to_numpy(dtype=float))
        if is_number
        else Column(name, "text", texts=text_labels(series))
    )
    if not labels:
        return column if is_number else parsed(name, column.labels, np.arange(1, len(series) + 1), Dialect())
    names = {
        cells.clean(key) if isinstance(key, str) else written(key): cells.clean(text) for key, text in labels.items()
    }
    counts = Counter(names.get(level) or level for level in column.labels[0])

    def label(level: str) -> str:
        text = names.get(level) or level
        return text if counts[text] == 1 else f"{text} ({level})"

    return replace(column, texts=relabelled(column.labels, label), is_ordered=is_number)
