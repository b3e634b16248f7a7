"""Times every feature through the page's request, the API and the command line, on a small and a large file."""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

import httpx
import numpy as np
import pandas as pd

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from calls import shared, upload, workspace
from servers import COMMAND, Server

ORDER, EFFECT = "a < b < c < d; a = b < c = d", "delta = 0; delta > 0"
# The workspace's kind, the columns' roles, the hypotheses, and further fields.
FEATURES = {
    "groups": ("linear", "y1:outcome g:factor", ORDER, {}),
    "encompassing": ("linear", "y1:outcome g:factor", ORDER, {"method": "encompassing"}),
    "factorial, covariate": ("linear", "y2:outcome g:factor h:factor x1:covariate", f"{ORDER} & p < q", {}),
    "mixed design": ("linear", "y1:outcome y2:outcome y3:outcome h:factor", "y1 < y2 < y3 & p < q; p = q", {}),
    "regression": ("linear", "y3:outcome x1:covariate x2:covariate", "x1 > x2 > 0; x1 = x2", {"standardize": "on"}),
    "first look": ("linear", "y3:outcome g:factor h:factor", "", {}),
    "ANOVA": ("anova", "y1:outcome y2:outcome g:factor h:factor", "", {}),
    "t tests": ("two_groups", "y1:outcome y2:outcome y3:outcome h:factor", EFFECT, {}),
    "correlation": ("correlation", "y1:outcome y2:outcome x1:covariate", "rho = 0", {}),
    "proportions": ("linear", "passed:outcome g:factor", ORDER, {"about": "proportions"}),
    "table": ("linear", "rating:outcome h:factor", "p:rating1 > q:rating1 & p:rating4 < q:rating4", {"about": "rows"}),
    "variances": ("linear", "y2:outcome g:factor", ORDER, {"about": "variances"}),
    "correlations": ("linear", "y1:outcome y2:outcome y3:outcome", "y1:y2 > y1:y3 > 0", {"about": "correlations"}),
    "logistic": ("linear", "passed:outcome g:factor x1:covariate", ORDER, {"about": "logistic"}),
    "ordinal": ("linear", "rating:outcome g:factor x1:covariate", ORDER, {"about": "ordinal"}),
    "Poisson": ("linear", "errors:outcome g:factor x1:covariate", ORDER, {"about": "poisson"}),
}
LATER = ["/plots/probabilities.svg", "/plots/what-if-n.svg", "/sensitivity", ".docx", ".tex", ".csv", ".zip"]


def make_csv(rows: int, seed: int) -> bytes:
    rng = np.random.default_rng([rows, seed])
    g, h, x = rng.integers(4, size=rows), rng.integers(2, size=rows), rng.normal(size=(2, rows))
    level = 0.2 * g + 0.3 * h + 0.4 * x[0] + 0.2 * x[1] + rng.normal(size=rows)
    columns = {
        "g": np.array(list("abcd"))[g],
        "h": np.array(list("pq"))[h],
        **{f"x{index + 1}": own for index, own in enumerate(x)},
        **{f"y{index}": level + 0.2 * index + rng.normal(size=rows) for index in (1, 2, 3)},
        "passed": np.where(level > 0.4, "yes", "no"),
        "rating": np.digitize(level, [-0.5, 0.5, 1.3]) + 1,
        "errors": rng.poisson(np.exp(level / 2)),
    }
    return pd.DataFrame(columns).round(3).to_csv(index=False).encode()


def milliseconds(action: Callable[[], object]) -> float:
    start = time.perf_counter()
    action()
    return 1e3 * (time.perf_counter() - start)


def time_feature(client: httpx.Client, name: str, address: str, dataset: str, data: Path) -> list[float]:
    kind, roles, hypotheses, fields = FEATURES[name]
    address = client.post(f"{address}/as/{kind}").headers["location"]
    form = {f"role-{column}": role for column, role in re.findall(r"(\w+):(\w+)", roles)}
    form |= {"hypotheses": hypotheses, **fields}
    edits = [milliseconds(partial(client.post, f"{address}/live", data=form)) for _ in range(6)]
    spec = client.get((link := shared(client, address, form)) + ".json").json()["spec"]
    api = milliseconds(lambda: client.post("/api/analyses", json=spec | {"dataset": dataset}).raise_for_status())
    (path := data.with_name("spec.json")).write_text(json.dumps(spec))
    command = milliseconds(
        partial(subprocess.run, [*COMMAND, "run", path, "--data", data], check=True, capture_output=True)
    )
    later = [client.get(link + each) for each in LATER]
    return [edits[0], median(edits[1:]), api, command] + [
        1e3 * each.elapsed.total_seconds() if each.is_success else np.nan for each in later
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=list(FEATURES))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rows", type=int, nargs="+", default=[150, 300_000])
    given = parser.parse_args()
    heads = ["columns", "edit", "API", "command", "plot", "what-if", "check", "Word", "LaTeX", "CSV", "zip"]
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:
        for rows in given.rows:
            (data := Path(folder, "data.csv")).write_bytes(content := make_csv(rows, given.seed))
            address, dataset = workspace(server.client, content), upload(server.client, content)["id"]
            print(f"{f'{rows:,} rows, in ms':22}" + "".join(f"{head:>9}" for head in heads))
            for name in given.names:
                times = time_feature(server.client, name, address, dataset, data)
                print(f"{name:22}" + "".join(f"{each:9.0f}".replace("nan", "  –") for each in times), flush=True)


if __name__ == "__main__":
    main()
