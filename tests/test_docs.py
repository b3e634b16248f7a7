"""The manual's examples run, and it names every setting."""

import json
import re
from pathlib import Path

import pytest
from helpers import groups, run

from oddsmith.app.gallery import FOLDER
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
    assert run(groups([0, 0.1, 0.2, 0.3]), block).hypotheses


def test_settings_and_spec_fields_are_documented():
    assert [name for name in Settings.model_fields if f"ODDSMITH_{name.upper()}" not in PAGES["hosting.md"]] == []
    assert [name for name in Spec.model_fields if f"`{name}`" not in PAGES["api.md"]] == []


def test_links_lead_somewhere():
    for name, text in PAGES.items():
        for target in re.findall(r"\]\((?!http)([^)#]+)", text):
            assert (ROOT / ("" if name == "README.md" else "docs") / target).exists(), (name, target)
