"""Short ways to use a running server."""

import re

from helpers import groups, linear
from kinds import KINDS
from servers import eventually

from oddsmith.app.gallery import FOLDER

PLANTS = (FOLDER / "plant_growth.csv").read_bytes()
SPEC = {"model": linear("weight", "group"), "hypotheses": "trt1 < ctrl < trt2; trt1 = ctrl = trt2"}
FORM = {"role-weight": "outcome", "role-group": "factor", "hypotheses": "trt1 < ctrl < trt2"}
QUICK = {"model": groups([0, 1]), "hypotheses": "a < b"}

_CELLS = [f"g{row}:y{column}" for row in range(8) for column in range(8)]
_GROUPS = [{"name": f"g{row}", "n": 9, "mean": [0] * 8, "sd": [1] * 8, "correlations": 0.3} for row in range(8)]
SLOW = {  # one job of many seconds
    "model": {"kind": "summary", "outcomes": [f"y{column}" for column in range(8)], "groups": _GROUPS},
    "hypotheses": ";".join(" < ".join(_CELLS[start:] + _CELLS[:start]) for start in range(30)),
}


def simulation(count):
    """A plan of one job for every 25 studies."""
    cells = [
        {"name": name, "mean": [0, rise], "sd": [1, 1], "correlations": 0.5} for name, rise in [("a", 0), ("b", 0.6)]
    ]
    assumed = {"kind": "summary", "outcomes": ["pre", "post"], "groups": cells}
    model = {"kind": "plan", "assumed": assumed, "sizes": [20, 40], "simulations": count}
    return {"model": model, "hypotheses": "a < b & pre < post"}


def bearer(reply):
    return {"Authorization": f"Bearer {reply['secret']}"}


def upload(client, content=PLANTS, **options):
    reply = client.post("/api/datasets?name=secret-name.csv", content=content, **options)
    assert reply.status_code == 201, reply.text
    return reply.json()


def analyse(client, spec, **options):
    reply = client.post("/api/analyses?wait=50", json=spec, **options)
    assert reply.status_code == 201, reply.text
    return reply.json()


def begin(client, spec):
    reply = client.post("/api/analyses?wait=0", json=spec)
    assert reply.status_code == 202, reply.text
    return reply.json()


def state(client, key):
    return client.get(f"/api/analyses/{key}").json()


def finished(client, key):
    eventually(lambda: state(client, key)["status"] != "running", 120)
    return client.get(f"/api/analyses/{key}")


def workspace(client, content=PLANTS):
    return client.post("/upload", files={"file": ("secret-name.csv", content)}).headers["location"]


def shared(client, address, form=FORM):
    return re.search(r'href="([^"]*/r/[\w-]+)"', client.post(f"{address}/share", data=form).text)[1]


def message(reply, status):
    assert reply.status_code == status, reply.text
    return reply.json()["error"]["message"]


def stored(client, kind):
    """One of `KINDS`, as the API's reply."""
    spec, file = KINDS[kind]
    data = {"dataset": upload(client, (FOLDER / f"{file}.csv").read_bytes())["id"]} if file else {}
    return analyse(client, spec | data)
