"""The opening for a journal: each model's discrimination, calibration and rates, with intervals and with no winner."""

from collections.abc import Iterator, Sequence

from reportlib.document.blocks import Paragraph, bold, paragraph
from reportlib.document.context import Context, by_model, having
from reportlib.document.phrases import capitalised, range_of, runs_note, sentences, threshold_phrase
from reportlib.document.vocabulary import ABBREVIATIONS
from reportlib.notation import joined, with_interval
from reportlib.results.model import ModelResult
from reportlib.results.records import measured

AUC = {"auc": "the AUC"}
CALIBRATION = {"observed_expected": "the observed-to-expected ratio", "calibration_slope": "the calibration slope"}
RATES = {"tpr": "sensitivity", "tnr": "specificity"}


def abstract(context: Context) -> Iterator[Paragraph]:
    """A paragraph for each model."""
    for name, results in by_model(context.binary).items():
        first, others = _parted(context, results)
        if others:  # they are what tests a model, so all but the AUC on the first ones is left to the table
            place = f"on {others[0].dataset}" if len(others) == 1 else f"on the {len(others)} other data sets"
            of_scores = _values(others, AUC | CALIBRATION)
            parts = [
                _sentence(_on(first), _values(first, AUC)),
                _sentence(place, of_scores),
                _sentence("there" if of_scores else place, _at_threshold(others), _values(others, RATES)),
            ]
        else:
            parts = [
                _sentence(context.on_dataset(results[0]).strip(), _values(results, AUC | CALIBRATION)),
                _sentence(_at_threshold(results), _values(results, RATES)),
            ]
        stated = measured(results, [*AUC, *CALIBRATION, *RATES])
        yield paragraph(bold(f"{name}."), f" {sentences(*parts)}", role="lead", records=stated)
    key = f"Brackets hold {context.interval}s."
    if context.with_curves:
        key += f" AUC, {ABBREVIATIONS['AUC']}."
    yield paragraph(sentences(key, runs_note(context.binary)), role="small")


def _parted(context: Context, results: list[ModelResult]) -> tuple[list[ModelResult], list[ModelResult]]:
    """The apparent results, wherever they are listed, or else the first; and the others."""
    apparent = [model for model in results if model.dataset in context.audit.apparent]
    if 0 < len(apparent) < len(results):
        return apparent, [model for model in results if model.dataset not in context.audit.apparent]
    return results[:1], results[1:]


def _on(results: Sequence[ModelResult]) -> str:
    return f"on {joined([model.dataset or '' for model in results])}"


def _sentence(*clauses: str) -> str:
    """The last clause after those that set its scene. Without it there is nothing to say."""
    return f"{capitalised(', '.join(filter(None, clauses)))}." if clauses[-1] else ""


def _at_threshold(results: Sequence[ModelResult]) -> str:
    model = results[0]
    if model.threshold is None:
        return ""
    if any(result.cross_validated for result in results):
        return f"at {threshold_phrase(model)}, with its tuning cross-validated"
    return f"at {threshold_phrase(model)}"


def _values(results: Sequence[ModelResult], names: dict[str, str]) -> str:
    """Such as: sensitivity is 0.9 (0.8 to 1) and specificity 0.7 (0.6 to 0.8)."""
    clauses, last_verb = [], ""
    for key, name in names.items():
        defined = having(results, key)
        if defined:
            verb, value = _predicate(defined, key)
            subject = name if verb == last_verb else f"{name} {verb}"
            clauses.append(f"{subject} {value}{_where(defined, results)}")
            last_verb = verb
    return joined(clauses)


def _where(defined: Sequence[ModelResult], results: Sequence[ModelResult]) -> str:
    """A data set of one class lacks some measures."""
    return "" if len(defined) == len(results) else f" {_on(defined)}"


def _predicate(results: Sequence[ModelResult], key: str) -> tuple[str, str]:
    """A verb, and one result's value or the range of several, which must not pass for a confidence interval."""
    if len(results) == 1:
        return "is", with_interval(results[0].reported_metrics[key])
    values = range_of(results, key)
    return ("ranges", values) if " to " in values else ("is", values)
