"""Where this report answers the performance items of TRIPOD+AI and STARD."""

from collections.abc import Iterator, Mapping

from reportlib.document.blocks import Block, Cell, Table, paragraph
from reportlib.document.cells import header

# The topic, its item in TRIPOD+AI (2024) and in STARD 2015, and the sections that speak to it.
ITEMS = (
    ("Intended use", "3b", "3", ()),
    ("Source and selection of the data", "5a", "9", ()),
    ("How the outcome was established", "8a", "10b", ()),
    ("Reason for the sample size", "10", "18", ()),
    ("Handling of missing data", "11", "16", ("provenance",)),
    ("Measures and comparisons used", "12e", "14", ("methods",)),
    ("Thresholds, and whether set beforehand", "15", "12a", ("matrices", "thresholds")),
    ("Flow of cases", "20a", "19", ("provenance",)),
    ("Characteristics of the cases", "20b", "20", ()),
    ("Numbers of cases and events", "21", "–", ("summary",)),
    ("Test results against the reference", "–", "23", ("matrices",)),
    ("Performance with intervals", "23a", "24", ("summary", "roc", "measures", "calibration")),
    ("Subgroups and fairness", "14, 23a", "17", ("groups",)),
    ("Variation between sites or clusters", "12d, 23b", "–", ("shift", "groups")),
    ("Interpretation", "25", "27", ()),
    ("Limitations", "26", "26", ()),
)


def checklist(headings: Mapping[str, str]) -> Iterator[Block]:
    """From the heading of each section that the report has, by the section's name."""
    yield paragraph(
        "This is a guide to where things are, not a claim of compliance. Both statements have further items, "
        "and only the author can tell whether an item is met."
    )
    rows = []
    for topic, tripod, stard, sections in ITEMS:
        places = "; ".join(headings[section] for section in sections if section in headings)
        rows.append([Cell(topic), Cell(tripod), Cell(stard), Cell(places or "Left to the author")])
    note = "TRIPOD+AI: Collins GS, et al. BMJ 2024;385:e078378. STARD 2015: Bossuyt PM, et al. BMJ 2015;351:h5527."
    caption = "Items of the TRIPOD+AI and STARD checklists, and the sections that bear on them."
    yield Table("checklist", caption, [header(["Topic", "TRIPOD+AI", "STARD", "Section"])], rows, note=note)
