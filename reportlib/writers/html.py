"""One self-contained page."""

import hashlib
import json
import zlib
from base64 import b64encode
from functools import partial

from markupsafe import Markup

from reportlib.document.blocks import Document, Explorer, Table
from reportlib.figures.marks import COLOURS, OUTLINES, mark_of
from reportlib.writers.assets import Assets, Files
from reportlib.writers.csv_tables import csv_table
from reportlib.writers.html_explorer import explorer_data
from reportlib.writers.html_layout import sections_of
from reportlib.writers.html_pictures import picture_of
from reportlib.writers.html_sorting import column_ranks
from reportlib.writers.html_terms import Terms
from reportlib.writers.latex_tables import latex_table

STYLE_SHEETS = ("style.css", "tables.css", "layout.css", "picture.css", "explorer.css", "print.css")
SCRIPTS = ("script.js", "tables.js", "explorer.js")
MOST_ROWS_TO_PASTE = 150  # as LaTeX; nobody pastes more than three pages, and a long table's copy is slow to lay out


def write(document: Document, assets: Assets) -> Files:
    """index.html. The markup of each kind of block is in templates/html/blocks.html.j2."""
    page = render_page(
        assets,
        "html/report.html.j2",
        _joined(assets, SCRIPTS),
        document=document,
        sections=sections_of(document.blocks),
        picture=partial(picture_of, assets),
        terms=Terms(document.model_names, document.nouns),
        shapes=len(OUTLINES),
        packed_data=partial(_packed_data, document, assets),
    )
    return {"index.html": page}


def render_page(
    assets: Assets, template: str, script: str, sheets: tuple[str, ...] = STYLE_SHEETS, **values: object
) -> bytes:
    """A page with its style and script inside it."""
    style = f"{_joined(assets, sheets)}{_mark_rules()}\n{assets.source('html/custom.css')}"
    # Only this very script may run, and nothing may be fetched. The user's templates may have styles of their own.
    styles = "'unsafe-inline'; font-src data:" if assets.overrides else _hash(style)
    policy = f"default-src 'none'; img-src data:; style-src {styles}; base-uri 'none'; form-action 'none'"
    if script:
        policy += f"; script-src {_hash(script)}"
    inlined = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy), "colours": len(COLOURS)}
    page = assets.render(template, **inlined, **values)
    if assets.overrides:
        from reportlib.writers.overrides import with_files_inside  # which most builds do not need

        page = with_files_inside(page, assets.overrides, script)
    return page.encode()


def _mark_rules() -> str:
    """A class for each of the models' colours, and one for each of their shapes."""
    colours = [f".m{model}{{--model:{colour}}}" for model, colour in enumerate(COLOURS)]
    shapes = [f".s{model}{{--shape:{mark_of(model).css_polygon}}}" for model in range(len(OUTLINES))]
    return "".join(colours + shapes)


def _joined(assets: Assets, names: tuple[str, ...]) -> str:
    return "".join(assets.source(f"html/{name}") for name in names)


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _packed_data(document: Document, assets: Assets) -> str:
    """All that the script needs, as compressed JSON: as text it would outweigh the tables themselves."""
    tables = {f"table-{table.key}": _table_data(table, assets) for table in document.tables}
    explorers = [explorer_data(block) for block in document.blocks if isinstance(block, Explorer)]
    text = json.dumps({"tables": tables, "explorers": explorers}, ensure_ascii=False, separators=(",", ":"))
    return b64encode(zlib.compress(text.encode(errors="replace"))).decode()


def _table_data(table: Table, assets: Assets) -> dict[str, object]:
    latex = latex_table(table, assets, to_paste=True) if len(table.rows) <= MOST_ROWS_TO_PASTE else None
    return {"csv": csv_table(table), "latex": latex, "ranks": column_ranks(table)}
