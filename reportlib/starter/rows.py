"""What a file's rows are, if not one model's separate cases: data sets, counts, stacked models, runs or clusters."""

import re
from collections.abc import Sequence

import numpy as np

from reportlib import limits
from reportlib.config.schema import Config
from reportlib.starter import vocabulary
from reportlib.starter.columns import Column, combinations_in, level_sizes, some_of, tell_rows_apart, words_of
from reportlib.starter.evidence import are_one_sequence
from reportlib.starter.files import File, stage_of
from reportlib.starter.interview import Interview
from reportlib.starter.settings import MOST_SHOWN, Choice, Question, Setting, as_mapping
from reportlib.stats.arrays import Ints

MOST_PARTS = 20  # models or data sets in one file; nobody reads a report on more
FEWEST_SUBJECTS = 10  # a column with fewer values holds groups, unless it is called a subject
FEWEST_ROWS = Config.model_fields["min_group_size"].default  # of a data set
EVEN = 0.8  # the smallest level's rows over the largest's, where each holds the same cases but for a few failures
SET_AGAINST_THE_FIRST = "each is set against the first; rows used in training flatter a model"
CODE = re.compile(r"[A-Za-z]+[ _-]?\d+")  # such as B01
RUNS = "repeated predictions, whose results are averaged"


class Rows:
    """Works through a file's columns. Each step moves those that it explains from `spare` to `explained`."""

    def __init__(self, file: File, truth: Column, spare: Sequence[Column], interview: Interview) -> None:
        self._file, self._truth, self._interview = file, truth, interview
        self.spare = [column for column in spare if not column.has_at_most(1)]
        self.explained: list[Column] = []
        self.settings: list[Setting] = []
        self.conditions: list[Setting] = []  # of `where`
        self._stack: list[Column] = []  # the columns whose values are models
        self._within: list[Column] = []  # a case is expected once for each combination of these
        if case := file.column(file.tool.case):
            self._resamples(case)
        else:
            self._datasets()
            self._named_models()
            self._counts()
            self._repeats()
        self._weights()

    @property
    def models(self) -> list[dict[str, str]]:
        """Each one's `where`."""
        names = [column.name for column in self._stack]
        return [dict(zip(names, values, strict=True)) for values in level_sizes(self._stack)] if names else [{}]

    def _take(self, *columns: Column) -> None:
        self.spare = [column for column in self.spare if column not in columns]
        self.explained += columns

    def _split_by(self, *columns: Column) -> None:
        self._take(*columns)
        self._within += columns

    def _ask(self, key: str, text: str, *choices: Choice) -> int:
        answer = self._interview.ask(key, Question(text, choices))
        self.settings += answer.settings
        return answer.place

    def _ask_which(self, column: Column, text: str, may_pool: bool = False) -> bool:
        """Which of a column's values to keep. Gives whether it is known to be one."""
        choices = [Choice(value, f"only these {rows:,} rows") for (value,), rows in level_sizes([column]).items()]
        pooled = Choice(column.levels, "pooled as one model's rows", "all")
        if may_pool and len(choices) <= MOST_PARTS:
            choices.insert(MOST_SHOWN - 1, pooled)
        answer = self._interview.ask(column.name, Question(text, choices))
        self.conditions += answer.settings
        return not answer.is_open and choices[answer.place] is not pooled

    def _resamples(self, case: Column) -> None:
        """A tool's, such as Fold01, Bootstrap01 or Fold01.Rep1; or Repeat1, with the fold in a column of its own."""
        file, tool = self._file, self._file.tool
        place = file.present(tool.case, tool.resample, tool.fold)
        self._take(*place)
        candidates = [column for column in file.present(*tool.candidates) if column.distinct > 1]
        self._as_models(candidates or self._crossing(place))
        keys: dict[str, str | list[str]] = {"id": case.name}
        for resample in file.present(tool.resample):
            names = [name for name in resample.levels if name != tool.training] or resample.levels
            if len(names) < len(resample.levels):
                self.conditions.append(Setting(resample.name, names, f"not {tool.training}, the training rows"))
            if all(re.fullmatch(r"Repeat\d+|Fold\d+\.Rep\d+", name) for name in names):
                keys |= {"run": resample.name, "fold": place[-1].name}
            elif not tell_rows_apart([case, *self._within]):  # each resample holds out other cases, so none is a run
                keys |= {"id": [column.name for column in place], "cluster": case.name}
            elif 1 < len(names) < case.distinct:
                keys["fold"] = resample.name
        self.settings += [Setting(key, value) for key, value in keys.items()]

    def _as_models(self, columns: Sequence[Column]) -> None:
        self._split_by(*columns)
        for column in columns:
            if not self._stack or combinations_in([*self._stack, column]) > combinations_in(self._stack):
                self._stack.append(column)
        if (number := len(self.models)) > MOST_PARTS:
            for column in self._stack:
                self._ask_which(column, f"There are {number:,} models. Which {column.name} is to be audited?")
            self._stack = []

    def _datasets(self) -> None:
        most = min(MOST_PARTS, self._file.table.length / FEWEST_ROWS)
        few = [column for column in self.spare if column.classes and column.distinct <= most]
        marks = vocabulary.COHORT | vocabulary.IN_STAGE
        called = [column for column in few if column.is_called(marks) or "".join(column.words) in marks]
        found = list(filter(_holds_stages, few)) or called
        if not found:
            return
        choices = list(map(_as_datasets, found))
        is_named = found[0].is_called(vocabulary.COHORT | {"sample", "stage", "phase"})
        if len(found) == 1 and is_named and choices[0].evidence == SET_AGAINST_THE_FIRST:
            self.settings.append(Setting("datasets", choices[0].value, SET_AGAINST_THE_FIRST))
            self._split_by(found[0])
        else:
            place = self._ask("datasets", "Do the rows fall into data sets?", *choices, Choice(None, "pool them", "no"))
            self._split_by(*found[place : place + 1])

    def _named_models(self) -> None:
        """`model` may be a car's, unless each value has the same cases."""
        named = [column for column in self.spare if column.is_called(vocabulary.MODEL) and column.classes]
        if not named:
            return
        first = named[0]
        shares_ids = any(combinations_in([case, *named]) > case.distinct for case in self.spare if _is_named_id(case))
        if shares_ids or _have_one_tally(self._truths_by(first)):
            self._as_models(named)
        else:
            self._ask_if_models(first, f"The values of {first.name} may have different cases. What are they?")

    def _ask_if_models(self, column: Column, text: str, may_be_runs: bool = False) -> None:
        """A blank cannot add models, so it offers each value alone."""
        levels = column.levels
        models = Choice("models", f"one for each of {some_of(levels)}")
        runs = Choice("runs", RUNS)
        one = Choice("keep one", "only one value's rows are to be audited")
        pooled = Choice(levels, "all are one model's rows", "pool them")
        choices = [models, runs, one, pooled] if may_be_runs else [models, one, pooled]
        if may_be_runs and column.says(vocabulary.RUN_HINTS):
            choices = [runs, models, one, pooled]
        picked = self._interview.pick(Question(text, choices))
        self._take(column)
        if picked == [models]:
            self._as_models([column])
        elif picked == [runs]:
            self.settings.append(Setting("run", column.name))
            self._split_by(column)
        elif picked == [one]:
            self._ask_which(column, f"Which {column.name}?")
            self._split_by(column)
        elif not picked and choices[0] is runs:
            self._ask("run", text, Choice(column.name, RUNS), Choice(None, "only one counts, as in the next line"))
            self.settings.append(Setting("where", {column.name: levels[-1]}, is_offer=True))
            self._split_by(column)
        elif not picked:
            self._ask_which(column, text, may_pool=True)

    def _counts(self) -> None:
        """In a table of counts, every other column holds categories, and no two rows have the same ones."""
        for column in (column for column in self.spare if column.holds_counts and not column.is_id):
            others = [other for other in self._file.columns if other is not column]
            are_categories = len(others) > 1 and all(other.classes and not other.is_id for other in others)
            is_table = are_categories and tell_rows_apart(others)
            is_named = column.is_called(vocabulary.COUNT)
            if is_table and is_named:
                self.settings.append(Setting("count", column.name, "a row stands for this many cases"))
                self._take(column)
                return
            if is_table or is_named:
                text = f"Does a row stand for as many cases as {column.name} says?"
                self._ask_whether("count", column, text, is_likely=is_table)
                return

    def _weights(self) -> None:
        for column in (column for column in self.spare if column.is_numeric and column.says(vocabulary.WEIGHT)):
            if column.is_called(vocabulary.WEIGHT | vocabulary.SAMPLING):
                text = f"Is {column.name} a sampling weight?"
                self._ask_whether("weight", column, text, is_likely=column.says(vocabulary.SAMPLING))
                return

    def _ask_whether(self, key: str, column: Column, text: str, is_likely: bool) -> None:
        yes, no = Choice(column.name, column.summary, "yes"), Choice(None, "each row counts once", "no")
        choices = [yes, no] if is_likely else [no, yes]
        if choices[self._ask(key, text, *choices)] is yes:
            self._take(column)

    def _repeats(self) -> None:
        """Cases that stand in several rows: one for each run or model, or several of one subject."""
        runs = [column for column in self.spare if column.is_called(vocabulary.RUN) and _is_even(column)][:1]
        self._split_by(*runs)
        ids = sorted(filter(self._may_be_an_id, self.spare), key=lambda c: (c.is_id, c.distinct), reverse=True)
        repeated = [column for column in ids if column.distinct < column.table.length]
        case = next(filter(self._is_once_in_each_part, repeated), None) if runs or self._stack else None
        case = case or self._ask_about_repeats(repeated, has_runs=bool(runs))
        if case:
            self.settings += [Setting("id", case.name), *(Setting("run", run.name) for run in runs)]
        elif runs:
            self._ask_which(runs[0], f"No id says which rows of each {runs[0].name} are one case. Which is wanted?")
        elif not self._stack:
            self._repeated_truths()
        self._clusters([column for column in repeated if column in self.spare])

    def _may_be_an_id(self, column: Column) -> bool:
        """By its name; or because it has many values that repeat, and they are codes or never have two truths."""
        if column.is_id or column.is_fractional or column.says(vocabulary.RUN_HINTS):
            return _is_named_id(column)
        if not max(FEWEST_SUBJECTS, 2 * self._truth.distinct) <= column.distinct <= column.table.length * 2 / 3:
            return False
        has_one_truth = len(self._truth.classes) > 1 and combinations_in([column, self._truth]) == column.distinct
        return has_one_truth or CODE.fullmatch(column.table.cell(0, column.name)) is not None

    def _is_once_in_each_part(self, column: Column) -> bool:
        return tell_rows_apart([column, *self._within])

    def _ask_about_repeats(self, ids: Sequence[Column], has_runs: bool) -> Column | None:
        """Where a case has a row for each value of other columns. Gives its id, unless the answer pools those rows."""
        for case in ids:
            place = [case, *self._within]
            if combinations_in([*place, self._truth]) > combinations_in(place):
                self._ask_about_tasks(case)
            elif columns := self._crossing(place):
                for column in columns:
                    self._ask_about_crossing(case, column, has_runs)
                return case if self._is_once_in_each_part(case) else None
        return None

    def _ask_about_crossing(self, case: Column, column: Column, has_runs: bool) -> None:
        if column.is_called(vocabulary.MODEL_HINTS):
            self._as_models([column])
        else:
            text = f"Each {case.name} has a row for each {column.name} ({column.summary}). What are those?"
            self._ask_if_models(column, text, may_be_runs=not has_runs and "run" not in as_mapping(self.settings))

    def _ask_about_tasks(self, case: Column) -> None:
        """Where a case has another truth for each word in some column, the rows may answer different questions."""
        for column in self.spare:
            if column.classes and not column.is_numeric and tell_rows_apart([case, column, *self._within]):
                text = f"Each {case.name} has its own truth for each {column.name}. Which is to be audited?"
                if self._ask_which(column, text, may_pool=True):
                    self._split_by(column)
                return

    def _crossing(self, place: Sequence[Column]) -> list[Column]:
        """The columns that tell a case's rows apart, where each case has every combination of their values."""
        cases = combinations_in(place)
        even = list(filter(_has_few_even_levels, self.spare))
        varying = [column for column in even if combinations_in([*place, column]) > cases]
        varying.sort(key=lambda column: not column.says(vocabulary.RUN_HINTS | vocabulary.MODEL_HINTS))
        for columns in (*([column] for column in varying), varying):
            if columns and tell_rows_apart([*place, *columns]):
                return columns if EVEN * cases * combinations_in(columns) <= self._file.table.length else []
        return []

    def _repeated_truths(self) -> None:
        """With no id, stacked rows show in truths that come in the same order or, under a fitting name, as often."""
        hints = (vocabulary.RUN_HINTS | vocabulary.MODEL_HINTS) - vocabulary.FOLD
        for column in filter(_has_few_even_levels, self.spare):
            parts = self._truths_by(column)
            if are_one_sequence(*parts) or (column.says(hints) and _have_one_tally(parts)):
                self._ask_if_models(column, f"Each {column.name} has the same truths. What are they?")
                return

    def _truths_by(self, column: Column) -> list[Ints]:
        return [self._truth.codes[column.codes == code] for code in range(column.distinct)]

    def _clusters(self, ids: Sequence[Column]) -> None:
        subjects = [column for column in ids if not self._is_once_in_each_part(column)]
        subjects.sort(key=lambda column: (not column.says(vocabulary.SUBJECT), column.distinct))
        choices = [Choice(c.name, f"{c.distinct:,} values in {c.table.length:,} rows") for c in subjects]
        if choices:
            text = "Which rows belong together? Taken as independent, they make intervals too narrow."
            self._ask("cluster", text, *choices, Choice(None, "the rows are independent", "none"))


def _is_named_id(column: Column) -> bool:
    if not column.is_id or column.says(vocabulary.RUN | vocabulary.FOLD | vocabulary.MODEL):
        return False
    return column.distinct >= FEWEST_SUBJECTS or column.says(vocabulary.SUBJECT)


def _have_one_tally(parts: Sequence[Ints]) -> bool:
    return all(np.array_equal(np.bincount(part), np.bincount(parts[0])) for part in parts)


def _is_even(column: Column) -> bool:
    sizes = np.bincount(column.codes)
    return bool(sizes.min() >= EVEN * sizes.max())


def _has_few_even_levels(column: Column) -> bool:
    return column.has_at_most(limits.MODELS) and _is_even(column)


def _holds_stages(column: Column) -> bool:
    """Whether its values are such as train and test. Internal and external alone may be kinds of anything."""
    stages = {word for name in column.classes.values() for word in words_of(name) if word in vocabulary.STAGES}
    return len(stages) > 1 and stages != {"internal", "external"}


def _as_datasets(column: Column) -> Choice:
    small = [name for (name,), rows in level_sizes([column]).items() if rows < FEWEST_ROWS]
    names = sorted((name for name in column.classes.values() if name not in small), key=stage_of)
    evidence = f"without {some_of(small)}, of under {FEWEST_ROWS} rows" if small else SET_AGAINST_THE_FIRST
    return Choice({column.name: names}, evidence)
