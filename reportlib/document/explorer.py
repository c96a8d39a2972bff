"""The threshold explorer, which only a page with scripts shows."""

from collections.abc import Iterator

from reportlib.document.blocks import ExploredModel, Explorer
from reportlib.document.context import Context
from reportlib.document.phrases import threshold_sign

RATES = ("tpr", "fnr", "fpr", "tnr", "ppv")


def explorer(context: Context) -> Iterator[Explorer]:
    """One for the models whose calls follow from a threshold, if there are any. Of many, those that are drawn."""
    drawn = context.drawn([model for model in context.binary if model.explorer])
    models = [
        ExploredModel(
            name=context.label(model),
            style=context.style(model),
            classes=(model.positive or "", model.negative or ""),
            stops=model.explorer,
            sign=threshold_sign(model),
            levels=model.score_levels,
        )
        for model in drawn.models
        if model.explorer
    ]
    if models:
        gates = [gate for cell in context.plan.cells for gate in cell.model.gates if gate.metric in RATES]
        yield Explorer(tuple(models), tuple(sorted({float(gate.limit) for gate in gates})), context.config.digits)
