"""What every section reads: the results, the config, and the models sorted by task."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

from reportlib.config.gates import Gate
from reportlib.config.load import Plan
from reportlib.config.schema import Config
from reportlib.config.sections import SECTIONS
from reportlib.document.drawn import Drawn, drawn_of
from reportlib.document.nouns import MODEL, ROW, Noun, wording_with
from reportlib.document.vocabulary import VOCABULARIES, Vocabulary
from reportlib.document.wording import restated
from reportlib.document.wording.rules import describe_rule
from reportlib.errors import counted
from reportlib.metrics import METRICS, SCORECARD_METRICS, band_of
from reportlib.notation import USUAL_DECIMALS, printing_with, stated_percent
from reportlib.results.audit import StatedAudit, StatedFinding
from reportlib.results.findings import Finding, NoBetterThanMajority
from reportlib.results.model import ModelResult, TaskKind
from reportlib.results.performance import Performance

MOST_IN_AN_ABSTRACT = 4  # models; more would push the main table off the first page


@dataclass(frozen=True)
class Context:
    """One report's results and settings."""

    stored: StatedAudit  # as report.json has it
    plan: Plan

    @cached_property
    def audit(self) -> StatedAudit:
        """The results under the names, and with the decimals, that are to be printed."""
        audit = self.stored
        is_renamed = bool(self.config.names or audit.apparent)
        if is_renamed:
            from reportlib.document.naming import with_names

            audit = with_names(audit, self.plan)
        if is_renamed or self.config.digits or self.nouns != (MODEL, ROW):
            with self.printing():
                audit = restated(audit)
        # Readers expect each model minus the reference, wherever the config lists that.
        pairs = [pair.reversed() if pair.a == audit.reference else pair for pair in audit.comparisons]
        return replace(audit, comparisons=tuple(pairs))

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Within this, text has the config's decimals and nouns."""
        with printing_with(self.config.digits), wording_with(*self.nouns):
            yield

    @cached_property
    def nouns(self) -> tuple[Noun, Noun]:
        """What the config calls a model and a row."""
        return Noun.of(self.config.model_noun), Noun.of(self.config.unit)

    def named(self, stored: str) -> str:
        """What to print for a column or an answer in the config. Those in `audit` already have their names."""
        if not self.config.names:
            return stored
        from reportlib.document.naming import printed_name

        return printed_name(stored, self.config.names)

    @property
    def config(self) -> Config:
        """The config as the user wrote it."""
        return self.plan.config

    @property
    def words(self) -> Vocabulary:
        """The terms of the readers' field."""
        return VOCABULARIES[self.config.words]

    @property
    def explains(self) -> bool:
        """Whether to teach what a measure or a figure means."""
        return self.config.explain

    @cached_property
    def binary(self) -> list[ModelResult]:
        """The models of two classes."""
        return [model for model in self.audit.models if is_binary(model)]

    @cached_property
    def several(self) -> list[ModelResult]:
        """The models of several classes."""
        return [model for model in self.labelled if model.task is TaskKind.SEVERAL_CLASSES]

    @cached_property
    def labelled(self) -> list[ModelResult]:
        """The results on rows with a truth."""
        return [model for model in self.audit.models if is_labelled(model)]

    @cached_property
    def unlabelled(self) -> list[ModelResult]:
        """The results on rows with none."""
        return [model for model in self.audit.models if not is_labelled(model)]

    @cached_property
    def findings(self) -> list[StatedFinding]:
        """Those that are worth a reader's time. report.json has them all."""
        news = [stated for stated in self.audit.findings if stated.finding.is_news]
        if self.words.for_a_journal:  # which judges no model of two classes by its accuracy
            return [stated for stated in news if not (self.binary and _is_only_about_accuracy(stated.finding))]
        return news

    @property
    def is_grid(self) -> bool:
        """Whether each model has results on several data sets."""
        return len(self.audit.datasets) > 1

    @property
    def is_multilabel(self) -> bool:
        """Whether a case can have several labels. That holds for every model of a report, or for none."""
        return any(model.task is TaskKind.MULTILABEL for model in self.audit.models)

    @property
    def has_abstract(self) -> bool:
        """Whether the summary opens with each model's results, as in a journal, and not with the leader."""
        is_brief = len(self.binary) == len(self.labelled) and 0 < len(by_model(self.binary)) <= MOST_IN_AN_ABSTRACT
        return self.words.for_a_journal and is_brief

    def label(self, model: ModelResult) -> str:
        """The model's name, with its data set where there are several."""
        return str(model.key) if self.is_grid else model.name

    def on_dataset(self, model: ModelResult) -> str:
        """Such as " on External", to follow a caption's subject. It is empty unless there are several data sets."""
        return f" on {model.dataset}" if self.is_grid else ""

    @cached_property
    def with_curves(self) -> list[ModelResult]:
        """The models of two classes that have scores, and rows of both classes."""
        return [model for model in self.binary if model.curve]

    @property
    def level(self) -> str:
        """What stands before the word "interval", such as: 95%."""
        level = stated_percent(self.audit.confidence)
        return f"{level} confidence" if self.words.for_a_journal else level

    @property
    def fine_digits(self) -> int | None:
        """The decimals of numbers near 0, such as a net benefit, for which a journal's usual two are too few."""
        digits = self.config.digits
        return max(digits, USUAL_DECIMALS) if digits and self.words.for_a_journal else digits

    @property
    def unit(self) -> str:
        """What one row is, such as: pillar."""
        return self.config.unit[0]

    @property
    def units(self) -> str:
        """The plural of `unit`."""
        _, row = self.nouns
        return row.plural

    @property
    def answered_units(self) -> str:
        """Such as: answered pillars."""
        return "determinate results" if self.words.for_a_journal else f"answered {self.units}"

    def count(self, count: int, adjective: str = "") -> str:
        """Such as: 12 positive pillars."""
        prefix = f"{adjective} " if adjective else ""
        return counted(count, prefix + self.unit, prefix + self.units)

    @property
    def least_size(self) -> str:
        """The fewest rows for which results are shown, such as: 10 pillars."""
        return self.count(self.config.min_group_size)

    def rule(self, gate: Gate) -> str:
        """What a gate asks, as a clause."""
        return describe_rule(
            gate,
            self.words,
            self.level,
            self.units,
            is_adverse=bool(self.config.adverse),
            has_labels=self.is_multilabel,
        )

    def wants(self, key: str) -> bool:
        """Whether to show a measure of two classes: the readers' field uses it, or the config names it."""
        return key not in self.words.unused or key in self.gated or key in (self.config.measures or ())

    def measures_in(self, families: Collection[str], models: Sequence[ModelResult]) -> list[str]:
        """The measures of these families that are wanted, and that any of these models of one task has."""
        keys = [key for key, metric in METRICS.items() if metric.family in families]
        keys = present(keys, models)
        return list(filter(self.wants, keys)) if is_binary(models[0]) else keys

    @cached_property
    def gated(self) -> set[str]:
        """The measures that any gate names."""
        return {gate.metric for cell in self.plan.cells for gate in cell.model.gates}

    def shows(self, *sections: str) -> bool:
        """Whether the config asks for any of these sections."""
        return any(name in self.sections for name in sections)

    @cached_property
    def sections(self) -> Sequence[str]:
        """The names of the sections to write. Four are there only if the config shows a wish for them."""
        if self.config.sections:
            return self.config.sections
        named = self.gated.union(self.config.measures or ())
        is_wanted = {"checklist": self.config.checklist, "gains": not named.isdisjoint(SCORECARD_METRICS)}
        is_wanted["gates"] = False  # the summary tells of those that failed
        is_wanted["characteristics"] = False
        return [name for name in SECTIONS if is_wanted.get(name, True)]

    def style(self, model: ModelResult) -> int:
        """The number of the model's colour and marker, which is the same in every table and chart."""
        return self._styles[model.name]

    @cached_property
    def _styles(self) -> dict[str, int]:
        """Of many models, those that are drawn come first, so that no two of them share a colour."""
        drawn = {model.name for model in self.drawn(self.audit.models).models}
        names = sorted(by_model(self.audit.models), key=lambda name: name not in drawn)
        return {name: index for index, name in enumerate(names)}

    def drawn(self, models: Sequence[ModelResult]) -> Drawn:
        """Those of these results that a figure has room for."""
        return drawn_of(models, self.audit.reference)

    def narrowed_to(self, drawn: Drawn) -> "Context":
        """As if the report had no other results, for what draws every result that it finds."""
        if not drawn.remark:
            return self
        narrowed = replace(self)
        # The printed names and the colours stay those of the whole report.
        vars(narrowed).update(audit=replace(self.audit, models=tuple(drawn.models)), _styles=self._styles)
        return narrowed

    def edges(self, key: str) -> Collection[float]:
        """The values that rounding this measure must not cross."""
        return self.audit.bands.values() if key == "auc" else ()

    def band_span(self, performance: Performance) -> str:
        """The bands that the AUC's interval reaches, if they are several."""
        auc = performance.metrics["auc"]
        low, high = (band_of(bound, dict(self.audit.bands)) for bound in (auc.low, auc.high))
        return "" if low == high else f"{low} to {high}"


def _is_only_about_accuracy(finding: Finding) -> bool:
    return isinstance(finding, NoBetterThanMajority) and finding.beats_chance


def is_binary(model: ModelResult) -> bool:
    """Whether the model tells two classes apart, on rows with a truth."""
    return model.task is TaskKind.TWO_CLASSES and model.labelled


def is_plain_result(context: Context, model: ModelResult) -> bool:
    """Whether it goes without saying how the calls were made: to a journal's readers, a test simply has results."""
    return context.words.for_a_journal and model.threshold_rule.kind == "labels" and not model.has_auc


def is_labelled(model: ModelResult) -> bool:
    """Whether the rows have a truth."""
    return model.labelled


def present(keys: Iterable[str], models: Sequence[ModelResult]) -> list[str]:
    """Those of the measures that any of the models has."""
    return [key for key in keys if any(key in model.metrics for model in models)]


def having(results: Sequence[ModelResult], key: str) -> list[ModelResult]:
    """The results in which this measure is defined."""
    return [model for model in results if key in model.metrics and model.reported_metrics[key].value is not None]


def by_task(models: Iterable[ModelResult]) -> list[list[ModelResult]]:
    """The labelled results in lists that can share a table: of two classes, then of several. None is empty."""
    labelled = [model for model in models if is_labelled(model)]
    binary = [model for model in labelled if is_binary(model)]
    several = [model for model in labelled if not is_binary(model)]
    return [alike for alike in (binary, several) if alike]


def by_dataset(models: Iterable[ModelResult]) -> dict[str, list[ModelResult]]:
    """The results on each data set that has any, in order."""
    found: dict[str, list[ModelResult]] = {}
    for model in models:
        found.setdefault(model.dataset or "", []).append(model)
    return found


def by_model(models: Iterable[ModelResult]) -> dict[str, list[ModelResult]]:
    """Each model's results, in the order of the data sets."""
    found: dict[str, list[ModelResult]] = {}
    for model in models:
        found.setdefault(model.name, []).append(model)
    return found
