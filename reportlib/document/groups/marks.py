"""Which cells of the tables by level are marked, and why."""

from collections.abc import Iterator
from dataclasses import replace

from reportlib.config.gates import Gate
from reportlib.document.blocks import Cell, Table
from reportlib.document.context import Context
from reportlib.document.phrases import level_title, sentences
from reportlib.document.vocabulary import in_a_sentence
from reportlib.document.wording.gates import measure_title
from reportlib.metrics import METRICS
from reportlib.notation import joined
from reportlib.results import findings as kinds
from reportlib.results.findings import Finding
from reportlib.results.gates import Verdict
from reportlib.results.model import ModelResult
from reportlib.results.records import COUNTS, Level, Record, Role, level_of

# A gate on one of these is a gate on the measure that the tables show in its place.
SHOWN_AS = {"band": "auc", "fnr": "tpr", "tnr": "fpr", "jeffreys_p": "p"}
MARKED_SCOPES = ("group", "ratio", "gap")  # of the gates that test every level


class Marks:
    """One model's marks in one column. A subject is a measure's key, or that of a ratio, such as ratio.tpr."""

    def __init__(self, context: Context, model: ModelResult, column: str) -> None:
        self._cells: set[tuple[str, str]] = set()
        self._failing: dict[str, dict[str, None]] = {}  # for each level, the names of the measures
        for finding in findings_on(context, model):
            if finding.column == column:
                self._cells.update(_named_in(finding))
        for verdict in _level_verdicts(context, model):
            gate = verdict.gate
            subject = f"ratio.{gate.metric}" if gate.scope == "ratio" else SHOWN_AS.get(gate.metric, gate.metric)
            for reading in verdict.failing:
                if reading.column != column:
                    continue
                self._cells.update((level, subject) for level in reading.between)
                if reading.level is not None:
                    self._cells.add((reading.level, subject))
                    self._failing.setdefault(reading.level, {})[_measure_read_by(context, gate)] = None

    @property
    def levels(self) -> list[str]:
        """The levels with any mark. Those that fail a gate come first."""
        return sorted({level for level, _ in self._cells}, key=lambda level: (level not in self._failing, level))

    def name(self, level: Level) -> Cell:
        """The cell with a level's name, and the measures in which it fails a gate. The table may lack those."""
        failed = list(self._failing.get(level.name, ()))
        return Cell(level_title(level), (f"fails on {joined(failed)}",) if failed else ())

    def points_at(self, record: Record) -> bool:
        """Whether a gate or a finding points at this value."""
        subject = f"ratio.{record.measure}" if record.role is Role.RATIO else record.measure
        return record.measure not in COUNTS and (level_of(record).name, subject) in self._cells


def _measure_read_by(context: Context, gate: Gate) -> str:
    if gate.scope == "group" and gate.metric in METRICS:
        return context.words.noun(gate.metric)
    return in_a_sentence(measure_title(gate))


def has_marks(table: Table) -> bool:
    return any(cell.tone == "wrong" for row in table.rows for cell in row)


def with_marks_explained(context: Context, table: Table) -> Table:
    """A table with marks says what they mean."""
    if not has_marks(table):
        return table
    meaning = "is the subject of a finding"
    if any(gate.verdict.gate.scope == "gap" and not gate.passed for gate in context.audit.gates):
        meaning = f"fails a gate, is either end of a gap that does, or {meaning}"
    elif not context.audit.passed:
        meaning = f"fails a gate or {meaning}"
    note = sentences(f"A value in bold {meaning}.", table.note)
    return replace(table, note=note)


def findings_on(context: Context, model: ModelResult) -> list[Finding]:
    of_groups = kinds.GroupGap, kinds.MiscalibratedLevels, kinds.GradesUnderestimated, kinds.LowImpactRatio
    found = (stated.finding for stated in context.audit.findings if (stated.model, stated.dataset) == model.key)
    return [finding for finding in found if isinstance(finding, of_groups)]


def _level_verdicts(context: Context, model: ModelResult) -> list[Verdict]:
    """Those of a model's gates that test every level."""
    of_model = (gate.verdict for gate in context.audit.gates if gate.key == model.key)
    return [verdict for verdict in of_model if verdict.gate.scope in MARKED_SCOPES]


def _named_in(finding: Finding) -> Iterator[tuple[str, str]]:
    if isinstance(finding, kinds.GroupGap):
        yield from ((level, key) for level in (finding.higher, finding.lower) for key in finding.metrics)
    elif isinstance(finding, kinds.MiscalibratedLevels):
        yield from ((level, "observed_expected") for level in finding.levels)
    elif isinstance(finding, kinds.GradesUnderestimated):
        yield from ((level, "p") for level in finding.levels)
    elif isinstance(finding, kinds.LowImpactRatio):
        yield from ((level, "ratio.selection_rate") for level in finding.levels)
