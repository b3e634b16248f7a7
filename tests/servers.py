"""A real `oddsmith serve` on loopback."""

import os
import socket
import subprocess
import sys
import time

import httpx
import psutil

COMMAND = [sys.executable, "-m", "oddsmith.app"]


def eventually(find, seconds=60):
    """The first true value of `find`."""
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


class Server:
    """Its settings are named as in `Settings`."""

    def __init__(self, folder, **settings):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.folder, self.environment = (
            folder,
            {f"ODDSMITH_{name.upper()}": str(own) for name, own in settings.items() if own},
        )
        folder.mkdir(exist_ok=True)
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = self.other_client()

    def start(self):
        arguments = ["serve", "--port", str(self.port), "--data-dir", str(self.folder / "data"), "--workers", "2"]
        with (self.folder / "log").open("a") as log:
            outer = {name: own for name, own in os.environ.items() if not name.startswith("ODDSMITH_")}
            environment = outer | self.environment
            self.process = subprocess.Popen(
                COMMAND + arguments, cwd=self.folder, env=environment, stdout=log, stderr=log, start_new_session=True
            )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.client.get("/healthz")
            except httpx.TransportError:
                time.sleep(0.1)
        self.process.kill()
        raise AssertionError(self.log)

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def descendants(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def workers(self):
        """Those of the fork server, which is the server's child."""
        return [each for each in self.descendants() if each.ppid() != self.process.pid]

    def other_client(self, **options):
        return httpx.Client(base_url=self.url, timeout=60, trust_env=False, **options)

    @property
    def log(self):
        return (self.folder / "log").read_text()

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()
