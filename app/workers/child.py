"""The life of a worker process."""

import math
import multiprocessing
import os
import pickle
import signal
import sys
import threading
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from threadpoolctl import threadpool_limits

from oddsmith.app import logs
from oddsmith.app.errors import AppError, WorkerError
from oddsmith.engine.errors import InputError
from oddsmith.engine.limits import LIMITS


def serve(pipe: Connection, niceness: int, seconds: float, megabytes: float) -> None:
    """Answers each call with its value, or with an error that can be unpickled anywhere."""
    threading.Thread(target=_end_with_parent, daemon=True).start()
    sys.stderr = os.fdopen(os.dup(2), "w")  # what compiled libraries print as they fail may quote the data
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    logs.configure()
    threadpool_limits(1)
    _confine(niceness, megabytes)
    with suppress(EOFError, OSError):
        pipe.send_bytes(b"ready")
        while True:
            call = pipe.recv_bytes()
            _set_alarm(math.ceil(seconds) + 5)
            pipe.send_bytes(_answer(call, megabytes))
            del call
            _set_alarm(0)


def _answer(call: bytes, megabytes: float) -> bytes:
    try:
        job, arguments, keywords, limits = pickle.loads(call)
        LIMITS.set(limits)
        return pickle.dumps(job(*arguments, **keywords))
    except (InputError, AppError) as error:
        return pickle.dumps(error)
    except MemoryError:
        message = f"This needs more than the limit of {megabytes:g} MB of memory. Try fewer columns or hypotheses."
        return pickle.dumps(InputError(message))
    except Exception as error:
        logs.fault("job failed", error)
        return pickle.dumps(WorkerError(f"The computation failed unexpectedly ({type(error).__name__})."))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _set_alarm(seconds: int) -> None:
    """Ends an orphan that is stuck in compiled code, where no other thread gets a turn."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def _confine(niceness: int, megabytes: float) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if sys.platform != "win32":
        os.setpgid(0, 0)  # a signal to the server's group must let the jobs drain
        os.nice(niceness)
    if sys.platform == "linux":
        import resource

        loaded = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
        with suppress(ValueError):  # the system's own limit is lower
            resource.setrlimit(resource.RLIMIT_DATA, (loaded + int(megabytes * 1e6),) * 2)
