"""One self-contained page."""

import hashlib
import json
import re
from base64 import b64encode
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from markupsafe import Markup

from reportlib.document.blocks import Block, Document, Figure
from reportlib.figures.charts import COLOURS
from reportlib.writers.assets import Assets, Files
from reportlib.writers.latex_text import SYMBOLS


def write(document: Document, assets: Assets, scripts: bool = True) -> Files:
    def picture(figure: Figure) -> dict[str, Any]:
        svg = assets.picture(figure, "svg")
        width, height = (round(float(size) * 1.6) for size in re.findall(rb'([\d.]+)pt"', svg[: svg.index(b">")]))
        return {"source": f"data:image/svg+xml;base64,{b64encode(svg).decode()}", "width": width, "height": height}

    page = render_page(
        assets,
        "html/report.html.j2",
        assets.source("html/script.js") if scripts else "",
        document=document,
        runs=_runs(document.blocks),
        picture=picture,
        latex_symbols=SYMBOLS,
        as_json=lambda data: json.dumps(data, ensure_ascii=False, separators=(",", ":")),
    )
    return {"index.html": page}


def render_page(assets: Assets, template: str, script: str, **values: Any) -> bytes:
    colours = "".join(f".m{number}{{--model:{colour}}}" for number, colour in enumerate(COLOURS))
    style = f"{assets.source('html/style.css')}{colours}\n{assets.source('html/custom.css')}"
    # Only this very style and script may run, and nothing may be fetched.
    policy = f"default-src 'none'; img-src data:; style-src {_hash(style)}; base-uri 'none'; form-action 'none'"
    if script:
        policy += f"; script-src {_hash(script)}"
    inlined = {"style": Markup(style), "script": Markup(script), "policy": Markup(policy), "colours": len(COLOURS)}
    return assets.render(template, **inlined, **values).encode()


def _hash(text: str) -> str:
    return f"'sha256-{b64encode(hashlib.sha256(text.encode()).digest()).decode()}'"


def _runs(blocks: Sequence[Block]) -> list[tuple[bool, list[Block]]]:
    """The blocks, with neighbouring narrow figures set apart so that they can stand side by side."""
    runs = groupby(blocks, lambda block: isinstance(block, Figure) and not block.chart.wide)
    return [(narrow, list(run)) for narrow, run in runs]
