"""A real `oddsmith serve` on loopback."""

import os
import socket
import subprocess
import sys
import time

import httpx

COMMAND = [sys.executable, "-m", "oddsmith.app"]


class Server:
    def __init__(self, folder, **environment):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.folder, self.environment = folder, environment
        self.url = f"http://127.0.0.1:{self.port}"
        self.client = httpx.Client(base_url=self.url, timeout=60, trust_env=False)

    def start(self):
        arguments = ["serve", "--port", str(self.port), "--data-dir", str(self.folder / "data"), "--workers", "2"]
        with (self.folder / "log").open("a") as log:
            environment = os.environ | self.environment
            self.process = subprocess.Popen(
                COMMAND + arguments, cwd=self.folder, env=environment, stdout=log, stderr=log
            )
        deadline = time.monotonic() + 120
        while self.process.poll() is None and time.monotonic() < deadline:
            try:
                return self.client.get("/healthz").raise_for_status()
            except httpx.TransportError:
                time.sleep(0.1)
        self.process.kill()
        raise AssertionError((self.folder / "log").read_text())

    def stop(self):
        self.process.terminate()
        self.process.wait(30)

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.client.close()
        self.stop()
