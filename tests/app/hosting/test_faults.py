"""A real server that is killed, stopped, or left without room."""

import http.client
import json
import os
import signal
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import psutil
import pytest
from calls import (
    FORM,
    PLANTS,
    QUICK,
    SLOW,
    SPEC,
    analyse,
    begin,
    finished,
    message,
    simulation,
    state,
    upload,
    workspace,
)
from servers import Server, eventually

from oddsmith.app.store.database import Database, sqlite_url
from oddsmith.app.store.store import STOPPED, Store

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="signals and resource limits are Linux's")


def is_gone(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_sigkill_under_load_loses_nothing_and_leaves_nothing(tmp_path, database_url):
    acknowledged = {"datasets": [], "analyses": []}

    def user(_):
        with suppress(httpx.TransportError), server.other_client() as client:
            for _ in range(2000):
                acknowledged["datasets"].append(dataset := upload(client)["id"])
                acknowledged["analyses"].append(analyse(client, {**SPEC, "dataset": dataset}))

    with Server(tmp_path, database_url=database_url) as server, ThreadPoolExecutor(6) as threads:
        running = [begin(server.client, spec)["id"] for spec in (SLOW, simulation(100_000))]
        users = threads.map(user, range(6))
        try:
            eventually(lambda: len(acknowledged["analyses"]) > 30)
            family = server.descendants()
        finally:
            server.process.kill()
        list(users)
        eventually(lambda: all(map(is_gone, family)), 20)
        server.start()
        for made in acknowledged["analyses"]:
            assert state(server.client, made["id"])["result"] == made["result"]
        for dataset in acknowledged["datasets"]:
            assert analyse(server.client, {**SPEC, "dataset": dataset})["result"]["n"] == 30
        for key in running:
            assert "server stopped before" in message(finished(server.client, key), 422)


def stopped_while_simulating(server, count):
    """SIGTERM goes to the whole group. Gives the id of one plan, and the reply to another that was waited for."""
    client, headers = server.client, {"Content-Type": "application/json"}
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, 120)) as waiting:
        waiting.request("POST", "/api/analyses?wait=600", json.dumps(simulation(count)), headers)
        key = begin(client, simulation(count))["id"]
        eventually(lambda: state(client, key)["progress"])
        family = server.descendants()
        os.killpg(server.process.pid, signal.SIGTERM)
        body = json.load(reply := waiting.getresponse())
    assert server.process.wait(120) == 0
    eventually(lambda: all(map(is_gone, family)), 20)
    return key, reply.status, body


def test_sigterm_finishes_what_it_has_time_for_and_says_so_of_the_rest(tmp_path):
    with Server(tmp_path, drain_seconds=120) as server:
        short, status, waited = stopped_while_simulating(server, 600)
        assert (status, waited["status"]) == (201, "done")
        server.environment["ODDSMITH_DRAIN_SECONDS"] = "1"
        server.start()
        assert state(server.client, short)["result"]["plan"] == waited["result"]["plan"]
        endless, status, waited = stopped_while_simulating(server, 100_000)
        assert status == 503 and "server stopped before" in waited["error"]["message"]
    with closing(Database(sqlite_url(tmp_path / "data" / "oddsmith.sqlite3"))) as database:
        assert Store(database).analysis(endless).error == STOPPED


def test_workers_that_die_or_freeze_are_replaced_and_the_health_check_tells(tmp_path):
    with Server(tmp_path, time_limit=3) as server:
        client, key = server.client, begin(server.client, SLOW)["id"]
        assert "still running" in client.get(f"/r/{key}").text
        for process in server.descendants():
            process.kill()
        assert "was stopped" in message(finished(client, key), 422)
        assert analyse(client, QUICK)["status"] == "done"
        eventually(lambda: client.get("/healthz").status_code == 200)
        for worker in server.workers():
            worker.suspend()
        assert "workers do not answer" in eventually(lambda: client.get("/healthz").json().get("error"))["message"]
        eventually(lambda: client.get("/healthz").status_code == 200)
        assert "worker lost" in [json.loads(line)["event"] for line in server.log.splitlines() if line[0] == "{"]


def test_a_full_disk_is_a_clear_error_and_damages_nothing(tmp_path):
    with Server(tmp_path) as server:
        client, process = server.client, psutil.Process(server.process.pid)
        address, dataset = workspace(client), upload(client)["id"]
        made, large = analyse(client, {**SPEC, "dataset": dataset}), PLANTS + PLANTS.partition(b"\n")[2] * 20_000
        for room in (2 * 10**6, 1):  # no file can grow past this, which is how a full disk looks to a process
            process.rlimit(psutil.RLIMIT_FSIZE, (room, psutil.RLIM_INFINITY))
            assert "disk is full" in message(client.post("/api/datasets", content=large), 507)
        assert "disk is full" in message(client.post("/api/analyses", json=QUICK), 507)
        assert "disk is full" in client.post(f"{address}/live", data=FORM, headers={"HX-Request": "true"}).text
        assert "disk is full" in eventually(lambda: client.get("/healthz").json().get("error"))["message"]
        assert (
            client.get(made["url"] + "/plots/parameters.svg").status_code == client.get(made["url"]).status_code == 200
        )
        process.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        assert upload(client, large)["rows"] == 600_030
        assert analyse(client, {**SPEC, "dataset": dataset})["result"]["hypotheses"] == made["result"]["hypotheses"]
    with closing(sqlite3.connect(tmp_path / "data" / "oddsmith.sqlite3")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert connection.execute("SELECT count(*) FROM files").fetchall() == [(3,)]


def test_simulations_do_not_hold_up_the_tables(client):
    plans = [begin(client, simulation(100_000)) for _ in range(6)]
    eventually(lambda: state(client, plans[0]["id"])["progress"])
    address = workspace(client)
    assert "as likely" in client.post(f"{address}/live", data=FORM).text
    assert client.get(f"{address}/plots/parameters.svg").status_code == 200
    assert [client.post(each["cancel"]).status_code for each in plans] == [204] * 6  # all were still running
