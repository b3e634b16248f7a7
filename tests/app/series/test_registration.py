import json

import pytest
from helpers import linear, run

from oddsmith.app.cli import main
from oddsmith.app.gallery import FOLDER
from oddsmith.engine.errors import InputError

PLANTS = FOLDER / "plant_growth.csv"
SPEC = {
    "model": linear("weight", "group"),
    "hypotheses": "gap := trt2 - ctrl; Up := gap > 0; Flat := trt1 = ctrl = trt2",
}
FREEZE = {"levels": {"group": ["trt2", "trt1", "ctrl"]}}


def upload(client):
    return client.post("/api/datasets", content=PLANTS.read_bytes()).json()["id"]


@pytest.fixture
def registered(client):
    return client.post("/api/analyses", json={**SPEC, "freeze": FREEZE}).json()["id"]


def analyse(client, **spec):
    return client.post("/api/analyses", json={**SPEC, **spec}).json()


def test_the_same_analysis_in_other_words_is_as_registered(client, registered):
    text = "ctrl = trt2 & trt1 = trt2; Up := ctrl < trt2"
    found = analyse(client, dataset=upload(client), registration=registered, hypotheses=text)["result"]["registration"]
    assert (found["id"], found["changes"], found["data_came_first"]) == (registered, [], False)
    assert found["hypotheses"] == {"H1": "registered", "Up": "registered"}


def test_every_change_is_marked(client, registered):
    text = "gap := ctrl - trt2; Up := gap > 0; New := trt1 < ctrl"
    options = {"hypotheses": text, "method": "approximate", "prior_weights": {"Up": 3}}
    found = analyse(client, dataset=upload(client), registration=registered, **options)["result"]["registration"]
    assert found["hypotheses"] == {"Up": "changed", "New": "added"}
    assert [change.split(".")[0] for change in found["changes"]] == [
        "Method: approximate",
        "Prior weights: Up 3",
        "Up was changed from “gap > 0”",
        "Flat was dropped",
        "New was added",
    ]


def test_data_that_came_first_stay_marked_when_others_build_on_them(client):
    dataset = upload(client)
    registered = analyse(client, freeze=FREEZE)["id"]
    first = analyse(client, dataset=dataset, registration=registered)
    assert "on this server before the registration" in client.get(first["url"]).text
    assert analyse(client, based_on=first["id"], registration=registered)["result"]["registration"]["data_came_first"]


def test_a_t_test_registers_its_direction_and_its_prior(client):
    model = {"kind": "t_test", "outcomes": ["weight"], "factor": "group", "levels": ["trt2", "ctrl"]}
    spec = {"model": model, "hypotheses": "delta > 0"}
    registered = analyse(client, **spec, freeze={})["id"]
    spec |= {"model": {**model, "levels": ["ctrl", "trt2"]}, "prior": {"family": "cauchy", "scale": 0.7071}}
    changes = analyse(client, **spec, dataset=upload(client), registration=registered)["result"]["registration"][
        "changes"
    ]
    assert [change.split(":")[0] for change in changes] == ["Compared groups", "Prior"]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"freeze": {}}, "List the groups that “group” will have"),
        ({"hypotheses": "ctrl < trt3"}, "Nothing is called “trt3”"),
        ({"hypotheses": ""}, "Type the hypotheses"),
        ({"dataset": "some"}, "takes no data yet"),
    ],
)
def test_refusals(options, words):
    with pytest.raises(InputError, match=words):
        run(**{**SPEC, "freeze": FREEZE, **options})


def test_from_the_command_line(tmp_path, capsys):
    def command(spec, *more):
        (tmp_path / "spec.json").write_text(json.dumps(spec))
        assert main(["run", str(tmp_path / "spec.json"), "--data-dir", str(tmp_path / "data"), *more]) == 0
        return json.loads(capsys.readouterr().out)

    registered = command({**SPEC, "freeze": FREEZE})["id"]
    later = command({**SPEC, "registration": registered}, "--data", str(PLANTS), "--save")
    assert (later["registration"]["changes"], later["registration"]["data_came_first"]) == ([], None)
    assert command({**SPEC, "based_on": later["id"]})["hypotheses"] == later["hypotheses"]
