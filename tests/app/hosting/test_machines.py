"""Several web processes on one database, and jobs on a Dask cluster."""

import os
import signal
import socket

import psutil
import pytest
from calls import (
    FORM,
    QUICK,
    SPEC,
    analyse,
    bearer,
    begin,
    finished,
    message,
    shared,
    simulation,
    state,
    upload,
    workspace,
)
from servers import Server, eventually


def test_two_web_processes_serve_each_others_uploads_jobs_and_links(tmp_path, database_url):
    with Server(tmp_path / "a", database_url=database_url) as a, Server(tmp_path / "b", database_url=database_url) as b:
        first, second = a.client, b.client
        address = workspace(first)
        second.cookies = first.cookies
        first.headers["Host"] = second.headers["Host"] = "localhost"  # as behind one proxy
        assert "as likely" in second.post(f"{address}/live", data=FORM).text
        assert first.get(f"{address}/plots/points.svg").status_code == 200
        link = shared(second, address)
        for path in (link, f"{link}/plots/parameters.svg", f"{link}/sensitivity"):
            assert first.get(path).raise_for_status().content == second.get(path).content

        plan = begin(first, simulation(100_000))
        eventually(lambda: state(second, plan["id"])["progress"])
        assert (
            second.post(plan["cancel"]).status_code == 204
            and "cancelled" in state(first, plan["id"])["error"]["message"]
        )
        eventually(lambda: not any(worker.cpu_percent(0.1) for worker in a.workers()))

        dataset = upload(first)
        made = analyse(second, spec := {**SPEC, "dataset": dataset["id"]}, headers=bearer(dataset))
        assert second.get(made["url"]).status_code == 200
        for path in (f"/api/datasets/{dataset['id']}", f"/api/analyses/{made['id']}"):
            assert first.delete(path, headers=bearer(dataset)).status_code == 204
        assert second.get(made["url"]).status_code == 404 and second.post("/api/analyses", json=spec).status_code == 422


def test_the_health_check_follows_the_database(tmp_path, postgres, postgres_url):
    name = postgres_url.rpartition("/")[2]
    with Server(tmp_path, database_url=postgres_url) as server:
        client, link = server.client, analyse(server.client, QUICK)["url"]
        postgres.exec_driver_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        postgres.exec_driver_sql(f"SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '{name}'")
        eventually(lambda: client.get("/healthz").status_code == 503)
        assert "database does not answer" in message(client.get(f"{link}.json"), 503)
        postgres.exec_driver_sql(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        eventually(lambda: client.get("/healthz").status_code == 200)
        assert client.get(link).status_code == 200 and name not in server.log


@pytest.mark.xdist_group("cluster")
def test_a_plan_spreads_over_the_cluster_survives_a_lost_worker_and_gives_the_local_digits(tmp_path, scheduler, client):
    from distributed import Client

    def simulating(pid):
        return [
            each
            for each in psutil.Process(pid).children(recursive=True)
            if each.nice() == 15 and each.cpu_percent(0.05)
        ]

    with Server(tmp_path, dask_scheduler=scheduler) as server, Client(scheduler, set_as_default=False) as dask:
        remote, pids = server.client, list(dask.run(os.getpid).values())
        here, there = (analyse(own, {**SPEC, "dataset": upload(own)["id"]}) for own in (client, remote))
        assert here["result"]["hypotheses"] == there["result"]["hypotheses"]
        assert remote.get(there["url"] + "/plots/parameters.svg").status_code == 200 and not server.workers()

        key = begin(remote, spec := simulation(800))["id"]
        eventually(lambda: len(pids) == 2 and all(map(simulating, pids)) and state(remote, key)["progress"])
        os.kill(pids[0], signal.SIGKILL)
        assert state(remote, key)["status"] == "running"
        assert finished(remote, key).json()["result"]["plan"] == analyse(client, spec)["result"]["plan"]
        dask.wait_for_workers(2, timeout=60)


def test_the_health_check_fails_without_the_cluster(tmp_path, scheduler):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with Server(tmp_path, dask_scheduler=f"tcp://127.0.0.1:{unused.getsockname()[1]}") as server:
            assert "cannot be reached" in message(server.client.get("/healthz"), 503)
            assert "cannot be reached" in message(server.client.post("/api/analyses", json=QUICK), 503)
