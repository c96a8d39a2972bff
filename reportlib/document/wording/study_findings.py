"""One sentence for each finding on data sets and periods."""

from reportlib.document.nouns import model_noun, row_noun
from reportlib.document.wording.findings import describe
from reportlib.metrics import METRICS
from reportlib.notation import number, with_interval
from reportlib.results import study_findings as kinds


@describe.register
def _datasets_overlap(finding: kinds.DatasetsOverlap) -> str:
    what = "ids" if finding.by_id else row_noun().plural
    advice = "remove them from one of the two" + (
        ", unless the ids only number each file’s rows" if finding.by_id else ""
    )
    return (
        f"{finding.shared:,} of the {finding.cases:,} {what} in {finding.dataset} are also in {finding.earlier}, so it "
        f"is no independent test; {advice}."
    )


@describe.register
def _clusters_overlap(finding: kinds.ClustersOverlap) -> str:
    return (
        f"{finding.shared:,} of the {finding.clusters:,} clusters in {finding.dataset} also have {row_noun().plural} "
        f"in {finding.earlier}, though the two are compared as independent; split by cluster if the {model_noun()} is "
        "meant for new ones."
    )


@describe.register
def _drop_on_dataset(finding: kinds.DropOnDataset) -> str:
    advice = f"find out how these cases differ before using the {model_noun()} on such cases"
    if finding.from_apparent:
        advice = f"the {model_noun()} was fitted on the former, so this may be overfitting, a change of cases or both"
    return (
        f"{METRICS[finding.metric].short} falls from {number(finding.before)} on {finding.first} to "
        f"{number(finding.after)}, a difference of {with_interval(finding.shift)}, more than chance explains; {advice}."
    )


@describe.register
def _drop_over_time(finding: kinds.DropOverTime) -> str:
    usual, lowest = number(finding.usual), number(finding.lowest)
    if finding.shape == "dip":
        course = f"was about {lowest} in {finding.start}, against {usual} in the other periods"
    elif finding.shape == "slide":
        course = f"declined from about {finding.start}: it was near {usual} before and {lowest} by {finding.last}"
    elif finding.start == finding.last:
        course = f"fell in {finding.start}, from about {usual} before to {lowest}"
    else:
        course = f"fell around {finding.start}, from about {usual} before to {lowest} since"
    return f"{METRICS[finding.metric].short} {course}, more than chance explains; find out what changed."


@describe.register
def _shift_on_dataset(finding: kinds.ShiftOnDataset) -> str:
    return (
        f"The {_outputs(finding.of_scores)} are distributed otherwise than on {finding.first}, with PSI "
        f"{with_interval(finding.psi)}; check whether the cases or the inputs differ."
    )


@describe.register
def _shift_over_time(finding: kinds.ShiftOverTime) -> str:
    when = f"in {finding.start}, with PSI"
    if finding.periods > 1:
        when = f"in {finding.periods} periods, first in {finding.start} and most in {finding.worst}, with PSI"
    return (
        f"The {_outputs(finding.of_scores)} have moved from those of {finding.reference} {when} "
        f"{with_interval(finding.psi)}; check whether the cases or the inputs changed."
    )


def _outputs(of_scores: bool) -> str:
    return "scores" if of_scores else "estimated classes"
