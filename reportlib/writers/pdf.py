"""PDF, through typst. The document goes in as JSON, so no text of it is ever markup."""

import json
import re
import shutil
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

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
    extra = fonts.extra_fonts(document, "pdf")
    data = {
        "title": printable(document.title),
        "authors": _plain(document.authors, assets),
        "byline": printable(document.byline),
        "blocks": [_plain(block, assets) for block in document.blocks if not isinstance(block, Explorer)],
        "fonts": ["DejaVu Sans", *extra],
        "colours": COLOURS,
    }
    source = assets.source("typst/report.typ")
    if re.search(r'"@\w+/', source):
        raise InputError("typst/report.typ: importing a package would use the network. Put its code in the template.")
    with tempfile.TemporaryDirectory() as root:  # all that a template can read
        for path in (str(fonts.BUILT_IN), *extra.values()):
            shutil.copyfile(path, Path(root, Path(path).name))
        main = Path(root, "report.typ")
        main.write_text(source, "utf-8")
        try:
            content = typst.compile(
                str(main),
                root=root,
                font_paths=[root],
                ignore_system_fonts=True,
                sys_inputs={"document": json.dumps(data)},
            )
        except typst.TypstError as error:
            if not assets.overrides:
                raise
            raise InputError(f"{assets.overrides}: the template typst/report.typ fails: {error}") from None
    return {"report.pdf": content}


def _plain(value: Any, assets: Assets) -> Any:
    if isinstance(value, str):
        return printable(value)
    if isinstance(value, Code):
        return {"kind": value.kind, "text": value.text}
    if isinstance(value, list | tuple):
        return [_plain(item, assets) for item in value]
    if not is_dataclass(value):
        return value
    own = {field.name: _plain(getattr(value, field.name), assets) for field in fields(value) if field.name != "chart"}
    if isinstance(value, Figure):
        own |= {"svg": assets.picture(value, "svg").decode(), "wide": value.chart.wide}
    elif isinstance(value, Table):
        widths = column_widths(value, ROOM)
        own |= {"widths": widths, "scale": min(ROOM / sum(widths), 1)}
    return own | {"kind": getattr(value, "kind", "")}
