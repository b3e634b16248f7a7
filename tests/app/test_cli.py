import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from helpers import example, groups, linear, run

from oddsmith.app.cli import main
from oddsmith.app.gallery import FOLDER

ROOT = Path(__file__).parents[2]
SPEC = {"model": linear("weight", "group"), "hypotheses": "trt1 < ctrl < trt2"}


def test_run_prints_the_result(tmp_path, capsys):
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    assert main(["run", str(tmp_path / "spec.json"), "--data", str(FOLDER / "plant_growth.csv"), "--sensitivity"]) == 0
    printed = json.loads(capsys.readouterr().out)
    assert printed["hypotheses"][0]["log_bf_u"] == run(**SPEC, data=example("plant_growth")).hypotheses[0].log_bf_u
    assert len(printed["sensitivity"]["methods"]) == 3


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (json.dumps(SPEC), "needs --data"),
        (json.dumps({"model": groups([0, 1]), "hypotheses": "a < z"}), "Line 1, column 5"),
        ("{", "not valid JSON"),
        (None, "spec.json"),
    ],
)
def test_bad_input_exits_with_2(tmp_path, capsys, text, words):
    if text:
        (tmp_path / "spec.json").write_text(text)
    assert main(["run", str(tmp_path / "spec.json")]) == 2
    printed = capsys.readouterr()
    assert words in printed.err and not printed.out


def test_the_wheel_holds_every_file_and_runs_from_any_folder(tmp_path):
    source, folders = tmp_path / "source", ["app", "docs", "engine", "templates", "static"]
    for folder in folders:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__", ".*"))
    expected = {f"oddsmith/{path.relative_to(source).as_posix()}" for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if name.startswith("oddsmith/")} == expected
        wheel.extractall(tmp_path / "site")
    script = "from oddsmith.app import pages; pages.compile_templates(); print(pages.ROOT)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, env=environment, text=True)
    assert Path(printed.strip()) == tmp_path / "site" / "oddsmith"
