"""Built-in strategies, against the floor for a query over pipes."""

import json
import statistics

from harness import Bench, Command

RUN = "play lcs --strategy insertion --generator uniform --param n=100 --param k=26 --seed 1 --json"
CASES = 10_000


def run(bench: Bench) -> None:
    floor: Command = [bench.compile("pipe_floor.c"), "pinned", 200_000]
    round_trip = statistics.median(float(bench.output(floor)) for _ in range(bench.rounds)) * 1e-6
    bench.report("A round trip over pipes on one core", round_trip * 1e6, "us")

    runs = {str(jobs): bench.command(f"{RUN} --cases {CASES} --jobs {jobs}") for jobs in (1, 2)}
    queries = json.loads(bench.output(runs["1"]).splitlines()[-1])["mean_queries"] * CASES
    costs = bench.race(runs)
    query = costs["1"].seconds / queries
    bench.report("A query of `insertion`, all included, 1 job", query * 1e9, "ns")
    bench.report("Queries in the time of one round trip", round_trip / query, "x", at_least=20)
    bench.report("2 jobs against 1", costs["1"].seconds / costs["2"].seconds, "x", at_least=1.8)

    bench.report("`list`", bench.time(bench.command("list")).seconds * 1e3, "ms", at_most=10)
    million = bench.once(bench.command(f"{RUN.replace('n=100', 'n=20')} --cases 1000000"))
    bench.report("A million matches at N=20", million.seconds, "s")
    bench.report("... the largest process", million.peak_mib, "MiB", at_most=50)
