"""Installs Oddsmith into .venv beside this file, then starts the app or runs the tests.

python start.py [options of `oddsmith serve`]
python start.py test [options of pytest]
"""

import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin") / "python"


def install(extras: str) -> None:
    """Once, and again whenever the dependencies change."""
    pins, stamp = ROOT / "constraints.txt", ENVIRONMENT / f"installed{extras}"
    wanted = hashlib.sha256(pins.read_bytes() + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing Oddsmith into .venv. This takes a minute, once.", flush=True)
    if not (shutil.which("python", path=PYTHON.parent) and shutil.which("pip", path=PYTHON.parent)):
        venv.create(ENVIRONMENT, with_pip=True)
    if subprocess.call([PYTHON, "-m", "pip", "install", "--quiet", "-c", pins.name, "-e", f".{extras}"], cwd=ROOT):
        sys.exit("The installation failed. The lines above say why.")
    stamp.write_text(wanted)


def main(arguments: list) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("Oddsmith needs Python 3.11 or newer.")
    testing = arguments[:1] == ["test"]
    install("[test]" if testing else "")
    command = ["pytest", *arguments[1:]] if testing else ["oddsmith.app", "serve", *arguments]
    if os.name != "nt":
        os.chdir(ROOT if testing else ".")
        os.execv(PYTHON, [PYTHON, "-m", *command])
    return subprocess.call([PYTHON, "-m", *command], cwd=ROOT if testing else None)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
