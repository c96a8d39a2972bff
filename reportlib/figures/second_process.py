"""A second process that imports matplotlib and draws, while the first reads, measures and writes.

Together these are half of a small build. Only the command line starts it, since a program that calls the API may have
threads, or a main module that must not run twice. What it fails to draw is drawn by the first, which reports the fault.
"""

import multiprocessing
import os
import signal
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from reportlib.figures.charts import Chart

_idle: list[Connection] = []  # to the second process, if there is one and it has no charts left to draw


@contextmanager
def running() -> Iterator[None]:
    """Enter this before importing anything larger than NumPy, and before starting a thread."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cores == 1:
        yield
        return
    import_module("numpy")  # which both need, and a forked process then has
    context = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, ours), daemon=True)
    with suppress(OSError):  # a cap on processes or memory
        process.start()
        _idle.append(ours)
    theirs.close()
    try:
        yield
    finally:
        _idle.clear()
        ours.close()
        if process.pid:
            process.terminate()


def draw_svgs(charts: Sequence["Chart"]) -> Iterator[bytes]:
    """Have the charts drawn from now on. Their pictures come in order, and may stop short or not come at all."""
    if not _idle or not charts:
        return iter(())
    connection = _idle.pop()
    try:
        connection.send(charts)
    except OSError:
        return iter(())
    return _receive(connection, len(charts))


def _receive(connection: Connection, count: int) -> Iterator[bytes]:
    with suppress(EOFError, OSError):
        for number in range(1, count + 1):
            picture = connection.recv_bytes()
            if number == count:
                _idle.append(connection)
            yield picture


def _serve(connection: Connection, other_end: Connection) -> None:
    other_end.close()  # so that the first process's end, however it comes, ends this one too
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # in silence, and letting go of matplotlib's lock file
    with suppress(Exception):
        _spare_3d_axes()
        from reportlib.figures.charts import Axis, Line, Lines
        from reportlib.figures.drawing.pictures import render

        # A first picture loads the fonts and the SVG writer, for which there is time to spare now.
        render(Lines(Axis("x"), Axis("y"), [Line("line", 0, [0, 1], [0, 1], point=(0, 0))]), "svg")
        while True:
            for chart in connection.recv():
                connection.send_bytes(render(chart, "svg"))


def _spare_3d_axes() -> None:
    """matplotlib imports them if it can, which takes 30 ms. Only our code runs in this process."""
    sys.modules["mpl_toolkits.mplot3d"] = ModuleType("mplot3d")
    warnings.filterwarnings("ignore", "Unable to import Axes3D")
