"""The first screen: which model, how good, how sure, and what is wrong."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Block, Cell, Heading, Paragraph, Table, bold, bullets, paragraph
from reportlib.document.context import (
    NOT_APPLICABLE,
    Context,
    class_words,
    cut_phrase,
    heads,
    rule_phrase,
    undefined_in,
)
from reportlib.document.sections.comparisons import standing
from reportlib.document.wording.conditions import describe_conditions
from reportlib.metrics import METRICS
from reportlib.notation import interval, joined, number, percent, point
from reportlib.results.audit import StatedFinding
from reportlib.results.model import ModelResult
from reportlib.results.performance import Performance

BINARY_COLUMNS = {"tpr": "Sensitivity", "tnr": "Specificity", "ppv": "Precision", "accuracy": "Accuracy"}
SEVERAL_COLUMNS = {key: METRICS[key].name for key in ("accuracy", "balanced_accuracy", "macro_f1", "mcc")}
MOST_ALIKE = 2  # findings that are each spelled out
CHANGE_COLUMNS = ("auc", "tpr", "fpr", "ppv", "accuracy")


def summary(context: Context) -> Iterator[Block]:
    audit = context.audit
    if audit.models:
        yield _lead(context)
    verdict = list(_gates(context)) if audit.gates else []
    yield from verdict[:1]
    if context.binary:
        yield _table(context, context.binary, BINARY_COLUMNS)
    if context.several:
        yield _table(context, context.several, SEVERAL_COLUMNS)
    if verdict[1:]:
        yield from (Heading("Failed gates", 2), *verdict[1:])
    if audit.changes:
        yield _changes(context)
    if audit.findings:
        yield Heading("Findings", 2)
        yield bullets(list(_findings(audit.findings, len(audit.models) > 1)), role="findings")


def failed_gates(context: Context) -> Iterator[Block]:
    """For a report without its summary, which must not hide them."""
    if not context.audit.passed:
        yield Heading("Failed gates")
        yield from _gates(context)


def _findings(findings: Sequence[StatedFinding], name_models: bool) -> Iterator[Paragraph]:
    """A finding that many models share, but for its numbers, is spelled out once."""
    by_gist: dict[tuple[object, ...], list[StatedFinding]] = {}
    for finding in findings:
        by_gist.setdefault(finding.finding.gist, []).append(finding)
    for alike in by_gist.values():
        if len(alike) > MOST_ALIKE and alike[0].model:
            others = joined([other.model or "" for other in alike[1:]])
            yield _finding(alike[0], name_models, f" The same finding is raised for {others}.")
        else:
            yield from (_finding(finding, name_models) for finding in alike)


def _finding(finding: StatedFinding, name_models: bool, more: str = "") -> Paragraph:
    label = finding.severity.capitalize()
    if finding.model and name_models:
        label += f", {finding.model}"
    return paragraph(bold(f"{label}."), f" {finding.message}{more}", role=finding.severity)


def _conditions(models: Sequence[ModelResult]) -> str:
    """Which rows were audited, if not all."""
    with_rows = [model for model in models if model.rows]
    shared = [
        condition
        for condition in (with_rows[0].conditions if with_rows else ())
        if all(condition in model.conditions for model in with_rows)
    ]
    sentences = [f"Only rows where {describe_conditions(shared)} are audited."] if shared else []
    for model in with_rows:
        particular = [condition for condition in model.conditions if condition not in shared]
        if particular:
            sentences.append(f"For {model.name}, {describe_conditions(particular)}.")
    return " ".join(sentences)


def leader(models: Sequence[ModelResult]) -> tuple[ModelResult, str]:
    """The model with the highest AUC or, if none has one, the highest accuracy."""
    scored = [model for model in models if model.band]
    key = "auc" if scored else "accuracy"
    return max(scored or models, key=lambda model: model.reported_metrics[key].value or 0), key


def _lead(context: Context) -> Paragraph:
    models = context.audit.models
    model, key = leader(models)
    estimate = model.reported_metrics[key]
    value = f"{point(estimate, context.edges(key))} ({context.level} interval {interval(estimate, context.edges(key))})"
    rivals = [own.reported_metrics[key].value for own in models if own is not model and key in own.metrics]
    measure = "accuracy" if key == "accuracy" else "mean AUC" if model.classes else "AUC"
    if rivals:
        claim = f"{'shares' if estimate.value in rivals else 'has'} the highest {measure} here, {value}"
    else:
        claim = f"has {'a' if measure[0] == 'm' else 'an'} {measure} of {value}"
    if model.band:
        span = context.band_span(model)
        claim += f", in the band {model.band}" + (f", though the interval spans {span}" if span else "")
    sentences = f" {claim}.", standing(context, model, key), _outcome(context, model)
    return paragraph(bold(model.name), " ".join(filter(None, sentences)), role="lead")


def _outcome(context: Context, model: ModelResult) -> str:
    def of_all(key: str, own: Performance, verb: str, kind: str = "") -> str:
        rate = own.reported_metrics[key]
        if rate.value is None:
            return ""
        if model.weighted:
            return f"it {verb} {percent(rate.value)} of the {kind}{context.units}"
        return (
            f"it {verb} {round(rate.numerator or 0):,} of {context.of(round(rate.denominator or 0), kind)} "
            f"({percent(rate.value)})"
        )

    if model.classes:
        weakest = min((own for own in model.classes if own.positives), key=lambda own: own.metrics["tpr"].value or 0)
        text = of_all("accuracy", model, "rightly classed") + ". In the class with the lowest recall, "
        text += of_all("tpr", weakest, "found", f"“{weakest.name}” ")
    else:
        positive, negative = class_words(model)
        parts = of_all("fnr", model, "missed", f"{positive} "), of_all("fpr", model, "wrongly flagged", f"{negative} ")
        text = ", and ".join(filter(None, parts))
    text = "by weight, " * model.weighted + "with its threshold cross-validated, " * bool(model.cross_validated) + text
    return f"{text[0].upper()}{text[1:]}."


def _gates(context: Context) -> Iterator[Block]:
    gates = context.audit.gates
    failed = [gate for gate in gates if not gate.passed]
    if not failed:
        by_rule: dict[str, list[str]] = {}
        for gate in gates:
            by_rule.setdefault(_typeset(gate.rule), []).append(gate.model)
        everyone = len(context.audit.models)
        rules = "; ".join(
            rule + ("" if len(names) == everyone else f" for {joined(names)}") for rule, names in by_rule.items()
        )
        yield paragraph(
            bold("The gate passed" if len(gates) == 1 else "All gates passed"), f": {rules}.", role="passed"
        )
        return
    yield paragraph(
        bold(f"{len(failed)} of {len(gates)} gates failed." if gates[1:] else "The gate failed."), role="failed"
    )
    yield bullets([paragraph(f"{gate.model}: {gate.message} (the rule is {_typeset(gate.rule)}).") for gate in failed])


def _typeset(rule: str) -> str:
    return rule.replace(">=", "≥").replace("<=", "≤")


def _table(context: Context, models: Sequence[ModelResult], columns: dict[str, str]) -> Table:
    with_auc = any("auc" in model.metrics for model in models)
    same_rows = len({(model.n, model.positives, model.positive) for model in models}) == 1
    rows = []
    for model in models:
        notes = [] if same_rows else [f"n = {model.n:,}"]
        if model.cross_validated or model.threshold is not None:
            notes.append(cut_phrase(model) + ", tuned*" * bool(model.cross_validated))
        row = [context.name_cell(model, *(["; ".join(notes)] if notes else []))]
        if with_auc:
            row += [
                context.cell(model, "auc"),
                Cell(model.band or NOT_APPLICABLE.text, align="center", tone="strong" if model.band else ""),
            ]
        rows.append(row + [context.cell(model, key) for key in columns])
    first = models[0]
    caption = f"Results on {context.of(first.n)}" if same_rows else "Results"
    if same_rows and not first.classes:
        word = class_words(first)[0]
        caption += f" ({first.positives:,} {word}{'' if word == 'positive' else ', the positive class'})"
    notes = [undefined_in(((model.name if len(models) > 1 else "", model) for model in models), ["auc", *columns])]
    notes.append(_conditions(models))
    if rules := list(dict.fromkeys(rule_phrase(model.threshold_rule) for model in models if model.cross_validated)):
        honest = "The rates here are cross-validated, so they may differ from the confusion matrix’s."
        notes.insert(0, f"* Tuned on these data for {joined(rules, 'or')}. {honest}")
    return Table(
        "summary",
        f"{caption}, with {context.level} intervals.",
        heads("Model", *(["Mean AUC" if first.classes else "AUC", "^Band"] if with_auc else []), *columns.values()),
        rows,
        note=" ".join(filter(None, notes)),
    )


def _changes(context: Context) -> Table:
    changes = {(own.model, own.metric): own for own in context.audit.changes}
    keys = [key for key in CHANGE_COLUMNS if any(metric == key for _, metric in changes)]
    rows = []
    for model in context.audit.models:
        cut = changes.get((model.name, "threshold"))
        moved = [f"threshold {cut.baseline:.4g} then, {cut.value:.4g} now"] if cut and cut.change else []
        rows_then = changes[model.name, "n"].baseline
        if rows_then is None:
            moved.append("not in the baseline")
        elif rows_then != model.n:
            moved.append(f"n = {rows_then:,} then, {model.n:,} now")
        row = [context.name_cell(model, *moved)]
        for own in (changes.get((model.name, key)) for key in keys):
            if own is None or own.change is None:
                row.append(NOT_APPLICABLE)
            else:
                row.append(Cell(number(own.change, signed=True), (f"from {number(own.baseline)}",), "right"))
        rows.append(row)
    caption = "Change from the baseline report. These differences are not tested."
    note = (
        "A dash marks a value that one of the two reports lacks." if any(NOT_APPLICABLE in row for row in rows) else ""
    )
    return Table("changes", caption, heads("Model", *(METRICS[key].short for key in keys)), rows, note=note)
