"""`evaluate`, for one model's values in memory, and `build`, for a config.

A setting of `evaluate` needs only its parameter and its line in the docstring. One that brings values also needs a step
in `arguments.py`.
"""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from os import PathLike
from pathlib import Path
from typing import Literal, ParamSpec, Protocol, TypeAlias

from reportlib.api.arguments import CALLER, Arguments
from reportlib.api.results import Evaluation, Report
from reportlib.config.classes import CELLS
from reportlib.config.load import load_file, load_mapping, plan_for_values
from reportlib.config.presets import Preset
from reportlib.errors import InputError, did_you_mean, quoted
from reportlib.periods import TimeUnit
from reportlib.pipeline import audit_plan
from reportlib.publishing.build import build_report


class Values(Protocol):
    """One value a row: a list, a NumPy array, a tensor, or a pandas, polars or Arrow column."""

    def __len__(self) -> int: ...


Table: TypeAlias = Mapping[str, Values] | Values  # columns by name, a data frame, or one column
Label: TypeAlias = str | int | float | bool
Texts: TypeAlias = str | Sequence[str]
Wanted: TypeAlias = Label | Sequence[Label] | Mapping[str, object]  # a label, several, or {"from": 18, "below": 65}
Parameters = ParamSpec("Parameters")

# These keys of a config concern files, or a second model. They are let through, so that one dict can serve both.
WITHOUT_EFFECT = ("sheet", "delimiter", "encoding", "records", "formats", "reference", "margin")


def _explaining_unknown_options(function: Callable[Parameters, Evaluation]) -> Callable[Parameters, Evaluation]:
    """Raise `InputError` with a suggestion, where Python would raise a `TypeError`."""
    known = inspect.signature(function).parameters

    @wraps(function)
    def checked(*args: Parameters.args, **options: Parameters.kwargs) -> Evaluation:
        for name in [name for name in options if name not in known]:
            if name in CELLS:
                example = "counts=dict(tp=45, fn=5, fp=12, tn=138)"
                raise InputError(f"{CALLER}: give a matrix's cells by name, as {example}.")
            if name not in WITHOUT_EFFECT:
                raise InputError(f"{CALLER}: there is no option {quoted(name)}.{did_you_mean(name, known)}")
            del options[name]
        return function(*args, **options)

    return checked


@_explaining_unknown_options
def evaluate(
    truth: Values | None = None,
    score: Table | None = None,
    *,
    raters: Table | None = None,
    scores: Table | None = None,
    classes: Values | PathLike[str] | None = None,
    labels: Values | None = None,
    predicted: Values | None = None,
    counts: Mapping[str, int] | Mapping[str, Mapping[str, int]] | None = None,
    positive: Label | Sequence[Label] | None = None,
    negative: Label | Sequence[Label] | None = None,
    abstain: Label | Sequence[Label] | None = None,
    extract: str | None = None,
    score_type: Literal["probability", "logit", "confidence", "value"] | None = None,
    order: Mapping[str, Sequence[Label]] | None = None,
    direction: Literal["higher", "lower"] | None = None,
    threshold: float | str | Mapping[str, float | Mapping[str, float]] | None = None,
    operating_points: Sequence[float | str | Mapping[str, float]] | Literal["none"] | None = None,
    weight: Values | None = None,
    count: Values | None = None,
    cluster: Values | None = None,
    fold: Values | None = None,
    id: Table | None = None,
    run: Values | None = None,
    reader: Values | None = None,
    centre: Values | None = None,
    followup: Values | None = None,
    horizon: float | None = None,
    paired: bool | None = None,
    where: Values | Mapping[str, Wanted | tuple[Values, Wanted]] | None = None,
    groups: Table | None = None,
    cuts: Mapping[str, float | Sequence[float]] | None = None,
    intersections: Sequence[Sequence[str]] | None = None,
    reference_levels: Mapping[str, Label] | None = None,
    adverse: bool | None = None,
    judge_impact: bool | None = None,
    share_grades: bool | None = None,
    min_group_size: int | None = None,
    disclosure: Literal["standard", "strict"] | None = None,
    slices: Table | None = None,
    features: Table | None = None,
    categorical: Texts | None = None,
    time: Values | None = None,
    time_unit: TimeUnit | None = None,
    datasets: Values | None = None,
    dataset_order: Sequence[Label] | None = None,
    apparent: Label | Sequence[Label] | None = None,
    tune_on: Label | None = None,
    labelled: bool | Sequence[Label] | None = None,
    missing: Literal["stop", "drop"] | None = None,
    keep_labels: Texts | None = None,
    letter_case: Literal["ignore", "keep"] | None = None,
    decimal: Literal[".", ","] | None = None,
    date_format: str | None = None,
    confidence: float | None = None,
    intervals: Literal["robust", "standard"] | None = None,
    resamples: int | None = None,
    auc_interval: Literal["robust", "delong", "bootstrap"] | None = None,
    rate_interval: Literal["wilson", "exact"] | None = None,
    prevalence: float | Sequence[float] | None = None,
    risks: Sequence[float] | None = None,
    bands: Mapping[str, float] | Literal["none"] | None = None,
    gates: Texts | None = None,
    watch: Texts | None = None,
    release: str | None = None,
    baseline: str | PathLike[str] | None = None,
    same_cases: bool | None = None,
    name: str | None = None,
    title: str | None = None,
    authors: Texts | None = None,
    date: str | None = None,
    unit: Texts | None = None,
    model_noun: Texts | None = None,
    notes: str | None = None,
    model_card: str | Mapping[str, str] | None = None,
    preset: Preset | None = None,
    sections: Texts | None = None,
    measures: Texts | None = None,
    digits: int | None = None,
    names: Mapping[Label, str | Mapping[Label, str]] | None = None,
    words: Literal["general", "clinical", "credit", "judge", "ml"] | None = None,
    explain: bool | None = None,
    large_roc: bool | None = None,
    checklist: bool | None = None,
    templates: str | PathLike[str] | None = None,
) -> Evaluation:
    """Audit one model. Values are paired by position, and an option left at None has the config's default.

    Args:
        truth: Each row's real class. Without it, only the measures that need none are given.
        score: Each row's score. For several classes, a mapping or a data frame by class, or a matrix.
        raters: In place of `truth`, each rater's answers, as a mapping or a data frame. Their majority is the truth.
        scores: Another name for `score`.
        classes: The class of each column of a matrix of scores, such as `model.classes_`; 0 to K−1 by default.
        labels: Where a case can have several labels, their names. `truth`, `score` and `predicted` are then matrices
            of cases by labels, or data frames; `truth` and `predicted` may also hold each case's list of labels.
        predicted: Each row's predicted class.
        counts: A confusion matrix in place of rows, with the keys tp, fn, fp and tn, or by real and estimated class.
        positive: The positive class, or the classes that count as positive.
        negative: The classes that count as negative, or "rest".
        abstain: Answers in `predicted` that are no class, or "rest".
        extract: How to find the answer in the texts of `predicted`: "class", or a regular expression with one group.
        score_type: What the scores are.
        order: The levels of a group, or of "score", in order.
        direction: Which scores mean positive; "higher" by default.
        threshold: A number, "youden", "baseline", or a rule such as `{"sensitivity": 0.9}`.
        operating_points: Other thresholds to list, as numbers or rules; the usual targets by default.
        weight: Each row's sampling weight.
        count: How many identical rows each row stands for.
        cluster: Values that rows share if they are not independent, such as the patient.
        fold: Each row's fold of cross-validation.
        id: What identifies each case: one column, or several by name.
        run: Each row's seed or repeat. It needs `id` or `paired`.
        reader: Each row's reader, where all readers read the same cases. It needs `id` or `paired`.
        centre: Each row's hospital or study. Their results are pooled.
        followup: Each row's time of follow-up. `truth` then says whether that ended in the event. It needs `horizon`.
        horizon: The time by which an event makes a case positive.
        paired: True if every run has the same cases in the same order.
        where: The rows to keep: a mask, or values with a condition, as in `{"age": (ages, {"from": 18})}`.
        groups: Columns to break the results down by.
        cuts: The numbers at which to cut a group, as in `{"age": [40, 65]}`.
        intersections: Groups to cross as well, as in `[("age", "sex")]`.
        reference_levels: For a group, the level that ratios are taken against, as in `{"sex": "M"}`.
        adverse: True if being flagged does harm, so that impact ratios compare the shares that are not flagged.
        judge_impact: True leads with the groups, and makes a low impact ratio a finding even beside a truth.
        share_grades: True takes one model's grades as grades for the others too. One model has no use for it.
        min_group_size: Smaller levels are pooled; 10 by default.
        disclosure: "strict" also pools and thins until no subtraction gives results on fewer rows.
        slices: Columns to search for sets of rows on which the model does worse.
        features: Input variables to rank by information gain.
        categorical: The features or slices that are categories although they look like numbers.
        time: Each row's date. It needs `time_unit`.
        time_unit: The length of a period.
        datasets: Each row's data set. The result is that of the first, and has all of them in `.datasets`.
        dataset_order: The data sets to audit, in order; by default all, in the order in which they appear.
        apparent: The data sets on whose very rows the model was fitted.
        tune_on: The data set on which a threshold rule is fitted, to be held on the others.
        labelled: The data sets that have a truth, if not all do. False sets `truth` aside.
        missing: What a missing value does; "stop" by default.
        keep_labels: Labels such as NA that are real values, not missing ones.
        letter_case: Whether labels that differ only in letter case are one label.
        decimal: The decimal mark of numbers that are given as text.
        date_format: How dates that are given as text are written, such as "%d/%m/%Y".
        confidence: The level of every interval; 0.95 by default.
        intervals: "standard" uses published intervals and the bootstrap, wherever they cover; "robust" by default.
        resamples: How many resamples a bootstrap draws; 2,000 by default.
        auc_interval: The AUC's interval, whatever `intervals` is.
        rate_interval: The interval of proportions, whatever `intervals` is.
        prevalence: Prevalences at which to restate predictive values and net benefit.
        risks: The decision curve's range of thresholds, such as `(0.05, 0.5)`.
        bands: Another AUC scale: each band's name and lower bound; or "none".
        gates: Rules that the model must meet, such as "auc >= 0.8".
        watch: Rules written as gates are, which warn and leave `passed` alone.
        release: This evaluation's name among releases, such as "v1.10".
        baseline: An earlier report.json to measure change against, or a pattern such as "history/{release}.json".
        same_cases: False lets `change.` gates judge a baseline that was measured on other cases.
        name: The model's name; "Model" by default.
        title: The title of the notebook's view.
        authors: Its authors.
        date: Its date, printed as given.
        unit: What it calls a row: a noun, or a noun and its plural.
        model_noun: What it calls the model, such as assay, in the same way.
        notes: Markdown for its section "notes".
        model_card: Markdown for its section "model_card", whole or by heading.
        preset: The sections, measures, words and intervals that one field's readers expect.
        sections: Its sections, in order.
        measures: The columns of its main table.
        digits: How many decimals it prints.
        names: What it prints for a class, a column or a level, as in `{1: "Fraud", 0: "Genuine"}`.
        words: Which field's terms it uses.
        explain: False leaves out its teaching prose, and the formulas in cells.
        large_roc: False draws its ROC curves only in the overview, if that has them.
        checklist: Whether its section "checklist" has the table of TRIPOD+AI and STARD items.
        templates: A folder whose templates override its built-in ones.

    Raises:
        InputError: An option or a value is bad. A failed gate does not raise: see `Evaluation.passed`.

    Examples:
        >>> truth, score = [1, 1, 0, 0], [0.9, 0.4, 0.6, 0.1]
        >>> evaluate(truth, score).metrics["auc"].value
        0.75
        >>> result = evaluate(truth, score, groups={"age": [30, 50, 35, 70]}, cuts={"age": 40}, min_group_size=2)
        >>> [group.n for group in result.groups]
        [2, 2]
        >>> result = evaluate(truth, score, datasets=["dev", "test"] * 2, threshold=0.5, min_group_size=2)
        >>> result.dataset, result.datasets["test"].confusion.fn
        ('dev', 1)
    """
    arguments = Arguments(locals())  # first, while the parameters are the only locals
    try:
        arguments.sort()
        plan = plan_for_values(arguments.settings, arguments.model)
        audit = audit_plan(plan)
    except InputError as error:
        raise InputError(*map(arguments.columns.reworded, error.problems)) from None
    return Evaluation(audit.models[0], audit, plan)


def build(config: str | PathLike[str] | Mapping[str, object], output: str | PathLike[str] | None = None) -> Report:
    """Audit what a config describes.

    Args:
        config: The path of a YAML file, or a mapping with the same keys, in which `file` may be a data frame.
        output: The folder for the report. Without it, nothing is written.

    Raises:
        InputError: The config or an input is bad. A failed gate does not raise: see `Report.passed`.

    Examples:
        >>> columns = {"y": [1, 1, 0, 0], "p": [0.9, 0.4, 0.6, 0.1]}
        >>> report = build({"file": columns, "truth": "y", "models": [{"name": "Forest", "score": "p"}]})
        >>> report.models[0].metrics["auc"].value
        0.75
    """
    plan = load_mapping(config) if isinstance(config, Mapping) else load_file(Path(config))
    audit = audit_plan(plan) if output is None else build_report(plan, Path(output))
    return Report(audit, plan)
