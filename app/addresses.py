"""Who may send a request, to which host, and from which site."""

import ipaddress
import socket
import time
from collections import Counter
from urllib.parse import urlsplit

from starlette.datastructures import Headers

from oddsmith.app.errors import BusyError, ForbiddenError, WrongHostError
from oddsmith.app.settings import Settings


def _hostname(netloc: str) -> str:
    try:
        return (urlsplit(f"//{netloc}").hostname or "").rstrip(".")
    except ValueError:
        return ""


def _number(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or bool((number := _number(name)) and number.is_loopback)


class Site:
    def __init__(self, settings: Settings) -> None:
        self._public = urlsplit(settings.public_url or "")
        own = socket.gethostname()
        names = ["localhost", own, f"{own}.local", self._public.netloc, *settings.allowed_hosts.split(",")]
        self._hosts = {_hostname(name.strip()) for name in names} - {""}

    def check_host(self, headers: Headers) -> None:
        """A stranger's page could point its own name at this machine. It cannot do so with a number."""
        name = _hostname(headers.get("host", ""))
        if name not in self._hosts and not _number(name):
            raise WrongHostError(
                "This server does not answer to that name. Whoever runs it can add the name to ODDSMITH_ALLOWED_HOSTS."
            )

    def check_write(self, headers: Headers) -> None:
        """Browsers say where a request comes from. Other programs send neither header."""
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site:
            is_ours = site in ("same-origin", "none")
        else:
            is_ours = origin is None or origin.partition("://")[2] in {headers["host"], self._public.netloc} - {""}
        if not is_ours:
            raise ForbiddenError("This request came from another site, so nothing was changed.")

    def is_local(self, headers: Headers) -> bool:
        """Whether the user sits at this machine."""
        is_proxied = self._public.netloc or "x-forwarded-for" in headers or "forwarded" in headers
        return not is_proxied and _is_loopback(_hostname(headers.get("host", "")))


class Allowance:
    """How much one address may use in a period. Addresses are forgotten when it ends."""

    def __init__(self, most: float, seconds: int, message: str) -> None:
        self._most, self._seconds, self._message = most, seconds, message
        self._used: Counter[str] = Counter()
        self._ends = 0.0

    def check(self, address: str, amount: int) -> str:
        """Gives the account that the address is counted under: for IPv6, its whole network."""
        if (moment := time.monotonic()) >= self._ends:
            self._used, self._ends = Counter(), moment + self._seconds
        if ":" in address and isinstance(number := _number(address), ipaddress.IPv6Address):
            address = str(number.ipv4_mapped or int(number) >> 64)
        if self._used[address] + amount > self._most:
            raise BusyError(self._message, int(self._ends - moment) + 1)
        return address

    def spend(self, address: str, amount: int) -> None:
        account = self.check(address, amount)
        self._used[account] += amount
