import os
import secrets
import shutil
import subprocess
from contextlib import closing

import pytest
from hypothesis import settings
from servers import Server
from threadpoolctl import threadpool_limits

from oddsmith.app.store.database import Database
from oddsmith.app.store.store import Store

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
threadpool_limits(1)


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("server")) as running:
        yield running


@pytest.fixture
def client(server):
    return server.client


@pytest.fixture(scope="session")
def read_pdf():
    """Poppler's reader. Like LaTeX, it is installed by `.ci/run`."""
    _program("pdftotext")
    return lambda content: subprocess.check_output(["pdftotext", "-raw", "-", "-"], input=content).decode()


@pytest.fixture
def typeset(read_pdf, tmp_path):
    """The text of the PDF that pdfLaTeX makes."""

    def compile_(source):
        (tmp_path / "result.tex").write_bytes(source)
        command = [_program("pdflatex"), "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", "result.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True)
        assert done.returncode == 0, done.stdout[-1500:]
        return read_pdf((tmp_path / "result.pdf").read_bytes())

    return compile_


def _program(name):
    return shutil.which(name) or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on PATH")


def _service(name):
    """`.ci/run` starts both services, so there nothing is skipped."""
    return os.environ.get(f"ODDSMITH_TEST_{name}") or pytest.skip(f"ODDSMITH_TEST_{name} is not set")


@pytest.fixture(scope="session")
def scheduler():
    return _service("DASK")


@pytest.fixture(scope="session")
def postgres():
    """A connection that can make databases."""
    engine = Database(_service("POSTGRES")).engine.execution_options(isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        yield connection


@pytest.fixture
def postgres_url(postgres):
    name = f"oddsmith_{secrets.token_hex(6)}"
    postgres.exec_driver_sql(f"CREATE DATABASE {name}")
    yield postgres.engine.url.set(database=name).render_as_string(hide_password=False)
    postgres.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request, tmp_path):
    is_sqlite = request.param == "sqlite"
    return f"sqlite:///{tmp_path / 'store.sqlite3'}" if is_sqlite else request.getfixturevalue("postgres_url")


@pytest.fixture
def store(database_url):
    with closing(Database(database_url)) as database:
        database.migrate()
        yield Store(database)
