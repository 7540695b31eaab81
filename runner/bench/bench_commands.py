"""Every command, through each interface, on a small job, a large one and one ten times larger."""

from collections.abc import Iterable

from harness import Bench, Command, Cost

COLUMNS = ["What", "Small", "Large", "Ten times that"]
# The strategy to time, and three values of n.
PROBLEMS = {
    "lcs": ("merge", (1, 10, 100)),
    "thowwar": ("weighing", (4, 40, 400)),
    "ternary": ("carries", (10, 100_000, 1_000_000)),
}


def run(bench: Bench) -> None:
    row(bench, "`list`", [bench.command("list")])
    row(bench, "`new`", [["sh", "-c", f"rm -rf fresh; exec {bench.runner} new fresh"]])
    for problem, (strategy, sizes) in PROBLEMS.items():
        by_size(bench, problem, strategy, sizes)
    by_count(bench)


def by_size(bench: Bench, problem: str, strategy: str, sizes: tuple[int, ...]) -> None:
    """One match, as n grows."""
    export = f"export {problem} --format 2025-09 --out package-{problem}"
    row(bench, f"`show {problem}`", [bench.command(f"show {problem}")])
    show(f"`check {problem}`", [bench.once(bench.command(f"check {problem}"))])
    row(bench, f"`export {problem}`", [bench.command(export)])
    generate = [f"gen {problem} --param n={n} --seed 31" for n in sizes]
    row(bench, f"`gen {problem}`, n = {', '.join(map(str, sizes))}", map(bench.command, generate))
    files = [bench.folder / f"{problem}-{n}.in" for n in sizes]
    for file, command in zip(files, generate, strict=True):
        file.write_text(bench.output(bench.command(command)))
    solve = f"{bench.runner} solve {problem} --strategy={strategy}"
    for what, target, solver in [
        (f"`{strategy}`, built in", problem, f"--strategy {strategy}"),
        ("that as a program", problem, f"-- {solve}"),
        ("that against the exported package", f"package-{problem}", f"-- {solve}"),
    ]:
        plays = [bench.command(f"play {target} --input {file} {solver}") for file in files]
        row(bench, f"... `play`: {what}", plays)
    pair = f"rm -f pipe; mkfifo pipe; {solve} <pipe | {bench.runner} judge {problem} >pipe --input"
    row(bench, "... `solve` piped to `judge`", (["sh", "-c", f"{pair} {file}"] for file in files))


def by_count(bench: Bench) -> None:
    """Passwords at N=30, as their number grows."""
    merge, small = bench.compile("merge.cpp"), "--param n=30 --param k=5 --seed 31"
    for what, command, counts in [
        ("`play`, built in: {} cases", f"play lcs --strategy merge {small} --cases", (1, 20_000, 200_000)),
        ("`play`, a program: {} cases", f"play lcs {merge} {small} --cases", (1, 200, 2000)),
        ("`gen --out`: {} cases", f"gen lcs {small} --out many --cases", (1, 1000, 10_000)),
        ("`stress`: {} tries", f"stress lcs {merge} {small} --tries", (1, 200, 2000)),
        ("`stress --worst`: {} tries", f"stress lcs {merge} {small} --worst --tries", (1, 200, 2000)),
    ]:
        label = what.format(", ".join(map(str, counts)))
        row(bench, label, (bench.command(command, count) for count in counts))


def row(bench: Bench, what: str, commands: Iterable[Command]) -> None:
    show(what, map(bench.time, commands))


def show(what: str, costs: Iterable[Cost]) -> None:
    cells = [f"{cost.seconds * 1e3:.0f} ms, {cost.peak_mib:.0f} MiB" for cost in costs]
    print(f"| {' | '.join([what, *cells, '', ''][: len(COLUMNS)])} |", flush=True)
