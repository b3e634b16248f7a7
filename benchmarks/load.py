"""A lecture hall on one server, over loopback: editing, reading a shared result, and memory over many analyses.

The server takes ODDSMITH_DATABASE_URL and ODDSMITH_DASK_SCHEDULER from the environment. Requests are sent on
schedule whether or not the earlier ones are back, and are timed from when they were due.
"""

import argparse
import asyncio
import html
import os
import random
import re
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import psutil
from interfaces import MODEL, hypotheses, make_csv

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from calls import begin, simulation, upload, workspace
from servers import Server

ROLES = {"role-y": "outcome", "role-g": "factor"}


class Browser:
    """Bare HTTP on kept connections, since a library's client would take much of the server's two cores."""

    def __init__(self, port: int, cookie: str = "") -> None:
        self._port, self._cookie = port, cookie
        self._idle: list[tuple[asyncio.StreamReader, asyncio.StreamWriter]] = []

    async def ask(self, path: str, form: dict[str, str] | None = None) -> tuple[int, bytes]:
        reader, writer = self._idle.pop() if self._idle else await asyncio.open_connection("127.0.0.1", self._port)
        body = urlencode(form or {})
        head = f"{'POST' if form else 'GET'} {path} HTTP/1.1\r\nHost: localhost\r\nCookie: oddsmith={self._cookie}\r\n"
        head += f"Content-Type: application/x-www-form-urlencoded\r\nContent-Length: {len(body)}\r\n\r\n"
        try:
            writer.write((head + body).encode())
            reply = await reader.readuntil(b"\r\n\r\n")
            length = re.search(rb"content-length: (\d+)", reply)
            content = await reader.readexactly(int(length[1]) if length else 0)
        except BaseException:
            writer.close()
            raise
        self._idle.append((reader, writer))
        return int(reply[9:12]), content


def report(label: str, seconds: list[float], outcomes: Counter[object]) -> None:
    middle, high, top = 1e3 * np.percentile(seconds, [50, 95, 100])
    print(
        f"{label:42} median {middle:6.1f} ms   p95 {high:6.1f} ms   slowest {top:6.0f} ms   {dict(outcomes)}",
        flush=True,
    )


async def editing(server: Server, label: str, users: int, seconds: int, seed: int) -> None:
    """Each has their own file. Like a browser, each asks for the plots that an edit changes, and drops older ones."""
    times, outcomes, plots = [], Counter[object](), Counter[object]()

    async def picture(browser: Browser, path: str) -> None:
        plots["asked"] += 1
        status, _ = await browser.ask(path)
        plots[status] += 1

    async def user(browser: Browser, address: str, number: int, start: float) -> None:
        known, loading = set[str](), dict[str, asyncio.Task[None]]()
        for turn in range(seconds):
            await asyncio.sleep((due := start + turn) - time.perf_counter())
            text = f"{hypotheses(seed + 1000 * number + turn)}\na = b = c = d = e = f"
            status, page = await browser.ask(f"{address}/live", {**ROLES, "hypotheses": text})
            times.append(time.perf_counter() - due)
            outcomes[status if b"as likely" in page else "error"] += 1
            for path in set(re.findall(r'src="([^"]+/plots/(?:param|contr|prob)[^"]+)"', page.decode())) - known:
                known.add(path)
                if earlier := loading.get(kind := path.partition("?")[0]):
                    earlier.cancel()
                loading[kind] = asyncio.create_task(picture(browser, html.unescape(path)))
        await asyncio.wait(loading.values(), timeout=60)

    seats = []
    for number in range(users):
        with server.other_client() as client:
            address = workspace(client, make_csv(seed % 50 + 120 + number))
            seats.append((Browser(server.port, client.cookies["oddsmith"]), address, number))
    start, rng = time.perf_counter(), random.Random(seed)
    await asyncio.gather(*(user(*seat, start + rng.random()) for seat in seats))
    report(label, times, outcomes)
    print(f"{'':42} plots: {dict(plots)}, the last {time.perf_counter() - start - seconds:.1f} s after the last edit")


async def reading(server: Server, label: str, paths: list[str], rate: int, seconds: int) -> None:
    browser, times, outcomes = Browser(server.port), [], Counter[object]()

    async def read(path: str, due: float) -> None:
        status, _ = await browser.ask(path)
        times.append(time.perf_counter() - due)
        outcomes[status] += 1

    start = time.perf_counter()
    async with asyncio.TaskGroup() as group:
        for turn in range(rate * seconds):
            await asyncio.sleep((due := start + turn / rate) - time.perf_counter())
            group.create_task(read(paths[turn % len(paths)], due))
    report(f"{label}, {len(times) / (time.perf_counter() - start):.0f} a second", times, outcomes)


def memory(server: Server, count: int) -> None:
    """Each analysis has its own hypothesis and is read once. Every 20th has a new upload, and every 50th a plot."""
    client, web = server.client, psutil.Process(server.process.pid)
    for turn in range(count + 1):
        if turn % 20 == 0:
            dataset = upload(client, make_csv(120 + turn // 20))["id"]
        spec = {"dataset": dataset, "model": MODEL, "hypotheses": f"{hypotheses(turn)}; a < b + {turn / count}"}
        link = client.post("/api/analyses", json=spec).raise_for_status().json()["url"]
        client.get(link + "/plots/contrasts.svg" * (turn % 50 == 0)).raise_for_status()
        if turn % (count // 5) == 0:
            own, *others = (each.memory_full_info().pss / 1e6 for each in [web, *server.descendants()])
            print(f"after {turn:6,} analyses: web process {own:4.0f} MB, workers {sum(others):4.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["editing", "reading", "memory"])
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--seconds", type=int, default=30)
    given = parser.parse_args()
    outer = {name: os.environ.get(f"ODDSMITH_{name.upper()}") for name in ("database_url", "dask_scheduler")}
    for part in given.parts:
        with tempfile.TemporaryDirectory() as folder, Server(Path(folder), **outer) as server:
            client = server.client
            if part == "editing":
                asyncio.run(editing(server, "50 users, an edit a second each", 50, given.seconds, given.seed))
                plans = [begin(client, simulation(100_000)) for _ in range(4)]
                asyncio.run(editing(server, "the same, beside four long plans", 50, given.seconds, given.seed + 10**6))
                for plan in plans:
                    client.post(plan["cancel"]).raise_for_status()
            elif part == "reading":
                spec = {"dataset": upload(client, make_csv(120))["id"], "model": MODEL}
                made = [client.post("/api/analyses", json={**spec, "hypotheses": hypotheses(n)}) for n in range(50)]
                links = [reply.json()["url"] for reply in made]
                asyncio.run(reading(server, "50 shared pages", links, 500, given.seconds))
                plots = [f"{link}/plots/contrasts.svg" for link in links]
                for path in plots:
                    client.get(path).raise_for_status()
                asyncio.run(reading(server, "their stored plots", plots, 500, given.seconds))
                asyncio.run(reading(server, "the pages at a higher rate", links, 800, given.seconds // 3))
            else:
                memory(server, 10_000)


if __name__ == "__main__":
    main()
