"""A warm interpreter for one program: it has loaded what the program imports, and run none of its code.

Its arguments are the program's scripts, and its stdin is a socket to its keeper. It says how much CPU time
a cold start would have taken, or exits if a warm one might differ. For each order it then makes a copy
of itself, as the keeper's child, which confines itself and runs the program.
"""

import sys

del sys.path[0]
AT_START = set(sys.modules)

import time

saved = time.process_time()

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Modules of the standard library that start no thread, and note nothing about their process.
HARMLESS = """__future__ argparse array bisect collections copy dataclasses decimal enum fractions functools heapq
    io itertools json math operator random re statistics string traceback types typing"""
MOST_SOURCE = 256 << 10
# A program that has used more than this is finalised in full, so its time is what it would have been.
QUICK_SECONDS = 0.02
CLONE_PARENT, CLONE_CHILD_CLEARTID, CLONE_CHILD_SETTID, SIGKILL, SIGCHLD = 0x8000, 0x200000, 0x1000000, 9, 17
SET_DEATH_SIGNAL, SET_SECCOMP, GET_TID_ADDRESS = 1, 22, 40
LANDLOCK_ADD_RULE, LANDLOCK_RESTRICT_SELF, READ_FILE_AND_DIR = 445, 446, 0b1100

clone_call, own_mark, search_path, *scripts = sys.argv[1:]
folders = [os.path.dirname(scripts[0]), *filter(None, search_path.split(":"))]


def imported(source: bytes) -> "set[str]":
    lines = [line.decode("latin-1").replace(",", " ").split() for line in source.splitlines() if line[:1] in b"if"]
    plain = [words[1:] for words in lines if words[:1] == ["import"]]
    return {name for words in plain for name in words} | {words[1] for words in lines if words[:1] == ["from"]}


def load() -> "Any":
    """Gives the program's code."""
    import _warnings

    sources = []
    for script in scripts:
        with open(script, "rb") as file:
            sources.append(file.read(MOST_SOURCE + 1))
    for name in sorted(set(HARMLESS.split()) & set().union(*map(imported, sources))):
        __import__(name)
    own = {name.split(".")[0] for folder in {*folders, *map(os.path.dirname, scripts)} for name in os.listdir(folder)}
    loaded = {name.split(".")[0] for name in set(sys.modules) - AT_START}
    if own & (loaded | {"sitecustomize", "usercustomize"}) or max(map(len, sources)) > MOST_SOURCE:
        sys.exit()
    # A cold start would print the compiler's warnings.
    filters: Any = getattr(sys.modules.get("warnings", _warnings), "filters")  # noqa: B009
    filters.insert(0, ("error", None, SyntaxWarning, None, 0))
    try:
        return compile(sources[0], scripts[0], "exec", dont_inherit=True)
    finally:
        del filters[0]


began = time.process_time()
code = load()
saved += time.process_time() - began
ITS_MODULES = set(sys.modules)

import _socket
import _thread
import _weakref
import atexit
import ctypes
import gc
import io
import struct

libc = ctypes.PyDLL(None)
syscall, prctl, after_fork = libc.syscall, libc.prctl, ctypes.pythonapi.PyOS_AfterFork_Child
syscall.argtypes, prctl.argtypes = [ctypes.c_long] * 6, [ctypes.c_long] * 3
link = _socket.socket(fileno=os.dup(0))
add_rule, pack_rule = libc["syscall"], struct.Struct("=Qi").pack
add_rule.argtypes = [ctypes.c_long, ctypes.c_long, ctypes.c_long, ctypes.c_char_p, ctypes.c_long]
FILES = {io.FileIO, io.BufferedReader, io.BufferedWriter, io.TextIOWrapper}
PLAIN, REFERENCE = {list, tuple, dict, set, type(load)}, _weakref.ref
opened: "list[Any]" = [sys.stdin, sys.stdout, sys.stderr]


def serve() -> "tuple[list[bytes], memoryview, bytes]":
    """Returns only in a copy, with its order, its descriptors and its filter on signals."""
    # The C library keeps the thread's id, and must find the copy's there.
    thread_id = ctypes.c_long()
    if prctl(GET_TID_ADDRESS, ctypes.addressof(thread_id), 0) or opened[1].write_through:
        sys.exit()
    flags = CLONE_PARENT | CLONE_CHILD_CLEARTID | CLONE_CHILD_SETTID | SIGCHLD
    # Architectures disagree on which of the last two arguments is the address.
    clone = (int(clone_call), flags, 0, 0, thread_id.value, thread_id.value)
    gc.freeze()
    link.send(b"%d" % (saved * 1e6))
    shared, signal_filter = None, b""
    while True:
        message, extras, _, _ = link.recvmsg(1 << 15, 64)
        if not message:
            sys.exit()
        order, files = message.split(b"\0"), memoryview(extras[0][2]).cast("i")
        # Whatever a copy does, it pays for with page faults.
        if order[:3] != shared:
            shared, signal_filter = order[:3], bytes.fromhex(order[0].decode())
            os.environb.update(dict.fromkeys(order[2].split(), order[1]))
        child = syscall(*clone)
        if child == 0:
            return order, files, signal_filter
        os.closerange(files[0], files[-1] + 1)
        if child < 0:
            sys.exit()


def confine(ruleset: int, signal_filter: bytes) -> None:
    own = os.open(b"/proc/self", os.O_PATH)
    failed = add_rule(LANDLOCK_ADD_RULE, ruleset, 1, pack_rule(READ_FILE_AND_DIR, own), 0)
    failed |= syscall(LANDLOCK_RESTRICT_SELF, ruleset, 0, 0, 0, 0)
    os.close(own)
    if signal_filter:
        for sign in (1, -1):
            mark, real = (struct.pack("i", sign * number) for number in (int(own_mark), os.getpid()))
            signal_filter = signal_filter.replace(mark, real)
        steps = ctypes.create_string_buffer(signal_filter)
        program = ctypes.create_string_buffer(struct.pack("HP", len(signal_filter) // 8, ctypes.addressof(steps)))
        failed |= prctl(SET_SECCOMP, 2, ctypes.addressof(program))
    if failed:
        raise PermissionError


def settle_in(order: "list[bytes]", files: memoryview, signal_filter: bytes) -> None:
    """Does what `spawn.rs` does for a cold start."""
    os.setpgid(0, 0)
    prctl(SET_DEATH_SIGNAL, SIGKILL, 0)
    os.chdir(order[1])
    if len(files) > 3:
        confine(files[3], signal_filter)
    for number in range(3):
        os.dup2(files[number], number)
    os.closerange(files[0], files[-1] + 1)
    sys.argv = list(map(os.fsdecode, order[3:]))
    # Ours has noted that it cannot seek. A generator's holds only the runner's orders.
    if len(scripts) == 1 and os.fstat(0).st_size:
        old = opened[0]
        opened[0] = open(0, encoding=old.encoding, errors=old.errors, newline="\n", closefd=False)  # noqa: SIM115
        opened[0].buffer.raw.name = old.name
        vars(sys).update(stdin=opened[0], __stdin__=opened[0])


def is_tidy(modules: int, callbacks: int) -> bool:
    """Whether finalising would do nothing that anyone could see."""
    if len(sys.modules) != modules or atexit._ncallbacks() != callbacks or _thread._count():
        return False
    # These are the program's own objects, since all of ours are frozen.
    for it in gc.get_objects():
        kind = type(it)
        if kind in FILES:
            if not it.closed and it.writable():
                return False
        elif kind is REFERENCE:
            # `isinstance` leaves some in its cache.
            if it.__callback__ and getattr(it.__callback__, "__name__", "") != "_destroy":
                return False
        elif kind not in PLAIN and hasattr(kind, "__del__"):
            return False
    return [sys.stdin, sys.stdout, sys.stderr] == opened


def leave(status: object) -> None:
    """Returns if the interpreter must be finalised."""
    try:
        if isinstance(status, int) and own_time() < QUICK_SECONDS and is_tidy(*as_it_was):
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status & 255)
    except Exception:  # noqa: BLE001, S110
        pass
    # The streams are flushed last of all, when nothing holds them any more.
    opened.clear()
    gc.unfreeze()


for name in set(sys.modules) - ITS_MODULES:
    del sys.modules[name]
if search_path:
    os.environ["PYTHONPATH"] = search_path
sys.path[:0] = folders
own_time, own_time_ns = time.process_time, time.process_time_ns
time.process_time = lambda: own_time() + saved
time.process_time_ns = lambda: own_time_ns() + int(saved * 1e9)
main = type(sys)("__main__")
loader = sys.modules["_frozen_importlib_external"].SourceFileLoader("__main__", scripts[0])
vars(main).update(__file__=scripts[0], __cached__=None, __loader__=loader, __builtins__=sys.modules["builtins"])
main.__annotations__ = {}
sys.modules["__main__"] = main
as_it_was = len(sys.modules), atexit._ncallbacks()
# The program runs in one frame and one call of ours.
if (3, 9) <= sys.version_info < (3, 12):
    ctypes.pythonapi.Py_LeaveRecursiveCall()
    ctypes.pythonapi.Py_LeaveRecursiveCall()
else:
    sys.setrecursionlimit(sys.getrecursionlimit() + 1)

job = serve()
after_fork()
try:
    settle_in(*job)
except Exception:  # noqa: BLE001
    link.send(b"-%d" % os.getpid())
    os._exit(1)
link.send(b"%d" % os.getpid())
link.close()
try:
    exec(code, vars(main))  # noqa: S102
except SystemExit as ending:
    leave(0 if ending.code is None else ending.code)
    raise
except BaseException as error:  # noqa: BLE001
    trace = error.__traceback__ and error.__traceback__.tb_next
    sys.excepthook(type(error), error.with_traceback(trace), trace)
    del trace
else:
    leave(0)
    sys.exit()
leave(1)
sys.exit(1)
