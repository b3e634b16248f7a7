"""Times the engine, and bain and BFpack beside it where R has them. Prints a line a problem, then a summary."""

import argparse
import math
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, median

import peers
from problems import Problem, examples, problems_in, random_problems
from threadpoolctl import threadpool_limits

from oddsmith.app import analysis, building
from oddsmith.app.result import Record
from oddsmith.app.spec import parse_spec
from oddsmith.app.tables.reader import read_table


@dataclass(frozen=True)
class Timing:
    problem: str
    record: Record
    answer: peers.Answer | None

    @property
    def seconds(self) -> float:
        return self.record.result.seconds

    @property
    def error(self) -> float:
        return max(max(row.log_bf_error, row.log_bf_c_error or 0) for row in self.record.result.rows)

    @property
    def ratio(self) -> float | None:
        return self.answer.seconds / self.seconds if self.answer and self.answer.seconds else None

    @property
    def gap(self) -> float | None:
        """The peer's largest distance from our log Bayes factors."""
        pairs = zip(self.answer.log_bf_u if self.answer else [], self.record.result.hypotheses, strict=False)
        return max((abs(log - own.log_bf_u) for log, own in pairs), default=None)

    def __str__(self) -> str:
        line = f"{self.problem:30}{self.record.spec.method:13}{1e3 * self.seconds:8.1f} ms  error {self.error:.3%}"
        if self.ratio:
            gap = "no answer in time" if self.gap is None else f"log BF off by {self.gap:.4f}"
            return f"{line}  peer {1e3 * self.seconds * self.ratio:8.1f} ms {self.ratio:7.1f}x  {gap}"
        return line + "  peer stopped with an error" * bool(self.answer)


def measure(problem: Problem, method: str, with_peer: bool) -> Timing:
    """The best of up to ten runs within a second, as for the peers."""
    spec = parse_spec({"model": problem.model, "hypotheses": problem.hypotheses, "method": method})
    table, records = read_table(problem.csv), []
    while len(records) < 10 and sum(record.result.seconds for record in records) < 1:
        records.append(analysis.analyse(spec, building.prepare(spec.model, table)))
    best = min(records, key=lambda record: record.result.seconds)
    asked = with_peer and method in peers.PEERS and peers.is_installed(peers.PEERS[method])
    return Timing(problem.name, best, peers.ask(problem, building.build_model(spec, best.prepared)) if asked else None)


def summarise(method: str, timings: list[Timing]) -> None:
    slowest = max(timings, key=lambda timing: timing.seconds)
    print(
        f"\n{method}: {len(timings)} problems, median {1e3 * median(each.seconds for each in timings):.1f} ms, slowest "
        f"{1e3 * slowest.seconds:.0f} ms ({slowest.problem}), largest error {max(each.error for each in timings):.3%}"
    )
    if ratios := {each.problem: each.ratio for each in timings if each.ratio}:
        least, gaps = min(ratios, key=ratios.get), [each.gap for each in timings if each.gap is not None]
        off, far_off = (sum(gap > math.log(factor) for gap in gaps) for factor in (1.01, 2))
        print(
            f"  against {peers.PEERS[method]}: geometric mean {geometric_mean(ratios.values()):.1f}x, least "
            f"{ratios[least]:.1f}x ({least}). It stopped with an error on {len(timings) - len(ratios)} and ran out of "
            f"time on {len(ratios) - len(gaps)}. Of its {len(gaps)} answers, {off} were off by over 1% and "
            f"{far_off} by over a factor of 2."
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="only problems whose name holds one of these")
    parser.add_argument("--seed", type=int, default=1, help="of the random problems")
    parser.add_argument("--cases", type=Path, help="a JSON file of further problems")
    parser.add_argument("--methods", nargs="+", default=["fractional", "approximate", "encompassing"])
    parser.add_argument("--no-peers", action="store_true")
    arguments = parser.parse_args()
    threadpool_limits(1)
    problems = [
        *examples(),
        *(problems_in(arguments.cases) if arguments.cases else []),
        *random_problems(arguments.seed),
    ]
    timings: dict[str, list[Timing]] = {method: [] for method in arguments.methods}
    for problem in problems:
        for method in timings if any(word in problem.name for word in arguments.words or [""]) else []:
            timings[method].append(measure(problem, method, not arguments.no_peers))
            print(timings[method][-1], flush=True)
    for method, own in timings.items():
        summarise(method, own)


if __name__ == "__main__":
    main()
