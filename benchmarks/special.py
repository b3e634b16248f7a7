"""Times the engine on the examples of proportions, tables, variances, correlations and generalized regressions."""

from threadpoolctl import threadpool_limits

from oddsmith.app import analysis, building, gallery
from oddsmith.app.forms import fields, menu
from oddsmith.app.forms.source import Source
from oddsmith.app.store.store import Workspace
from oddsmith.app.tables.description import describe
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.tables.reader import read_table


def main() -> None:
    threadpool_limits(1)
    for name, example in gallery.EXAMPLES.items():
        if "about" in example.fields:
            table = read_table((gallery.FOLDER / f"{example.file or name}.csv").read_bytes())
            form = menu.role_fields(example.roles) | {
                "hypotheses": [example.hypotheses],
                "about": [example.fields["about"]],
            }
            spec = fields.to_spec(
                Source(Workspace("", "linear", "data", None, form, None), describe(name, table, Preparation()))
            )
            results = [analysis.analyse(spec, building.prepare(spec.model, table)).result for _ in range(10)]
            seconds, error = min(each.seconds for each in results), max(row.log_bf_error for row in results[0].rows)
            print(f"{example.design:24}n = {table.rows:<6}{1e3 * seconds:7.1f} ms  error {error:.3%}")


if __name__ == "__main__":
    main()
