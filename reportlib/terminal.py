"""What the command line prints, and its line of progress."""

import sys
import threading
import time
from contextlib import suppress
from types import TracebackType
from typing import TextIO

PATIENCE = 1.0  # seconds before progress shows


def say(text: str, stream: TextIO | None = None) -> None:
    """Users' text must not steer the terminal, nor fail on one that lacks its characters."""
    stream = stream or sys.stdout
    safe = "".join(own if own.isprintable() or own == "\xa0" else ascii(own)[1:-1] for own in text)
    with suppress(BrokenPipeError):  # a reader that has had enough must not change the exit status
        print(
            safe.encode(stream.encoding or "utf-8", "backslashreplace").decode(stream.encoding or "utf-8"), file=stream
        )


class Progress:
    """Shows the current step on a terminal, once the work has lasted a while. Silent in a pipe."""

    def __init__(self) -> None:
        self._step = "starting"
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __call__(self, step: str) -> None:
        self._step = "".join(filter(str.isprintable, step))[-60:]

    def __enter__(self) -> "Progress":
        if sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._done.set()
        if self._thread.is_alive():
            self._thread.join()

    def _show(self) -> None:
        start, width = time.monotonic(), 0
        while not self._done.wait(0.2 if width else PATIENCE):
            line = f"{self._step} ({time.monotonic() - start:.0f} s)"
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
