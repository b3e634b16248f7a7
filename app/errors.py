"""What can go wrong other than the input. Each message is shown as it is."""

from typing import Any

from oddsmith.engine.errors import InputError


class AppError(Exception):
    status = 500


class NoSecretError(AppError):
    status = 401


class ForbiddenError(AppError):
    status = 403


class NotFoundError(AppError):
    status = 404


class TooLargeError(AppError):
    status = 413


class WrongHostError(AppError):
    status = 400


class BusyError(AppError):
    """Past a rate limit or the queue's length."""

    status = 429

    def __init__(self, message: str, retry_after: int = 5) -> None:
        super().__init__(message)
        self.retry_after = retry_after


class WorkerError(AppError):
    """A job ended without an answer, through no fault in the input."""


class LostWorkerError(WorkerError):
    """Its process died."""


class UnavailableError(AppError):
    """The database or the cluster does not answer."""

    status = 503


class DiskFullError(AppError):
    status = 507

    def __init__(self) -> None:
        super().__init__("The server's disk is full, so this was not saved. What was saved before is safe.")


def error_body(error: Exception) -> dict[str, Any]:
    if isinstance(error, InputError):
        return {"message": error.message, **(vars(error.place) if error.place else {})}
    return {"message": str(error) if isinstance(error, AppError) else "Something failed unexpectedly on the server."}
