"""A compiled solver on 200 passwords, against an ideal judge and the peers."""

import shlex

from harness import Bench, Command


def run(bench: Bench) -> None:
    legacy, modern = bench.lcs_package("legacy"), bench.lcs_package("2025-09")
    inputs = sorted(legacy.glob("data/secret/*.in"))
    merge, interactor = bench.compile("merge.cpp"), bench.compile("interactor.cpp")
    verifyproblem = bench.peer("verifyproblem")
    pairing = next(verifyproblem.parent.parent.glob("lib/*/site-packages/problemtools/**/interactive"))
    (bench.folder / "feedback").mkdir()
    for jobs in (1, 2):
        pair = [pairing, 1, 10, interactor, "{}", "/dev/null", "feedback/", ";", merge]
        each = f"ls legacy/data/secret/*.in | xargs -P {jobs} -I{{}} {shlex.join(map(str, pair))}"
        commands: dict[str, Command] = {
            "runner": bench.command(f"play lcs --jobs {jobs}", merge, "--input", legacy / "data"),
            "ideal judge": [bench.compile("ideal_judge.cpp"), merge, jobs, *inputs],
            "bare pairing": ["sh", "-c", each],
            "verifyproblem": [verifyproblem, legacy, "-p", "submissions", "-t", 1, "-j", jobs],
            "bt": ["env", "-C", modern, bench.peer("bt"), "run", "-B", "-G", "-S", "-j", jobs],
        }
        seconds = {name: cost.seconds for name, cost in bench.race(commands).items()}
        for name, time in seconds.items():
            bench.report(f"--jobs {jobs}: {name}", time, "s")
        ours = seconds["runner"]
        ideal = ours / seconds["ideal judge"]
        bench.report(f"--jobs {jobs}: our time over the ideal judge's", ideal, "x", at_most=1.2)
        targets = {"bare pairing": 2.5 if jobs == 1 else 1.2, "verifyproblem": 3, "bt": 3}
        for peer, target in targets.items():
            bench.report(f"--jobs {jobs}: speed against {peer}", seconds[peer] / ours, "x", at_least=target)
