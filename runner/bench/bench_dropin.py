"""How long a problem's author waits."""

import statistics

from harness import Bench


def run(bench: Bench) -> None:
    bench.output(bench.command("new coins"))
    play = bench.command("play coins")
    bench.report("A new problem's first play", bench.once(play).seconds, "s", at_most=20)

    source = bench.folder / "coins/src/lib.rs"
    original = source.read_text()
    waits = []
    for number in range(bench.rounds):
        source.write_text(original.replace("the number is {}", f"edit {number}: it is {{}}"))
        waits.append(bench.once(play).seconds)
    bench.report("A play after an edit to its oracle", statistics.median(waits), "s", at_most=3)
    bench.report("A play with no edit", bench.time(play).seconds * 1e3, "ms")
    bench.report("`check` of it", bench.time(bench.command("check coins")).seconds, "s")
