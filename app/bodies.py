"""Limits on what requests send: each one's size, an address's uploads in a day, and all uploads under way."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from fastapi import Request
from starlette.types import Message, Receive

from oddsmith.app.addresses import Allowance
from oddsmith.app.errors import AppError, BusyError, TooLargeError
from oddsmith.app.settings import Settings

_UPLOAD_PATHS = ("/api/datasets", "/api/imports", "/upload")
_OTHER_MEGABYTES = 5


class Bodies:
    def __init__(self, settings: Settings, require_room: Callable[[int], None]) -> None:
        self._settings, self._require_room, megabytes = settings, require_room, settings.address_megabytes
        self._uploads = Allowance(
            megabytes * 1e6, 86_400, f"Your network may upload {megabytes:,g} MB a day, and this would be more."
        )
        self._held = 0  # bytes that have arrived for requests which are not yet answered

    def _check(self, is_upload: bool, size: int, others: int) -> None:
        """A small upload is never refused for the sake of large ones, nor is one that is alone."""
        megabytes = self._settings.upload_megabytes if is_upload else _OTHER_MEGABYTES
        if size > megabytes * 1e6:
            raise TooLargeError(f"This is larger than the limit of {megabytes:g} MB.")
        if others and size > _OTHER_MEGABYTES * 1e6 and size + others > self._settings.arriving_megabytes * 1e6:
            raise BusyError("The server is busy with other large uploads. Try again in a minute.", 30)

    @contextmanager
    def limited(self, request: Request, address: str, receive: Receive) -> Iterator[Receive]:
        """Refuses what it can before a byte of the body is read, and the rest as it arrives."""
        is_upload, received = request.state.path in _UPLOAD_PATHS, 0
        self._check(is_upload, declared := int(request.headers.get("content-length", 0)), self._held)
        if is_upload:
            self._uploads.check(address, declared)
            self._require_room(declared)

        async def counting() -> Message:
            nonlocal received
            message = await receive()
            if size := len(message.get("body", b"")):
                received, self._held = received + size, self._held + size
                try:
                    self._check(is_upload, received, self._held - received)
                    self._uploads.spend(address, size * is_upload)
                except AppError as error:
                    request.state.refusal = error  # FastAPI turns whatever is raised here into a vague 400
                    raise
            return message

        try:
            yield counting
        finally:
            self._held -= received
