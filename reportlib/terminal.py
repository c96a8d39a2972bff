"""What the command line prints, and its line of progress."""

import io
import sys
import threading
import time
from contextlib import suppress
from types import TracebackType

from reportlib.errors import InputError

PATIENCE = 1.0  # seconds before progress shows
REFRESH = 0.2  # seconds between its updates
LONGEST_STEP = 60  # characters, which leaves room for the time on a narrow terminal


def say(text: str) -> None:
    """Print a line on standard output. If it cannot be written, say so once; the work and its status stand."""
    try:
        deliver(_safe(text, getattr(sys.stdout, "encoding", None)) + "\n")
    except InputError as error:
        sys.stdout = io.StringIO()
        complain(f"warning: {error}")


def deliver(text: str) -> None:
    """Print what a command exists to print, so that failing to is an error."""
    try:
        print(text, end="", flush=True)
    except BrokenPipeError:
        pass  # the reader has had enough
    except OSError as error:
        raise InputError(f"cannot write to standard output: {error.strerror}.") from None


def complain(text: str) -> None:
    """Print a line on standard error."""
    with suppress(OSError):  # there is nowhere left to say so
        print(_safe(text, getattr(sys.stderr, "encoding", None)), file=sys.stderr, flush=True)


def _safe(text: str, encoding: str | None) -> str:
    """Users' text must not steer the terminal, nor fail on one that lacks its characters."""
    encoding = encoding or "utf-8"
    return "".join(map(_visible, text)).encode(encoding, "backslashreplace").decode(encoding)


def _visible(character: str) -> str:
    return character if character.isprintable() or character == "\xa0" else ascii(character)[1:-1]


class Progress:
    """Shows the current step on a terminal, once the work has lasted a while. Silent in a pipe."""

    def __init__(self) -> None:
        self._step = "starting"
        self._done = threading.Event()
        self._thread = threading.Thread(target=self._show, daemon=True)

    def __call__(self, step: str) -> None:
        self._step = step

    def __enter__(self) -> "Progress":
        if sys.stderr and sys.stderr.isatty():
            self._thread.start()
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._done.set()
        if self._thread.is_alive():
            self._thread.join()

    def _show(self) -> None:
        start, width = time.monotonic(), 0
        while not self._done.wait(REFRESH if width else PATIENCE):
            step = "".join(filter(str.isprintable, self._step))[-LONGEST_STEP:]
            line = f"{step} ({time.monotonic() - start:.0f} s)"
            width = max(width, len(line))
            print(f"\r{line:{width}}", end="", file=sys.stderr, flush=True)
        if width:
            print(f"\r{'':{width}}\r", end="", file=sys.stderr, flush=True)
