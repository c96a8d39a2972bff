"""Several results, named in few words."""

from collections.abc import Sequence

from reportlib.document.context import Context
from reportlib.document.layout import FEW, grouped
from reportlib.document.picking import by_model
from reportlib.notation import joined_few
from reportlib.results.model import Key


def name_results(context: Context, keys: Sequence[Key]) -> str:
    """To follow "for". Such as: Forest on Test and External, and for Lasso on External."""

    def places(alike: Sequence[Key]) -> str:
        return joined_few(list(filter(None, (context.dataset_name(key.dataset) for key in alike))), FEW)

    def named(models: Sequence[str]) -> str:
        is_everyone = len(models) == len(by_model(context.audit.models)) > 1
        return f"every {context.words.model}" if is_everyone else joined_few(models, FEW)

    if len(by_model(context.audit.models)) == 1:
        return places(keys)
    of_each_model = grouped(keys, lambda key: key.model)
    by_places = grouped(of_each_model, lambda model: places(of_each_model[model]))
    if len(by_places) >= FEW:
        return joined_few(list(map(str, keys)), FEW)
    return ", and for ".join(named(models) + (on and f" on {on}") for on, models in by_places.items())
