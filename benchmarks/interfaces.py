"""Times what users wait for: the live page, the API and the command line, on a small and a large file."""

import io
import json
import shutil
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
import pyreadstat
from playwright.sync_api import sync_playwright

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from servers import COMMAND, Server

MODEL = {"kind": "linear", "outcomes": ["y"], "factors": ["g"]}
# From the request's start to the changed result in the page. The pause that waits for more typing is not in it.
EDIT = """text => new Promise(resolve => {
    const editor = document.getElementById("hypotheses");
    let start;
    editor.form.addEventListener("htmx:before:request", () => start = performance.now(), {once: true});
    editor.form.addEventListener("htmx:finally:request", () => {
        if (document.querySelector("#evidence code").textContent === text) resolve(performance.now() - start);
    }, {once: true});
    editor.value = text;
    editor.dispatchEvent(new Event("input", {bubbles: true}));
})"""
# A child starts with its parent's peak, so a small parent starts it.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def make_csv(rows: int) -> bytes:
    rng = np.random.default_rng(rows)
    group = rng.permutation(np.arange(rows) % 6)
    numbers = {name: (rng.normal(size=rows) + group / 5).round(4) for name in ["y", *(f"x{i}" for i in range(8))]}
    return pd.DataFrame({"g": np.array(list("abcdef"))[group], **numbers}).to_csv(index=False).encode()


def hypotheses(turn: int) -> str:
    """Another one each turn, so that nothing is answered from memory."""
    return " < ".join(np.random.default_rng(turn).permutation(list("abcdef")))


def report(label: str, milliseconds: list[float]) -> None:
    print(f"  {label:44} median {median(milliseconds):7.0f} ms   slowest {max(milliseconds):7.0f} ms", flush=True)


def clock(label: str, action: Callable[[int], object], turns: int) -> None:
    times = []
    for turn in range(turns):
        start = time.perf_counter()
        action(turn)
        times.append(1e3 * (time.perf_counter() - start))
    report(label, times)


def time_api(client: httpx.Client, content: bytes) -> None:
    datasets, links = [], []

    def analyse(turn: int) -> None:
        spec = {"dataset": datasets[-1], "model": MODEL, "hypotheses": hypotheses(turn)}
        links.append(client.post("/api/analyses", json=spec).raise_for_status().json()["url"])

    def upload(turn: int) -> None:
        datasets.append(client.post("/api/datasets", content=content).json()["id"])
        analyse(turn)

    def fetch(path: str) -> Callable[[int], object]:
        return lambda turn: client.get(links[-1 - turn] + path).raise_for_status()

    clock("API: upload and first result", upload, 5)
    clock("API: another hypothesis", analyse, 30)
    clock("shared page", fetch(""), 20)
    clock("plot of the contrasts", fetch("/plots/contrasts.svg"), 10)
    clock("prior check", fetch("/sensitivity"), 10)

    def post(path: str, spec: Callable[[int], dict[str, object]]) -> Callable[[int], object]:
        return lambda turn: client.post(path, json={"dataset": datasets[-1], **spec(turn)}).raise_for_status()

    def t_test(turn: int) -> dict[str, object]:
        model = {"kind": "t_test", "outcomes": [f"x{turn}"], "factor": "g", "levels": ["a", "b"]}
        return {"model": model, "hypotheses": "delta = 0"}

    def anova(turn: int) -> dict[str, object]:
        return {"model": {**MODEL, "outcomes": ["y", f"x{turn}"]}, "anova": {}}

    clock("API: t test of another column", post("/api/analyses", t_test), 8)
    clock("API: its course over the rows", post("/api/trajectories", t_test), 8)
    clock("API: mixed ANOVA of other columns", post("/api/analyses", anova), 8)


def time_page(url: str, data: Path) -> None:
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(url)
        page.locator("input[type=file]").set_input_files(data)
        page.select_option("#role-0", "factor")
        page.select_option("#role-1", "outcome")
        page.fill("#hypotheses", "a < b")
        page.wait_for_selector("#evidence")
        times = []
        for turn in range(30):
            page.wait_for_timeout(100 + 50 * (turn % 10))  # so that edits meet plots that are being drawn
            times.append(page.evaluate(EDIT, hypotheses(turn)))
        report("live page: request to result table", times)


def time_reading(folder: Path) -> None:
    """Each in a process of its own, to see its memory."""
    spec = folder / "spec.json"
    for name, rows in [("csv", 250_000), ("csv", 500_000), ("csv", 1_000_000), ("sav", 1_000_000), ("xlsx", 100_000)]:
        table, path = pd.read_csv(io.BytesIO(make_csv(rows))), folder / f"large.{name}"
        writers = {"csv": partial(table.to_csv, index=False), "xlsx": partial(table.to_excel, index=False)}
        writers.get(name, partial(pyreadstat.write_sav, table))(path)
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", PEAK, *COMMAND, "run", spec, "--data", path], capture_output=True, check=True
        )
        print(f"  {name:5}{rows:10,} rows {time.perf_counter() - start:6.1f} s {int(done.stdout) / 1000:6.0f} MB")


def main() -> None:
    with tempfile.TemporaryDirectory() as name, Server(folder := Path(name)) as server:
        data, spec = folder / "data.csv", folder / "spec.json"
        spec.write_text(json.dumps({"model": MODEL, "hypotheses": hypotheses(0)}))
        command = [*COMMAND, "run", spec, "--data", data]
        for rows in (120, 1_000_000):
            data.write_bytes(make_csv(rows))
            print(f"{rows:,} rows by 10 columns, 6 ordered groups")
            time_api(server.client, data.read_bytes())
            clock("command line", lambda _: subprocess.run(command, check=True, capture_output=True), 3)
            if shutil.which("chromium"):
                time_page(server.url, data)
        print("The command line's time and peak memory, by format and size")
        time_reading(folder)


if __name__ == "__main__":
    main()
