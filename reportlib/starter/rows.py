"""What a file's rows are, if not one model's separate cases: data sets, counts, stacked models, runs or clusters."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from reportlib import limits
from reportlib.starter import datasets, joins, vocabulary
from reportlib.starter.clusters import clusters
from reportlib.starter.columns import Column, adds_to, combinations_in, joint_codes, level_sizes, tell_rows_apart
from reportlib.starter.evidence import CLEARLY, MOST_PARTS, are_one_sequence, auc, may_be_an_id
from reportlib.starter.files import File
from reportlib.starter.interview import Interview
from reportlib.starter.models import Model
from reportlib.starter.outputs import Naming, columns_of, naming_of
from reportlib.starter.settings import Choice, Keys, Question, fillings
from reportlib.starter.truth import Truth

EVEN = 0.8  # the share of the cases that each model or run has, as a few may have failed
POOLED = Choice(None, "pool them", "none")
ONCE = Choice(None, "each row counts once", "no")
ROLES = {  # of the values of a column under which the cases come again
    "models": "each is a model",
    "pooled": "all are one model's rows",
    "runs": "repeated predictions, whose results are averaged",
    "readers": "people who each read the same cases",
}
ROLE_HINTS = {"runs": vocabulary.RUN | vocabulary.RUN_HINTS, "readers": vocabulary.READER | vocabulary.RATER}


class Rows:
    """Works through the columns that are neither truth nor model. Each step takes those that it explains."""

    def __init__(self, file: File, truth: Truth, models: Sequence[Model], interview: Interview) -> None:
        self._file, self._real, self._interview = file, joins.truth_of(file, truth), interview
        taken = columns_of(output for model in models for output in model.outputs)
        spare = [column for column in truth.spare_in(file) if column not in taken and not column.has_at_most(1)]
        self._spare = [column for column in spare if naming_of(column.words) < Naming.SCORE]
        self._stacked: list[Column] = []  # the columns whose values are models
        self._within: list[Column] = []  # a case is expected once for each combination of these
        self._pooled: list[Column] = []  # a case comes once for each of their values, and all may be kept
        self._is_a_tally = False
        self.keys: Keys = {}
        self.where: Keys = {}
        if case := file.column(file.tool.case):
            self._of_the_tool(case)
        self._followup()
        self._named_datasets()
        if not case:
            self._counts()
            self._repeats()
        if "datasets" in self.keys:
            self._empty_datasets()
        else:
            self._unnamed_datasets(models)
        if "cluster" not in self.keys:
            self.keys |= clusters(file, self._real, self._spare, self._within, is_pooled=bool(self._pooled))
        self._weights()
        self.keys = interview.settle(self.keys)

    @cached_property
    def stack(self) -> list[dict[str, str]]:
        """Each model's `where`."""
        names = [column.name for column in self._stacked]
        return [dict(zip(names, values, strict=True)) for values in level_sizes(self._stacked)] if names else [{}]

    @property
    def needed(self) -> list[Column]:
        """The columns that its keys may name, in which a build would stop at a blank."""
        values = [value for key in ("followup", "cluster", "weight") for value in fillings(self.keys.get(key))]
        names = [next(iter(value)) if isinstance(value, dict) else value for value in values]
        return [column for column in self._file.columns if column.name in names]

    @property
    def groups(self) -> list[str]:
        """The columns that nothing explains, and that name a few levels."""
        levelled = [column for column in self._spare if column.classes and column.has_at_most(MOST_PARTS)]
        return [column.name for column in levelled if not column.is_numeric or column.says(vocabulary.PERSONAL)]

    @property
    def _is_repeated(self) -> bool:
        return "run" in self.keys or "reader" in self.keys

    def _take(self, *columns: Column) -> None:
        self._spare = [column for column in self._spare if column not in columns]

    def _of_the_tool(self, case: Column) -> None:
        file, tool = self._file, self._file.tool
        place = file.present(tool.case, tool.run, tool.resample, tool.fold)
        self._take(*place)
        candidates = file.present(*tool.candidates) or (self._spare if tool.resample else [])
        self._take(*candidates)
        for column in candidates:
            if adds_to([*place, *self._within], column):
                self._as_models(column)
        self.keys["id"] = case.name
        if (run := file.column(tool.run)) and run.distinct > 1:
            self.keys["run"] = run.name
        if resample := file.column(tool.resample):
            self._resamples(resample, case, place)
        self._within += [column for column in place if column.name == self.keys.get("run")]

    def _resamples(self, resample: Column, case: Column, place: Sequence[Column]) -> None:
        """They are such as Fold01, Bootstrap01 or Fold01.Rep1; or Repeat1, with the fold in another column."""
        names = [name for name in resample.levels if name != self._file.tool.training] or resample.levels
        if len(names) < len(resample.levels):
            self.where[resample.name] = names
        if all(re.fullmatch(r"Repeat\d+|Fold\d+\.Rep\d+", name) for name in names):
            self.keys |= {"run": resample.name, "fold": place[-1].name}
        elif not tell_rows_apart([case, *self._within]):  # each resample holds out other cases, so none is a run
            self.keys |= {"id": [column.name for column in place], "cluster": case.name}
        elif 1 < len(names) < case.distinct:
            self.keys["fold"] = resample.name

    def _as_models(self, column: Column) -> None:
        self._within.append(column)
        if combinations_in([*self._stacked, column]) <= MOST_PARTS:
            self._stacked.append(column)
        else:
            question = Question(f"There are too many models. Which {column.name} is wanted?", _each_value(column))
            self.where |= self._interview.settle({column.name: question})

    def _named_datasets(self) -> None:
        found = datasets.named_splits([c for c in self._spare if c.classes and c.distinct <= MOST_PARTS])
        self._take(*found)
        if len(found) == 1 and datasets.is_sure_split(found[0]):
            self.keys["datasets"] = datasets.split_by(found[0]).value
            self._within += found
        elif found:
            self._ask_about_datasets([*map(datasets.split_by, found), POOLED])

    def _unnamed_datasets(self, models: Sequence[Model]) -> None:
        outputs = [model.outputs[0] for model in models]
        if found := [column for column in self._spare if datasets.stands_out(column, self._real, outputs)]:
            self._ask_about_datasets([POOLED, *map(datasets.split_by, found)])

    def _empty_datasets(self) -> None:
        """Keeping one value of a column would leave no rows in the data sets that lack it."""
        chosen, narrowed = self.keys["datasets"], self._file.present(*self.where)
        for split in self._file.present(*chosen) if isinstance(chosen, dict) else ():
            if any(combinations_in([split, column]) < split.distinct * column.distinct for column in narrowed):
                as_datasets = replace(datasets.split_by(split), evidence="if `where` leaves rows in each")
                self._ask_about_datasets([POOLED, as_datasets])

    def _ask_about_datasets(self, choices: Sequence[Choice]) -> None:
        question = Question("Does a column split the rows into data sets? Training rows flatter a model.", choices)
        choice, self.keys["datasets"] = self._interview.fork("split", question)
        self._within += self._file.present(choice.label) if choice.value else []

    def _counts(self) -> None:
        for column in self._spare:
            if not column.holds_counts or column.is_id or column.is_indicator:
                continue
            is_named, self._is_a_tally = column.is_called(vocabulary.COUNT), self._is_a_tally_of(column)
            if is_named or self._is_a_tally:
                choices = [Choice(column.name, column.summary, "yes"), ONCE]
                question = Question(f"Does a row stand for as many cases as {column.name} says?", choices)
                self.keys["count"] = column.name if is_named and self._is_a_tally else question
                self._take(column)
                return

    def _is_a_tally_of(self, counts: Column) -> bool:
        """In a table of counts, every other column holds categories, and no two rows have the same ones."""
        others = [column for column in self._file.columns if column is not counts and not column.has_at_most(1)]
        most = max(MOST_PARTS, self._real.distinct)
        are_categories = all(0 < len(column.classes) <= most and not column.is_id for column in others)
        return len(others) > 1 and are_categories and tell_rows_apart(others)

    def _followup(self) -> None:
        times = [column for column in self._spare if self._may_be_followup(column)]
        if not times:
            return
        self._take(*times)
        choices = [Choice({t.name: "HORIZON"}, f"{t.summary}; HORIZON is a number in its unit", t.name) for t in times]
        choices.append(Choice(None, "every case's outcome is known", "none"))
        question = Question("Is a column the time of follow-up? Cases that left early are no sure negatives.", choices)
        picked = self._interview.pick(question)
        if not picked:
            self.keys["followup"] = question
        elif picked[0].value:
            horizon = Question("Up to which time, in that column's unit, does the model predict?", [], typed="a number")
            self.keys["followup"] = self._interview.settle({picked[0].name: horizon})

    def _may_be_followup(self, column: Column) -> bool:
        """A mere time may be a latency, unless the truth is called an event, or the events have the shorter times."""
        is_a_time = column.says(vocabulary.TIME) and not column.says(vocabulary.PERSONAL | vocabulary.OUTPUT)
        if not is_a_time or not column.is_numeric or column.is_probability or len(self._real.classes) != 2:
            return False
        area, error = auc(column, self._real)
        is_time_to_event = self._real.says(vocabulary.EVENT) and column.is_called(vocabulary.TIME)
        return column.says(vocabulary.FOLLOWUP) or is_time_to_event or area < 0.5 - CLEARLY * error

    def _weights(self) -> None:
        weights = [column for column in self._spare if column.is_numeric and column.says(vocabulary.WEIGHT)]
        if weights:
            choices = [ONCE, *(Choice(column.name, column.summary) for column in weights)]
            self.keys["weight"] = Question("Is a column a sampling weight?", choices)

    def _repeats(self) -> None:
        """Columns for each value of which the cases come again: models, runs, or tasks with truths of their own."""
        ids = [column for column in self._spare if may_be_an_id(column, self._real)]
        ids.sort(key=lambda column: (column.is_id, column.distinct), reverse=True)
        few = [column for column in self._spare if column.has_at_most(limits.MODELS)]
        # The fewest values first, since a `run` may stand for each pair of an arm and a seed.
        few.sort(key=lambda c: (not c.says(vocabulary.MODEL), c.distinct, not c.says(vocabulary.PARTS)))
        for column in few:
            self._look_for_repeats(column, ids)
        case = next((case for case in ids if tell_rows_apart([case, *self._within, *self._pooled])), None)
        if case and (self._stacked or self._is_repeated):
            self.keys["id"] = [column.name for column in (case, *self._pooled)] if self._pooled else case.name

    def _look_for_repeats(self, column: Column, ids: Sequence[Column]) -> None:
        known = [*self._within, *self._file.present(*self.where)]
        if known and not adds_to(known, column):
            self._take(column)  # a second name for the same thing
            return
        case = next((case for case in ids if case is not column and self._comes_again(case, column)), None)
        if not case and column in ids:
            return
        if case or self._has_the_same_truths(column):
            self._use(column, case, self._role_by_name(column, case) or self._ask_for_role(column, case))
        elif column.is_called(vocabulary.MODEL) and column.classes:  # it may be a car's
            self._use(column, case, self._ask_for_role(column, case))

    def _comes_again(self, case: Column, column: Column) -> bool:
        """Whether nearly every case has a row for each value, and not merely by having many rows."""
        rows = np.bincount(joint_codes([case, *self._within, column]))
        cases = combinations_in([case, *self._within])
        values = combinations_in([column, *self._within]) / (combinations_in(self._within) if self._within else 1)
        is_even = bool(np.mean(rows == rows.max()) >= EVEN)
        is_nested = column.is_id and not self._has_one_truth(case)  # as when each client numbers its own samples
        return len(rows) > cases and len(rows) >= EVEN * cases * values and is_even and not is_nested

    def _has_one_truth(self, case: Column) -> bool:
        return not adds_to([case, *self._within], self._real)

    def _has_the_same_truths(self, column: Column) -> bool:
        """With no id, stacked rows show in truths that come in the same order or, under a fitting name, as often."""
        parts = [self._real.codes[column.codes == code] for code in range(column.distinct)]
        if self._is_a_tally:  # whose rows show nothing of who was counted
            return not column.says(vocabulary.PERSONAL)
        hints = vocabulary.MODEL | vocabulary.MODEL_HINTS | vocabulary.RUN | vocabulary.RUN_HINTS
        has_one_tally = all(np.array_equal(np.bincount(part), np.bincount(parts[0])) for part in parts)
        return has_one_tally and (column.says(hints) or are_one_sequence(*parts))

    def _may_be_runs(self, case: Column | None) -> bool:
        return case is not None and self._has_one_truth(case) and not self._is_repeated

    def _role_by_name(self, column: Column, case: Column | None) -> str | None:
        if column.is_called(vocabulary.MODEL) or (case and column.is_called(vocabulary.MODEL | vocabulary.MODEL_HINTS)):
            return "models"
        if self._may_be_runs(case) and column.is_called(vocabulary.RUN):
            return "runs"
        if self._may_be_runs(case) and column.is_called(vocabulary.READER):
            return "readers"
        return None

    def _ask_for_role(self, column: Column, case: Column | None) -> str:
        """What its name hints at comes first. Cases with a truth for each value are tasks, and seldom models."""
        roles = ["models", "pooled", "runs", "readers"] if self._may_be_runs(case) else ["models", "pooled"]
        are_tasks = case is not None and not self._has_one_truth(case)
        choices = [Choice(role, ROLES[role], role, is_listed=role != "models" or not are_tasks) for role in roles]
        if adds_to([column], self._real):  # or one value would leave one class
            choices[1:1] = [replace(one, is_listed=place < 2) for place, one in enumerate(_each_value(column))]
        choices.sort(key=lambda choice: not column.says(ROLE_HINTS.get(choice.label, set())))
        question = Question(f"What are the values of {column.name}? Or is only one wanted?", choices)
        choice = self._interview.fork_on_the_models(column.name, question)
        if not choice.label:
            self.where[column.name] = choice.value
        return choice.label or "one"

    def _use(self, column: Column, case: Column | None, role: str) -> None:
        may_be_clusters = column.distinct > datasets.MOST_UNNAMED and not (case and self._has_one_truth(case))
        if role != "pooled" or not may_be_clusters:
            self._take(column)
        if role == "models":
            self._as_models(column)
        elif role != "pooled":
            self._within.append(column)
        elif case:
            self._pooled.append(column)
        if role in ("runs", "readers"):
            self.keys[role.removesuffix("s")] = column.name


def _each_value(column: Column) -> list[Choice]:
    return [Choice(value, f"only these {rows:,} rows") for (value,), rows in level_sizes([column]).items()]
