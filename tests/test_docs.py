"""The manual's examples run, and it names every setting."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import groups, run

from oddsmith.app import manual
from oddsmith.app.gallery import EXAMPLES, FOLDER
from oddsmith.app.settings import Settings
from oddsmith.app.spec import Spec

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}


def blocks(kind):
    return [block for text in PAGES.values() for block in re.findall(rf"```{kind}\n(.*?)```", text, re.S)]


@pytest.mark.parametrize("block", blocks("json"))
def test_each_spec_runs(block):
    spec = json.loads(block)
    data = (FOLDER / "plant_growth.csv").read_bytes() if spec.pop("dataset", None) else None
    result = run(data=data, **spec)
    assert result.hypotheses or result.plan or result.frozen


@pytest.mark.parametrize("block", blocks("hypotheses"))
def test_each_block_of_hypotheses_is_read(block):
    assert run(groups(range(7), names=[*"abcd", "ctrl", "trt1", "trt2"]), block).hypotheses


@pytest.mark.parametrize("block", blocks("python"))
def test_each_script_runs(block, server, tmp_path):
    shutil.copy(FOLDER / "plant_growth.csv", tmp_path)
    script = block.replace("http://127.0.0.1:8000", server.url)
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert printed.strip() == re.search(r"# prints (.*)", block)[1]


def test_the_tutorial_has_the_numbers_that_the_page_shows(client):
    [text] = re.findall(r"```hypotheses\n(.*?)```", PAGES["tutorial.md"], re.S)
    address = client.post("/examples/plant_growth").headers["location"]
    page = client.post(f"{address}/live", data=EXAMPLES["plant_growth"].form | {"hypotheses": text}).text
    numbers = re.findall(r"\*\*([\d.]+)\*\*", PAGES["tutorial.md"])
    assert len(numbers) == 7 and set(numbers) <= set(re.findall(r"\d+\.\d+", page))


def test_the_app_serves_each_page_and_its_links_lead_somewhere(client):
    assert {f"{name}.md" for name in manual.CONTENTS} == PAGES.keys() - {"README.md"}
    served = {name: client.get(f"/manual/{name}").raise_for_status().text for name in manual.CONTENTS}
    templates = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "templates").rglob("*.html"))
    for name, text in [*served.items(), ("", templates.replace("{{ root }}/manual/", ""))]:
        for target, anchor in re.findall(r'<a href="([\w.-]*)(?:#([\w-]+))?"', text):
            assert not (target or name) or f' id="{anchor}"' * bool(anchor) in served[target or name], (name, target)


def test_settings_and_spec_fields_are_documented():
    assert [name for name in Settings.model_fields if f"ODDSMITH_{name.upper()}" not in PAGES["hosting.md"]] == []
    assert [name for name in Spec.model_fields if f"`{name}`" not in PAGES["api.md"]] == []


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (ROOT / ("" if name == "README.md" else "docs") / target).exists(), (name, target)
