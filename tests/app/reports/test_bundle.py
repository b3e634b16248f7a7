"""The zip of a result gives the same numbers wherever it is run."""

import io
import json
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from calls import FORM, PLANTS, SPEC, analyse, message, shared, stored, upload, workspace
from helpers import linear, record
from kinds import KINDS
from pydantic_core import to_jsonable_python
from servers import Server

from oddsmith.app import analysis, statistics
from oddsmith.app.cli import main
from oddsmith.app.reports import exports
from oddsmith.app.spec import parse_spec
from oddsmith.engine.errors import InputError


@pytest.fixture(scope="module")
def elsewhere(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("elsewhere")) as server:
        yield server.client


pytestmark = pytest.mark.xdist_group("bundles")


def timeless(result):
    return {**result, "seconds": None, "others": list(map(timeless, result["others"]))}


def printed(capsys, *arguments):
    assert main(["run", *map(str, arguments)]) == 0
    result = json.loads(capsys.readouterr().out)
    return timeless({name: own for name, own in result.items() if name not in ("id", "url")})  # of a registration


def assert_reruns(client, elsewhere, made, folder, capsys):
    content, expected = client.get(made["url"] + ".zip").raise_for_status().content, timeless(made["result"])
    zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    assert timeless(json.loads((folder / "result.json").read_bytes())) == expected
    assert printed(capsys, folder / "spec.json", "--data-dir", folder / "data") == expected
    imported = elsewhere.post("/api/imports", content=content).raise_for_status().json()
    assert timeless(imported["result"]) == expected and imported["spec"] == made["spec"]
    return imported


@pytest.mark.parametrize("kind", KINDS)
def test_the_command_line_and_another_server_give_the_same_numbers(client, elsewhere, kind, tmp_path, capsys):
    assert_reruns(client, elsewhere, stored(client, kind), tmp_path, capsys)


def test_linked_results_travel_with_it_but_not_their_links_or_titles(client, elsewhere, tmp_path, capsys):
    files = PLANTS, PLANTS.replace(b"4.17", b"4.9")
    links = [
        analyse(client, {**SPEC, "dataset": upload(client, each)["id"], "title": "Private"})["url"] for each in files
    ]
    studies = {"model": {"kind": "studies", "studies": [{"link": link} for link in links]}}
    plan = {**SPEC, "model": {"kind": "plan", "link": links[0], "sizes": [20], "simulations": 100}}
    for spec in (plan, studies):
        imported = assert_reruns(client, elsewhere, analyse(client, spec), tmp_path, capsys)
        assert not any(word in (tmp_path / "spec.json").read_text() for word in ["Private", *links])
    assert elsewhere.post(imported["url"] + "/try").status_code == 303


def test_a_plan_that_was_stored_without_its_start_keeps_its_page_and_says_why_it_has_no_zip():
    made = record(**KINDS["plan"][0])
    model = made.spec.model.model_copy(update={"assumed": None, "link": "hidden"})
    made = replace(made, spec=made.spec.model_copy(update={"model": model}))
    assert b"Mulder" in exports.export("tex", made, 0, None)
    with pytest.raises(InputError, match="Plan it again"):
        exports.export("zip", made, 0, None)


def test_rows_are_in_it_only_when_their_owner_asks(server, tmp_path, capsys):
    owner, content = server.other_client(), PLANTS.replace(b"4.17", b"4.1739")
    link = shared(owner, address := workspace(owner, content))
    owner.post(f"{address}/live", data=FORM)
    for path in (f"{link}.zip", f"{link}.zip?rows=true", f"{address}.zip"):
        bundle = zipfile.ZipFile(io.BytesIO(owner.get(path).content))
        assert not any(word in bundle.read(name) for name in bundle.namelist() for word in (b"4.1739", b"secret-name"))
    zipfile.ZipFile(io.BytesIO(owner.get(f"{address}.zip?rows=true").content)).extractall(tmp_path)
    assert (tmp_path / "data.csv").read_bytes() == content
    spec, export = tmp_path / "spec.json", ["--export", tmp_path / "again.zip", "--with-rows"]
    assert printed(capsys, spec, "--data", tmp_path / "data.csv", *export) == printed(capsys, tmp_path / "again.zip")
    assert zipfile.ZipFile(tmp_path / "again.zip").read("data.csv") == content
    printed(capsys, spec, "--export", tmp_path / "result.docx")
    assert "word/document.xml" in zipfile.ZipFile(tmp_path / "result.docx").namelist()


@pytest.mark.parametrize("method", ["fractional", "approximate", "encompassing"])
def test_groups_of_two_do_not_give_their_values_away(method):
    made = record(linear("y", "g"), "a < b = c", b"g,y\na,1\na,2\nb,3\nb,7\nc,4\nc,5\nc,9\n", method=method)
    spec = parse_spec(to_jsonable_python(statistics.portable(made)))
    assert np.ravel(spec.statistics["summary"]["scatters"]).tolist() == [4.25, 4.25, 14]
    again = analysis.analyse(spec, statistics.restored(spec)).result
    assert again.hypotheses[0].log_bf_u == pytest.approx(made.result.hypotheses[0].log_bf_u, rel=1e-12)


@pytest.mark.parametrize(
    "model",
    [{"kind": "variances"}, {"kind": "regression", "family": "poisson", "covariates": ["age"], "standardize": True}],
)
def test_other_models_leave_out_the_statistics_that_they_do_not_use(model):
    rows = b"g,age,y\na,71,3\na,75,8\nb,20,2\nb,30,1\nb,25,4\nb,41,4\nb,33,2\n"
    made = record({**model, "outcome": "y", "factors": ["g"]}, "a > b", rows)
    spec = parse_spec(to_jsonable_python(statistics.portable(made)))
    assert not np.any(spec.statistics["summary"]["means"])
    again = analysis.analyse(spec, statistics.restored(spec)).result
    assert [each.upper for each in again.parameters] == pytest.approx([each.upper for each in made.result.parameters])
    assert again.hypotheses[0].log_bf_u == pytest.approx(made.result.hypotheses[0].log_bf_u, rel=1e-12)


def test_a_reader_cannot_unpool_groups_of_two_and_the_owner_is_told_where_they_show(client):
    pairs, spec = b"g,y\na,1\na,2\nb,3\nb,7\nc,4\nc,5\nc,9\n", {"model": linear("y", "g"), "hypotheses": "a < b"}
    made = analyse(client, {**spec, "dataset": upload(client, pairs)["id"]})
    unpooled = {**spec, "model": linear("y", "g", unequal_variances=True)}
    assert "give away" in message(client.post("/api/analyses", json={**unpooled, "based_on": made["id"]}), 422)
    assert made["result"]["notes"] == []
    for shown in (record(**unpooled, data=pairs), record(**spec, data=pairs + b"b,5\n")):
        assert "gives their values away" in shown.result.notes[0]


def test_a_large_study_has_a_command_in_place_of_its_made_up_rows():
    model = {"kind": "summary", "groups": [{"name": name, "n": 10_001, "mean": 0, "sd": 1} for name in "ab"]}
    bundle = zipfile.ZipFile(io.BytesIO(exports.export("zip", record(model, "a < b"), 0, None)))
    assert "look-alike.csv" not in bundle.namelist() and b"--look-alike 20002 >" in bundle.read("README.txt")


def test_an_import_trusts_neither_the_result_nor_the_registration(client):
    registered = analyse(client, {**SPEC, "freeze": {"levels": {"group": ["ctrl", "trt1", "trt2"]}}})
    made = analyse(client, {**SPEC, "dataset": upload(client)["id"], "registration": registered["id"]})
    with zipfile.ZipFile(file := io.BytesIO(), "w") as forged:
        forged.writestr(
            "folder/spec.json", zipfile.ZipFile(io.BytesIO(client.get(made["url"] + ".zip").content)).read("spec.json")
        )
        forged.writestr("folder/result.json", '{"hypotheses": [{"log_bf_u": 99}]}')
    link = client.post("/upload", files={"file": ("result.zip", file.getvalue())}).headers["location"]
    result = client.get(f"{link}.json").json()["result"]
    assert result["hypotheses"] == made["result"]["hypotheses"] and made["result"]["registration"]
    assert result["registration"] is None
    assert "no zip of a result" in message(client.post("/api/imports", content=PLANTS), 422)


@pytest.mark.parametrize(
    ("kind", "part", "change"),
    [
        ("groups", "summary", {"counts": [10, 10]}),
        ("groups", "summary", {"counts": [10, 10, 0]}),
        ("groups", "summary", {"scatters": [[[-1]], [[1]], [[1]]]}),
        ("groups", "summary", {"means": [[1, 2], [1], []]}),
        ("groups", "summary", {"outcomes": [], "means": [], "scatters": []}),
        ("logistic", "fitted", {"values": [1]}),
        ("t tests", "samples", {"df": 0}),
        ("t tests", "samples", {"statistic": "r", "value": 0.5}),
    ],
)
def test_statistics_that_were_edited_into_nonsense_are_refused(client, kind, part, change):
    spec = json.loads(
        zipfile.ZipFile(io.BytesIO(client.get(stored(client, kind)["url"] + ".zip").content)).read("spec.json")
    )
    (spec["statistics"][part][0] if part == "samples" else spec["statistics"][part]).update(change)
    assert "do not fit the model" in message(client.post("/api/analyses", json=spec), 422)
