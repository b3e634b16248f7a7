"""Puts the web app together, and serves it."""

import gc
import signal
import socket
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from types import FrameType

import uvicorn
from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser

from oddsmith.app import logs, pages
from oddsmith.app.bodies import Bodies
from oddsmith.app.guards import Guards
from oddsmith.app.routes import api, collections, data, home, manual, mine, results, workspaces
from oddsmith.app.routes.errors import answer_error
from oddsmith.app.service import Service
from oddsmith.app.settings import Settings
from oddsmith.engine import VERSION
from oddsmith.engine.limits import CEILING

MultiPartParser.spool_max_size = CEILING.table_bytes  # so that no rows reach the folder for temporary files


def create_app(settings: Settings) -> FastAPI:
    service = Service(settings)

    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        pages.compile_templates()
        await service.start()
        gc.freeze()  # a collection then need not walk all that the libraries hold
        logs.note("started", version=VERSION)
        yield
        await service.close(app.state.stop_by - time.monotonic())
        logs.note("stopped")

    app = FastAPI(
        title="Oddsmith",
        description=f"## The JSON API\n[The manual]({settings.prefix}/manual/api) has examples.",
        version=VERSION,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        root_path=settings.prefix,
        redirect_slashes=False,
    )
    app.state.service, app.state.settings, app.state.stop_by = service, settings, 0
    app.add_middleware(Guards, settings=settings, bodies=Bodies(settings, service.upkeep.require_room))
    for module in (results, data, workspaces, home, mine, manual):
        app.include_router(module.router, include_in_schema=False)
    app.include_router(api.router)
    app.include_router(collections.router)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(directory=pages.ROOT / "static"))
    for kind in (RequestValidationError, HTTPException):  # the guards answer all others
        app.add_exception_handler(kind, answer_error)
    return app


def serve(settings: Settings, host: str, port: int) -> None:
    """SIGTERM lets requests and running analyses finish, for a while. Ctrl-C waits only for requests."""
    logs.configure()
    # A port in use is then a plain message, and not a line of the log.
    socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    app = create_app(settings)

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            shown = f"[{host}]" if ":" in host else host
            print(f"Open {settings.public_url or f'http://{shown}:{port}'}", flush=True)

        def handle_exit(self, sig: int, frame: FrameType | None) -> None:
            app.state.stop_by = time.monotonic() + settings.drain_seconds * (sig == signal.SIGTERM)
            super().handle_exit(sig, frame)

    config = uvicorn.Config(
        app,
        host=host,
        port=port,
        http="h11",  # which, unlike httptools, limits the size of headers
        log_config=None,
        access_log=False,  # it would hold the secret part of every link
        server_header=False,
        forwarded_allow_ips=settings.trusted_proxies,
        timeout_graceful_shutdown=max(int(settings.drain_seconds), 1),
        timeout_keep_alive=75,  # longer than a proxy's, which would else send into a closing connection
    )
    signal.signal(signal.SIGTERM, lambda *_: None)  # uvicorn raises it again after draining, which is a clean end
    with suppress(KeyboardInterrupt):
        Server(config).run()
