"""What `build` and `evaluate` return: the results themselves, which can also show in a notebook."""

from collections.abc import Sequence
from html import escape

from reportlib.config.load import Plan
from reportlib.results.audit import Change, Feature, Outcome, StatedAudit, StatedFinding, StatedGate
from reportlib.results.model import ModelResult

NOTEBOOK_SECTIONS = (
    "summary",
    "labels",
    "matrices",
    "roc",
    "measures",
    "thresholds",
    "calibration",
    "groups",
    "slices",
    "folds",
    "features",
)


class Report(StatedAudit):
    """The results of `build`, with the keys of report.json as attributes."""

    def __init__(self, audit: StatedAudit, plan: Plan) -> None:
        vars(self).update(vars(audit))
        self._plan = plan

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {', '.join(str(model.key) for model in self.models)}>"

    def _repr_html_(self) -> str:
        return _in_notebook(self, self._plan, None)


class Evaluation(ModelResult):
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
    def passed(self) -> bool:
        """Whether every gate passed, on all data sets."""
        return self._audit.passed

    def __repr__(self) -> str:
        return f"<Evaluation {str(self.key)!r}: {self.headline(self._audit.bands)}>"

    def _repr_html_(self) -> str:
        return _in_notebook(self._audit, self._plan, self._plan.config.sections or NOTEBOOK_SECTIONS)


def _in_notebook(audit: StatedAudit, plan: Plan, sections: Sequence[str] | None) -> str:
    from reportlib.document.assemble import assemble
    from reportlib.document.context import Context
    from reportlib.writers import html
    from reportlib.writers.assets import Assets

    document = assemble(Context(audit, plan), sections)
    page = html.write(document, Assets(plan.templates), scripts=False)["index.html"].decode()
    # A frame keeps the page's styles and the notebook's apart. Where scripts may run, it grows to fit.
    fit = "this.style.height=this.contentDocument.documentElement.scrollHeight+20+'px'"
    return (
        f'<iframe sandbox="allow-same-origin" title="{escape(audit.title)}" onload="{fit}" '
        f'style="width:100%;height:44rem;border:0" srcdoc="{escape(page)}"></iframe>'
    )
