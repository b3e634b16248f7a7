"""Times what-if curves, combined studies and plans through the API of a server with two workers."""

import sys
import tempfile
from pathlib import Path

import numpy as np
from interfaces import clock
from problems import examples

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from calls import simulation
from servers import Server


def groups(rng: np.random.Generator, count: int) -> dict[str, object]:
    means = np.linspace(0, 0.6, count) + rng.normal(size=count) / 30
    cells = [
        {"name": chr(97 + at), "n": int(rng.integers(15, 60)), "mean": mean, "sd": 1} for at, mean in enumerate(means)
    ]
    return {"kind": "summary", "groups": cells}


def t_test(rng: np.random.Generator) -> dict[str, object]:
    return {"kind": "t_test", "t": rng.normal(2), "n": [int(rng.integers(20, 200))]}


def main() -> None:
    rng = np.random.default_rng(1)
    with tempfile.TemporaryDirectory() as folder, Server(Path(folder)) as server:

        def analyse(model: object, hypotheses: str, **options: object) -> str:
            spec = {"model": model, "hypotheses": hypotheses, **options}
            return server.client.post("/api/analyses?wait=59", json=spec).raise_for_status().json()["id"]

        def curves(label: str, key: str) -> None:
            varied = ["n", "differences", "variance"]
            clock(
                label,
                lambda turn: server.client.get(
                    f"/api/analyses/{key}/what-if?vary={varied[turn % 3]}"
                ).raise_for_status(),
                6,
            )

        def studies(count: int) -> None:
            model = {"kind": "studies", "studies": [{"model": t_test(rng)} for _ in range(count)]}
            analyse(model, "delta = 0; delta > 0")

        def plans(label: str, assumed: object, text: str, simulations: int = 10_000, **options: object) -> None:
            model = {"kind": "plan", "assumed": assumed, "simulations": simulations}
            clock(label, lambda turn: analyse({**model, "seed": turn}, text, **options), 3)

        print("A 50-point what-if curve")
        curves("t test", analyse(t_test(rng), "delta = 0; delta > 0"))
        curves("6 ordered groups", analyse(groups(rng, 6), "a < b < c < d < e < f"))
        for problem in examples():
            dataset = server.client.post("/api/datasets", content=problem.csv).json()["id"]
            for method in ("fractional", "encompassing"):
                curves(
                    f"{problem.name}, {method}",
                    analyse(problem.model, problem.hypotheses, dataset=dataset, method=method),
                )
        print("Combining t tests, both ways, cumulatively and leaving each out")
        clock("9 studies", lambda _: studies(9), 5)
        clock("100 studies", lambda _: studies(100), 3)
        print("A plan of 10,000 studies at each of 10 sizes")
        plans("t test", {"kind": "effect", "delta": 0.4}, "delta = 0")
        plans("3 ordered groups against their null", groups(rng, 3), "a < b < c; a = b = c")
        plans("6 ordered groups against the complement", groups(rng, 6), "a < b < c < d < e < f")
        plans("3 groups, encompassing", groups(rng, 3), "a < b < c; a = b = c", method="encompassing")
        plans(
            "main effects of a mixed design, only 200 studies",
            simulation(0)["model"]["assumed"],
            "a < b & pre < post",
            200,
        )


if __name__ == "__main__":
    main()
