"""Runs the generator that its arguments name, with the runner choosing what `random` returns.

Its stdin is a file of 64-bit words: the seed, how many draws to record, how many are given, those, and
then wishes for the draws that follow. It appends each draw to that file, with its highest allowed value.
Once the given draws and the wishes run out, `random` goes on as it would have.
"""

from __future__ import annotations

import os
import random
import sys
from array import array

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

WORD = (1 << 64) - 1
NEAR = 1 << 32
REAL_STEPS = 1 << 53

Random: Any = random.Random
own_below, own_real = Random._randbelow, Random.random
own_shuffle, own_seed = Random.shuffle, Random.seed
own_bits = random.getrandbits

words = array("Q", os.read(0, os.fstat(0).st_size))
seed, room, given = words[:3]
place, wishes_start, end = 3, 3 + given, len(words)
record = array("Q")
shuffling = False


def draw(natural: int, most: int) -> int:
    global place
    if most > WORD:
        return min(draw(natural >> 64, most >> 64) << 64 | draw(natural & WORD, WORD), most)
    if place >= end:
        value = natural
    else:
        wish = words[place]
        # A wish was drawn for the widest range: near an end it counts from there, and else it is a share.
        if place < wishes_start:
            value = min(wish, most)
        elif wish < NEAR:
            value = wish % (most + 1)
        elif WORD - wish < NEAR:
            value = most - (WORD - wish) % (most + 1)
        else:
            value = wish * (most + 1) >> 64
        place += 1
    if len(record) < 2 * room:
        record.extend((value, most))
    return value


def below(self: random.Random, count: int) -> int:
    natural, most = own_below(self, count), count - 1
    # A shuffle leaves an item in its place with the highest draw, and the simplest must be 0.
    return most - draw(most - natural, most) if shuffling else draw(natural, most)


def real(self: random.Random) -> float:
    return draw(int(own_real(self) * REAL_STEPS), REAL_STEPS - 1) / REAL_STEPS


def shuffle(self: random.Random, *arguments: Any, **named: Any) -> None:
    global shuffling
    shuffling = True
    try:
        own_shuffle(self, *arguments, **named)
    finally:
        shuffling = False


def reseed(self: random.Random, a: Any = None, version: int = 2) -> None:
    """A generator that leaves its seed to chance gets the runner's, so that its inputs can be made again."""
    global seed
    if a is None:
        a, seed = seed, seed + WORD
    own_seed(self, a, version)


def steer(module: Any) -> None:
    Random.seed, module.seed = reseed, reseed.__get__(module._inst)
    module.seed()
    if room or end > 3:
        Random._randbelow, Random.random, Random.shuffle = below, real, shuffle
        module.random, module.shuffle = module._inst.random, module._inst.shuffle
        module.getrandbits = lambda bits: draw(own_bits(bits), (1 << bits) - 1)


def run(script: str) -> None:
    loader: Any = type(__loader__)("__main__", script)  # type: ignore[name-defined]
    program = type(sys)("__main__")
    program.__file__, program.__loader__ = script, loader
    sys.path[0], sys.modules["__main__"] = os.path.dirname(script), program
    try:
        exec(loader.get_code("__main__"), vars(program))  # noqa: S102
    except Exception as error:  # noqa: BLE001
        trace = error.__traceback__ and error.__traceback__.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)
    finally:
        os.write(0, record)


del sys.argv[0]
steer(random)
run(sys.argv[0])
