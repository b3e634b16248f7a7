"""The command line. Each command imports what it needs, so that the others do not wait for it."""

import argparse
import json
import sys
from pathlib import Path

from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError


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
    run.add_argument("spec", type=Path, metavar="SPEC.json")
    run.add_argument("--data", type=Path, metavar="FILE", help="the CSV file whose columns the model names")
    run.add_argument("--sensitivity", action="store_true", help="add the comparison under other priors")
    run.add_argument("--trajectory", action="store_true", help="add a t test's or correlation's course over the rows")
    run.set_defaults(command=_run)
    return parser


def _serve(arguments: argparse.Namespace) -> None:
    import uvicorn
    from pydantic import ValidationError

    from oddsmith.app.settings import Settings
    from oddsmith.app.spec import explain
    from oddsmith.app.web import create_app

    try:
        settings = Settings.load(data_dir=arguments.data_dir, workers=arguments.workers)
    except ValidationError as error:
        raise InputError(explain(error.errors())) from None
    print(f"Oddsmith keeps its data in {settings.data_dir}", flush=True)
    # An access log would hold the secret part of every link.
    uvicorn.run(create_app(settings), host=arguments.host, port=arguments.port, access_log=False)


def _run(arguments: argparse.Namespace) -> None:
    from pydantic_core import to_jsonable_python
    from threadpoolctl import threadpool_limits

    from oddsmith.app import analysis, single
    from oddsmith.app.result import Prepared
    from oddsmith.app.spec import parse_spec

    try:
        spec = parse_spec(json.loads(arguments.spec.read_bytes()))
    except ValueError as error:
        raise InputError(f"{arguments.spec} is not valid JSON: {error}.") from None
    if bool(spec.model.selection) != bool(arguments.data):
        raise InputError("This model takes no --data." if arguments.data else "This model needs --data FILE.")
    if arguments.trajectory and not arguments.data:
        raise InputError("--trajectory needs rows: give --data FILE.")
    threadpool_limits(1)  # as in the workers, so that the digits are the same
    if arguments.data:
        from oddsmith.app.tables.reader import read_table

        table = read_table(arguments.data.read_bytes())
        sys.stderr.writelines(f"Note: {note}\n" for note in table.notes)
    record = analysis.analyse(spec, analysis.prepare(spec.model, table) if arguments.data else Prepared())
    output = to_jsonable_python(record.result)
    for index, part in enumerate([output, *output["others"]]):
        if arguments.sensitivity:
            part["sensitivity"] = to_jsonable_python(analysis.check_prior(record.part(index)))
        if arguments.trajectory:
            part["trajectory"] = to_jsonable_python(single.trajectory(record, index, table))
    print(json.dumps(output, indent=2, allow_nan=False))


def main(argv: list[str] | None = None) -> int:
    arguments = _parser().parse_args(argv)
    try:
        arguments.command(arguments)
    except (InputError, OSError) as error:
        print(f"oddsmith: {error}", file=sys.stderr)
        return 2
    return 0
