"""Many solvers, stored runs and their reports."""

import json
import random
import shutil
from pathlib import Path

from harness import ROOT, Bench

TINY = "--param n=4 --param k=2 --seed 1"


def run(bench: Bench) -> None:
    many_solvers(bench)
    storing(bench)
    million_matches(bench)
    reports(bench)


def many_solvers(bench: Bench) -> None:
    """Short matches, on which changing the solver weighs the most."""
    source = ROOT / "runner/tests/fixtures/grading/pupil.c"
    bench.output(["gcc", "-O2", "-o", "pupil", source])
    for size in (100, 1000):
        (bench.folder / f"class{size}").mkdir()
        for number in range(size):
            shutil.copy(bench.folder / "pupil", bench.folder / f"class{size}" / f"{number:04}")
    play = "play lcs --param n=20 --param k=4 --seed 1"
    alone = bench.command(f"{play} pupil --cases 10000")
    before = bench.once(alone)
    hundred, thousand = (bench.once(bench.command(f"{play} class{size}")) for size in (100, 1000))
    one = (before.seconds + bench.once(alone).seconds) / 2
    share = 100 * 10 * one / thousand.seconds
    bench.report("1,000 solvers on 100 cases, of one solver's rate", share, "%", at_least=90)
    bench.report("Memory for 100 solvers on 100 cases", hundred.peak_mib, "MiB")
    bench.report("Memory for 1,000 solvers on 100 cases", thousand.peak_mib, "MiB", at_most=50)


def storing(bench: Bench) -> None:
    play = f"{bench.runner} play lcs {bench.compile('merge.cpp')} --cases 600 --seed 1 --json"
    costs = bench.race(
        {
            "plain": ["sh", "-c", f"rm -rf stored; exec {play}"],
            "stored": ["sh", "-c", f"rm -rf stored; exec {play} --out stored"],
        }
    )
    extra = 100 * (costs["stored"].seconds / costs["plain"].seconds - 1)
    bench.report("Cost of `--out` with a compiled solver", extra, "%", at_most=5)


def million_matches(bench: Bench) -> None:
    play = f"play lcs --strategy insertion --strategy merge {TINY} --cases 500000"
    cost = bench.once(bench.command(play))
    bench.report("Memory to play and compare a million matches", cost.peak_mib, "MiB", at_most=50)


def reports(bench: Bench) -> None:
    bench.output(bench.command(f"play lcs --strategy insertion {TINY} --cases 1000000 --out long"))
    crowd(bench, "tenth", 1000)
    crowd(bench, "crowd", 10_000)
    tenth = bench.time(bench.command("report tenth"), 1)
    for folder, status, what in (("long", 0, "one solver"), ("crowd", 1, "10,000 solvers")):
        formats = {"": "", " --json": "--json", " --html": f"--html {folder}.html"}
        costs = bench.race(
            {name: bench.command(f"report {folder} {flags}") for name, flags in formats.items()},
            status,
        )
        for name, cost in costs.items():
            bench.report(f"`report{name}`, a million records of {what}", cost.seconds, "s", at_most=2)
        peak = max(cost.peak_mib for cost in costs.values())
        bench.report("The most memory of those", peak, "MiB", at_most=200)
        page = bench.folder / f"{folder}.html"
        bench.report("Its page", page.stat().st_size / 1e6, "MB", at_most=10)
        if shutil.which("chromium"):
            bench.report("Opening it in Chromium", opening(bench, page), "s", at_most=2)
    growth = costs[""].seconds / tenth.seconds
    bench.report("`report` of ten times the records", growth, "times as long", at_most=12)


def crowd(bench: Bench, name: str, solvers: int) -> None:
    """Copies of a real run on 100 cases, in which every fifth solver fails about 10 of them."""
    sample = bench.folder / f"{name}-sample"
    play = "play lcs --strategy insertion --seed 1 --query-limit 1250 --out"
    bench.output(bench.command(play, sample), 1)
    description = json.loads((sample / "run.json").read_text())
    records = [json.loads(line) for line in (sample / "records.jsonl").read_text().splitlines()]
    accepted = [record for record in records if record["verdict"] == "AC"]
    failed = [record for record in records if "transcript" in record]
    description["solvers"] = [
        {"name": path, "key": f"{number:016x}", "arguments": [path]}
        for number in range(solvers)
        for path in [f"programs/{number:05}.cpp"]
    ]
    (bench.folder / name).mkdir()
    (bench.folder / name / "run.json").write_text(json.dumps(description))
    draws = random.Random(1)
    with (bench.folder / name / "records.jsonl").open("w") as journal:
        for number, solver in enumerate(description["solvers"]):
            for record in records:
                fails = number % 5 == 0 and draws.random() < 0.1
                line = draws.choice(failed if fails else accepted) | {
                    "key": solver["key"] + record["key"][16:],
                    "solver": solver["name"],
                    "case": record["case"],
                }
                print(json.dumps(line, separators=(",", ":")), file=journal)


def opening(bench: Bench, page: Path) -> float:
    """Seconds to load and paint a page, beyond those for an empty one."""
    chromium = [
        *["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir=profile"],
        *["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"],
        *["--window-size=1300,1400", "--screenshot=page.png"],
    ]
    costs = bench.race({"page": [*chromium, page.as_uri()], "empty": [*chromium, "about:blank"]})
    return costs["page"].seconds - costs["empty"].seconds
