"""The Python interface."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from html import escape
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from reportlib import pipeline
from reportlib.audit.run import run_audit
from reportlib.config.load import Plan, load_file, load_mapping
from reportlib.config.schema import Config, Model
from reportlib.data.study import load_study
from reportlib.document.wording import stated
from reportlib.errors import InputError, did_you_mean
from reportlib.results.audit import StatedAudit, StatedFinding
from reportlib.results.model import ModelResult

COLUMN_OPTIONS = ("predicted", "weight", "count", "cluster", "fold", "id")
MODEL_OPTIONS = ("name", "counts")
NOTEBOOK_SECTIONS = ("summary", "matrices", "roc", "measures", "thresholds", "calibration", "groups", "folds")
CELLS = ("tp", "fn", "fp", "tn")


@dataclass(frozen=True, kw_only=True, repr=False)
class Report(StatedAudit):
    """The results of `build`."""

    _plan: Plan = field(metadata={"json": False}, compare=False)

    def __repr__(self) -> str:
        return f"<Report {self.title!r}: {', '.join(model.name for model in self.models)}>"

    def _repr_html_(self) -> str:
        return _in_notebook(self, None)


@dataclass(frozen=True, kw_only=True, repr=False)
class Evaluation(ModelResult):
    """The result of `evaluate`."""

    _report: Report = field(metadata={"json": False}, compare=False)

    @property
    def findings(self) -> tuple[StatedFinding, ...]:
        return self._report.findings

    @property
    def passed(self) -> bool:
        """Whether every gate passed."""
        return self._report.passed

    def __repr__(self) -> str:
        return f"<Evaluation {self.name!r}: {self.headline(self._report.bands)}>"

    def _repr_html_(self) -> str:
        return _in_notebook(self._report, self._report._plan.config.sections or NOTEBOOK_SECTIONS)


def build(config: str | PathLike[str] | Mapping[str, Any], output: str | PathLike[str] | None = None) -> Report:
    """Audit what `config` describes and, if `output` is given, write the report into that folder.

    `config` is the path of a YAML file, or a mapping with the same keys, in which `file` may be a data frame.
    A bad config or input raises `InputError`. A failed gate does not raise: see `Report.passed`.
    """
    plan = load_mapping(config) if isinstance(config, Mapping) else load_file(Path(config))
    audit = pipeline.audit_plan(plan) if output is None else pipeline.build_report(plan, Path(output))
    return Report(**_fields(audit), _plan=plan)


def evaluate(truth: Any = None, score: Any = None, **options: Any) -> Evaluation:
    """Audit one model, from lists, NumPy arrays or pandas or polars columns.

    Options are the config's keys. Those that name a column there (`predicted`, `weight`, `count`, `cluster`,
    `fold`) take the values here, and `groups` takes a mapping from name to values. For several classes, `score`
    is a mapping or a data frame by class, or a matrix with `classes` naming its columns.

    >>> evaluate([1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]).metrics["auc"].value
    0.75
    """
    if options.keys() & set(CELLS) or not isinstance(options.get("counts", {}), Mapping | None):
        raise InputError("evaluate: give a matrix's cells by name, as counts=dict(tp=45, fn=5, fp=12, tn=138).")
    known = {*Config.model_fields, *Model.model_fields, "classes"} - {"file", "models"}
    if key := next((key for key in options if key not in known), None):
        hint = did_you_mean(key, [*Config.model_fields, *COLUMN_OPTIONS])
        raise InputError(f"evaluate: there is no option {key!r}.{hint}")
    options = {key: value for key, value in options.items() if value is not None}
    model: dict[str, Any] = {"name": "Model"} | {key: options.pop(key) for key in MODEL_OPTIONS if key in options}
    columns = {key: options.pop(key) for key in COLUMN_OPTIONS if key in options}
    score = options.pop("scores", score)
    if by_class := _by_class(score, options.pop("classes", None)):
        model["scores"] = {name: f"score of {name}" for name in by_class}
    elif score is not None:
        columns["score"] = score
    if truth is not None:
        columns["truth"] = truth
    model |= {key: key for key in columns}
    columns |= {f"score of {name}": values for name, values in by_class.items()}
    if "groups" in options:
        groups = _named_columns(options["groups"]) or {"group": options["groups"]}
        if taken := groups.keys() & columns.keys():
            raise InputError(f"evaluate: a group cannot be called {taken.pop()!r}. Give it another name.")
        columns |= groups
        options["groups"] = list(groups)
    options.setdefault("title", "Evaluation")
    plan = load_mapping({**options, "models": [model | ({"file": columns} if columns else {})]})
    audit = stated(run_audit(plan, load_study(plan, digests=False), pipeline.quiet))
    # The plan is kept for display only, and must not keep the caller's arrays alive.
    columns.clear()
    return Evaluation(**_fields(audit.models[0]), _report=Report(**_fields(audit), _plan=plan))


def _named_columns(values: Any) -> dict[str, Any]:
    if isinstance(values, Mapping) or hasattr(values, "columns"):
        return {str(name): values[name] for name in (values if isinstance(values, Mapping) else values.columns)}
    return {values.name: values} if isinstance(getattr(values, "name", None), str) and values.name else {}


def _by_class(score: Any, classes: Sequence[Any] | None) -> dict[str, Any]:
    if classes is None and (isinstance(score, Mapping) or hasattr(score, "columns")):
        return _named_columns(score)
    first = score[0] if isinstance(score, list | tuple) and score else None
    shape: Any = (
        (len(score), len(first)) if isinstance(first, list | tuple | np.ndarray) else getattr(score, "shape", ())
    )
    if len(shape) != 2 or shape[1] == 1:
        return {}
    if classes is None or not len(set(map(str, classes))) == len(classes) == shape[1]:
        raise InputError(
            f"evaluate: `score` has {shape[1]} columns. Pass the positive class's column alone, or name each column's "
            "class, such as with classes=model.classes_."
        )
    if isinstance(score, list | tuple) and any(np.size(row) != shape[1] for row in score):
        raise InputError("evaluate: the rows of `score` differ in length. Give each row a score for every class.")
    return dict(zip(map(str, classes), np.asarray(score).T, strict=True))


def _fields(result: Any) -> dict[str, Any]:
    return {own.name: getattr(result, own.name) for own in fields(result)}


def _in_notebook(report: Report, sections: Sequence[str] | None) -> str:
    from reportlib.document.assemble import assemble
    from reportlib.document.context import Context
    from reportlib.writers import html
    from reportlib.writers.assets import Assets

    document = assemble(Context(report, report._plan), sections)
    page = html.write(document, Assets(report._plan.templates), scripts=False)["index.html"].decode()
    # A frame keeps the page's styles and the notebook's apart. Where scripts may run, it grows to fit.
    fit = "this.style.height=this.contentDocument.documentElement.scrollHeight+20+'px'"
    return (
        f'<iframe sandbox="allow-same-origin" title="{escape(report.title)}" onload="{fit}" '
        f'style="width:100%;height:44rem;border:0" srcdoc="{escape(page)}"></iframe>'
    )
