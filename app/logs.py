"""Logs as lines of JSON. A line holds no id, address or user's text, and so never an exception's message."""

import json
import logging
import traceback
from datetime import UTC, datetime
from pathlib import Path

_log = logging.getLogger("oddsmith")


class _Lines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        """A library's message may quote anything, so only its place in the code is kept."""
        is_ours = record.name == _log.name or (record.name.startswith("uvicorn") and not record.args)
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "event": str(record.msg).partition("\n")[0] if is_ours else f"{record.name} at {record.funcName}",
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            frames = traceback.extract_tb(error.__traceback__)[-12:]
            line["error"] = type(error).__name__
            line["frames"] = [f"{'/'.join(Path(each.filename).parts[-2:])}:{each.lineno}" for each in frames]
        return json.dumps(line)


def configure() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    _log.setLevel(logging.INFO)


def note(event: str, **fields: object) -> None:
    _log.info(event, extra={"fields": fields})


def fault(event: str, error: BaseException | None = None, **fields: object) -> None:
    _log.error(event, exc_info=error, extra={"fields": fields})
