"""PDF, through typst. The document goes in as JSON, so no text of it is ever markup."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import fields
from pathlib import Path

import typst

from reportlib.document.blocks import Block, Cell, Code, Document, Figure, Span, Table
from reportlib.errors import InputError
from reportlib.figures.drawing import fonts
from reportlib.figures.marks import COLOURS, OUTLINES
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.page_breaks import introductions, unbroken_runs
from reportlib.writers.paper_tables import PAGE, fitted
from reportlib.writers.widths import bracketed, column_needs, total

CELL_FIELDS = ("text", "notes", "align", "span", "tone", "model", "slot", "pad")  # those that show on paper


def write(document: Document, assets: Assets) -> Files:
    extra = fonts.extra_fonts(document)
    data = {
        "title": printable(document.title),
        "authors": _plain(document.authors, assets),
        "byline": printable(document.byline),
        "blocks": _blocks(document, assets),
        "fonts": ["DejaVu Sans", *extra],
        "colours": COLOURS,
        "outlines": OUTLINES,
    }
    font_files = [str(fonts.BUILT_IN), str(fonts.BUILT_IN_BOLD), *extra.values()]
    return {"report.pdf": _compile(json.dumps(data), font_files, assets)}


def _compile(document: str, font_files: Iterable[str], assets: Assets) -> bytes:
    source = assets.source("typst/report.typ")
    if re.search(r'"@\w+/', source):
        raise InputError("typst/report.typ: importing a package would use the network. Put its code in the template.")
    with tempfile.TemporaryDirectory() as root:  # all that a template can read
        for path in font_files:
            shutil.copyfile(path, Path(root, Path(path).name))
        main = Path(root, "report.typ")
        main.write_text(source, "utf-8")
        try:
            return typst.compile(
                str(main), root=root, font_paths=[root], ignore_system_fonts=True, sys_inputs={"document": document}
            )
        except typst.TypstError as error:
            if not assets.overrides:
                raise
            raise InputError(f"{assets.overrides}: the template typst/report.typ fails: {error}") from None


def _blocks(document: Document, assets: Assets) -> list[dict[str, object]]:
    held = introductions(document.blocks)
    return [_entry(block, assets) | {"stays_with_next": place in held} for place, block in enumerate(document.blocks)]


def _plain(value: object, assets: Assets) -> object:
    """A block or a part of one, as what JSON can hold."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, list | tuple):
        return [_plain(item, assets) for item in value]
    if isinstance(value, Cell):
        shown = {name: _plain(getattr(value, name), assets) for name in CELL_FIELDS}
        return shown | {"interval": bracketed(value) if value.bounds else ""}
    return _entry(value, assets) if isinstance(value, Block | Span) else value


def _entry(value: Block | Span, assets: Assets) -> dict[str, object]:
    if isinstance(value, Code):  # which keeps its line breaks
        return {"kind": value.kind, "text": value.text}
    unprinted = ("chart", "head", "rows", "foot", "records", "judged")
    names = [field.name for field in fields(value) if field.name not in unprinted]
    entry = {name: _plain(getattr(value, name), assets) for name in names}
    entry["kind"] = getattr(value, "kind", "")
    if isinstance(value, Figure):
        entry |= {"svg": assets.picture(value, "svg").content.decode(), "wide": value.chart.wide}
    elif isinstance(value, Table):
        entry["is_narrow_matrix"] = value.is_two_class_matrix and total(column_needs(value)).snug <= PAGE / 2
        entry["parts"] = [
            {
                "widths": shares,
                "head": _plain(part.head, assets),
                "runs": _plain(unbroken_runs(part, parts_tall_groups=True), assets),
                "foot_rows": len(part.foot),
            }
            for part, shares in fitted(value)
        ]
    return entry
