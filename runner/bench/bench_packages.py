"""An ICPC package with its own interactor, against the tools of its format."""

from harness import Bench, Command


def run(bench: Bench) -> None:
    legacy, modern = bench.lcs_package("legacy"), bench.lcs_package("2025-09")
    solution = modern / "submissions/accepted/merge.cpp"
    verifyproblem, bt = bench.peer("verifyproblem"), bench.peer("bt")
    for jobs in (1, 2):
        commands: dict[str, Command] = {
            "runner": bench.command(f"play --jobs {jobs}", modern, solution),
            "runner, counting": bench.command(f"play --count-queries --jobs {jobs}", modern, solution),
            "verifyproblem": [verifyproblem, legacy, "-p", "submissions", "-t", 1, "-j", jobs],
            "bt": ["env", "-C", modern, bt, "run", "-B", "-G", "-S", "-j", jobs],
        }
        seconds = {name: cost.seconds for name, cost in bench.race(commands).items()}
        for name, time in seconds.items():
            bench.report(f"--jobs {jobs}: {name}", time, "s")
        speed = min(seconds["verifyproblem"], seconds["bt"]) / seconds["runner"]
        bench.report(f"--jobs {jobs}: speed against the faster peer", speed, "x", at_least=2)
        counting = seconds["runner, counting"] / seconds["runner"]
        bench.report(f"--jobs {jobs}: a counted match against a joined one", counting, "x", at_most=1.7)
