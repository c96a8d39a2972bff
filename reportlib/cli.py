"""The command line: its arguments, and the exit status of a command that stops."""

import argparse
import ctypes
import gc
import os
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from reportlib.errors import InputError, ran_out_of_memory
from reportlib.terminal import complain
from reportlib.version import __version__

BAD_INPUT, OUR_FAULT, INTERRUPTED = 2, 70, 130
M_TOP_PAD, M_MMAP_THRESHOLD, M_ARENA_MAX = -2, -3, -8  # mallopt's keys
SPARE_HEAP = 32 << 20  # bytes
OUT_OF_MEMORY = (
    "error: there is not enough memory. Raise the cap on this process (ulimit -v, or the job's or container's limit), "
    "or use a machine with more."
)


def run(arguments: Sequence[str] | None = None) -> NoReturn:
    """The program's entry point."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the audit has threads of its own, and no large products
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package's metadata
    sys.meta_path.insert(0, _WithoutPandas())
    _keep_one_heap()
    gc.set_threshold(1_000_000)  # importing makes many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job also rolls back
    status = main(arguments)
    # Without unloading every module, or waiting for threads after a Ctrl-C. Each line was flushed as it was printed.
    os._exit(status)


class _WithoutPandas:
    """No command needs pandas, but Arrow imports it wherever it is installed, which outlasts a small audit."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError("the command line does without pandas", name=name)


def _keep_one_heap() -> None:
    """As glibc has it, each thread has a heap, and each block of resamples is fetched from the system anew.

    The first costs a large build a tenth more memory and time, and the second slows a bootstrap.
    """
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)
        mallopt(M_TOP_PAD, SPARE_HEAP)
        mallopt(M_MMAP_THRESHOLD, SPARE_HEAP)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        # Not before now: `--help` needs no NumPy, and loading it may be interrupted or run out of memory.
        from reportlib import commands

        return getattr(commands, options.command)(options)
    except KeyboardInterrupt:
        complain("Interrupted. No report was left half written.")
        return INTERRUPTED
    except Exception as error:
        return _explain(error)


def _explain(error: Exception) -> int:
    """Say whose fault it is, and return the exit status for that."""
    if ran_out_of_memory(error):
        complain(OUT_OF_MEMORY)
        return BAD_INPUT
    if isinstance(error, InputError):
        for problem in error.problems:
            complain(f"error: {problem}")
        return BAD_INPUT
    if os.environ.get("REPORTLIB_DEBUG"):
        raise error
    complain(f"internal error: {type(error).__name__}: {error}")
    complain("This is a fault in reportlib. Please report it; REPORTLIB_DEBUG=1 shows where it happened.")
    return OUR_FAULT


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="reportlib",
        description="Turn prediction files into a classifier audit.",
        epilog=(
            "Exit status: 0 done; 1 a gate failed, or verify found a difference; 2 bad config or input; 70 our fault."
        ),
    )
    parser.add_argument("--version", action="version", version=f"reportlib {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, text: str) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=text, description=text)

    build = command("build", "write a report from a config, or a site from a folder of configs")
    build.add_argument(
        "config", type=Path, nargs="?", default=Path("config"), help="a YAML file or a folder (default: config)"
    )
    build.add_argument(
        "-o", "--output", type=Path, metavar="DIR", help="default: output/<config's name>, or output for a site"
    )
    build.add_argument(
        "--format",
        action="append",
        metavar="LIST",
        help="from html, md, json (the defaults), summary, pdf, docx, latex",
    )
    init = command("init", "write a config for prediction files, and ask what they do not settle")
    init.add_argument("files", type=Path, nargs="+", metavar="FILE")
    init.add_argument("-o", "--output", type=Path, metavar="CONFIG", help="default: <first file's name>.yaml, here")
    init.add_argument("--encoding", help="for text that is not UTF-8, such as cp1252")
    init.add_argument("--sheet", help="a workbook's sheet (default: the longest)")
    init.add_argument("--no-input", action="store_true", help="ask nothing, and leave each question as a blank")
    command("check", "validate a config and its data, and write nothing").add_argument("config", type=Path)
    cases = command("cases", "list the cases that a model gets wrong, for your own eyes")
    cases.add_argument("config", type=Path)
    cases.add_argument("-o", "--output", type=Path, required=True, metavar="FILE", help="a .csv or .parquet file")
    cases.add_argument("--columns", action="append", metavar="LIST", help="more input columns, such as text,url")
    cases.add_argument("--all", action="store_true", help="also the cases that every model gets right")
    verify = command("verify", "recompute, and say whether a report still matches its inputs")
    verify.add_argument("config", type=Path)
    verify.add_argument("folder", type=Path, metavar="DIR")
    command("schema", "print the config's JSON Schema, for editors")
    return parser
