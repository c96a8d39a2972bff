"""The sections, in order, as one document."""

import os
from collections.abc import Callable, Iterable
from datetime import UTC, datetime

from reportlib.document.blocks import Block, Document, Heading, finished
from reportlib.document.context import Context
from reportlib.document.sections import (
    author,
    calibration,
    checklist,
    comparisons,
    features,
    groups,
    guide,
    matrices,
    measures,
    methods,
    provenance,
    roc,
    summary,
    thresholds,
)
from reportlib.errors import InputError

# A section that yields no block does not apply, and gets no heading.
SECTIONS: dict[str, tuple[str, Callable[[Context], Iterable[Block]]]] = {
    "summary": ("Summary", summary.summary),
    "notes": ("Notes", author.notes),
    "model_card": ("Model card", author.model_card),
    "roc": ("ROC curves and AUC", roc.roc),
    "comparisons": ("Comparisons", comparisons.comparisons),
    "matrices": ("Confusion matrices", matrices.matrices),
    "measures": ("Measures", measures.measures),
    "thresholds": ("Thresholds", thresholds.thresholds),
    "calibration": ("Calibration and usefulness", calibration.calibration),
    "groups": ("Groups", groups.groups),
    "folds": ("Folds", groups.folds),
    "features": ("Information gain", features.features),
    "guide": ("Reading the measures", guide.guide),
    "methods": ("Methods", methods.methods),
    "checklist": ("Reporting checklist", lambda context: ()),
    "provenance": ("Data and provenance", provenance.provenance),
}


def assemble(context: Context, names: Iterable[str] | None = None) -> Document:
    config = context.config
    chosen = names or config.sections or [name for name in SECTIONS if name != "checklist"]
    content = {name: list(SECTIONS[name][1](context)) for name in chosen}
    if "checklist" in content or (config.checklist and not names):
        # The one section that speaks of the others.
        content["checklist"] = list(checklist.checklist({name: SECTIONS[name][0] for name in content if content[name]}))
    blocks = [block for name, own in content.items() if own for block in (Heading(SECTIONS[name][0]), *own)]
    return document_of(context, blocks)


def document_of(context: Context, blocks: list[Block]) -> Document:
    config = context.config
    return Document(config.title, tuple(config.authors), config.date or _source_date(), tuple(finished(blocks)))


def _source_date() -> str:
    epoch = os.environ.get("SOURCE_DATE_EPOCH")
    try:
        return datetime.fromtimestamp(int(epoch), UTC).date().isoformat() if epoch else ""
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH is {epoch!r}. Set it to whole seconds since 1970, or unset it.") from None
