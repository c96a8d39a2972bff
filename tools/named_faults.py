"""Faults that would mislead a reader while every statistic stays plausible. The read-back tests must catch each."""

from pathlib import Path
from typing import NamedTuple

READ_BACK = "tests/report"
AGAINST_THE_PAGE = "tests/writers/test_against_the_page.py"


class Fault(NamedTuple):
    name: str
    file: str  # under reportlib/
    right: str  # occurs exactly once in that file
    wrong: str
    tests: str = READ_BACK  # which must catch it alone

    @property
    def path(self):
        return Path("reportlib", self.file)

    def apply(self, source):
        """The module's source with the fault in it."""
        return source.replace(self.right, self.wrong)


FAULTS = (
    Fault(
        "the summary's Sensitivity and Specificity swapped",
        "document/vocabulary.py",
        '"tpr": "Sensitivity",\n    "tnr": "Specificity",\n    "ppv"',
        '"tnr": "Sensitivity",\n    "tpr": "Specificity",\n    "ppv"',
    ),
    Fault(
        "the ROC curve's axes swapped",
        "document/plots/roc.py",
        "tp, fp = curve.path()",
        "fp, tp = curve.path()",
    ),
    Fault(
        "the several-class matrix transposed",
        "document/classes.py",
        "[row[estimated] for estimated in names]",
        "[model.matrix[estimated][real] for estimated in names]",
    ),
    Fault(
        "'missed N' showing those found",
        "document/opening/leader.py",
        'model.metrics["fnr"]',
        'model.metrics["tpr"]',
    ),
    Fault(
        "raw p-values printed as adjusted",
        "document/sections/comparisons.py",
        "p_value(difference.p_adjusted)",
        "p_value(difference.p)",
    ),
    Fault(
        "tuned rates printed as cross-validated",
        "document/sections/matrices.py",
        'measured([model], ["tpr", "fpr"])',
        'in_role(model, Role.REPORTED, model.metrics, ["tpr", "fpr"])',
    ),
    Fault(
        "'too high' and 'too low' swapped",
        "audit/findings.py",
        '"too high" if intercept < 0 else "too low"',
        '"too low" if intercept < 0 else "too high"',
    ),
    Fault(
        "the paired accuracy interval halved",
        "stats/compare.py",
        "half_width = intervals.critical(design.size) *",
        "half_width = intervals.critical(design.size) / 2 *",
    ),
    Fault(
        "average precision's interval not widened",
        "stats/areas.py",
        ".spanning(cautious)",
        "",
    ),
    Fault(
        "cross-validated intervals not widened",
        "audit/calls.py",
        ".spanning(apparent[key])",
        "",
    ),
    *(
        Fault(
            f"an interval's bounds swapped in {name}",
            f"writers/{file}",
            f"bracketed({cell})",
            f"'–'.join(bracketed({cell}).split('–')[::-1])",
            AGAINST_THE_PAGE,
        )
        for name, file, cell in (
            ("Word", "word_tables.py", "cell"),
            ("LaTeX", "latex_tables.py", "cell"),
            ("PDF", "pdf.py", "value"),
        )
    ),
    Fault(
        "every Word figure given the first picture",
        "writers/word.py",
        'self.assets.picture(block, "png")',
        'self.assets.picture(vars(self).setdefault("first", block), "png")',
        AGAINST_THE_PAGE,
    ),
    Fault(
        "every LaTeX figure given the first picture",
        "writers/latex.py",
        'assets.picture(plot, "pdf")',
        'assets.picture(vars(assets).setdefault("first", plot), "pdf")',
        AGAINST_THE_PAGE,
    ),
    Fault(
        "every PDF figure given the first picture",
        "writers/pdf.py",
        'assets.picture(value, "svg")',
        'assets.picture(vars(assets).setdefault("first", value), "svg")',
        AGAINST_THE_PAGE,
    ),
)
