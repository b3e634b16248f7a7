"""The command line. Each command imports what it needs, so that the others do not wait for it."""

import argparse
import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, get_args

from oddsmith.app.errors import AppError
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.limits import LIMITS

if TYPE_CHECKING:
    from oddsmith.app.result import Record
    from oddsmith.app.settings import Settings
    from oddsmith.app.spec import Spec
    from oddsmith.app.store.store import Store
    from oddsmith.app.tables.table import Table


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="oddsmith", description="Bayes factors for what your theory predicts.")
    parser.add_argument("--version", action="version", version=VERSION)
    commands = parser.add_subparsers(required=True)
    serve = commands.add_parser("serve", help="start the web app")
    serve.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: this computer only)")
    serve.add_argument("--port", type=int, default=8000)
    serve.add_argument("--data-dir", type=Path, metavar="DIR", help="where uploads and results are kept")
    serve.add_argument("--workers", type=int, metavar="N", help="how many analyses can run at once")
    serve.set_defaults(command=_serve)
    run = commands.add_parser("run", help="run one analysis and print the result as JSON")
    run.add_argument("spec", type=Path, metavar="SPEC.json", help="a spec, or the zip of a result")
    run.add_argument("--data", type=Path, metavar="FILE", help="the file whose columns the model names")
    run.add_argument("--sensitivity", action="store_true", help="add the comparison under other priors")
    run.add_argument("--trajectory", action="store_true", help="add a t test's or correlation's course over the rows")
    run.add_argument(
        "--what-if", choices=["n", "differences", "variance"], help="add the Bayes factors at other values"
    )
    run.add_argument(
        "--look-alike", type=int, metavar="N", help="print N made-up rows with the same descriptives instead"
    )
    run.add_argument("--export", type=Path, metavar="FILE", help="also write a .docx, .tex, .csv, .json or .zip file")
    run.add_argument("--with-rows", action="store_true", help="put the data file into that zip")
    run.add_argument("--save", action="store_true", help="store the result, so that a server shows it at a link")
    run.add_argument("--data-dir", type=Path, metavar="DIR", help="where to store it, and to look up links")
    run.set_defaults(command=_run)
    for action, subject, summary in [
        ("backup", "FILE", "copy the database into a new SQLite file, also while it is in use"),
        ("restore", "FILE", "copy such a file into an empty database"),
        ("delete", "ID", "delete an upload, workspace, result or page of results, whoever owns it"),
    ]:
        command = commands.add_parser(action, help=summary)
        command.add_argument("subject", metavar=subject)
        command.add_argument("--data-dir", type=Path, metavar="DIR")
        command.set_defaults(command=_administer, action=action)
    return parser


def _settings(**given: object) -> "Settings":
    from pydantic import ValidationError

    from oddsmith.app.settings import Settings

    try:
        return Settings.load(**given)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(f"Check ODDSMITH_{str(first['loc'][0]).upper()}. {first['msg']}.") from None


def _serve(arguments: argparse.Namespace) -> None:
    from oddsmith.app.workers import forking

    settings = _settings(data_dir=arguments.data_dir, workers=arguments.workers)
    if not settings.database_url:
        print(f"Oddsmith keeps its data in {settings.data_dir}", flush=True)
    if not settings.dask_scheduler:
        forking.begin_loading()
    from oddsmith.app.web import serve

    serve(settings, arguments.host, arguments.port)


def _administer(arguments: argparse.Namespace) -> None:
    from oddsmith.app.store import admin

    getattr(admin, arguments.action)(_store(arguments), arguments.subject)


def _store(arguments: argparse.Namespace) -> "Store":
    from oddsmith.app.store.database import Database
    from oddsmith.app.store.store import Store

    return Store(Database.open(_settings(data_dir=arguments.data_dir)))


def _table(arguments: argparse.Namespace, spec: "Spec") -> "Table | None":
    takes_data = bool(spec.model.selection and not spec.freeze and not spec.based_on)
    if takes_data != bool(arguments.data) and (arguments.data or not spec.statistics):
        raise InputError("This model takes no --data." if arguments.data else "This model needs --data FILE.")
    if not arguments.data:
        if arguments.trajectory:
            raise InputError("--trajectory needs rows: give --data FILE.")
        return None
    from oddsmith.app.tables.doubts import doubts
    from oddsmith.app.tables.preparing import prepared
    from oddsmith.app.tables.reader import read_table

    table = prepared(read_table(arguments.data.read_bytes(), spec.reading), spec)
    sys.stderr.writelines(f"Note: {note}\n" for note in table.notes + [doubt.message for doubt in doubts(table)])
    return table


def _spec(path: Path) -> "Spec":
    from oddsmith.app.spec import parse_spec

    if (content := path.read_bytes()).startswith(b"PK"):
        from oddsmith.app.reports import bundle

        if spec := bundle.unpack(content):
            return spec
    try:
        return parse_spec(json.loads(content)).model_copy(update={"dataset": None})
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None


def _export(arguments: argparse.Namespace, record: "Record") -> None:
    from oddsmith.app import analysis
    from oddsmith.app.reports import bundle, exports

    if (form := arguments.export.suffix[1:].lower()) not in get_args(exports.Format):
        raise InputError(f"The file to export must end in {listed(list(get_args(exports.Format)), 'or')}.")
    if not arguments.with_rows:
        check = analysis.check_prior(record.part(0)) if exports.wants_check(form, record) else None
        arguments.export.write_bytes(exports.export(form, record, 0, check))
    elif form == "zip" and arguments.data:
        arguments.export.write_bytes(bundle.pack(record, 0, (arguments.data.name, arguments.data.read_bytes())))
    else:
        raise InputError("--with-rows needs --data FILE, and a zip to export.")


def _run(arguments: argparse.Namespace) -> None:
    from pydantic_core import to_jsonable_python
    from threadpoolctl import threadpool_limits

    from oddsmith.app import analysis, building, single, statistics
    from oddsmith.app.result import Prepared
    from oddsmith.app.series import supposing

    spec = _spec(arguments.spec)
    LIMITS.set(_settings().limits)
    threadpool_limits(1)  # as in the workers, so that the digits are the same
    table = _table(arguments, spec)
    prepared = (
        building.prepare(spec.model, table) if table else statistics.restored(spec) if spec.statistics else Prepared()
    )
    if spec.needs_store:
        from oddsmith.app import lookup

        prepared = lookup.completed(_store(arguments), spec, prepared)
    record = analysis.analyse(spec, prepared)
    if arguments.export:
        _export(arguments, record)
    if arguments.look_alike is not None:
        sys.stdout.buffer.write(supposing.look_alike(record, arguments.look_alike).encode())
        return
    output = to_jsonable_python(record.result)
    for index, part in enumerate([output, *output["others"]]):
        if arguments.sensitivity:
            part["sensitivity"] = to_jsonable_python(analysis.check_prior(record.part(index)))
        if arguments.what_if:
            part["what_if"] = to_jsonable_python(supposing.what_if(record.part(index), arguments.what_if))
        if arguments.trajectory and table:
            part["trajectory"] = to_jsonable_python(single.trajectory(record, index, table))
    if arguments.save or spec.freeze:
        output["id"] = _store(arguments).add_analysis(record, None)
        output["url"] = f"/r/{output['id']}"
    print(json.dumps(output, indent=2, allow_nan=False))


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
    except (InputError, AppError, OSError) as error:
        print(f"oddsmith: {error}", file=sys.stderr)
        return 2
    return 0
