"""Programs that stress one part of judging each."""

import json

from harness import PROGRAMS, ROOT, Bench


def run(bench: Bench) -> None:
    no_flush = ROOT / "runner/tests/fixtures/zoo/IDLE/no_flush_c.c"
    idle = bench.time(bench.command("play lcs --case sample", no_flush), status=1)
    bench.report("A forgotten flush in C, reported after", idle.seconds, "s", at_most=0.25)

    bench.output(bench.command("gen lcs --param n=3 --param k=2 --cases 5000 --seed 1 --out tiny"))
    merge = bench.compile("merge.cpp")
    tiny = sorted(path.relative_to(bench.folder) for path in (bench.folder / "tiny").iterdir())
    for jobs in (1, 2):
        costs = bench.race(
            {
                "ours": bench.command(f"play lcs --input tiny --jobs {jobs}", merge),
                "ideal": [bench.compile("ideal_judge.cpp"), merge, jobs, *tiny],
            }
        )
        bench.report(f"5,000 tiny tests, --jobs {jobs}", costs["ours"].seconds, "s")
        bench.report("... over the ideal judge's time", costs["ours"].seconds / costs["ideal"].seconds, "x")

    for what, arguments, program, status in [
        ("Python on 50 passwords", "lcs --cases 50", "merge.py", 0),
        ("C++ on 20 ternary keys of n=10^6", "ternary --param n=1000000 --cases 20", "ternary.cpp", 0),
        ("C with 811 queries of 400 people, 50 times", "thowwar --cases 50", "long_queries.c", 1),
    ]:
        command = bench.command(f"play {arguments} --seed 1 --jobs 1 --json", PROGRAMS / program)
        cost = bench.time(command, status)
        lines = map(json.loads, bench.output(command, status).splitlines())
        own = sum(line["cpu_ms"] for line in lines if line["type"] == "match") / 1e3
        bench.report(f"{what}, --jobs 1", cost.seconds, "s")
        bench.report("... the solver's own CPU time", own, "s")
