"""What `build` and `evaluate` return: the results, which also give a data frame, figures and a notebook's view."""

import io
import math
from collections.abc import Sequence
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING

from reportlib.cases.table import list_cases
from reportlib.config.load import Plan
from reportlib.document.assemble import assemble, section_blocks
from reportlib.document.blocks import Table, records_of
from reportlib.document.context import Context
from reportlib.errors import InputError, did_you_mean, listed, quoted
from reportlib.figures.charts import Chart, Overview
from reportlib.pipeline import quiet
from reportlib.results.audit import Change, Feature, Outcome, StatedAudit, StatedFinding, StatedGate
from reportlib.results.model import ModelResult
from reportlib.results.records import PLAIN_ROLES
from reportlib.stats.estimate import Estimate
from reportlib.writers.assets import Assets
from reportlib.writers.html import cell_output

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

SCREEN_DPI = 150  # at which a figure's 8-point text is about as large as a notebook's


class _Views:
    """Other forms of a whole audit."""

    _audit: StatedAudit
    _plan: Plan

    def cases(self, columns: Sequence[str] = (), all: bool = False) -> "pd.DataFrame":
        """The cases that any model gets wrong, the most confident error first. The data are read again for this.

        Args:
            columns: Further input columns.
            all: Whether to keep the cases that every model gets right.

        Raises:
            InputError: There is no such column, or the data have changed.
        """
        _require_pandas("cases")
        names = [columns] if isinstance(columns, str) else columns
        table = list_cases(self._plan, names, all, quiet, self._audit.models)
        frame: pd.DataFrame = table.to_pandas()
        return frame

    def to_frame(self) -> "pd.DataFrame":
        """The main table's numbers, unrounded, with a row for each model and data set. It needs pandas."""
        _require_pandas("to_frame")
        import pandas as pd

        audit = self._audit
        keys = _main_measures(Context(audit, self._plan))
        index = ["model", "dataset"] if audit.datasets else ["model"]
        rows = [_frame_row(model, keys) for model in audit.models]
        frame = pd.DataFrame(rows, columns=None if rows else index).set_index(index)
        if "auc" not in keys or not audit.bands:
            frame = frame.drop(columns="band", errors="ignore")
        return frame.drop(columns="dataset", errors="ignore")

    def figure_names(self) -> list[str]:
        """The names of the report's figures, in order."""
        return list(self._charts())

    def figure(self, name: str) -> "Figure":
        """One of `figure_names()` as a new matplotlib figure, to show, change or save.

        Raises:
            InputError: The report has no figure of this name.
        """
        from reportlib.figures.drawing.pictures import matplotlib_figure  # which loads matplotlib

        charts = self._charts()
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

    def _repr_html_(self) -> str:
        return cell_output(assemble(Context(self._audit, self._plan)), Assets(self._plan.templates))

    def _charts(self) -> dict[str, Chart]:
        """The report's charts, by the names of their files. The overview's plots are also there one by one."""
        charts = {}
        for figure in assemble(Context(self._audit, self._plan)).figures:
            charts[figure.key] = figure.chart
            if isinstance(figure.chart, Overview):
                charts.update(figure.chart.singles)
        return charts


class Report(StatedAudit, _Views):
    """The results of `build`, with the keys of report.json as attributes."""

    def __init__(self, audit: StatedAudit, plan: Plan) -> None:
        vars(self).update(vars(audit))
        self._audit, self._plan = audit, plan

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {', '.join(str(model.key) for model in self.models)}>"


class Evaluation(ModelResult, _Views):
    """The result of `evaluate`: one model on one data set, and what holds for the evaluation as a whole."""

    def __init__(self, result: ModelResult, audit: StatedAudit, plan: Plan) -> None:
        vars(self).update(vars(result))
        self._audit, self._plan = audit, plan

    @property
    def datasets(self) -> dict[str, "Evaluation"]:
        """The result on each data set, in order. Empty without `datasets`."""
        results = self._audit.models
        return {result.dataset: Evaluation(result, self._audit, self._plan) for result in results if result.dataset}

    @property
    def features(self) -> tuple[Feature, ...]:
        """The input variables, best first."""
        return self._audit.features

    @property
    def outcome(self) -> Outcome | None:
        """What the features are ranked against."""
        return self._audit.outcome

    @property
    def changes(self) -> tuple[Change, ...]:
        """The differences from the baseline."""
        return self._audit.changes

    @property
    def findings(self) -> tuple[StatedFinding, ...]:
        """What a reviewer should know, on all data sets, worst first."""
        return self._audit.findings

    @property
    def gates(self) -> tuple[StatedGate, ...]:
        """How each gate was judged, on all data sets."""
        return self._audit.gates

    @property
    def watch(self) -> tuple[StatedGate, ...]:
        """How each watch rule was judged, on all data sets."""
        return self._audit.watch

    @property
    def passed(self) -> bool:
        """Whether every gate passed, on all data sets."""
        return self._audit.passed

    def __repr__(self) -> str:
        return f"<Evaluation {str(self.key)!r}: {self.headline(self._audit.bands)}>"


def _require_pandas(method: str) -> None:
    if not find_spec("pandas"):
        raise ModuleNotFoundError(f"{method} needs pandas. Run: pip install pandas", name="pandas")


def _main_measures(context: Context) -> list[str]:
    tables = [block for block in section_blocks("summary", context) if isinstance(block, Table)]
    measures = [record.measure for table in tables for record in records_of(table) if record.role in PLAIN_ROLES]
    return [key for key in dict.fromkeys(measures) if any(key in model.metrics for model in context.audit.models)]


def _frame_row(model: ModelResult, keys: Sequence[str]) -> dict[str, object]:
    """The measures as the gates read them, under their names in report.json."""
    numbers = {"threshold": model.threshold}
    for key in keys:
        estimate = model.reported_metrics.get(key, Estimate(None))
        numbers |= {key: estimate.value, f"{key}_low": estimate.low, f"{key}_high": estimate.high}
    row: dict[str, object] = {"model": model.name, "dataset": model.dataset, "n": model.n, "band": model.band}
    return row | {name: math.nan if number is None else number for name, number in numbers.items()}


def _as_png(figure: "Figure") -> bytes:
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=SCREEN_DPI, bbox_inches="tight")
    return picture.getvalue()
