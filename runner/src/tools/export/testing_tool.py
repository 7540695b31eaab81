#!/usr/bin/env python3
"""Plays your program against this problem's judge, on an input file of your own.

    python3 testing_tool 1.in ./solution
    python3 testing_tool --show 1.in python3 solution.py

It needs Linux, Python 3 and a compiler. It applies the limit on queries, but none on time or memory.
Its exit status is 0 if your program is accepted, 1 if it is not, and 2 if the judge could not tell.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import json
import os
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, NoReturn

ACCEPT, REJECT = 42, 43
# How long the other side gets to end, once one has.
LAST_SECONDS = 2


def leave(status: int, verdict: str) -> NoReturn:
    print(verdict.strip())
    sys.exit(status)


def built_judge() -> Path:
    """The last line of this file holds the judge's files. They are built once."""
    packed = Path(__file__).read_bytes().splitlines()[-1].lstrip(b"# ")
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "testing-tool"
    folder = cache / hashlib.sha256(packed).hexdigest()[:16]
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as temporary:
            draft = Path(temporary) / "judge"
            for name, text in json.loads(packed).items():
                (draft / name).parent.mkdir(parents=True, exist_ok=True)
                (draft / name).write_text(text, encoding="utf-8")
                (draft / name).chmod(0o755)
            if subprocess.call(["sh", "build"], cwd=draft):
                leave(2, "The judge could not be built here.")
            # Another run may have built it meanwhile.
            with contextlib.suppress(OSError):
                draft.rename(folder)
    return folder / "run"


def pass_on(source: IO[bytes], sink: IO[bytes], mark: str) -> None:
    """With a mark, shows each line too. It reads to the end even if the other side has gone."""
    is_line_start = True
    while chunk := os.read(source.fileno(), 1 << 16):
        for line in chunk.decode(errors="replace").splitlines(keepends=True) if mark else []:
            print(mark * is_line_start + line, end="", file=sys.stderr)
            is_line_start = line.endswith("\n")
        with contextlib.suppress(OSError):
            sink.write(chunk)
            sink.flush()
    with contextlib.suppress(OSError):
        sink.close()


def exit_code(process: subprocess.Popen[bytes], seconds: float) -> int | None:
    """None if it had to be stopped."""
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        return None


def play(run: Path, test: Path, feedback: Path, options: argparse.Namespace) -> tuple[int | None, int | None]:
    """The exit codes of the judge and of the solver, in one run of the solver."""
    pipe = subprocess.PIPE
    solver = subprocess.Popen(options.command, stdin=pipe, stdout=pipe)
    judge = subprocess.Popen([run, test, os.devnull, f"{feedback}/"], stdin=pipe, stdout=pipe)
    for source, sink, mark in [(judge.stdout, solver.stdin, "< "), (solver.stdout, judge.stdin, "> ")]:
        threading.Thread(target=pass_on, args=(source, sink, mark * options.show), daemon=True).start()
    return exit_code(judge, options.timeout), exit_code(solver, LAST_SECONDS)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--show", action="store_true", help="show the dialogue on stderr")
    parser.add_argument("--timeout", type=float, default=20, help="seconds to wait for a verdict")
    parser.add_argument("-f", action="store_true", help="may stand before the input, as with other testing tools")
    parser.add_argument("input", type=Path)
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    if not options.command:
        parser.error("give the command that runs your program")
    with tempfile.TemporaryDirectory() as folder:
        test, feedback = Path(folder) / "test.in", Path(folder) / "feedback"
        test.write_text(options.input.read_text(encoding="utf-8-sig", errors="replace"), encoding="utf-8")
        feedback.mkdir()
        said, next_input = feedback / "judgemessage.txt", feedback / "nextpass.in"
        while (codes := play(built_judge(), test, feedback, options)) == (ACCEPT, 0) and next_input.exists():
            next_input.replace(test)
        message = said.read_text(errors="replace") if said.exists() else ""
    verdict, code = codes
    ending = {0: "", None: "Your program did not end."}.get(code, f"Your program exited with code {code}.")
    if verdict is None:
        leave(1, f"No verdict within {options.timeout:g} s. Does your program flush its output?")
    elif verdict == REJECT:
        leave(1, f"Wrong answer: {message.strip()}\n{ending}")
    elif verdict != ACCEPT:
        leave(2, f"The judge failed. Is the input valid?\n{message}")
    elif ending:
        leave(1, f"Failed after a right answer. {ending}")
    leave(0, f"Accepted. {message}")


try:
    main()
except OSError as error:
    leave(2, str(error))
