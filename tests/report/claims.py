"""How a check claims its part of the page. To cover something new, add a function to a module in checks/:

    @table("auc-scale")                   # a pattern for the id, without "table-"
    def auc_scale(study, table): ...      # must read every cell that has a number

    @figure("roc")                        # likewise, without "figure-"
    def roc_curves(study, figure): ...

    @phrase("missed # of #")              # a pattern, in which # is a number and @ a model's name
    def missed(study, model, missed, positives): ...

A phrase's check gets the model that the passage speaks of, and then whatever the pattern captured.

With several data sets, a phrase's check gets the study of the data set that was last named. Where one id has several
forms, name the kinds of study that a check is for: `@table("matrices", "labels")`.
"""

import re
from dataclasses import dataclass

from tests.report.reader.numbers import NUMBER, Printed

CHECKS = []


@dataclass
class Check:
    pattern: str
    function: object
    kinds: tuple  # of study; none stands for all

    def _among(self, study, parts):
        applies = not self.kinds or study.kind in self.kinds
        return [part for part in parts if applies and re.fullmatch(self.pattern, part.id)]


class TableCheck(Check):
    def find(self, study):
        return self._among(study, study.page.tables)

    def run(self, study, table):
        self.function(study, table)
        assert table.rows
        assert not table.unread()


class FigureCheck(Check):
    def find(self, study):
        return self._among(study, study.page.plots)

    def run(self, study, figure):
        self.function(study, figure)


class PhraseCheck(Check):
    def find(self, study):
        names = "|".join(map(re.escape, study.models))
        pattern = re.compile(self.pattern.replace("#", f"({NUMBER})").replace("@", f"({names})"))
        return [(passage, match) for passage in study.page.passages for match in pattern.finditer(passage.text)]

    def run(self, study, found):
        passage, match = found
        captured = [Printed(text) if re.fullmatch(NUMBER, text or "") else text for text in match.groups()]
        part = study.part_named_in(passage.text[: match.start()])
        self.function(part, _subject(part, passage, match), *captured)


def _subject(study, passage, match):
    """The model last named in the sentence so far, or else first named in the passage, or else in its caption."""
    so_far = passage.text[: match.start()]
    in_sentence = sorted(study.names_in(so_far.rpartition(". ")[2]), key=so_far.rindex, reverse=True)
    names = in_sentence or study.names_in(passage.text) or study.names_in(passage.caption)
    return study.models[names[0]] if names else study.first


def _claiming(check):
    def claim(pattern, *kinds):
        def register(function):
            CHECKS.append(check(pattern, function, kinds))
            return function

        return register

    return claim


table, figure, phrase = map(_claiming, (TableCheck, FigureCheck, PhraseCheck))


def unclaimed(study):
    """The tables, figures and numbers in prose that no check claims."""
    page = study.page
    claimed = [found for check in CHECKS if not isinstance(check, PhraseCheck) for found in check.find(study)]
    left = [part.caption for part in page.tables + page.plots if part not in claimed]
    phrases = [found for check in CHECKS if isinstance(check, PhraseCheck) for found in check.find(study)]
    for passage in page.passages:
        spans = [match.span() for where, match in phrases if where is passage]
        for number in re.finditer(NUMBER, passage.text):
            if not any(start <= number.start() < end for start, end in spans):
                left.append(f"{number[0]} in “…{passage.text[max(number.start() - 50, 0) : number.end() + 30]}…”")
    return left
