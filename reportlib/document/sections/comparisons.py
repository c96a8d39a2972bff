"""Is one model really better? A difference that is not clear is never called no difference."""

from collections.abc import Iterator
from math import comb

from reportlib.document.blocks import Block, Cell, Figure, Table, paragraph
from reportlib.document.context import NOT_APPLICABLE, Context, count_cell, estimate_cell, heads, some, undefined_note
from reportlib.figures.charts import Forest, Panel
from reportlib.notation import joined, p_value, with_interval
from reportlib.results.audit import Comparison
from reportlib.results.model import ModelResult

MEASURES = {"auc": "AUC", "accuracy": "accuracy"}
MOST_DRAWN = 20


def comparisons(context: Context) -> Iterator[Block]:
    found, models = context.audit.comparisons, context.audit.models
    if len(models) < 2:
        return
    reference = context.audit.reference
    untested = (len(models) - 1 if reference else comb(len(models), 2)) - len(found)
    why = (
        "A paired test needs both models’ predictions of one outcome on the same cases, with the same weights; "
        "an unpaired one needs samples that are declared independent."
    )
    if not found:
        yield paragraph(f"The models stand side by side, with no test between them. {why}")
        return
    keys = [key for key in MEASURES if any(key in own.metrics for own in found)]
    text = f"Each model is compared with {reference}. " if reference else ""
    verdicts: dict[str, list[str]] = {}
    for key in keys:
        verdicts.setdefault(_verdict(context, key), []).append(MEASURES[key])
    text += " ".join(f"In {' and in '.join(measures)}, {verdict}." for verdict, measures in verdicts.items() if verdict)
    if any(_is_clear(context, own, key) is False for own in found for key in keys):
        text += " A difference that is not clear may still be real: its interval shows how large it could be."
    yield paragraph(text)
    drawn = found[:MOST_DRAWN]
    panels = [
        Panel(f"Difference in {MEASURES[key]}", {"ink": [own.metrics.get(key) for own in drawn]}, 0) for key in keys
    ]
    caption = (
        f"Differences between models, with {context.level} intervals. To the right of the dotted line, the first "
        "of the pair is ahead."
    )
    if len(found) > len(drawn):
        caption += f" The first {MOST_DRAWN} of {len(found)} pairs are drawn."
    alt = some(f"{_pair(own)}: {with_interval(own.metrics[keys[0]])}" for own in drawn if keys[0] in own.metrics)
    yield Figure(
        "comparisons",
        caption,
        f"Differences in {MEASURES[keys[0]]}. {alt}.",
        Forest([f"{own.a}\n− {own.b}" for own in drawn], panels, {}),
    )
    yield _table(
        context, keys, f"{untested} {'pair is' if untested == 1 else 'pairs are'} not tested. {why}" if untested else ""
    )


def _pair(own: Comparison) -> str:
    return f"{own.a} − {own.b}"


def _is_clear(context: Context, own: Comparison, key: str) -> bool | None:
    p = own.metrics[key].p_adjusted if key in own.metrics else None
    return None if p is None else p < 1 - context.audit.confidence


def _ordered(own: Comparison, key: str) -> tuple[str, str]:
    return (own.a, own.b) if (own.metrics[key].value or 0) > 0 else (own.b, own.a)


def _verdict(context: Context, key: str) -> str:
    tested = [own for own in context.audit.comparisons if _is_clear(context, own, key) is not None]
    ahead: dict[str, list[str]] = {}
    for own in tested:
        if _is_clear(context, own, key):
            winner, loser = _ordered(own, key)
            ahead.setdefault(winner, []).append(loser)
    clear = sum(map(len, ahead.values()))
    if not clear:
        return "these data show no clear difference" if tested else ""
    order = sorted({name for own in tested for name in (own.a, own.b)}, key=lambda name: -len(ahead.get(name, ())))
    if len(order) > 2 and [len(ahead.get(name, ())) for name in reversed(order)] == list(range(len(order))):
        return f"every difference is clear: {order[0]} leads, then {', then '.join(order[1:])}"
    if clear > 6:
        return f"{clear} of {len(tested)} differences are clear" if clear < len(tested) else "every difference is clear"
    claims = "; ".join(f"{winner} is clearly ahead of {joined(losers)}" for winner, losers in ahead.items())
    rest = len(tested) - clear
    unclear = f"; the other {'difference is' if rest == 1 else f'{rest} differences are'} not clear" if rest else ""
    return claims + unclear


def standing(context: Context, model: ModelResult, key: str) -> str:
    """Whether the tests bear out the lead of the model with the highest value."""
    rivals = [own.name for own in context.audit.models if own is not model and key in own.metrics]
    beaten: list[str] = []
    close: list[str] = []
    for own in context.audit.comparisons:
        if model.name in (own.a, own.b) and (clear := _is_clear(context, own, key)) is not None:
            is_ahead = clear and _ordered(own, key)[0] == model.name
            (beaten if is_ahead else close).append(own.b if own.a == model.name else own.a)

    def named(names: list[str]) -> str:
        return joined(names) if len(names) <= 3 else f"{len(names)} other models"

    parts = [f"is clearly ahead of {named(beaten)}"] if beaten else []
    parts += [f"cannot be told apart from {named(close)} on these data"] if close else []
    if untested := [name for name in rivals if name not in beaten + close]:
        parts.append(f"was not tested against {named(untested)}")
    return f"In {MEASURES[key]} it {joined(parts, 'but' if beaten else 'and')}." if parts else ""


def _table(context: Context, keys: list[str], note: str) -> Table:
    found = context.audit.comparisons
    rows = []
    for own in found:
        row = [Cell(_pair(own)), count_cell(own.n)]
        for key in keys:
            estimate = own.metrics.get(key)
            tone = "strong" if _is_clear(context, own, key) else ""
            p = Cell(p_value(estimate.p_adjusted), align="right", tone=tone) if estimate else NOT_APPLICABLE
            row += [estimate_cell(estimate, signed=True), p]
        rows.append(row)
    paired = found[0].paired
    tests = {"auc": "DeLong’s test", "accuracy": "the exact McNemar test" if paired else "a chi-squared test"}
    caption = f"{'Paired' if paired else 'Unpaired'} differences, with {context.level} intervals: "
    caption += joined([f"{MEASURES[key]} by {tests[key]}" for key in keys]) + "."
    notes = ["The p-values are Holm-adjusted over the pairs; the intervals are not." if len(found) > 1 else ""]
    if any(model.cross_validated for model in context.audit.models):
        notes.append("Accuracy is compared at the thresholds as tuned, which flatters a tuned model.")
    notes.append(undefined_note((_pair(own), own.metrics.get("auc")) for own in found))
    if any((auc := own.metrics.get("auc")) and auc.value is not None and auc.p is None for own in found):
        notes.append("A p-value is undefined where the difference has no variance to test it against.")
    top = [Cell(span=2), *(Cell(MEASURES[key].replace("acc", "Acc"), align="center", span=2) for key in keys)]
    head = [top, *heads("Pair", "n", *["Difference", "p"] * len(keys))]
    return Table("comparisons", caption, head, rows, note=" ".join(filter(None, [*notes, note])))
