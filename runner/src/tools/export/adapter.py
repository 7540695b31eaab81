"""Runs a problem's own program in the way that the package format asks; `settings.json` says which."""

from __future__ import annotations

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import threading
from pathlib import Path
from typing import IO, NoReturn

ACCEPT, REJECT = 42, 43
HERE = Path(__file__).absolute().parent  # Not resolved: BAPCtools builds beside a link to this file.
SETTINGS = json.loads((HERE / "settings.json").read_text())


def command(role: str, usual: list[str], paths: dict[str, str]) -> list[str]:
    start, own = SETTINGS[role]
    filled = [re.sub(r"\{(\w+)\}", lambda it: paths.get(it[1], it[0]), arg) for arg in own]
    return [word.replace("{here}", str(HERE)) for word in start] + (usual if filled == own else []) + filled


def pass_queries(pipe: IO[bytes], over: threading.Event) -> None:
    """Stops before a query that is one too many. A `!` line ends a test."""
    mark, asked = SETTINGS["query_mark"], 0
    with open(0, "rb", closefd=False) as solver:
        try:
            for line in solver:
                start = line.lstrip()
                is_answer = start.startswith(b"!")
                if start.startswith(mark.encode()) if mark else start and not is_answer:
                    asked += 1
                elif is_answer:
                    asked = 0
                if asked > SETTINGS["query_limit"]:
                    over.set()
                    break
                pipe.write(line)
            pipe.close()
        except BrokenPipeError:
            pass


def interact(words: list[str]) -> tuple[int, str, bool]:
    """The exit code, the stderr, and whether the solver passed the query limit."""
    over = threading.Event()
    with tempfile.TemporaryFile("w+", errors="replace") as said:
        stdin = None if SETTINGS["query_limit"] is None else subprocess.PIPE
        interactor = subprocess.Popen(words, stdin=stdin, stderr=said, bufsize=0)
        if interactor.stdin:
            threading.Thread(target=pass_queries, args=(interactor.stdin, over), daemon=True).start()
        code = interactor.wait()
        said.seek(0)
        return code, said.read(), over.is_set()


def ruling(convention: str, code: int, said: str) -> tuple[int, float]:
    """Our own exit code, and the share of the score."""
    _, traceback, trace = said.rpartition("Traceback (most recent call last):")
    if code == 1 and traceback:
        rejects = convention == "plain" and re.search(r"^(AssertionError|EOFError)\b", trace, re.MULTILINE)
        return (REJECT if rejects else 1), 0
    points = re.findall(r"^points (\S+)", said, re.MULTILINE)
    if convention == "testlib" and code == 7 and points:
        return ACCEPT, float(points[-1])
    good, bad = {"plain": (0, [1]), "testlib": (0, [1, 2, 4, 8]), "kattis": (ACCEPT, [REJECT])}[convention]
    return (ACCEPT if code == good else REJECT if code in bad else 1), 1


def judge(test: str, worth: str, feedback: str) -> int:
    folder, convention = Path(feedback), SETTINGS["convention"]
    output, answer = str(folder / "output"), os.devnull
    paths = {"input": test, "output": output, "answer": answer, "feedback": feedback}
    usual = {"plain": [test], "testlib": [test, output, answer], "kattis": [test, answer, feedback]}
    code, said, is_over = interact(command("interactor", usual[convention], paths))
    verdict, share = ruling(convention, code, said)
    first_input, next_input = folder / "first.in", folder / "nextpass.in"
    if is_over and verdict != ACCEPT:
        verdict, said = REJECT, f"too many queries; the limit is {SETTINGS['query_limit']}\n"
    elif code == 0 and convention != "kattis" and SETTINGS["passes"] > 1 and not first_input.exists():
        # What the interactor has written is the input of the second run.
        shutil.copyfile(test, first_input)
        Path(output).touch()
        os.rename(output, next_input)
    elif verdict == ACCEPT and code == 0 and SETTINGS["checker"]:
        Path(output).touch()
        paths["input"] = usual["testlib"][0] = str(first_input) if first_input.exists() else test
        words = command("checker", usual["testlib"], paths)
        checker = subprocess.run(words, capture_output=True, text=True, errors="replace", check=False)
        said = checker.stderr
        verdict, share = ruling("testlib", checker.returncode, said)
    for name in ["score.txt", "score_multiplier.txt"]:
        if (folder / name).exists():
            share = float((folder / name).read_text().strip() or share)
            (folder / name).unlink()
    with open(folder / "judgemessage.txt", "a") as message:
        message.write(said)
    if verdict == ACCEPT and SETTINGS["scored"] and not next_input.exists():
        # The answer file holds its group's points, and `whole` if they are rounded down.
        points, *whole = Path(worth).read_text().split() or ["0"]
        earned = float(points) * share
        (folder / "score.txt").write_text(f"{int(earned + 1e-9) if whole else earned}\n")
    return verdict


def leave(code: int) -> NoReturn:
    """A thread may still be reading the solver, which would hold up an ordinary exit."""
    os._exit(code)


if "validator" in SETTINGS:
    leave(ACCEPT if subprocess.call(command("validator", [], {})) in (0, ACCEPT) else REJECT)
leave(judge(*sys.argv[1:4]))
