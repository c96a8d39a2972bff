"""Which measures a report shows, and by which methods their intervals were found: all from its blocks' records."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain

from reportlib.document.blocks import Block, Figure, Paragraph, flattened, records_of
from reportlib.document.context import Context
from reportlib.document.layout import grouped
from reportlib.results.claims import Claim
from reportlib.results.model import Key
from reportlib.results.records import PLAIN_ROLES, Record, Role, all_records, differences
from reportlib.stats.estimate import Estimate, Method

KeysByMethod = dict[Method, list[str]]


@dataclass(frozen=True)
class Shown:
    """What the reader of a report meets."""

    sections: frozenset[str]  # those that have any content
    plots: frozenset[str]  # the keys of the kinds of plot, whether alone or in the overview
    records: Sequence[Record]
    judged: frozenset[type[Claim]]  # the kinds of claim that are made or denied

    def beyond(self, other: "Shown") -> "Shown":
        """Without the records of the kinds that the other has too, which need no second account."""
        known = set(map(_kind_of, other.records))
        return replace(self, records=[record for record in self.records if _kind_of(record) not in known])

    def has_section(self, *names: str) -> bool:
        """Whether any of these sections is there."""
        return not self.sections.isdisjoint(names)

    def has(self, *keys: str) -> bool:
        """Whether any of these measures is shown, as itself or as a difference."""
        return any(record.measure in keys for record in self.records)

    @property
    def measures(self) -> set[str]:
        """The keys of the measures that are shown as themselves."""
        return {record.measure for record in self.records if record.role in PLAIN_ROLES}

    def with_intervals(self, *roles: Role) -> dict[Method, list[Record]]:
        """The records in these roles whose intervals come from each method, or build on it."""
        found: dict[Method, list[Record]] = {method: [] for method in Method}
        for record in self.records:
            if record.role in roles and record.estimate.low is not None:
                for method in _methods_behind(record.estimate):
                    found[method].append(record)
        return {method: records for method, records in found.items() if records}

    def intervals(self, *roles: Role) -> KeysByMethod:
        """The measures in these roles whose intervals come from each method."""
        return {method: _measures_of(records) for method, records in self.with_intervals(*roles).items()}

    def tests(self) -> KeysByMethod:
        """The measures in which models are compared by each test."""
        tested = [record for record in self.records if record.role is Role.DIFFERENCE and record.estimate.p is not None]
        by_test = grouped(tested, lambda record: record.estimate.tested_by)
        return {method: _measures_of(by_test[method]) for method in Method if method in by_test}


def _kind_of(record: Record) -> tuple[object, ...]:
    role = Role.REPORTED if record.role in PLAIN_ROLES else record.role
    return record.measure, role, record.estimate.tested_by, *_methods_behind(record.estimate)


def _measures_of(records: Iterable[Record]) -> list[str]:
    return list(dict.fromkeys(record.measure for record in records))


def _methods_behind(estimate: Estimate) -> Iterator[Method]:
    widened = estimate.test if estimate.method is Method.WIDENED else None
    return filter(None, (estimate.method, estimate.within_runs, widened))


def shown_in(context: Context, sections: Mapping[str, Sequence[Block]]) -> Shown:
    names = frozenset(name for name, blocks in sections.items() if blocks)
    blocks = list(chain(*sections.values()))
    plots = frozenset(key for block in blocks if isinstance(block, Figure) for key in block.plots)
    parts = list(chain.from_iterable(map(flattened, blocks)))
    records = [*chain.from_iterable(map(records_of, parts)), *_read_by_gates(context)]
    if "summary" in names:
        deciding = sorted({standing.metric for standing in (*context.audit.leaders, *context.audit.trailing)})
        records += differences(context.audit.comparisons, deciding)
    judged = frozenset(kind for part in parts if isinstance(part, Paragraph) for kind in part.judged)
    return Shown(names, plots, [record for record in records if record.estimate.value is not None], judged)


def _read_by_gates(context: Context) -> Iterator[Record]:
    """A gate on a bound rests on that interval's method, whether or not a table has it."""
    roles = {"shift": (Role.SHIFT,), "gap": (Role.GAP,), "ratio": (Role.RATIO,), "pooled": (Role.POOLED,)}
    gates = [stated for stated in context.audit.rules if stated.verdict.gate.bound != "value"]
    read = {
        (Key(stated.model, stated.dataset), stated.verdict.gate.metric, role)
        for stated in gates
        for role in roles.get(stated.verdict.gate.scope, (Role.REPORTED, Role.CROSS_VALIDATED))
    }
    if read:
        for record in all_records(context.audit, sorted({key for _, key, _ in read})):
            if (record.key, record.measure, record.role) in read:
                yield record
