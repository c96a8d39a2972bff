"""Which measures a report shows, and by which methods their intervals were found.

Sections choose their own columns. So their blocks are searched for numbers, which are then looked up in the results.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from itertools import chain

from reportlib.document.blocks import Block, Figure, Table
from reportlib.document.context import Context
from reportlib.figures.charts import Forest, Overview
from reportlib.results.model import ModelResult
from reportlib.results.performance import Metrics, Performance
from reportlib.stats.estimate import Estimate
from reportlib.stats.methods import Method

Numbers = tuple[float | None, ...]  # an estimate's bounds or, if it has none, its value
KeysByMethod = dict[Method, list[str]]

# From the title of a kind of panel in the overview, to the key that it has as a figure of its own.
PANELS = {"Discrimination": "roc", "Calibration": "calibration", "Decision curve": "decision curve"}


class Role(Enum):
    """What kind of number an estimate is."""

    MEASURE = auto()
    RESTATED = auto()  # at another prevalence
    BAND = auto()  # around the calibration curve
    DIFFERENCE = auto()  # between models
    SHIFT = auto()  # between data sets
    GAP = auto()  # between a group's levels
    RATIO = auto()  # likewise


ShownEstimate = tuple[Role, str, Estimate]  # with its measure's key


@dataclass(frozen=True)
class Shown:
    """What the reader of a report meets."""

    sections: frozenset[str]  # those that have any content
    tables: frozenset[str]  # their keys
    plots: frozenset[str]  # the keys of figures, and of those that the overview has as panels
    entries: Sequence[ShownEstimate]

    def has_section(self, *names: str) -> bool:
        """Whether any of these sections is there."""
        return not self.sections.isdisjoint(names)

    def has(self, *keys: str) -> bool:
        """Whether any of these measures is shown, as itself or as a difference."""
        return any(key in keys for _, key, _ in self.entries)

    @property
    def measures(self) -> set[str]:
        """The keys of the measures that are shown as themselves."""
        return {key for role, key, _ in self.entries if role is Role.MEASURE}

    def intervals(self, *roles: Role) -> KeysByMethod:
        """The measures whose intervals in these roles come from each method, or build on it."""
        found: dict[Method, dict[str, None]] = {}
        for role, key, estimate in self.entries:
            if role in roles and estimate.low is not None:
                for method in _methods_behind(estimate):
                    found.setdefault(method, {})[key] = None
        return {method: list(found[method]) for method in Method if method in found}

    def tests(self) -> KeysByMethod:
        """The measures in which models are compared by each test."""
        found: dict[Method, dict[str, None]] = {}
        for role, key, estimate in self.entries:
            if role is Role.DIFFERENCE and estimate.p is not None and estimate.tested_by:
                found.setdefault(estimate.tested_by, {})[key] = None
        return {method: list(found[method]) for method in Method if method in found}


def _methods_behind(estimate: Estimate) -> Iterator[Method]:
    widened = estimate.test if estimate.method is Method.WIDENED else None
    return filter(None, (estimate.method, estimate.within_runs, widened))


def shown_in(context: Context, sections: Mapping[str, Sequence[Block]]) -> Shown:
    """From the blocks of each section, by its name."""
    names = frozenset(name for name, blocks in sections.items() if blocks)
    blocks = list(chain(*sections.values()))
    tables = frozenset(block.key for block in blocks if isinstance(block, Table))
    plots = frozenset(chain.from_iterable(_plots_in(block) for block in blocks if isinstance(block, Figure)))
    printed = set(chain.from_iterable(map(_numbers_in, blocks)))
    if "summary" in names:
        printed.update(_numbers_in_findings(context))
    entries = [entry for entry in _all_entries(context) if _numbers(entry[2]) in printed]
    if not (context.several or context.is_multilabel or context.wants("average_precision")):
        # It is not shown, but that of perfect scores has the very numbers of their sensitivity.
        entries = [entry for entry in entries if entry[1] != "average_precision"]
    entries += _in_sentences(context, names)
    for model in context.audit.models:
        entries += _in_curves(model, tables, plots)
    return Shown(names, tables, plots, [entry for entry in entries if entry[2].value is not None])


def _plots_in(figure: Figure) -> list[str]:
    if isinstance(figure.chart, Overview):
        return [PANELS[title] for title in figure.chart.titles if title in PANELS]
    return [figure.key]


def _numbers(estimate: Estimate) -> Numbers:
    return (estimate.value,) if estimate.low is None else (estimate.low, estimate.high)


def _numbers_in(block: Block) -> Iterator[Numbers]:
    if isinstance(block, Table):
        for cell in chain(*block.rows, *block.foot):
            yield (cell.value,) if cell.low is None else (cell.low, cell.high)
    elif isinstance(block, Figure) and isinstance(block.chart, Forest):
        for panel in block.chart.panels:
            yield from map(_numbers, filter(None, chain(*panel.series.values())))


def _numbers_in_findings(context: Context) -> Iterator[Numbers]:
    for stated in context.findings:
        yield from (_numbers(value) for value in vars(stated.finding).values() if isinstance(value, Estimate))


def _entries(role: Role, metrics: Metrics | None, keys: Iterable[str] | None = None) -> list[ShownEstimate]:
    metrics = metrics or {}
    return [(role, key, metrics[key]) for key in (metrics if keys is None else keys) if key in metrics]


def _all_entries(context: Context) -> Iterator[ShownEstimate]:
    for model in context.audit.models:
        yield from _of_model(model)
    for pair in context.audit.comparisons:
        yield from _entries(Role.DIFFERENCE, pair.metrics)
    for feature in context.audit.features:
        yield from ((Role.MEASURE, "psi", psi) for psi in (feature.psi or {}).values())


def _of_model(model: ModelResult) -> Iterator[ShownEstimate]:
    parts: list[Performance] = [model, *model.classes, *model.groups, *model.folds, *model.periods, *model.slices]
    parts += [found.rest for found in model.slices]
    for part in (*parts, *(part.cross_validated for part in parts), *model.operating_points, model.answered):
        yield from _entries(Role.MEASURE, part.metrics if part else None)
    yield from ((Role.MEASURE, "net_benefit", point.estimate) for point in model.net_benefit)
    for restated in model.at_prevalence:
        yield from _entries(Role.RESTATED, restated.metrics)
        yield from ((Role.RESTATED, "net_benefit", point.estimate) for point in restated.net_benefit)
    yield from _entries(Role.SHIFT, model.shift)
    yield from ((Role.GAP, gap.metric, gap.surest.difference) for gap in model.gaps)
    for level in model.groups:
        yield from _entries(Role.RATIO, level.ratios)


def _in_sentences(context: Context, sections: frozenset[str]) -> Iterator[ShownEstimate]:
    """What is stated in words, or judged by a gate, whether or not a table has it."""
    audit = context.audit
    gated = {stated.verdict.gate.metric for stated in audit.gates if stated.verdict.gate.bound != "value"}
    if "summary" in sections:
        deciding = {standing.metric for standing in (*audit.leaders, *audit.trailing)}
        for pair in audit.comparisons:
            yield from _entries(Role.DIFFERENCE, pair.metrics, sorted(deciding))
    for model in audit.models:
        keys = sorted(gated)
        if "summary" in sections:
            keys.append("auc" if "auc" in model.metrics and model in context.binary else "accuracy")
        if "summary" in sections and context.has_abstract:
            keys += ["observed_expected", "calibration_slope", "tpr", "tnr"]
        if "matrices" in sections and model.confusion:
            keys += ["tpr", "tnr"]
        if "thresholds" in sections:
            keys.append("cost")
        yield from _entries(Role.MEASURE, model.reported_metrics, keys)


def _in_curves(model: ModelResult, tables: frozenset[str], plots: frozenset[str]) -> Iterator[ShownEstimate]:
    """The points of curves that are drawn with intervals, and the areas that a legend states."""
    if "roc" in plots:
        yield from _entries(Role.MEASURE, model.metrics, ["auc"] if model.has_auc else ["tpr", "tnr"])
    if "precision recall" in plots:
        yield from _entries(Role.MEASURE, model.metrics, ["average_precision"])
    if "calibration" in plots:
        for point in model.smooth_calibration:
            yield Role.BAND, "calibration", Estimate(point.observed, point.low, point.high, method=point.method)
    if "calibration bins" in tables or ("calibration" in plots and not model.smooth_calibration):
        yield from ((Role.MEASURE, "prevalence", bin_.observed) for bin_ in model.calibration)
    if plots & {"calibration", "reliability"}:
        yield from ((Role.MEASURE, "prevalence", bin_.observed) for bin_ in model.reliability)
    if "gains" in plots:
        yield from ((Role.MEASURE, "gains", gain.captured) for gain in model.gains[:-1])  # the last is certain
    if "coverage" in plots:
        yield from ((Role.MEASURE, "accuracy", point.accuracy) for point in model.coverage_curve)
