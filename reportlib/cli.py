"""Arguments, messages and exit status. Each command imports what it needs, so that `--help` is quick."""

import argparse
import gc
import os
import shlex
import signal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from reportlib.errors import InputError, counted, did_you_mean, listed, quoted
from reportlib.terminal import Progress, say
from reportlib.version import __version__

if TYPE_CHECKING:
    from reportlib.audit.results import Audit

DONE, FAILED, BAD_INPUT, OUR_FAULT, INTERRUPTED = 0, 1, 2, 70, 130
MOST_DIFFERENCES = 20


def run(arguments: Sequence[str] | None = None) -> NoReturn:
    """The program's entry point."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the audit has threads of its own, and no large products
    gc.set_threshold(100_000)  # importing makes many objects and little garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # a cancelled CI job also rolls back
    status = main(arguments)
    try:
        sys.stdout.flush()
        sys.stderr.flush()
    finally:
        os._exit(status)  # without unloading every module, or waiting for threads after a Ctrl-C


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        return options.command(options)
    except InputError as error:
        for problem in error.problems:
            say(f"error: {problem}", sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        say("Interrupted. No report was left half written.", sys.stderr)
        return INTERRUPTED
    except Exception as error:
        if os.environ.get("REPORTLIB_DEBUG"):
            raise
        say(f"internal error: {type(error).__name__}: {error}", sys.stderr)
        say("This is a fault in reportlib. Please report it; REPORTLIB_DEBUG=1 shows where it happened.", sys.stderr)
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

    def command(action: object, name: str, text: str) -> argparse.ArgumentParser:
        own = commands.add_parser(name, help=text, description=text)
        own.set_defaults(command=action)
        return own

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
    init = command(_init, "init", "look at prediction files and write a commented config")
    init.add_argument("files", type=Path, nargs="+", metavar="FILE")
    init.add_argument("-o", "--output", type=Path, metavar="CONFIG", help="default: <first file's name>.yaml, here")
    init.add_argument("--encoding", help="for text that is not UTF-8, such as cp1252")
    init.add_argument("--sheet", help="a workbook's sheet (default: the longest)")
    command(_check, "check", "validate a config and its data, and write nothing").add_argument("config", type=Path)
    verify = command(_verify, "verify", "recompute, and say whether a report still matches its inputs")
    verify.add_argument("config", type=Path)
    verify.add_argument("folder", type=Path, metavar="DIR")
    command(_schema, "schema", "print the config's JSON Schema, for editors")
    return parser


def _build(options: argparse.Namespace) -> int:
    from reportlib import pipeline
    from reportlib.config.load import load_file

    formats = _formats(options.format)
    with Progress() as progress:
        if options.config.is_dir():
            output = options.output or Path("output")
            audits = pipeline.build_site(options.config, output, formats, progress)
        else:
            output = options.output or Path("output", options.config.stem)
            audits = {"": pipeline.build_report(load_file(options.config), output, formats, progress)}
    for stem, audit in audits.items():
        _tell(audit, f"{stem}: " if stem else "")
    say(f"Wrote {output / 'index.html' if (output / 'index.html').exists() else output}")
    return DONE if all(audit.passed for audit in audits.values()) else FAILED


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


def _tell(audit: "Audit", prefix: str) -> None:
    if not prefix:
        for model in audit.models:
            say(f"{model.name}: {model.headline(audit.bands)}")
    for finding in audit.findings:
        if finding.severity == "serious" or (finding.severity == "warning" and not prefix):
            say(f"{prefix}{finding.severity}{f', {finding.model}' if finding.model else ''}: {finding.message}")
    for gate in audit.gates:
        if not gate.passed:
            say(f"{prefix}gate failed, {gate.model}: {gate.message} ({gate.rule})", sys.stderr)


def _init(options: argparse.Namespace) -> int:
    from reportlib.starter import write_starter

    output = options.output or Path(options.files[0].name.partition(".")[0] + ".yaml")
    blanks = write_starter(options.files, output, options.encoding, options.sheet)
    todo = f"Fill in {', '.join(blanks)} and check the guesses" if blanks else "Check its guesses"
    say(f"Wrote {output}. {todo}, then run: reportlib build {shlex.quote(str(output))}")
    return DONE


def _check(options: argparse.Namespace) -> int:
    from reportlib import pipeline

    for plan in pipeline.plans_at(options.config).values():
        with Progress() as progress:
            study = pipeline.check(plan, progress)
        for name, sample in study.samples.items():
            flow, classes = sample.flow, sample.classes.names
            which = f"{len(classes)} classes" if sample.several else f"{quoted(classes[0])} is positive"
            say(
                f"{name}: {counted(flow.used, 'row')} used, {flow.filtered:,} filtered out, {flow.dropped:,} "
                f"dropped; {which}"
            )
        say(f"{plan.path} is valid.")
    return DONE


def _verify(options: argparse.Namespace) -> int:
    from reportlib.pipeline import plans_at
    from reportlib.verify import differences

    status = DONE
    for stem, plan in plans_at(options.config).items():
        folder = options.folder / stem if options.config.is_dir() else options.folder
        with Progress() as progress:
            found = differences(plan, folder, progress)
        say(f"{folder} {'does not match' if found else 'matches'} {plan.path} and its inputs{':' if found else '.'}")
        for difference in found[:MOST_DIFFERENCES]:
            say(f"  {difference}")
        if len(found) > MOST_DIFFERENCES:
            say(f"  and {len(found) - MOST_DIFFERENCES:,} more")
        status = FAILED if found else status
    return status


def _schema(options: argparse.Namespace) -> int:
    from reportlib.config.json_schema import json_schema

    print(json_schema(), end="")
    return DONE
