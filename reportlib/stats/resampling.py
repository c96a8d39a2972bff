"""Seeded resamples of rows or of clusters, as masses.

Rows that a statistic cannot tell apart are one *kind*, and a resample is the mass that it gives each kind. Kinds are
sorted by their values and clusters by what they hold. So the order of rows, the names of clusters, and whether copies
are counted or written out change no draw. Nor does the release of NumPy.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportlib.stats.arrays import Flags, Floats, Ints, Masses, Numbers, run_edges
from reportlib.stats.design import Design, Weighting
from reportlib.stats.estimate import Estimate
from reportlib.stats.intervals import Intervals

BLOCK = 1 << 17  # masses drawn at a time, which bounds the memory and keeps them in the processor's cache
BLOCK_OF_PICKS = 1 << 15  # smaller, since both the picks and their counts must fit there
BLOCK_OF_TOTALS = 1 << 18  # larger, since a curve reads only some of them
COPIES_FOR_MULTINOMIAL = 10  # one binomial draw takes about as long as picking this many rows
MOST_KEPT_PICKS = 1 << 23  # rows times resamples, at a byte each
KEPT_SIZES = 32  # enough for the levels of a few groups, which each model goes through in turn
KEPT_TOTALS = 2  # sizes, as for a development and a validation cohort. They take four times the memory of picks

Draws = Mapping[str, Floats]  # by measure, with the resamples along the first axis. NaN where it is undefined
OfMasses = Callable[[Masses], Draws]  # takes a row of masses for each resample, with a column for each kind

SEED = 1  # any fixed number, so that the same rows give the same report


class Statistic(NamedTuple):
    """Some measures, as a function of resampled masses."""

    columns: Sequence[Numbers]  # all that the measures need to know of each row
    prepare: Callable[[Sequence[Numbers]], OfMasses]  # takes those columns for the kinds, which may repeat
    # Whether the measures take the `running_totals` of the masses instead. The kinds ascend, by each column in turn.
    is_cumulative: bool = False


def resample(statistic: Statistic, design: Design, intervals: Intervals) -> Draws:
    """The statistic's value in each resample."""
    if design.weighting and design.place is not None:
        statistic, design = _reweighted(statistic, design.weighting, design.place), design.weighting.sample
    units = _Units(statistic.columns, design, intervals.resamples)
    of_masses = statistic.prepare([column[units.row_of_kind] for column in statistic.columns])
    done, blocks = 0, []
    with np.errstate(divide="ignore", invalid="ignore"):  # 0/0 marks a resample in which a measure is undefined
        for masses in units.running_totals() if statistic.is_cumulative else units.masses():
            intervals.progress(done / intervals.resamples)
            blocks.append(of_masses(masses))
            done += len(masses)
    return {key: np.concatenate([block[key] for block in blocks]) for key in blocks[0]}


def _reweighted(statistic: Statistic, weighting: Weighting, places: Ints) -> Statistic:
    """A statistic of the rows in these `places`, as one of the whole sample that estimates its weights anew."""

    def in_sample(column: Numbers) -> Numbers:
        filled: Numbers = np.zeros(weighting.sample.length, column.dtype.str)
        filled[places] = column
        return filled

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        *own_columns, is_measured, key = columns
        measured, keys = np.flatnonzero(is_measured), key.astype(int)
        of_masses = statistic.prepare([column[measured] for column in own_columns])

        def measures(masses: Masses) -> Draws:
            weighted: Floats = np.multiply(masses, weighting.weights(keys, masses))
            of_measured = weighted.take(measured, axis=1)
            return of_masses(running_totals(of_measured) if statistic.is_cumulative else of_measured)

        return measures

    columns = [*statistic.columns, np.ones(places.size, bool)]
    return Statistic([*map(in_sample, columns), weighting.key], prepare)


def with_percentiles(
    estimates: Mapping[str, Estimate], statistic: Statistic, design: Design, intervals: Intervals
) -> dict[str, Estimate]:
    """The estimates, with the percentile interval of each that the statistic computes."""
    return intervals.percentiles(estimates, resample(statistic, design, intervals))


def paired(first: Statistic, second: Statistic) -> Statistic:
    """One model's measures less another's, in the same resamples of the same rows."""

    def prepare(columns: Sequence[Numbers]) -> OfMasses:
        split = len(first.columns)
        of_first, of_second = first.prepare(columns[:split]), second.prepare(columns[split:])

        def differences(masses: Masses) -> Draws:
            subtracted = of_second(masses)
            return {key: values - subtracted[key] for key, values in of_first(masses).items()}

        return differences

    return Statistic([*first.columns, *second.columns], prepare)


def mean_draws(values: Numbers, design: Design, intervals: Intervals) -> Floats:
    """The mean of the rows' values in each resample."""
    return resample(means({"mean": values}), design, intervals)["mean"]


def means(values: Mapping[str, Numbers], among: Flags | None = None) -> Statistic:
    """The mean of each of these values, over all rows or `among` some."""
    columns = list(values.values())
    counted = np.ones(columns[0].size, bool) if among is None else among

    def prepare(of_kinds: Sequence[Numbers]) -> OfMasses:
        terms = np.column_stack(of_kinds).astype(float)

        def measures(masses: Masses) -> Draws:
            totals = sums(masses, terms).T
            return dict(zip(values, totals[1:] / totals[0], strict=True))

        return measures

    return Statistic([counted, *(column * counted for column in columns)], prepare)


def sums(masses: Masses, terms: Floats) -> Floats:
    """Σ mass·term, with a row for each resample. `terms` has a row for each kind, and a column for each term."""
    totals: Floats = masses.astype(float, copy=False) @ terms
    return totals


def running_totals(masses: Masses) -> Masses:
    """Each resample's cumulative mass, with a leading zero."""
    totals = np.zeros((len(masses), masses.shape[1] + 1), np.result_type(masses, np.int32))
    totals[:, 1:] = masses
    return np.cumsum(totals, axis=1, dtype=totals.dtype, out=totals)


def totals_by(codes: Numbers, levels: int, masses: Masses) -> Floats:
    """Each resample's mass in each of the `levels` codes that the kinds have."""
    places = codes + levels * np.arange(len(masses))[:, None]
    return np.bincount(places.ravel(), masses.ravel(), len(masses) * levels).reshape(-1, levels).astype(float)


class _Units:
    """What is drawn with replacement: rows or clusters.

    An *entry* stands for the rows of one kind that have the same weight and, if there are clusters, the same cluster.
    Where there are few such copies, each row is an entry of its own.
    """

    def __init__(self, columns: Sequence[Numbers], design: Design, resamples: int) -> None:
        kind_of_row, row_of_entry = _distinct(columns)
        entry_of_row = kind_of_row
        if design.weight is not None:
            entry_of_row, row_of_entry = _distinct([kind_of_row, design.weight])
        self._cluster_of_entry = None
        if design.cluster is not None:
            cluster_of_row = _clusters_by_content(entry_of_row, design)
            entry_of_row, row_of_entry = _distinct([entry_of_row, cluster_of_row])
            self._cluster_of_entry = cluster_of_row[row_of_entry]

        copies = np.bincount(entry_of_row, design.count).astype(int)
        most_rows_to_pick = max(COPIES_FOR_MULTINOMIAL * copies.size, MOST_KEPT_PICKS // resamples)
        if design.cluster is None and copies.sum() <= most_rows_to_pick:
            row_of_entry, copies = np.repeat(row_of_entry, copies), np.ones(copies.sum(), int)
        self._entry_mass = None if design.weight is None else design.weight[row_of_entry].astype(float)
        if self._cluster_of_entry is not None:
            self._entry_mass = copies * (1.0 if self._entry_mass is None else self._entry_mass)
            copies = np.ones(self._cluster_of_entry.max() + 1, int)
        self._copies, self._entries, self._resamples = copies, row_of_entry.size, resamples
        self._kind_starts = run_edges(kind_of_row[row_of_entry])[:-1]
        if 2 * self._kind_starts.size > self._entries:  # adding up so few would take longer than it saves
            self._kind_starts = np.arange(self._entries)
        self.row_of_kind = row_of_entry[self._kind_starts]

    def masses(self) -> Iterator[Masses]:
        """The mass of each kind, in one block of resamples after another."""
        drawn: Masses
        for drawn in self._times_drawn():
            if self._cluster_of_entry is not None:
                drawn = drawn.take(self._cluster_of_entry, axis=1)
            if self._entry_mass is not None:
                drawn = drawn * self._entry_mass
            yield np.add.reduceat(drawn, self._kind_starts, axis=1) if self._has_merged_kinds else drawn

    def running_totals(self) -> Iterator[Masses]:
        """Those of the `masses`. Where the masses are the kept picks themselves, their totals are kept too."""
        if self._entry_mass is not None or not self._has_kept_picks:
            yield from map(running_totals, self.masses())
            return
        kept, edges = _kept_totals(self._entries, self._resamples), np.append(self._kind_starts, self._entries)
        for block in _blocks(self._resamples, self._entries, BLOCK_OF_TOTALS):
            totals = kept[block.start : block.stop]
            yield totals.take(edges, axis=1) if self._has_merged_kinds else totals

    @property
    def _has_merged_kinds(self) -> bool:
        return self._kind_starts.size < self._entries

    @property
    def _has_kept_picks(self) -> bool:
        return self._copies.sum() == self._copies.size <= MOST_KEPT_PICKS // self._resamples

    def _times_drawn(self) -> Iterator[Ints]:
        """How often each unit is drawn, in one block of resamples after another."""
        units, total = self._copies.size, int(self._copies.sum())
        blocks = _blocks(self._resamples, self._entries, BLOCK)
        if self._has_kept_picks:
            kept = _kept_picks(units, self._resamples)
            return (kept[block.start : block.stop] for block in blocks)
        random = seeded()
        if total > units:
            return (multinomial(random, np.full(len(block), total), self._copies.astype(float)) for block in blocks)
        return (_picks(units, len(block), random) for block in blocks)


def _blocks(resamples: int, masses_in_each: int, size: int) -> list[range]:
    at_once = max(size // masses_in_each, 1)
    return [range(start, min(start + at_once, resamples)) for start in range(0, resamples, at_once)]


def _picks(units: int, resamples: int, random: np.random.Generator) -> Ints:
    """How often each unit is picked, in that many more resamples."""
    picked = random.integers(units, size=(resamples, units))
    picked += units * np.arange(resamples)[:, None]
    return np.bincount(picked.ravel(), minlength=resamples * units).reshape(resamples, units)


@lru_cache(KEPT_SIZES)
def _kept_picks(units: int, resamples: int) -> Ints:
    """The picks depend only on the number of units, so the models, runs and measures of one sample share them."""
    random, kept = seeded(), np.empty((resamples, units), np.int8)
    for block in _blocks(resamples, units, BLOCK_OF_PICKS):
        kept[block.start : block.stop] = _picks(units, len(block), random)
    return kept


@lru_cache(KEPT_TOTALS)
def _kept_totals(units: int, resamples: int) -> Masses:
    return running_totals(_kept_picks(units, resamples))


def _distinct(columns: Sequence[Numbers]) -> tuple[Ints, Ints]:
    """Number the distinct rows in ascending order. Gives each row's number, and one row for each number."""
    order = np.lexsort(columns[::-1])
    is_first = np.zeros(order.size, bool)
    is_first[0] = True
    for column in columns:
        in_order = column[order]
        is_first[1:] |= in_order[1:] != in_order[:-1]
    numbers = np.empty(order.size, int)
    numbers[order] = np.cumsum(is_first) - 1
    return numbers, order[is_first]


def _clusters_by_content(entry_of_row: Ints, design: Design) -> Ints:
    """Each row's cluster, numbered in the order of a checksum of its rows. Clusters that tie are interchangeable."""
    assert design.cluster is not None
    terms = seeded().integers(1 << 64, size=entry_of_row.max() + 1, dtype=np.uint64)[entry_of_row]
    if design.count is not None:
        terms *= design.count.astype(np.uint64)
    checksums = np.zeros(design.clusters, np.uint64)
    np.add.at(checksums, design.cluster, terms)
    return _distinct([checksums[design.cluster], design.cluster])[0]


def seeded() -> np.random.Generator:
    """A generator at the start of its stream. It names its algorithm, which `default_rng` may change."""
    return np.random.Generator(np.random.PCG64(SEED))


def multinomial(random: np.random.Generator, trials: Ints, weights: Floats) -> Ints:
    """For each number of `trials`, a row of counts in cells whose chances are in proportion to the `weights`.

    A binomial draw splits the trials between two halves of the cells, and then between the halves of each half.
    NumPy's multinomial draws have changed between releases, even `RandomState`'s. Its binomial draws have not, and nor
    have `Generator`'s `integers` and `permutation`. A test holds the values of each.
    """
    binomial = np.random.RandomState(random.bit_generator).binomial

    def deal(weights: Floats) -> Ints:
        if weights.size == 1:
            return trials[:, None]
        firsts, seconds = np.append(weights, [0.0] * (weights.size % 2)).reshape(-1, 2).T
        pairs = firsts + seconds
        to_pairs = deal(pairs)
        to_firsts = binomial(to_pairs, np.divide(firsts, pairs, out=np.zeros(pairs.size), where=pairs > 0))
        to_cells: Ints = np.stack((to_firsts, to_pairs - to_firsts), axis=-1).reshape(trials.size, -1)
        return to_cells[:, : weights.size]

    return deal(weights)
