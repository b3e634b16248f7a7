"""The comparisons that a result page spells out: its opening sentence, and each entry against each."""

from dataclasses import dataclass

from oddsmith.app.result import Result
from oddsmith.engine.evidence.findings import HypothesisResult


@dataclass(frozen=True)
class Verdict:
    """The best supported entry against the next best."""

    best: HypothesisResult
    rival: HypothesisResult
    log_bf: float
    most_probable: HypothesisResult


def verdict(result: Result) -> Verdict:
    rows = [row for row in result.rows if row.prior_probability or row in result.hypotheses]
    best, *others = sorted(rows if len(rows) > 1 else result.rows, key=lambda row: -row.log_bf_u)
    most_probable = max([best, *others], key=lambda row: row.probability)
    return Verdict(best, others[0], best.log_bf_u - others[0].log_bf_u, most_probable)


def log_bf_matrix(result: Result) -> dict[tuple[str, str], tuple[float, float]]:
    """For (first, second), the log Bayes factor of the first against the second, and its error."""
    matrix = {(pair.first, pair.second): (pair.log_bf, pair.log_bf_error) for pair in result.pairs}
    return matrix | {(second, first): (-log, error) for (first, second), (log, error) in matrix.items()}
