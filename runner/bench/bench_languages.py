"""A binary search in each language, against a plugin, a problem made of programs and a package."""

import shutil

from harness import PROGRAMS, Bench

COLUMNS = ["Solver", "First play", "Plugin", "Programs", "Package", "`stress`", "`check`"]
MATCHES = 50


def run(bench: Bench) -> None:
    bench.output(bench.command("new plugin"))
    bench.output(bench.command("new programs --language python"))
    bench.output(bench.command("export ./plugin --format 2025-09 --out package"))
    inputs = f"--cases {MATCHES} --seed 31"
    bench.output(bench.command(f"gen ./plugin {inputs} --out guesses"))
    accepted = bench.folder / "programs/submissions/accepted"
    for source in sorted((PROGRAMS / "halve").iterdir(), key=lambda path: path.suffix):
        shutil.rmtree(accepted)
        accepted.mkdir()
        solver = shutil.copy(source, accepted)
        costs = [
            bench.once(bench.command("play ./plugin --case sample", solver)),
            *(
                bench.time(bench.command(f"play ./{problem} --input guesses", solver))
                for problem in ["plugin", "programs", "package"]
            ),
            bench.time(bench.command(f"stress ./programs --seed 31 --tries {MATCHES}", solver)),
            bench.once(bench.command("check ./programs --mutations 20")),
        ]
        print(f"| `{source.suffix}` |", *(f"{cost.seconds:.2f} s |" for cost in costs), flush=True)
