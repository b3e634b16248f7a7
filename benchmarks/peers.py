"""Runs bain or BFpack on a problem, where R has them."""

import json
import math
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
from problems import Problem

from oddsmith.app.reports.crosscheck import written
from oddsmith.engine.hypotheses.reading import read
from oddsmith.engine.models.linear import LinearModel

PEERS = {"fractional": "BFpack", "approximate": "bain"}
PATIENCE = 20  # seconds; a peer that takes longer is counted at this
_START_UP = 3


@dataclass(frozen=True)
class Answer:
    """`seconds` is None where the peer stopped with an error, and `log_bf_u` is empty where it gave no numbers."""

    seconds: float | None
    log_bf_u: list[float]


@cache
def is_installed(peer: str) -> bool:
    command = ["Rscript", "-e", f"library({peer})"]
    return bool(shutil.which("Rscript")) and subprocess.run(command, capture_output=True).returncode == 0


def run_r(script: str, task: dict[str, Any], rows: pd.DataFrame | None) -> Any:
    """The JSON that the script prints, or None where it stopped with an error."""
    with tempfile.TemporaryDirectory() as folder:
        data, path = Path(folder, "data.csv"), Path(folder, "task.json")
        if rows is not None:
            rows.to_csv(data, index=False)
        path.write_text(json.dumps(task if rows is None else {**task, "data": str(data)}))
        command = ["Rscript", script, path]
        done = subprocess.run(command, capture_output=True, timeout=PATIENCE + _START_UP, cwd=Path(__file__).parent)
    return None if done.returncode or b"{" not in done.stdout else json.loads(done.stdout[done.stdout.index(b"{") :])


def _names(model: LinearModel) -> list[str]:
    """As R's lm and BFpack name the coefficients."""
    summary = model.summary
    terms = [f"cellc{index:03}" for index in range(len(summary.counts))] if summary.factors else ["Intercept"]
    terms += [f"x{index:03}" for index in range(len(summary.covariates))]
    outcomes = [f"_on_y{index:03}" for index in range(len(summary.outcomes))]
    return [term + outcome for term in terms for outcome in (outcomes if len(outcomes) > 1 else [""])]


def _rows(problem: Problem, model: LinearModel) -> pd.DataFrame:
    summary, data = model.summary, problem.data
    cells = {cell: f"c{index:03}" for index, cell in enumerate(summary.cells)}
    labels = data[[factor.name for factor in summary.factors]].astype(str).to_numpy()
    columns = {f"y{index:03}": data[name].to_numpy() for index, name in enumerate(summary.outcomes)}
    columns |= {f"x{index:03}": data[name].to_numpy() for index, name in enumerate(summary.covariates)}
    return pd.DataFrame({"cell": [cells[tuple(row)] for row in labels], **columns})


def ask(problem: Problem, model: LinearModel) -> Answer:
    names, hypotheses = _names(model), read(problem.hypotheses, model.vocabulary).hypotheses
    text = "; ".join(" & ".join(written(each, names) for each in own.constraints) for own in hypotheses)
    try:
        reply = run_r(
            "peers.R", {"peer": PEERS[model.method], "names": names, "hypotheses": text}, _rows(problem, model)
        )
    except subprocess.TimeoutExpired:
        return Answer(PATIENCE, [])
    if reply is None:
        return Answer(None, [])
    logs = [math.inf if log is None else log for log in reply["log_bf_u"][: len(hypotheses)]]
    return Answer(min(reply["seconds"], PATIENCE), logs)
