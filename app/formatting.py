"""Numbers as readers should see them."""

import math
import re
from collections.abc import Sequence
from datetime import datetime
from statistics import median

from oddsmith.engine.evidence.estimation import Estimate
from oddsmith.engine.evidence.planning import LARGEST_LOG
from oddsmith.engine.hypotheses.names import is_number

_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def power_of_ten(exponent: int) -> str:
    return "10" + str(exponent).translate(_SUPERSCRIPTS)


def from_log(log: float | None) -> str:
    """A positive number given as its natural log, such as a Bayes factor, to three digits however large."""
    if log is None:
        return "–"
    exponent = math.floor(log / math.log(10))
    mantissa = round(math.exp(log - exponent * math.log(10)), 2)
    if mantissa >= 10:
        mantissa, exponent = mantissa / 10, exponent + 1
    if -3 <= exponent < 5:
        return f"{mantissa * 10.0**exponent:,.{max(2 - exponent, 0)}f}"
    return f"{mantissa:.2f} × {power_of_ten(exponent)}"


def probability(value: float) -> str:
    """Never 0 or 1, which no data can give."""
    return "< 0.001" if value < 0.0005 else "> 0.999" if value >= 0.9995 else f"{value:.3f}"


def prior_probability(value: float) -> str:
    """Small values are the user's own choice, and they matter."""
    return from_log(math.log(value)) if 0 < value < 0.01 else probability(value)


def posterior_probability(value: float, prior: float) -> str:
    """Beside a small prior probability, "< 0.001" would hide how far the data moved it."""
    return prior_probability(value) if prior < 0.01 else probability(value)


def odds(log: float, factor: float = 1) -> str:
    return f"{from_log(log + math.log(factor))} to 1"


def error(value: float | None) -> str:
    """A standard error of a log, as a percentage of the number itself."""
    return "–" if value is None else "< 0.001%" if value < 1e-5 else f"{100 * value:.3f}%"


def number(value: float, digits: int = 3) -> str:
    """At least this many significant digits, and all of the whole part."""
    return _rounded(value, abs(value) or 1, digits)


def _rounded(value: float, scale: float, digits: int) -> str:
    decimals = digits - 1 - math.floor(math.log10(scale))
    if decimals > 9 or abs(value) >= 1e15:
        mantissa, exponent = f"{value:.{digits - 1}e}".split("e")
        return f"{mantissa} × {power_of_ten(int(exponent))}".replace("-", "−")
    return f"{value:z.{max(decimals, 0)}f}".replace("-", "−")


def plain(value: float, digits: int = 12) -> str:
    """Without trailing zeros, as one would type it."""
    return f"{value:z.{digits}g}".replace("-", "−")


class Rounding:
    """Rounds estimates to what their intervals' widths warrant, and those of like width to the same decimals."""

    def __init__(self, estimates: Sequence[Estimate]) -> None:
        self._usual = median([estimate.upper - estimate.lower for estimate in estimates] or [0])

    def _format(self, value: float, like: Estimate) -> str:
        width = like.upper - like.lower
        return _rounded(value, (self._usual if 0.1 * width < self._usual < 10 * width else width) or 1, 3)

    def point(self, estimate: Estimate, like: Estimate | None = None) -> str:
        return self._format(estimate.estimate, like or estimate)

    def interval(self, estimate: Estimate, like: Estimate | None = None) -> str:
        return f"[{self._format(estimate.lower, like or estimate)}, {self._format(estimate.upper, like or estimate)}]"


def percent(share: float) -> str:
    return f"{100 * share:.6g}%"


def share(value: float) -> str:
    """A probability as a whole percentage."""
    return "under 1%" if value < 0.005 else "over 99%" if value >= 0.995 else f"{value:.0%}"


def capped(log: float) -> str:
    """A simulated Bayes factor."""
    return (
        from_log(log)
        if abs(log) < LARGEST_LOG - 1e-9
        else f"> {power_of_ten(6)}"
        if log > 0
        else f"< {power_of_ten(-6)}"
    )


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def minute(moment: datetime) -> str:
    return f"{day(moment)} at {moment:%H:%M} UTC"


def duration(days: float) -> str:
    count, unit = (days, "day") if days >= 1 else (24 * days, "hour") if days >= 1 / 24 else (1440 * days, "minute")
    return f"{plain(count, 5 if count > 99 else 2)} {unit}{'s' * (round(count, 1) != 1)}"


def bare(text: str) -> str:
    """Without leading zeros, as APA style has numbers that cannot exceed 1."""
    return re.sub(r"(?<![\d,])0\.", ".", text)


def series(items: Sequence[str]) -> str:
    """With APA's comma before the last."""
    return " and ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])}, and {items[-1]}"


def inert(name: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{name}" if name.lstrip().startswith(tuple("=+-@")) and not is_number(name[1:]) else name


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


FILTERS = (
    capped,
    capital,
    bare,
    series,
    day,
    minute,
    duration,
    share,
    from_log,
    probability,
    prior_probability,
    posterior_probability,
    odds,
    error,
    number,
    plain,
    percent,
)
