"""Arguments, messages and exit status. Each command imports what it needs, so that `--help` is quick."""

import argparse
import ctypes
import gc
import os
import shlex
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from reportlib.errors import InputError, counted, did_you_mean, listed, quoted, ran_out_of_memory
from reportlib.terminal import Progress, complain, deliver, say
from reportlib.version import __version__

if TYPE_CHECKING:
    from reportlib.document.wording.alerts import Alerts

DONE, FAILED, BAD_INPUT, OUR_FAULT, INTERRUPTED = 0, 1, 2, 70, 130
MOST_DIFFERENCES = 20  # a screenful
M_ARENA_MAX = -8  # mallopt's key for the most heaps
OUT_OF_MEMORY = (
    "error: there is not enough memory. Raise the cap on this process (ulimit -v, or the job's or container's limit), "
    "or use a machine with more."
)


def run(arguments: Sequence[str] | None = None) -> NoReturn:
    """The program's entry point."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the audit has threads of its own, and no large products
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "1")  # looking for them reads every installed package's metadata
    _share_one_heap()
    gc.set_threshold(1_000_000)  # importing makes many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job also rolls back
    status = main(arguments)
    # Without unloading every module, or waiting for threads after a Ctrl-C. Each line was flushed as it was printed.
    os._exit(status)


def _share_one_heap() -> None:
    """With a heap for each thread, as glibc has it, a large build takes a tenth more memory and time."""
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_ARENA_MAX, 1)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    options = _parser().parse_args(arguments)
    try:
        return options.command(options)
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
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(action: Callable[[argparse.Namespace], int], name: str, text: str) -> argparse.ArgumentParser:
        subparser = commands.add_parser(name, help=text, description=text)
        subparser.set_defaults(command=action)
        return subparser

    build = command(_build, "build", "write a report from a config, or a site from a folder of configs")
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
    init = command(_init, "init", "write a config for prediction files, and ask what they do not settle")
    init.add_argument("files", type=Path, nargs="+", metavar="FILE")
    init.add_argument("-o", "--output", type=Path, metavar="CONFIG", help="default: <first file's name>.yaml, here")
    init.add_argument("--encoding", help="for text that is not UTF-8, such as cp1252")
    init.add_argument("--sheet", help="a workbook's sheet (default: the longest)")
    init.add_argument("--no-input", action="store_true", help="ask nothing, and leave each question as a blank")
    command(_check, "check", "validate a config and its data, and write nothing").add_argument("config", type=Path)
    verify = command(_verify, "verify", "recompute, and say whether a report still matches its inputs")
    verify.add_argument("config", type=Path)
    verify.add_argument("folder", type=Path, metavar="DIR")
    command(_schema, "schema", "print the config's JSON Schema, for editors")
    return parser


def _build(options: argparse.Namespace) -> int:
    formats = _formats(options.format)
    if options.config.is_dir():
        output = options.output or Path("output")
        passed = _build_site(options.config, output, formats)
    else:
        output = options.output or Path("output", options.config.stem)
        passed = _build_report(options.config, output, formats)
    page = output / "index.html"
    say(f"Wrote {page if page.exists() else output}")
    return DONE if passed else FAILED


def _build_site(source: Path, output: Path, formats: list[str] | None) -> bool:
    from reportlib.publishing.build import build_site

    with Progress() as progress:
        alerts_by_report = build_site(source, output, formats, progress)
    for name, alerts in alerts_by_report.items():
        _tell(alerts, f"{name}: ")
    return not any(alerts.failed_gates for alerts in alerts_by_report.values())


def _build_report(config: Path, output: Path, formats: list[str] | None) -> bool:
    from reportlib.config.load import load_file
    from reportlib.document.wording.alerts import alerts_of
    from reportlib.publishing.build import build_report

    with Progress() as progress:
        audit = build_report(load_file(config), output, formats, progress, reusable=True)
    for model in audit.models:
        say(f"{model.key}: {model.headline(audit.bands)}")
    _tell(alerts_of(audit, ("serious", "warning")))
    return audit.passed


def _formats(given: list[str] | None) -> list[str] | None:
    from typing import get_args

    from reportlib.config.schema import Format

    names = [name.strip().lower() for text in given or () for name in text.split(",")]
    for name in names:
        if name not in get_args(Format):
            hint = did_you_mean(name, get_args(Format))
            raise InputError(
                f"--format: {quoted(name)} is not a format.{hint} The formats are {listed(get_args(Format))}."
            )
    return names or None


def _tell(alerts: "Alerts", prefix: str = "") -> None:
    for line in alerts.findings:
        say(prefix + line)
    for line in alerts.failed_gates:
        complain(prefix + line)


def _init(options: argparse.Namespace) -> int:
    from reportlib.starter import write_starter
    from reportlib.starter.interview import Interview

    output = options.output or Path(options.files[0].name.partition(".")[0] + ".yaml")
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout))
    interview = Interview(is_live=is_terminal and not options.no_input)
    started = write_starter(options.files, output, options.encoding, options.sheet, interview)
    command = f"reportlib build {shlex.quote(str(output))}"
    say(f"Wrote {output}. {started.outlook}".strip())
    if started.has_offers:
        say("More columns may be models. They stand as comments under `models`.")
    if started.blanks:
        keys = ", ".join(f"`{key}`" for key in started.blanks)
        say(f"Fill in {keys} from the candidates beside each blank, then run: {command}")
    elif started.problems:
        say("As it stands, the build will stop:")
        for problem in started.problems:
            say(f"  {problem}")
        say(f"Mend that, then run: {command}")
    elif interview.confirm("Build the report now?"):
        return _build(argparse.Namespace(config=output, output=None, format=None))
    else:
        say(f"To build the report, run: {command}")
    return DONE


def _check(options: argparse.Namespace) -> int:
    from reportlib import pipeline
    from reportlib.config.site import plans_at

    for plan in plans_at(options.config).values():
        with Progress() as progress:
            study = pipeline.check(plan, progress)
        for name, predictions in study.predictions.items():
            flow, task = predictions.flow, predictions.sample.task
            say(
                f"{name}: {counted(flow.used, 'row')} used, {flow.filtered:,} filtered out, {flow.dropped:,} "
                f"dropped; {task}"
            )
        say(f"{plan.path} is valid.")
    return DONE


def _verify(options: argparse.Namespace) -> int:
    from reportlib.config.site import plans_at, site_at
    from reportlib.verify import differences, index_differences

    plans, is_site = plans_at(options.config), options.config.is_dir()
    status, listings = DONE, {}
    for stem, plan in plans.items():
        folder = options.folder / stem if is_site else options.folder
        with Progress() as progress:
            found, listings[stem] = differences(plan, folder, progress)
        if found:
            _list_differences(f"{folder} does not match {plan.path} and its inputs:", found)
            status = FAILED
        else:
            say(f"{folder} matches {plan.path} and its inputs.")
    if is_site and (found := index_differences(site_at(options.config, plans), listings, options.folder)):
        _list_differences(f"The index of {options.folder} does not match {options.config}:", found)
        status = FAILED
    return status


def _list_differences(heading: str, found: Sequence[str]) -> None:
    say(heading)
    for difference in found[:MOST_DIFFERENCES]:
        say(f"  {difference}")
    if len(found) > MOST_DIFFERENCES:
        say(f"  and {len(found) - MOST_DIFFERENCES:,} more")


def _schema(options: argparse.Namespace) -> int:
    from reportlib.config.json_schema import json_schema

    deliver(json_schema())
    return DONE
