"""Writes a table in each format that can be uploaded."""

import pandas as pd
import pyreadstat
import xlwt


def saved(table, form, folder, **options):
    path = folder / f"data.{form}"
    if form in ("xlsx", "ods"):
        table.to_excel(path, index=False)
    elif form == "xls":
        sheet = (book := xlwt.Workbook()).add_sheet("Data")
        for row, values in enumerate([table.columns, *table.to_numpy().tolist()]):
            for column, value in enumerate(values):
                sheet.write(row, column, "" if pd.isna(value) else value)
        book.save(path)
    elif form == "dta":
        pyreadstat.write_dta(table, path, **options)
    elif form == "old.dta":
        table.to_stata(path, write_index=False, version=114)
    else:
        pyreadstat.write_sav(table, path, compress=form == "zsav", **options)
    return path.read_bytes()
