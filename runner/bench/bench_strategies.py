"""The strategies of lcs on each shape of password."""

import json
import statistics

from harness import Bench

COLUMNS = ["What", "entropy", "merge", "insertion", "CPU of entropy, ms"]
SHAPES = [
    ("uniform", 100, 26, 300),
    *((shape, 100, 26, 30) for shape in ("balanced", "skewed", "sorted", "periodic", "runs")),
    *((shape, 100, 2, 30) for shape in ("uniform", "runs")),
    ("uniform", 50, 2, 30),
    ("uniform", 30, 3, 30),
]


def run(bench: Bench) -> None:
    for shape, n, k, cases in SHAPES:
        play = f"play lcs --generator {shape} --param n={n} --param k={k} --cases {cases} --seed 271828"
        lines = [json.loads(line) for line in bench.output(bench.command(play, "--json")).splitlines()]
        summaries = [line for line in lines if line["type"] == "summary"]
        cells = [f"{line['mean_queries']:.1f} / {line['max_queries']}" for line in summaries]
        times = [line["cpu_ms"] for line in lines if line["type"] == "match" and line["solver"] == "entropy"]
        cells.append(f"{statistics.mean(times):.0f} / {max(times):.0f}")
        print(f"| {cases} `{shape}`, N={n}, K={k} | {' | '.join(cells)} |", flush=True)
