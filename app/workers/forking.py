"""How worker processes start. This imports nothing slow, so that loading the engine can begin at once."""

import multiprocessing
from typing import Any


def context() -> Any:
    """Where it can, a server process loads everything once, and each worker is a fork of it."""
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return multiprocessing.get_context("spawn")
    multiprocessing.set_forkserver_preload(["oddsmith.app.workers.preload"])
    return multiprocessing.get_context("forkserver")


def begin_loading() -> None:
    if context().get_start_method() == "forkserver":
        from multiprocessing import forkserver

        forkserver.ensure_running()
