"""The grid of data sets by models. Each cell has the keys of the top, its data set and its model laid together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

from reportlib.config.gates import Gate
from reportlib.config.patterns import DATASET
from reportlib.config.schema import Config, Dataset, Inherited, Model
from reportlib.config.where import combined


@dataclass(frozen=True)
class GridCell:
    """One model on one data set."""

    dataset: str | None  # None in a config without `datasets`
    model: Model  # with all that it inherits
    base: Config  # the top of the config, with the data set's keys laid over it


def bases_of(config: Config) -> dict[str | None, Config]:
    """For each data set, the top of the config with that data set's keys laid over it."""
    bases: dict[str | None, Config] = {}
    for dataset in _datasets_of(config):
        bases[dataset.name if dataset else None] = config.model_copy(update=_inherited(config, dataset, None))
    return bases


def cells_of(config: Config) -> tuple[GridCell, ...]:
    """The cells in the order of the data sets, and within each in that of the models."""
    cells = []
    for dataset, (name, base) in zip(_datasets_of(config), bases_of(config).items(), strict=True):
        cells += [GridCell(name, with_defaults(config, model, dataset), base) for model in config.models]
    return tuple(cells)


def with_defaults(config: Config, model: Model, dataset: Dataset | None = None) -> Model:
    """The model with what it inherits from the top and from the data set."""
    return model.model_copy(update=_inherited(config, dataset, model))


def _datasets_of(config: Config) -> Sequence[Dataset | None]:
    return config.datasets if config.datasets else [None]


def _inherited(config: Config, dataset: Dataset | None, model: Model | None) -> dict[str, object]:
    """The shared keys, each from the most particular level that sets it. Gates and conditions add up."""
    levels = [level for level in (config, dataset, model) if level is not None]
    keys: dict[str, object] = {}
    for level in levels:
        keys |= {key: getattr(level, key) for key in level.model_fields_set & Inherited.model_fields.keys()}
    keys["where"] = reduce(combined, [level.where for level in levels])
    keys["gates"] = _gates(config, dataset, model)
    file = keys.get("file")
    if dataset and isinstance(file, str):
        keys["file"] = file.replace(DATASET, dataset.name)
    if model and model.counts:
        keys["labelled"] = True  # a confusion matrix always is
    if not keys.get("labelled", True):
        keys["truth"] = None
    return keys


def _gates(config: Config, dataset: Dataset | None, model: Model | None) -> list[Gate]:
    general, particular = config.gates, model.gates if model else []
    if dataset is None:
        return general + particular
    if dataset is config.datasets[0]:
        general = [gate for gate in general if not gate.is_against_first_dataset]
        particular = [gate for gate in particular if not gate.is_against_first_dataset]
    return general + dataset.gates + particular
