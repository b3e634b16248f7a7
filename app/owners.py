"""Who asks. There are no accounts: an owner is the hash of a secret, which a browser keeps in a cookie."""

import hashlib
import re
import secrets
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from oddsmith.app.errors import NoSecretError

_COOKIE = "oddsmith"
_SECRET = re.compile(r"[\w-]{22,100}", re.ASCII)
_COOKIE_SECONDS = 400 * 86_400  # the most that browsers allow. Each visit renews it


@dataclass(frozen=True)
class Caller:
    secret: str
    is_new: bool = False

    @classmethod
    def of(cls, secret: str | None) -> "Caller":
        return cls(secret) if secret and _SECRET.fullmatch(secret) else cls(secrets.token_urlsafe(24), is_new=True)

    @property
    def owner(self) -> str:
        return hashlib.sha256(self.secret.encode()).hexdigest()

    @property
    def new_secret(self) -> str | None:
        return self.secret if self.is_new else None


async def _browser(request: Request) -> Caller:
    request.state.browser = caller = Caller.of(request.cookies.get(_COOKIE))
    return caller


_Bearer = Annotated[
    HTTPAuthorizationCredentials | None,
    Depends(HTTPBearer(auto_error=False, description="The `secret` of an earlier reply, or the key under “My work”.")),
]


async def _program(bearer: _Bearer) -> Caller:
    """One that sends no secret is given one."""
    if (caller := Caller.of(bearer.credentials if bearer else None)).is_new and bearer:
        raise NoSecretError("That is no secret of this server's. Send the “secret” of an earlier reply, or none.")
    return caller


async def _known(caller: Annotated[Caller, Depends(_program)]) -> Caller:
    if caller.is_new:
        raise NoSecretError(
            "This needs the header “Authorization: Bearer SECRET”, with the secret of an earlier reply."
        )
    return caller


Browser = Annotated[Caller, Depends(_browser)]
Program = Annotated[Caller, Depends(_program)]
KnownProgram = Annotated[Caller, Depends(_known)]


def is_https(request: Request) -> bool:
    return request.scope["scheme"] == "https" or (request.app.state.settings.public_url or "").startswith("https:")


def cookie(request: Request) -> str | None:
    """For the reply to a page that asked who the browser is. A shared result never does."""
    caller: Caller | None = getattr(request.state, "browser", None)
    if caller is None:
        return None
    place = f"Path={request.app.root_path or '/'}{'; Secure' * is_https(request)}"
    return f"{_COOKIE}={caller.secret}; Max-Age={_COOKIE_SECONDS}; {place}; HttpOnly; SameSite=Lax"
