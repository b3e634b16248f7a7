"""Times t tests, correlations, ANOVA and regression on random data, and BayesFactor beside them where R has it."""

import argparse
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
import peers
from problems import linear
from threadpoolctl import threadpool_limits

from oddsmith.app import analysis, building
from oddsmith.app.result import Prepared, Result
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.evidence.curves import Rivals
from oddsmith.engine.hypotheses.reading import read

Answer = tuple[dict[Any, float], float]  # log Bayes factors by their position or their model, and the largest error


@dataclass(frozen=True)
class Race:
    """`task` and `rows` are what defaults.R needs to do the same as `ours`."""

    name: str
    ours: Callable[[], Answer]
    task: dict[str, Any]
    rows: pd.DataFrame | None = None


def _runner(
    given: dict[str, Any], rows: pd.DataFrame | None, answer: Callable[[Result], Answer]
) -> Callable[[], Answer]:
    spec, table = parse_spec(given), None if rows is None else read_table(rows.to_csv(index=False).encode())
    return lambda: answer(analysis.analyse(spec, building.prepare(spec.model, table) if table else Prepared()).result)


def _directions(result: Result) -> Answer:
    test = result.test
    return dict(enumerate([test.log_bf_10, test.log_bf_plus_0, test.log_bf_minus_0])), test.log_bf_error


def _key(terms: list[str]) -> frozenset[frozenset[str]]:
    return frozenset(frozenset(term.replace(" × ", ":").split(":")) for term in terms if term != "id")


def _models(result: Result) -> Answer:
    return {_key(model.terms): model.log_bf for model in result.anova.models}, result.anova.largest_error


def _curve(spec: Spec) -> Answer:
    model = building.build_model(spec, Prepared())
    found = Rivals(read("delta = 0", model.vocabulary), "Alternative", "H1").by_scale(model)
    return dict(enumerate(found.log_bf[0])), found.log_bf_error


def t_tests(rng: np.random.Generator) -> Iterator[Race]:
    for t, sizes in ((rng.uniform(0, 1), [20, 20]), (rng.uniform(2, 4), [30]), (rng.uniform(6, 9), [4000, 5000])):
        model, label = {"kind": "t_test", "t": t, "n": sizes}, f"t = {t:.1f}, n = {sum(sizes)}"
        given = {"model": model, "hypotheses": "delta = 0; delta > 0; delta < 0"}
        yield Race(f"three hypotheses, {label}", _runner(given, None, _directions), {"call": "t", **model})
        task = {"call": "curve", **model, "scales": [0.015 * step for step in range(1, 101)]}
        yield Race(f"100-point curve, {label}", partial(_curve, parse_spec({"model": model})), task)


def correlations(rng: np.random.Generator) -> Iterator[Race]:
    rows = pd.DataFrame(rng.multivariate_normal([0, 0], [[1, 0.3], [0.3, 1]], 80), columns=["x", "y"])
    given = {
        "model": {"kind": "correlation", "variables": ["x", "y"]},
        "hypotheses": "rho = 0; rho > 0; rho < 0",
        "prior": {"family": "beta", "width": 1 / 3},
    }
    yield Race("correlation, n = 80", _runner(given, rows, _directions), {"call": "correlation"}, rows)


def anovas(rng: np.random.Generator) -> Iterator[Race]:
    for levels, sizes, times in [
        ((2, 2, 2), (15, 15), 1),
        ((2, 3, 2), (6, 20), 1),
        ((3, 3, 3), (5, 15), 1),
        ((2, 2, 2), (500, 1500), 1),
        ((2, 2), (10, 20), 3),
    ]:
        cells = np.array(list(product(*map(range, levels))))
        codes = cells.repeat(rng.integers(sizes[0], sizes[1] + 1, len(cells)), axis=0)
        y = rng.normal(size=(len(codes), times)) + rng.normal(size=(len(codes), 1)) + np.arange(times) / 4
        factors = {name: [f"{name}{code}" for code in own] for name, own in zip("abc", codes.T, strict=False)}
        outcomes = {f"y{time}": own + codes @ rng.uniform(0, 0.5, len(levels)) for time, own in enumerate(y.T)}
        rows = pd.DataFrame(factors | outcomes)
        long = rows.assign(id=[f"case{row}" for row in rows.index]).melt([*factors, "id"], var_name="measure")
        formula = "value ~ " + "*".join(factors) + "*measure + id" * (times > 1)
        name = f"ANOVA {'x'.join(map(str, levels))}{f' by {times} times' * (times > 1)}, n = {len(rows)}"
        ours = _runner({"model": linear(list(outcomes), list(factors)), "anova": {}}, rows, _models)
        yield Race(name, ours, {"call": "anova", "formula": formula}, long)
    names = [f"x{index}" for index in range(7)]
    rows = pd.DataFrame(rng.normal(size=(150, 7)) + rng.normal(size=(150, 1)), columns=names)
    rows["y"] = rows @ rng.uniform(0, 0.3, 7) + rng.normal(size=150)
    ours = _runner({"model": linear(["y"], [], names), "anova": {}}, rows, _models)
    yield Race("regression on 7, n = 150", ours, {"call": "regression", "formula": "y ~ " + " + ".join(names)}, rows)


def _beside(race: Race, seconds: float, logs: dict[Any, float]) -> str:
    try:
        reply = peers.run_r("defaults.R", race.task, race.rows)
    except subprocess.TimeoutExpired:
        return f"peer over {peers.PATIENCE} s"
    if reply is None:
        return "peer stopped with an error"
    keys = [_key(name.split(" + ")) for name in reply["names"]] if "formula" in race.task else list(logs)
    gap = max(np.inf if log is None else abs(log - logs[key]) for key, log in zip(keys, reply["log_bf"], strict=True))
    stated = max(filter(None, reply["errors"]), default=0)
    timing = f"peer {1e3 * reply['seconds']:8.1f} ms {reply['seconds'] / seconds:6.1f}x"
    return f"{timing}  its error {stated:.3%}, log BF off by {gap:.4f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    rng = np.random.default_rng(parser.parse_args().seed)
    threadpool_limits(1)
    for race in [*t_tests(rng), *correlations(rng), *anovas(rng)]:
        times: list[float] = []
        while len(times) < 10 and sum(times) < 1:
            start = time.perf_counter()
            logs, error = race.ours()
            times.append(time.perf_counter() - start)
        beside = _beside(race, min(times), logs) if peers.is_installed("BayesFactor") else ""
        print(f"{race.name:40}{1e3 * min(times):7.1f} ms  error {error:.3%}  {beside}", flush=True)


if __name__ == "__main__":
    main()
