"""What every section reads: the results, the config, and the models sorted by task."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import takewhile
from typing import TypeVar

from reportlib.config.load import Plan
from reportlib.config.schema import Config
from reportlib.config.sections import SECTIONS
from reportlib.document.drawn import Drawn, drawn_of, featured
from reportlib.document.layout import FEW, MOST_ROWS
from reportlib.document.naming import positives_not_in_truth, printed_name, with_names
from reportlib.document.picking import by_dataset, by_model, by_task, is_binary, present
from reportlib.document.vocabulary import OF_A_CLASS, VOCABULARIES, Noun, Vocabulary, vocabulary, writing_in
from reportlib.document.wording import restated
from reportlib.errors import counted
from reportlib.metrics import METRICS, RATIO_NAMES, SCORECARD_METRICS, band_of
from reportlib.notation import joined_few, printing_with, stated_percent
from reportlib.results.audit import Comparison, Placing, StatedAudit
from reportlib.results.claims import Claim
from reportlib.results.model import Key, ModelResult, TaskKind
from reportlib.results.performance import Performance
from reportlib.results.profiles import COMPANIONS, PROFILES
from reportlib.results.records import PLAIN_ROLES, By, Record, Role
from reportlib.stats.drift import LARGE_PSI, NOTABLE_PSI
from reportlib.stats.gaps import FOUR_FIFTHS
from reportlib.stats.multiclass import TOP_RANKS

Kind = TypeVar("Kind", bound=Claim)


@dataclass(frozen=True)
class Context:
    stored: StatedAudit  # as report.json has it
    plan: Plan

    @cached_property
    def audit(self) -> StatedAudit:
        """The results under the names, and with the decimals, that are to be printed."""
        audit = self.stored
        is_renamed = bool(self.config.names or positives_not_in_truth(audit))
        if is_renamed:
            audit = with_names(audit, self.plan)
        if is_renamed or self.config.digits or self.words != VOCABULARIES["general"]:
            with self.printing():
                audit = restated(audit)
        return replace(audit, comparisons=_as_readers_expect(audit))

    @contextmanager
    def printing(self) -> Iterator[None]:
        """Within this, text has the config's decimals, nouns and words."""
        with printing_with(self.config.digits), writing_in(self.words):
            yield

    def named(self, stored: str) -> str:
        """What to print for a column or an answer in the config. Those in `audit` already have their names."""
        return printed_name(stored, self.config.names) if self.config.names else stored

    @property
    def config(self) -> Config:
        return self.plan.config

    @cached_property
    def words(self) -> Vocabulary:
        """The terms of the readers' field, with the config's nouns."""
        words = vocabulary(self.config.words, self.config.adverse)
        return words._replace(model=Noun.of(self.config.model_noun), row=Noun.of(self.config.unit))

    @property
    def explains(self) -> bool:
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
        return [model for model in self.audit.models if model.labelled]

    @cached_property
    def unlabelled(self) -> list[ModelResult]:
        """The results on rows with none."""
        return [model for model in self.audit.models if not model.labelled]

    def claims(self, kind: type[Kind]) -> list[Kind]:
        """The claims of one kind, findings included."""
        findings = (stated.finding for stated in self.audit.findings)
        return [claim for claim in (*self.audit.claims, *findings) if isinstance(claim, kind)]

    def subject(self, claim: Claim) -> ModelResult:
        """The result that a claim is about."""
        return self.results[Key(claim.model or "", claim.dataset)]

    @cached_property
    def results(self) -> dict[Key, ModelResult]:
        return {model.key: model for model in self.audit.models}

    def result(self, record: Record) -> ModelResult:
        return self.results[record.key]

    @property
    def is_multilabel(self) -> bool:
        """Whether a case can have several labels. That holds for every model of a report, or for none."""
        return any(model.task is TaskKind.MULTILABEL for model in self.audit.models)

    def has_main_rates(self, model: ModelResult) -> bool:
        """Whether any of its main measures rests on the threshold."""
        return any(METRICS[key].family == "matrix" for key in self.main_measures([model]))

    def dataset_name(self, dataset: str | None) -> str:
        """What to print for a data set. A report's only one goes without saying, and so has an empty name."""
        return dataset if dataset and len(self.audit.datasets) > 1 else ""

    def marked_if_apparent(self, name: str) -> str:
        """For the main table and the explorer. The opening says what the word means."""
        if name not in self.audit.apparent or "apparent" in name.casefold():
            return name
        return f"{name[:-1]}, apparent)" if name.endswith(")") else f"{name} (apparent)"

    def on_dataset(self, of: ModelResult | Record | Comparison) -> str:
        """Such as " on External", to follow a subject. It is empty for a report's only data set."""
        name = self.dataset_name(of.dataset)
        return f" on {name}" if name else ""

    def on_datasets(self, models: Iterable[ModelResult]) -> str:
        """Such as " on each data set" or " on A and B". Some data sets may have no truth, or no room."""
        names = list(filter(None, map(self.dataset_name, by_dataset(models))))
        if not names:
            return ""
        return " on each data set" if len(names) == len(self.audit.datasets) else f" on {joined_few(names, FEW)}"

    def label(self, model: ModelResult) -> str:
        """The model's name, with its data set where there are several."""
        return model.name + self.on_dataset(model)

    def names_of(self, results: Sequence[ModelResult], among: Sequence[ModelResult]) -> list[str]:
        """Their labels, but just its name for a model that is there with all the results that it has in `among`."""
        names: list[str] = []
        for name, alike in by_model(results).items():
            names += [name] if len(alike) == len(by_model(among)[name]) else map(self.label, alike)
        return names

    def title(self, record: Record) -> str:
        """Of a record's measure, at the head of a column or on an axis."""
        if record.role is Role.RATIO:
            return RATIO_NAMES[record.measure]
        if record.level and record.level.by in (By.CLASS, By.LABEL):
            return OF_A_CLASS.get(record.measure) or self.words.title(record.measure)
        return self.words.title(record.measure, self.result(record).task if record.model else TaskKind.TWO_CLASSES)

    @property
    def confidence_level(self) -> str:
        """What stands before a word such as "interval" or "bound": 95%, or 95% confidence."""
        return self.words.confidence.format(stated_percent(self.audit.confidence))

    @property
    def interval(self) -> str:
        """Such as: 95% interval."""
        return f"{self.confidence_level} interval"

    @property
    def unit(self) -> str:
        return self.words.row.singular

    @property
    def units(self) -> str:
        return self.words.row.plural

    @property
    def answered_units(self) -> str:
        """Such as: answered pillars."""
        return self.words.answered_rows.format(self.units)

    @property
    def unanswered_units(self) -> str:
        """At the start of a sentence, such as: Unanswered pillars."""
        return self.words.unanswered_rows.format(self.units)

    def count(self, count: int, adjective: str = "") -> str:
        """Such as: 12 positive pillars."""
        prefix = f"{adjective} " if adjective else ""
        return counted(count, prefix + self.unit, prefix + self.units)

    @property
    def least_size(self) -> str:
        """The fewest rows for which results are shown, such as: 10 pillars."""
        return self.count(self.config.min_group_size)

    @property
    def changed_from(self) -> str:
        """What a change is from, such as: v1.10."""
        if self.audit.changes or not self.config.reference:
            return self.audit.baseline_release or "the baseline"
        return self.audit.reference or ""

    def wants(self, key: str) -> bool:
        """Whether to show a measure that only some fields read: `measures` is not set, or the config hints at it."""
        if key not in COMPANIONS or not self.config.measures:
            return True
        return key in self.gated or not set(self.config.measures).isdisjoint(COMPANIONS[key])

    @property
    def wants_decision_curves(self) -> bool:
        """A report on scorecards has them only if a key asks for them."""
        return not self.config.is_on_scorecards or bool(self.config.risks or self.config.prevalence)

    def main_measures(self, models: Sequence[ModelResult]) -> list[str]:
        """The main table's measures, for results of one task.

        They are those in `measures` that apply. A list that was mostly meant for another task adds to the usual ones.
        """
        listed = self.config.measures or []
        chosen = present(listed, models)
        if chosen and (is_binary(models[0]) or 2 * len(chosen) > len(listed)):
            return chosen
        profile = PROFILES[models[0].task]
        is_validation = any(model.shift or "psi" in model.metrics for model in self.audit.models)
        usual = list(profile.validation if is_validation else profile.main)
        if is_validation and all(model.main_metric not in usual for model in models):
            usual.insert(0, models[0].main_metric)  # which the opening quotes
        # One top-k is enough, and a k of over half the classes says nothing.
        top_k = max((rank for rank in TOP_RANKS if 2 * rank <= len(models[0].classes)), default=None)
        spare = [f"top{rank}_accuracy" for rank in TOP_RANKS if rank != top_k]
        usual = [key for key in usual if key not in spare]
        return present(dict.fromkeys([*usual, *chosen]), models)

    def beyond_main_table(self, keys: Sequence[str], models: Sequence[ModelResult]) -> list[str]:
        """Those of the measures that the summary has not given for all these results, of one task."""
        if not self.shows("summary") or len(self.in_main_table) < len(self.labelled):
            return list(keys)
        (of_task,) = (alike for alike in by_task(self.labelled) if alike[0].task is models[0].task)
        return [key for key in keys if key not in self.main_measures(of_task)]

    @cached_property
    def in_main_table(self) -> Sequence[ModelResult]:
        """Of too many results, it has the leading ones, provided that another section has them all."""
        return featured(self.labelled, MOST_ROWS) if self.shows("measures") else self.labelled

    def measures_in(self, families: Collection[str], models: Sequence[ModelResult]) -> list[str]:
        """The measures of these families that are wanted, and that any of these models of one task has."""
        keys = [key for key, metric in METRICS.items() if metric.family in families]
        keys = present(keys, models)
        return list(filter(self.wants, keys)) if is_binary(models[0]) else keys

    @cached_property
    def gated(self) -> set[str]:
        """The measures that any gate or watch rule names."""
        return {gate.metric for cell in self.plan.cells for gate in cell.model.rules}

    def gated_in(self, *scopes: str) -> list[str]:
        """Those that are named in these scopes, such as "shift". The empty one is a model as a whole."""
        gates = (rule.verdict.gate for rule in self.audit.rules)
        return list(dict.fromkeys(gate.metric for gate in gates if gate.scope in scopes))

    @property
    def has_sampling_weights(self) -> bool:
        """Results are also weighted where cases are censored."""
        return any(cell.model.weight and not cell.model.counts for cell in self.plan.cells)

    def shows(self, *sections: str) -> bool:
        """Whether the config asks for any of these sections."""
        return any(name in self.sections for name in sections)

    def in_main_part(self, section: str) -> bool:
        """Whether the section stands before any supplement. One that is not listed comes last."""
        return section in takewhile(lambda name: name != "supplement", [*self.sections, section])

    @cached_property
    def sections(self) -> Sequence[str]:
        """The names of the sections to write. Five are there only if the config shows a wish for them."""
        if self.config.sections:
            return self.config.sections
        named = self.gated.union(self.config.measures or ())
        is_wanted = {"checklist": self.config.checklist, "gains": not named.isdisjoint(SCORECARD_METRICS)}
        is_wanted |= dict.fromkeys(("gates", "characteristics", "guide"), False)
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

    def edges(self, key: str) -> Collection[float]:
        """The values that rounding this measure must not cross."""
        return {"auc": self.audit.bands.values(), "psi": (NOTABLE_PSI, LARGE_PSI)}.get(key, ())

    def edges_of(self, record: Record) -> tuple[float, ...]:
        """The values that rounding a record must not cross. A ratio or a difference has others than its measure."""
        if record.role is Role.RATIO:
            return (FOUR_FIFTHS,) if record.measure == "selection_rate" else ()
        return tuple(self.edges(record.measure)) if record.role in PLAIN_ROLES else ()

    def band_span(self, performance: Performance) -> str:
        """The bands that the AUC's interval reaches, if they are several."""
        auc = performance.metrics["auc"]
        low, high = (band_of(bound, dict(self.audit.bands)) for bound in (auc.low, auc.high))
        return "" if low == high else f"{low} to {high}"


def _as_readers_expect(audit: StatedAudit) -> tuple[Comparison, ...]:
    """Each model minus the reference or, with none, the best minus each other one, as in the opening."""
    winners = [one.name for one in audit.leaders if one.place is Placing.BEST and one.dataset not in audit.apparent]
    best = winners[-1] if winners else None  # on the last data set that has one
    pairs = []
    for pair in audit.comparisons:
        is_backwards = pair.a == audit.reference if audit.reference else pair.b == best
        pairs.append(pair.reversed() if is_backwards else pair)
    return tuple(pairs)
