"""An audit as a data frame, as matplotlib figures, and as a notebook cell's output."""

import io
import math
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportlib.config.load import Plan
from reportlib.document.assemble import assemble, section_blocks
from reportlib.document.blocks import Table, records_of
from reportlib.document.context import Context
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.figures.charts import Chart, Overview
from reportlib.results.audit import StatedAudit
from reportlib.results.model import ModelResult
from reportlib.results.records import PLAIN_ROLES
from reportlib.stats.estimate import Estimate
from reportlib.writers.assets import Assets
from reportlib.writers.html import cell_output

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SCREEN_DPI = 150  # at which a figure's 8-point text is about as large as a notebook's


def notebook_html(audit: StatedAudit, plan: Plan) -> str:
    """What a notebook shows for a result."""
    return cell_output(assemble(Context(audit, plan)), Assets(plan.templates))


def main_frame(audit: StatedAudit, plan: Plan) -> "pd.DataFrame":
    """The measures of the summary's tables as the gates read them, under the names in report.json."""
    if not find_spec("pandas"):
        raise ModuleNotFoundError("to_frame needs pandas. Run: pip install pandas", name="pandas")
    import pandas as pd

    keys = _main_measures(Context(audit, plan))
    index = ["model", "dataset"] if audit.datasets else ["model"]
    rows = [_frame_row(model, keys) for model in audit.models]
    frame = pd.DataFrame(rows, columns=None if rows else index).set_index(index)
    if "auc" not in keys or not audit.bands:
        frame = frame.drop(columns="band", errors="ignore")
    return frame.drop(columns="dataset", errors="ignore")


def _main_measures(context: Context) -> list[str]:
    tables = [block for block in section_blocks("summary", context) if isinstance(block, Table)]
    measures = [record.measure for table in tables for record in records_of(table) if record.role in PLAIN_ROLES]
    return [key for key in dict.fromkeys(measures) if any(key in model.metrics for model in context.audit.models)]


def _frame_row(model: ModelResult, keys: Sequence[str]) -> dict[str, object]:
    numbers = {"threshold": model.threshold}
    for key in keys:
        estimate = model.reported_metrics.get(key, Estimate(None))
        numbers |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    row: dict[str, object] = {"model": model.name, "dataset": model.dataset, "n": model.n, "band": model.band}
    return row | {name: math.nan if number is None else number for name, number in numbers.items()}


def charts_of(audit: StatedAudit, plan: Plan) -> dict[str, Chart]:
    """The report's charts, by the names of their files. The overview's plots are also there one by one."""
    charts = {}
    for figure in assemble(Context(audit, plan)).figures:
        charts[figure.key] = figure.chart
        if isinstance(figure.chart, Overview):
            charts.update(figure.chart.singles)
    return charts


def named_figure(audit: StatedAudit, plan: Plan, name: str) -> "Figure":
    """A new figure of one chart."""
    from reportlib.figures.drawing.pictures import matplotlib_figure

    charts = charts_of(audit, plan)
    if not charts:
        raise InputError(f"There is no figure {quoted(name)}: this report has none.")
    if name not in charts:
        raise InputError(
            f"There is no figure {quoted(name)}.{did_you_mean(name, charts)} There are {listed(charts, 60)}."
        )
    figure = matplotlib_figure(charts[name])
    # A notebook shows figures by itself only once pyplot has been used.
    vars(figure)["_repr_png_"] = partial(_as_png, figure)
    return figure


def _as_png(figure: "Figure") -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=SCREEN_DPI, bbox_inches="tight")
    return picture.getvalue()
