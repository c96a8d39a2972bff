"""Which writer makes each format."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec
from typing import NamedTuple

from reportlib.config.load import Plan
from reportlib.document.assemble import assemble
from reportlib.document.blocks import handed_in
from reportlib.document.context import Context
from reportlib.document.digest import digest
from reportlib.errors import InputError
from reportlib.results.as_json import Record
from reportlib.results.audit import StatedAudit
from reportlib.writers import markdown
from reportlib.writers.assets import Assets, Files


class OutputFormat(NamedTuple):
    """One format."""

    title: str  # in a site's index
    main_file: str  # the one to open
    writer: str = ""  # of the whole document. It is imported when asked for, since some need a heavy library
    extra: tuple[str, str] | None = None  # an optional module that it needs, and the package that installs it


# In the order in which a site's index offers them.
OUTPUTS = {
    "html": OutputFormat("Page", "index.html", "html"),
    "pdf": OutputFormat("PDF", "report.pdf", "pdf", ("typst", "typst")),
    "md": OutputFormat("Markdown", "report.md", "markdown"),
    "docx": OutputFormat("Word", "report.docx", "word", ("docx", "python-docx")),
    "latex": OutputFormat("LaTeX", "report.tex", "latex"),
    "summary": OutputFormat("Summary", "summary.md"),
    "json": OutputFormat("JSON", "report.json"),
}
MAIN_FILES = {name: output.main_file for name, output in OUTPUTS.items()}
# A model's measures, groups and classes get a line each. One for each number would make the file half as large again.
JSON_DEPTH = 4

_on_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def require_extras(formats: Sequence[str]) -> None:
    extras = {name: output.extra for name, output in OUTPUTS.items() if name in formats and output.extra}
    absent = {name: package for name, (module, package) in extras.items() if not find_spec(module)}
    if absent:
        raise InputError(
            f"Writing {' and '.join(absent)} needs more packages. Run: pip install {' '.join(absent.values())} "
            f"(or, in reportlib's folder: pip install '.[{','.join(absent)}]')."
        )


def render(
    audit: StatedAudit,
    plan: Plan,
    formats: Sequence[str],
    progress: Callable[[str], None],
    neighbours: Mapping[str, str] | None = None,
) -> Files:
    """The files of each format, by their paths in the output folder. Only a report in a site has `neighbours`."""
    files = {"report.json": report_json(audit.to_dict())} if "json" in formats else {}
    if set(formats) <= {"json"}:
        return files
    progress("laying out the report")
    context, assets = Context(audit, plan), Assets(plan.templates)
    document = replace(assemble(context), in_site=neighbours is not None, neighbours=neighbours or {})
    for_readers = replace(document, blocks=tuple(handed_in(document.blocks)))
    for name, output in OUTPUTS.items():
        if name in formats and output.writer:
            progress(f"writing {name}")
            writer = import_module(f"reportlib.writers.{output.writer}")
            files |= writer.write(document if name == "html" else for_readers, assets)
    if "summary" in formats:
        files |= markdown.write_comment(digest(context), assets)
    return files


def report_json(record: Record) -> bytes:
    return f"{_in_lines(record, depth=0)}\n".encode(errors="replace")


def _in_lines(value: object, depth: int) -> str:
    """JSON with a line for each item down to `JSON_DEPTH`."""
    if depth == JSON_DEPTH or not value or not isinstance(value, dict | list):
        return _on_one_line(value)
    if isinstance(value, dict):
        opening, closing = "{}"
        items = [f"{_on_one_line(key)}: {_in_lines(item, depth + 1)}" for key, item in value.items()]
    else:
        opening, closing = "[]"
        items = [_in_lines(item, depth + 1) for item in value]
    new_line = "\n" + " " * depth
    return f"{opening}{new_line} " + f",{new_line} ".join(items) + new_line + closing
