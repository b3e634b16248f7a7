import json
import socket
import time

import pytest
from calls import PLANTS, QUICK, SLOW, analyse, bearer, begin, message, simulation, upload
from helpers import groups, proportions, run
from servers import Server, eventually

from oddsmith.app.addresses import Allowance
from oddsmith.app.errors import BusyError
from oddsmith.engine.errors import InputError


def many(count):
    return groups([0] * count, names=[f"g{index}" for index in range(count)])


def nested(depth, opening="("):
    return f"{opening * depth}g0{')' * depth} > 0"


def bounds(count, joiner):
    return joiner.join(f"g0 > -{index}" for index in range(count))


@pytest.mark.parametrize(
    ("problem", "most", "words"),
    [
        (lambda count: (many(count), "g0 < g1"), 200, "at most 200"),
        (lambda count: (many(2), bounds(count, ";")), 50, "At most 50 hypotheses"),
        (lambda count: (many(2), bounds(count, "&")), 500, "at most 500 constraints"),
        (lambda count: (many(2), "g0 > 0".ljust(count)), 20_000, "20,000 characters"),
        (lambda count: (many(2), nested(count, "+(")), 50, "more than 50 deep"),
    ],
    ids=["parameters", "hypotheses", "constraints", "characters", "nesting"],
)
def test_the_default_limits_are_exact(problem, most, words):
    assert run(*problem(most)).hypotheses
    with pytest.raises(InputError, match=words):
        run(*problem(most + 1))


def test_long_lists_are_not_multiplied_out():
    assert len(run(groups([0, 1]), f"({'a, ' * 3000}a) > ({'b, ' * 3000}b)").hypotheses[0].constraints) == 1
    with pytest.raises(InputError, match="too long"):
        run(groups([0, 1]), f"({', '.join(f'{n}a' for n in range(1, 900))}){' + b' * 3000} > 0")


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999", '"nan"'])
def test_numbers_must_be_finite(client, number):
    body = json.dumps({"model": {"kind": "t_test", "t": 1, "n": [9]}}).replace("1", number)
    assert "Check t." in message(
        client.post("/api/analyses", content=body, headers={"Content-Type": "application/json"}), 422
    )
    assert "wait" in message(client.post(f"/api/analyses?wait={number}", json=QUICK), 422)


def test_a_host_can_lower_the_limits_and_stored_results_stay_whole(tmp_path):
    with Server(tmp_path, most_parameters=250) as server:
        client = server.client
        assert analyse(client, {"model": many(250), "hypotheses": "g0 < g1"})["result"]["n"] == 5000
        earlier = analyse(client, {"model": many(5), "hypotheses": bounds(4, ";")})["url"]
        low = {"parameters": 4, "hypotheses": 2, "constraints": 3, "characters": 60, "nesting": 2, "simulations": 500}
        server.environment = {f"ODDSMITH_MOST_{name.upper()}": str(most) for name, most in low.items()}
        server.restart()
        for spec, words in [
            ({"model": many(5)}, "at most 4 are"),
            ({"model": proportions(*[(1, 2)] * 5)}, "at most 4 are"),
            ({"model": many(2), "hypotheses": bounds(3, ";")}, "At most 2 hypotheses"),
            ({"model": many(2), "hypotheses": bounds(4, "&")}, "at most 3 constraints"),
            ({"model": many(2), "hypotheses": " " * 61}, "60 characters"),
            ({"model": many(2), "hypotheses": nested(3)}, "more than 2 deep"),
            (simulation(251), "at most 500 are"),
        ]:
            assert words in message(client.post("/api/analyses", json=spec), 422)
        for path in ("", ".json", "/plots/densities.svg", "/sensitivity"):
            assert client.get(earlier + path).status_code == 200


def test_limits_on_size_time_queue_storage_and_rate(tmp_path):
    limits = {"upload_megabytes": 0.3, "address_megabytes": 2, "storage_megabytes": 0.8, "requests_per_minute": 300}
    with Server(tmp_path, time_limit=2, queue_length=1, **limits) as server:
        client, large = server.client, PLANTS + PLANTS.partition(b"\n")[2] * 900
        for content in (large * 2, iter([large] * 2)):
            assert (
                message(client.post("/api/datasets", content=content), 413)
                == "This is larger than the limit of 0.3 MB."
            )
        with socket.create_connection(("127.0.0.1", server.port), 30) as connection:  # refused with the body unsent
            connection.sendall(b"POST /upload HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999\r\n\r\n")
            assert connection.recv(12) == b"HTTP/1.1 413"
        form = {"files": {"file": ("a.csv", large * 2)}}
        request = client.build_request("POST", "/upload", **form)
        chunked = client.post(
            "/upload", content=iter([request.read()]), headers={"Content-Type": request.headers["Content-Type"]}
        )
        assert "limit of 0.3 MB" in message(chunked, 413)

        assert "longer than the limit of 2 seconds" in message(client.post("/api/analyses", json=SLOW), 422)
        plan = begin(client, simulation(100_000))
        assert "queue of 1 is full" in message(
            refusal := client.post("/api/analyses?wait=0", json=simulation(100)), 429
        )
        assert refusal.headers["Retry-After"] and client.post(plan["cancel"]).status_code == 204

        first, _ = upload(client, large), upload(client, large)
        assert "stores at most 0.8 MB" in message(client.post("/api/datasets", content=large), 413)
        client.delete(f"/api/datasets/{first['id']}", headers=bearer(first))
        replies = []
        for _ in range(8):
            replies.append(reply := client.post("/api/datasets", content=large, headers=bearer(first)))
            client.delete(f"/api/datasets/{reply.json().get('id')}", headers=bearer(first))
        assert replies[0].status_code == 201 and "2 MB a day" in message(replies[-1], 429)

        eventually(lambda: [client.get("/api/analyses/none").status_code for _ in range(50)][-1] == 429)
        assert "over 300 requests" in client.get("/").text and client.get("/healthz").status_code == 200
        assert client.get("/", headers={"X-Forwarded-For": "192.0.2.7"}).status_code == 200


def test_large_uploads_wait_for_each_other_and_small_ones_never(tmp_path):
    large = PLANTS + PLANTS.partition(b"\n")[2] * 25_000
    with Server(tmp_path, arriving_megabytes=1) as server:
        client = server.client
        with socket.create_connection(("127.0.0.1", server.port), 30) as slow:
            slow.sendall(b"POST /api/datasets HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999\r\n\r\ng,y")
            assert upload(client)["rows"] == 30
            for content in (large, iter([large])):
                assert "other large uploads" in message(client.post("/api/datasets", content=content), 429)
        eventually(lambda: client.post("/api/datasets", content=large).status_code == 201)


def test_an_allowance_counts_an_ipv6_network_as_one_and_starts_anew():
    allowance = Allowance(1, 1, "No more.")
    for address in ("2001:db8::1", "2001:db8:1::1", "::ffff:192.0.2.1", "::ffff:192.0.2.2"):
        allowance.spend(address, 1)
    for address in ("2001:db8::2", "192.0.2.1"):
        with pytest.raises(BusyError):
            allowance.spend(address, 1)
    time.sleep(1)
    allowance.spend("192.0.2.1", 1)
