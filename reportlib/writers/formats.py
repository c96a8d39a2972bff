"""Which writer makes each format."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from importlib import import_module
from importlib.util import find_spec

from reportlib.config.load import Plan
from reportlib.errors import InputError
from reportlib.results.as_json import Record
from reportlib.results.audit import StatedAudit
from reportlib.results.performance import MOST_LEVELS_IN_FULL

WRITERS = {"html": "html", "md": "markdown", "pdf": "pdf", "docx": "word", "latex": "latex"}
# The file to open for each format, in the order in which a site's index offers them.
MAIN_FILES = {
    "html": "index.html",
    "pdf": "report.pdf",
    "md": "report.md",
    "docx": "report.docx",
    "latex": "report.tex",
    "summary": "summary.md",
    "json": "report.json",
}
WITH_SVGS = {"html", "md", "pdf"}
EXTRAS = {"pdf": ("typst", "typst"), "docx": ("docx", "python-docx")}  # the module, and what installs it
# A model's measures, groups and classes get a line each. One for each number would make the file half as large again.
JSON_DEPTH = 4
# A long list of levels is most of the file. `verify` compares to one part in a billion.
DIGITS_IN_A_LONG_LIST = 10

_on_one_line = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode


def require_extras(formats: Sequence[str]) -> None:
    """Refuse a format whose optional package is not installed."""
    absent = {}
    for name, (module, package) in EXTRAS.items():
        if name in formats and not find_spec(module):
            absent[name] = package
    if absent:
        raise InputError(
            f"Writing {' and '.join(absent)} needs more packages. Run: pip install {' '.join(absent.values())} "
            f"(or, in reportlib's folder: pip install '.[{','.join(absent)}]')."
        )


def report_json(record: Record) -> bytes:
    """The content of report.json."""
    return f"{_in_lines(record, depth=0)}\n".encode(errors="replace")


def _round_floats(record: Record) -> None:
    for key, value in record.items():
        if isinstance(value, float):
            record[key] = float(f"{value:.{DIGITS_IN_A_LONG_LIST}g}")
        elif isinstance(value, dict):
            _round_floats(value)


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


def _json_files(audit: StatedAudit, formats: Sequence[str]) -> dict[str, bytes]:
    if "json" not in formats:
        return {}
    record = audit.to_dict()
    for model in record["models"]:
        if len(model.get("groups", ())) > MOST_LEVELS_IN_FULL:
            for level in model["groups"]:
                _round_floats(level)
    return {"report.json": report_json(record)}


def render(
    audit: StatedAudit, plan: Plan, formats: Sequence[str], progress: Callable[[str], None], in_site: bool = False
) -> dict[str, bytes]:
    """The files of each format, by their paths in the output folder."""
    if set(formats) <= {"json"}:
        return _json_files(audit, formats)
    # Imported here, so that a build of report.json alone loads no sections.
    from reportlib.document.assemble import assemble
    from reportlib.document.context import Context
    from reportlib.figures import second_process

    progress("laying out the report")
    context = Context(audit, plan)
    document = replace(assemble(context), in_site=in_site)
    figures = document.figures if WITH_SVGS.intersection(formats) else []
    svgs = second_process.draw_svgs([figure.chart for figure in figures])

    # What needs no picture comes first, while those are drawn.
    from reportlib.writers.assets import Assets

    assets = Assets(plan.templates, zip([figure.key for figure in figures], svgs, strict=False))
    files = _json_files(audit, formats)
    writers = {name: import_module(f"reportlib.writers.{WRITERS[name]}") for name in WRITERS if name in formats}
    for name, writer in writers.items():
        progress(f"writing {name}")
        files |= writer.write(document, assets)
    if "summary" in formats:
        from reportlib.document.digest import digest
        from reportlib.writers import markdown

        files |= markdown.write_comment(digest(context), assets)
    return files
