"""Times the engine on the examples of proportions, tables, variances, correlations and generalized regressions."""

from threadpoolctl import threadpool_limits

from oddsmith.app import analysis, building, gallery
from oddsmith.app.forms import fields
from oddsmith.app.forms.source import Source
from oddsmith.app.store.schema import now
from oddsmith.app.store.store import Dataset, Workspace
from oddsmith.app.tables.description import describe
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.tables.reader import read_table


def main() -> None:
    threadpool_limits(1)
    for name, example in gallery.EXAMPLES.items():
        if "about" in example.fields:
            table = read_table((gallery.FOLDER / f"{example.file}.csv").read_bytes())
            upload = Dataset("data", now(), None, describe(name, table, Preparation()))
            spec = fields.to_spec(Source(Workspace("", None, "linear", upload.id, None, example.form, None), upload))
            results = [analysis.analyse(spec, building.prepare(spec.model, table)).result for _ in range(10)]
            seconds, error = min(each.seconds for each in results), max(row.log_bf_error for row in results[0].rows)
            print(f"{example.design:24}n = {table.rows:<6}{1e3 * seconds:7.1f} ms  error {error:.3%}")


if __name__ == "__main__":
    main()
