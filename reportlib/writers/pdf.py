"""PDF, through typst. The document goes in as JSON, so no text of it is ever markup."""

import json
import re
import shutil
import tempfile
from collections.abc import Iterable
from dataclasses import fields, is_dataclass
from pathlib import Path

import typst

from reportlib.document.blocks import Code, Document, Explorer, Figure, Table
from reportlib.errors import InputError
from reportlib.figures.charts import COLOURS
from reportlib.figures.drawing import fonts
from reportlib.notation import printable
from reportlib.writers.assets import Assets, Files
from reportlib.writers.widths import column_widths

ROOM = 52  # the text's width, in a table's em


def write(document: Document, assets: Assets) -> Files:
    """report.pdf."""
    extra = fonts.extra_fonts(document, "pdf")
    data = {
        "title": printable(document.title),
        "authors": _plain(document.authors, assets),
        "byline": printable(document.byline),
        "blocks": [_plain(block, assets) for block in document.blocks if not isinstance(block, Explorer)],
        "fonts": ["DejaVu Sans", *extra],
        "colours": COLOURS,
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


def _plain(value: object, assets: Assets) -> object:
    """A block or a part of one, as what JSON can hold."""
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Code):  # which keeps its line breaks
        return {"kind": value.kind, "text": value.text}
    if isinstance(value, list | tuple):
        return [_plain(item, assets) for item in value]
    if not is_dataclass(value):
        return value
    names = [field.name for field in fields(value) if field.name != "chart"]
    entry = {name: _plain(getattr(value, name), assets) for name in names}
    entry["kind"] = getattr(value, "kind", "")
    if isinstance(value, Figure):
        entry |= {"svg": assets.picture(value, "svg").decode(), "wide": value.chart.wide}
    elif isinstance(value, Table):
        widths = column_widths(value, ROOM)
        entry |= {"widths": widths, "scale": min(ROOM / sum(widths), 1)}
    return entry
