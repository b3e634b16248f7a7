"""Analyses to time: the home page's examples, random ones from a seed, and those of a file of cases."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from oddsmith.app import gallery


@dataclass(frozen=True)
class Problem:
    name: str
    data: pd.DataFrame
    model: dict[str, Any]
    hypotheses: str

    @property
    def csv(self) -> bytes:
        return self.data.to_csv(index=False).encode()


def linear(outcomes: list[str], factors: list[str], covariates: list[str] | None = None) -> dict[str, Any]:
    return {"kind": "linear", "outcomes": outcomes, "factors": factors, "covariates": covariates or []}


def groups(rng: np.random.Generator, means: np.ndarray, outcomes: int = 1, covariates: int = 0) -> pd.DataFrame:
    """Groups g1, g2, ... of 15 to 60 rows, with correlated outcomes y1, y2, ... and covariates x1, x2, ..."""
    means = means.reshape(-1, outcomes)
    cell = np.repeat(np.arange(len(means)), rng.integers(15, 61, len(means)))
    x = rng.normal(size=(len(cell), covariates)) + rng.normal(size=(len(cell), 1)) / 2
    x += rng.normal(size=(len(means), covariates))[cell] / 2
    y = means[cell] + 0.7 * (rng.normal(size=(len(cell), outcomes)) + rng.normal(size=(len(cell), 1)))
    y += x @ np.linspace(0.05, 0.6, covariates)[:, None]
    columns = {f"{letter}{i + 1}": own for letter, block in (("y", y), ("x", x)) for i, own in enumerate(block.T)}
    return pd.DataFrame({"g": [f"g{index + 1}" for index in cell], **columns})


def examples() -> Iterator[Problem]:
    for name, example in gallery.EXAMPLES.items():
        if example.kind == "linear" and "about" not in example.fields:
            chosen = example.roles.items()
            roles = ([column for column, own in chosen if own == role] for role in ("outcome", "factor", "covariate"))
            yield Problem(name, pd.read_csv(gallery.FOLDER / f"{example.file}.csv"), linear(*roles), example.hypotheses)


def _shapes(rng: np.random.Generator, names: list[str]) -> dict[str, str]:
    """Hypotheses that hold where the parameters rise."""
    size, half = len(names), len(names) // 2
    steps = [f"{a} + {b} < 2*{c}" for a, b, c in zip(names, names[1:], names[2:], strict=False)]
    return {
        "chain": " < ".join(names),
        "tree": " & ".join(f"{names[rng.integers(index)]} < {names[index]}" for index in range(1, size)),
        "blocks": f"({', '.join(names[:half])}) < ({', '.join(names[half:])})",
        "contrasts": " & ".join(steps),
    }


def _overlapping(rng: np.random.Generator, names: list[str], count: int) -> str:
    chains = (sorted(rng.choice(len(names), rng.integers(3, 6), replace=False)) for _ in range(count))
    return "; ".join(" < ".join(names[index] for index in chain) for chain in chains)


def random_problems(seed: int) -> Iterator[Problem]:
    rng = np.random.default_rng(seed)
    one_way = linear(["y1"], ["g"])
    for size in (3, 6, 12, 30):
        names = [f"g{index + 1}" for index in range(size)]
        for shape, text in _shapes(rng, names).items():
            for trend, sign in (("agree", 1), ("contradict", -1)):
                data = groups(rng, sign * np.linspace(0, rng.uniform(0.6, 1.5), size))
                rival = f"; {' = '.join(names)}" if size <= 6 else ""
                yield Problem(f"{shape}-{size}-{trend}", data, one_way, text + rival)
    for size, count in ((6, 4), (10, 8), (10, 20)):
        text = _overlapping(rng, [f"g{index + 1}" for index in range(size)], count)
        yield Problem(f"overlap-{count}-on-{size}", groups(rng, np.linspace(0, 0.6, size)), one_way, text)
    for size in (4, 10, 28):
        names = [f"g{index + 1}" for index in range(size)]
        data, model = groups(rng, np.linspace(0, 1, size), covariates=2), linear(["y1"], ["g"], ["x1", "x2"])
        for shape in ("chain", "blocks"):
            yield Problem(f"ancova-{shape}-{size + 2}", data, model, _shapes(rng, names)[shape])
    for size in (3, 8, 29):
        names = [f"x{index + 1}" for index in range(size)]
        data = groups(rng, np.zeros(8), covariates=size)
        yield Problem(f"regression-{size + 1}", data, linear(["y1"], [], names), "0 < " + " < ".join(names))
    for cells, times in ((1, 4), (1, 12), (3, 2), (2, 3), (3, 4), (6, 5)):
        outcomes = [f"y{index + 1}" for index in range(times)]
        data = groups(rng, np.outer(np.arange(1, cells + 1) / cells, np.linspace(0, 1, times)), times)
        prefixes = [f"g{index + 1}:" for index in range(cells)] if cells > 1 else [""]
        text = " & ".join(" < ".join(prefix + outcome for outcome in outcomes) for prefix in prefixes)
        if cells > 1:
            text += "; " + " < ".join(f"{prefix}y{times} - {prefix}y1" for prefix in prefixes)
        yield Problem(f"mixed-{cells}x{times}", data, linear(outcomes, ["g"] * (cells > 1)), text)


def _exact_rows(typed: list[dict[str, Any]]) -> pd.DataFrame:
    """Rows with exactly the given means and SDs, since the peers need rows."""
    frames = []
    for group in typed:
        ramp = np.arange(group["n"]) - (group["n"] - 1) / 2
        frames.append(pd.DataFrame({"g": group["name"], "y": group["mean"] + group["sd"] * ramp / ramp.std(ddof=1)}))
    return pd.concat(frames)


def problems_in(path: Path) -> Iterator[Problem]:
    """From a JSON list of {"name", "data", "spec"}, whose data files are in data/ beside it."""
    for case in json.loads(path.read_text()):
        spec, name = case["spec"], case["name"].removesuffix("/fractional")
        if spec.get("method") == "fractional" and case["data"]:
            yield Problem(name, pd.read_csv(path.parent / "data" / case["data"]), spec["model"], spec["hypotheses"])
        elif spec.get("method") == "fractional":
            yield Problem(name, _exact_rows(spec["model"]["groups"]), linear(["y"], ["g"]), spec["hypotheses"])
