import json
import re
from xml.etree import ElementTree

import pytest
from calls import PLANTS, SPEC, analyse, bearer, finished, upload
from helpers import groups, linear, run

PLOTS = ["parameters", "contrasts", "densities", "probabilities", "sensitivity"]


def test_upload_analyse_and_fetch(client):
    dataset = upload(client)
    assert dataset["rows"] == 30
    assert [(each["name"], each["kind"]) for each in dataset["columns"]] == [("weight", "number"), ("group", "text")]
    made = analyse(client, {**SPEC, "dataset": dataset["id"]}, headers=bearer(dataset))
    assert (made["status"], made["url"], len(made["id"])) == ("done", f"/r/{made['id']}", 22)
    assert [each["log_bf_u"] for each in made["result"]["hypotheses"]] == [
        each.log_bf_u for each in run(**SPEC, data=PLANTS).hypotheses
    ]
    assert client.get(f"/api/analyses/{made['id']}").json() == client.get(made["url"] + ".json").json() == made
    assert len(client.get(f"/api/analyses/{made['id']}/sensitivity").json()["methods"]) == 3


def test_a_link_gives_away_neither_rows_nor_the_dataset(client):
    dataset = upload(client, PLANTS.replace(b"4.17", b"4.1739", 1))
    made = analyse(client, {**SPEC, "dataset": dataset["id"]})
    workspace = client.post(made["url"] + "/try", follow_redirects=True)
    live = client.post(f"{workspace.url}/live", data={"hypotheses": "ctrl > trt1"})
    assert "times</strong> as likely" in live.text
    for text in (json.dumps(made), client.get(made["url"]).text, workspace.text, live.text):
        assert not any(secret in text for secret in (dataset["id"], "secret-name", "4.1739"))


def test_other_hypotheses_on_a_stored_result(client):
    dataset = (uploaded := upload(client))["id"]
    first, other = (
        analyse(client, {**SPEC, "dataset": dataset}, headers=bearer(uploaded)),
        {**SPEC, "hypotheses": "ctrl > 5"},
    )
    based = analyse(client, {**other, "based_on": first["id"]})
    assert based["result"]["hypotheses"] == analyse(client, {**other, "dataset": dataset})["result"]["hypotheses"]
    assert client.post("/api/analyses", json={"model": linear("weight"), "based_on": first["id"]}).status_code == 422
    assert client.get(first["url"] + ".json").json() == first


def test_an_analysis_past_the_wait_finishes_by_itself(client):
    running = client.post("/api/analyses?wait=0", json={"model": groups([0, 1]), "hypotheses": "a < b"})
    assert (running.status_code, running.json()["status"]) == (202, "running")
    assert finished(client, running.json()["id"]).json()["result"]["n"] == 40
    failing = client.post("/api/analyses?wait=0", json={"model": groups([0, 1]), "hypotheses": "a < z"})
    failed = finished(client, failing.json()["id"])
    assert (failed.status_code, failed.json()["error"]["column"]) == (422, 5)


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ({"model": groups([0, 1]), "hypotheses": "a < b\n b < zz"}, '"line":2,"column":6'),
        ({"model": groups([0, 1], n=0)}, "groups, number 1, n. It must be greater than or equal to 1"),
        ({"model": groups([0, 1], sd=-1)}, "sd. It must be greater than or equal to 0"),
        ({"model": groups([0, 1]), "hypothesis": "a < b"}, "hypothesis. There is no such field"),
        ({"model": groups([0, 1]), "fraction": 2}, "belongs to the approximate method"),
        ({"model": {"kind": "magic"}}, "magic"),
        (SPEC, "needs data"),
        ({**SPEC, "dataset": "unknown"}, "no dataset with that id"),
        ('{"model": ', "not valid JSON"),
        ('{"model": {"kind": "summary", "groups": [{"name": "a", "n": 5, "mean": NaN, "sd": 1}]}}', "finite"),
        ({"model": groups([0, 1]), "hypotheses": "a < \ud800"}, "hypotheses"),
        ([], "the spec"),
    ],
)
def test_bad_input_is_a_422_that_names_the_cause(client, spec, words):
    body = spec if isinstance(spec, str) else json.dumps(spec)
    reply = client.post("/api/analyses", content=body, headers={"Content-Type": "application/json"})
    assert reply.status_code == 422
    assert reply.json()["error"]["message"]
    assert words in reply.text


def test_what_does_not_exist_is_a_404(client):
    assert "no result with that id" in client.get("/api/analyses/nothing").json()["error"]["message"]
    assert [client.get(path).status_code for path in ("/r/nothing", "/w/nothing", "/r/x/plots/y.svg", "/z")] == [
        404
    ] * 4


def test_names_stay_text_in_pages_and_plots(client):
    names = ["<script>x</script>", "$\\frac{a$", "_{{7*7}}", "中文"]
    text = " < ".join(f"`{name}`" for name in names)
    url = analyse(client, {"model": groups([0, 1, 2, 3], names=names), "hypotheses": f"`<u>` := {text}"})["url"]
    for page in (client.get(url), client.get(url + "/sensitivity")):
        assert "<script>x" not in page.text and "<u>" not in page.text and "&lt;u&gt;" in page.text
        assert "default-src 'self'" in page.headers["content-security-policy"]
    drawn = {
        kind: "".join(ElementTree.fromstring(client.get(f"{url}/plots/{kind}.svg").content).itertext())
        for kind in PLOTS
    }
    assert all(name in drawn["parameters"] and name in drawn["densities"] for name in names)


def test_the_api_reference_needs_nothing_from_outside(client):
    assert "/api/analyses" in client.get("/openapi.json").json()["paths"]
    addresses = re.findall(r'(?:src|href)="([^"]+)"', client.get("/docs").text + client.get("/").text)
    assert len(addresses) > 5
    assert all(address.startswith("/") and client.get(address).status_code == 200 for address in addresses)
