"""Each model's confusion matrix: estimated condition in the rows, real condition in the columns."""

from collections.abc import Iterator

from reportlib.document.blocks import Block, Cell, Explorer, Heading, Table, paragraph
from reportlib.document.context import Context, count_cell, decision_phrase, heads, undefined_in, undefined_note
from reportlib.metrics import METRICS
from reportlib.notation import amount, exact, interval, number
from reportlib.results.model import ModelResult

CELL_NAMES = {
    "tp": "true positive",
    "fp": "false positive (Type I error)",
    "fn": "false negative (Type II error)",
    "tn": "true negative",
}
RATE_NAMES = {
    "tpr": "TPR, sensitivity, recall",
    "fpr": "FPR, fall-out",
    "fnr": "FNR, miss rate",
    "tnr": "TNR, specificity",
}
MOST_CLASSES = 12
MOST_CONFUSIONS = 20


def matrices(context: Context) -> Iterator[Block]:
    if context.binary:
        yield paragraph(
            "Each rate stands under the real class that is its denominator. TPR and FNR share the real positives "
            "and add up to 1; FPR and TNR share the real negatives and add up to 1."
        )
    for model in context.audit.models:
        if len(context.audit.models) > 1:
            yield Heading(model.name, 2)
        if model.classes:
            yield _several(context, model) if len(model.classes) <= MOST_CLASSES else _confusions(model)
            yield _by_class(context, model)
        else:
            yield _two(context, model)
            if model.explorer:
                yield _explorer(context, model)


def _two(context: Context, model: ModelResult) -> Table:
    def count(key: str) -> Cell:
        tone = "right" if key[0] == "t" else "wrong"
        return Cell(amount(getattr(model.confusion, key)), (CELL_NAMES[key],), "center", tone=tone, slot=key)

    def rate(key: str) -> Cell:
        own = model.metrics[key]
        sum_text = (
            f"{METRICS[key].formula} = {amount(own.numerator or 0)}/{amount(own.denominator or 0)} = "
            f"{number(own.value)}"
        )
        bounds = (f"{context.level} interval {interval(own)}",) if own.value is not None else ()
        return Cell(RATE_NAMES[key], (sum_text, *bounds), "center", slot=key)

    positive, negative = model.positive or "", model.negative or ""
    head = [
        [Cell(), Cell("Real condition", align="center", span=2)],
        [Cell("Estimated condition"), Cell(positive, align="center"), Cell(negative, align="center")],
    ]
    rows = [[Cell(positive), count("tp"), count("fp")], [Cell(negative), count("fn"), count("tn")]]
    foot = [[Cell(), rate("tpr"), rate("fpr")], [Cell(), rate("fnr"), rate("tnr")]]
    caption = f"Confusion matrix of {model.name}, from {decision_phrase(model)}. The positive class is “{positive}”."
    notes = ["The cells are sums of weights." if model.weighted else ""]
    notes.append(undefined_note((METRICS[key].short, model.metrics[key]) for key in RATE_NAMES))
    if honest := model.cross_validated:
        tpr, fpr = (number(honest.metrics[key].value) for key in ("tpr", "fpr"))
        notes.append(f"These counts are at the tuned threshold. Cross-validated, TPR is {tpr} and FPR {fpr}.")
    return Table(f"matrix {model.name}", caption, head, rows, foot, " ".join(filter(None, notes)))


def _explorer(context: Context, model: ModelResult) -> Explorer:
    stops = model.explorer
    assert stops
    data = {
        "sign": "≤" if model.direction == "lower" else "≥",
        "thresholds": [*map(exact, stops.thresholds)],
        "tp": [int(mass) if mass % 1 == 0 else mass for mass in stops.tp],
        "fp": [int(mass) if mass % 1 == 0 else mass for mass in stops.fp],
        "start": stops.start,
    }
    return Explorer(context.style(model), data)


def _several(context: Context, model: ModelResult) -> Table:
    assert model.matrix
    names = list(model.matrix)
    head = [
        [Cell(), Cell("Real condition", align="center", span=len(names))],
        [Cell("Estimated condition"), *(Cell(name, align="right") for name in names)],
    ]
    rows = [
        [
            Cell(estimated),
            *(
                Cell(amount(model.matrix[real][estimated]), align="right", tone="right" if real == estimated else "")
                for real in names
            ),
        ]
        for estimated in names
    ]
    foot = [[Cell("Recall"), *(Cell(number(own.metrics["tpr"].value), align="right") for own in model.classes)]]
    note = "The cells are sums of weights." if model.weighted else ""
    return Table(
        f"matrix {model.name}",
        f"Confusion matrix of {model.name}, from {decision_phrase(model)}.",
        head,
        rows,
        foot,
        note,
    )


def _confusions(model: ModelResult) -> Table:
    assert model.matrix
    wrong = [
        (mass, real, estimated)
        for real, row in model.matrix.items()
        for estimated, mass in row.items()
        if mass and real != estimated
    ]
    wrong.sort(key=lambda entry: -entry[0])
    rows = [[Cell(estimated), Cell(real), count_cell(mass)] for mass, real, estimated in wrong[:MOST_CONFUSIONS]]
    caption = f"The commonest confusions of {model.name}, from {decision_phrase(model)}."
    note = f"With {len(model.matrix)} classes the whole matrix is too wide to print. It is in report.json."
    return Table(
        f"matrix {model.name}",
        caption,
        heads("Estimated condition", "<Real condition", "Count"),
        rows or [[Cell("None", span=3)]],
        note=note,
    )


def _by_class(context: Context, model: ModelResult) -> Table:
    keys = ["tpr", "tnr", "ppv"]
    with_auc = "auc" in model.metrics
    rows = []
    for own in model.classes:
        ranking = [context.cell(own, "auc"), Cell(own.band or "–", align="center")] if with_auc else []
        rows.append([Cell(own.name), count_cell(own.positives), *ranking, *(context.cell(own, key) for key in keys)])
    head = heads("Class", "n", *(["AUC", "^Band"] if with_auc else []), "Recall", "Specificity", "Precision")
    caption = f"{model.name}: each class against the rest, with {context.level} intervals."
    note = undefined_in(((f"“{own.name}”", own) for own in model.classes), ["auc", *keys])
    return Table(f"classes {model.name}", caption, head, rows, note=note, folded=len(rows) > MOST_CLASSES)
