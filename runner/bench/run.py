#!/usr/bin/env python3
"""Runs the benchmarks, each a module `bench_NAME.py` with a `run(bench)`. Exit 1 if a target is missed."""

import argparse
import importlib
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import ROOT, Bench


def main() -> int:
    modules = Path(__file__).parent.glob("bench_*.py")
    known = sorted(path.stem.removeprefix("bench_") for path in modules)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(known)}; default all")
    parser.add_argument("--rounds", type=int, default=5, help="runs that each median is of")
    parser.add_argument("--runner", type=Path, help="an executable to time; default a release build")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(known):
        parser.error(f"unknown benchmark {', '.join(unknown)}; known: {', '.join(known)}")
    if arguments.runner is None:
        subprocess.run(["cargo", "build", "--release", "--quiet"], cwd=ROOT, check=True)
    runner = (arguments.runner or ROOT / "target/release/runner").resolve()
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(runner, Path(folder), arguments.rounds)
        for name in arguments.names or known:
            module = importlib.import_module(f"bench_{name}")
            columns = getattr(module, "COLUMNS", ["What", "Figure", "Target"])
            print(f"\n### {name}\n\n| {' | '.join(columns)} |\n|{'---|' * len(columns)}", flush=True)
            module.run(bench)
    return 1 if bench.missed else 0


if __name__ == "__main__":
    sys.exit(main())
