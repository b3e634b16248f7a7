"""Short ways to run an analysis as the command line does."""

import numpy as np
import pandas as pd

from oddsmith.app import analysis, building
from oddsmith.app.gallery import FOLDER
from oddsmith.app.result import Prepared
from oddsmith.app.spec import parse_spec
from oddsmith.app.tables.preparing import prepared
from oddsmith.app.tables.reader import read_table

METHODS = ["fractional", "approximate", "encompassing"]


def example(name):
    return pd.read_csv(FOLDER / f"{name}.csv")


def groups(means, n=20, sd=1.0, names="abcdefghijklmnopqrstuvwxyz"):
    sizes, deviations = np.broadcast_to(n, len(means)), np.broadcast_to(sd, len(means))
    rows = zip(names, sizes.tolist(), np.asarray(means, float).tolist(), deviations.tolist(), strict=False)
    return {"kind": "summary", "groups": [dict(zip(("name", "n", "mean", "sd"), row, strict=True)) for row in rows]}


def linear(outcomes, factors="", covariates="", **options):
    roles = {"outcomes": outcomes.split(), "factors": factors.split(), "covariates": covariates.split()}
    return {"kind": "linear", **roles, **options}


def record(model, hypotheses="", data=None, **options):
    spec = parse_spec({"model": model, "hypotheses": hypotheses, **options})
    if data is None:
        return analysis.analyse(spec, Prepared())
    content = data if isinstance(data, bytes) else data.to_csv(index=False).encode()
    return analysis.analyse(spec, building.prepare(spec.model, prepared(read_table(content, spec.reading), spec)))


def run(*arguments, **options):
    return record(*arguments, **options).result


def log_bfs(result):
    return [log for row in result.rows for log in (row.log_bf_u, row.log_bf_c or 0)]


def simulated(seed, cells=3, outcomes=1, covariates=0, n=15):
    """Groups a, b, ... of unequal size, with outcomes y1, y2, ... and covariates x1, x2, ..."""
    rng = np.random.default_rng(seed)
    cell = np.repeat(np.arange(cells), rng.integers(n, 2 * n, cells))
    x = rng.normal(size=(len(cell), covariates)) + 0.4 * cell[:, None]
    y = rng.normal(size=(len(cell), outcomes)) + rng.normal(size=(len(cell), 1)) + 0.3 * x.sum(axis=1, keepdims=True)
    y += 0.25 * np.outer(cell + 1, np.arange(1, outcomes + 1))
    columns = {f"{letter}{i + 1}": own for letter, block in (("y", y), ("x", x)) for i, own in enumerate(block.T)}
    return pd.DataFrame({"g": [chr(97 + index) for index in cell], **columns})


def t_test(t, *n):
    return {"kind": "t_test", "t": t, "n": list(n)}


def proportions(*trials, **options):
    cells = [{"name": chr(97 + at), "successes": successes, "n": n} for at, (successes, n) in enumerate(trials)]
    return {"kind": "proportions", "groups": cells, **options}


def contingency(counts, about="rows", **options):
    names = {"rows": list("abcd")[: len(counts)] if counts[1:] else [], "columns": list("xyzw")[: len(counts[0])]}
    return {"kind": "table", **names, "counts": counts, "about": about, **options}


def correlation(r, n, **options):
    return {"kind": "correlation", "r": r, "n": n, **options}
