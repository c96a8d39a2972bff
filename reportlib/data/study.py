"""A plan's data, loaded and checked. This is the data layer's whole way: files, rows, usable rows, arrays."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import TypeVar

from reportlib.config.load import Plan
from reportlib.config.schema import Model
from reportlib.data.answers import with_unread_as_unanswered
from reportlib.data.baseline import Baseline, read_baseline
from reportlib.data.breakdowns import require_reference_levels
from reportlib.data.class_columns import ClassLists, with_classes
from reportlib.data.classes import read_matrix
from reportlib.data.columns import Selection
from reportlib.data.consistency import as_one_reading, require_complete_runs, require_copies_agree, require_one_truth
from reportlib.data.features import read_variables
from reportlib.data.joins import Joiner
from reportlib.data.multilabel import misfits_of_labels
from reportlib.data.queries import ModelQuery, Query, query_for_features, query_for_model, with_patterns
from reportlib.data.raters import add_majority
from reportlib.data.sample import Binary, BinaryOutputs, Multiclass, Predictions, Sample, Variables
from reportlib.data.sampler import Sampler, Usable
from reportlib.data.sources import Sources
from reportlib.data.table import InputTable
from reportlib.data.tasks import TaskClasses
from reportlib.data.truth_columns import add_one_hot_truth, apart_from_truth, name_positions, read_one_hot_vectors
from reportlib.errors import InputError, quoted
from reportlib.results.model import Key
from reportlib.results.provenance import Input

Result = TypeVar("Result")
Wanted = dict[Key, ModelQuery]


@dataclass(frozen=True, eq=False)
class Study:
    """All the data of a report."""

    predictions: dict[Key, Predictions]  # a model given as counts has none
    matrices: dict[str, Sample[Binary | Multiclass]]  # by model, for counts with a row for each class
    variables: tuple[Variables, ...]  # for each data set, if there are features
    baseline: Baseline | None
    inputs: tuple[Input, ...]
    sources_of_cases: dict[Key, tuple[Model, Selection]]  # kept only for listing the cases, since files are large


def load_study(plan: Plan, digests: bool = True, case_columns: Sequence[str] | None = None) -> Study:
    """Read the files, and raise every model's problems at once.

    `case_columns` says that the cases will be listed, and with which further columns.
    """
    class_lists = ClassLists(plan)
    wanted, for_features, sources = _read(plan, class_lists, digests, case_columns or ())
    if wanted:
        # Where the top-level file cannot serve alone, the features are taken on the first model's rows.
        for_features = [query for query in for_features if _serves_alone(query, plan, sources)]
    wanted = _sharing_ids(wanted, sources)

    joiner = Joiner(sources, [*wanted.values(), *for_features], plan.config.paired)
    sampler = Sampler(plan.config, joiner)
    usable = _usable_rows(plan, wanted, joiner, sampler)
    predictions = _predictions(wanted, usable, sampler)
    require_reference_levels(plan.config, [grouping for each in predictions.values() for grouping in each.groups])
    _require_adverse(plan, predictions)
    for dataset in plan.bases:
        keys = [key for key in wanted if key.dataset == dataset]
        models = [(wanted[key].settings, usable[key].audited.selection, predictions[key].cases) for key in keys]
        require_one_truth(models, joiner.ids)

    variables = _variables(plan, for_features, wanted, usable, joiner, sampler)
    _forget_class_scores(wanted, sources, (*plan.config.features, *plan.config.slices, *(case_columns or ())))
    listed = () if case_columns is None else wanted
    sources_of_cases = {key: (wanted[key].settings, usable[key].audited.selection) for key in listed}
    baseline = read_baseline(plan, predictions)
    inputs = (*sources.inputs, *class_lists.inputs, *(baseline.inputs if baseline else ()))
    matrices = {model.name: read_matrix(model) for model in plan.models if isinstance(model.counts, dict)}
    return Study(predictions, matrices, variables, baseline, inputs, sources_of_cases)


def queries_of(plan: Plan) -> tuple[list[Query], Sources]:
    """The models' queries and then the features', with their columns named as the files have them."""
    wanted, for_features, sources = _read(plan, ClassLists(plan), digests=False)
    return [*wanted.values(), *for_features], sources


def _read(
    plan: Plan, class_lists: ClassLists, digests: bool, more_columns: Sequence[str] = ()
) -> tuple[Wanted, list[Query], Sources]:
    if problems := list(misfits_of_labels(plan)):
        raise InputError(*problems)
    wanted = _wanted_by(plan, class_lists)
    for_features = _queries_for_features(plan, wanted, class_lists)
    sources = Sources(plan, [*wanted.values(), *for_features], digests, more_columns)
    return _as_the_files_have_them(wanted, for_features, sources), for_features, sources


def _wanted_by(plan: Plan, class_lists: ClassLists) -> Wanted:
    """Each model on each data set. One that is given as counts wants nothing from the files."""
    wanted = {}
    for cell in plan.cells:
        if not cell.model.counts:
            model = class_lists.filled_in(with_unread_as_unanswered(with_patterns(cell.model)))
            wanted[Key(model.name, cell.dataset)] = query_for_model(model, cell.dataset, plan.bases[cell.dataset])
    return wanted


def _usable_rows(plan: Plan, wanted: Wanted, joiner: Joiner, sampler: Sampler) -> dict[Key, Usable]:
    """All rows are selected before any is screened, since screening needs the classes of every data set."""

    def select(key: Key) -> Selection:
        query = wanted[key]
        selection = joiner.select(query)
        require_copies_agree(query, selection, plan.config, joiner.ids)
        sampler.note_truth(query.settings, selection)
        return as_one_reading(selection, query)

    selections = _for_each(wanted, select)
    usable = _for_each(wanted, lambda key: sampler.screen(wanted[key], selections.pop(key)))
    for dataset in plan.bases:
        keys = [key for key in wanted if key.dataset == dataset]
        with _naming(dataset):
            require_complete_runs([(wanted[key].settings, list(usable[key].audited.selection.runs)) for key in keys])
    return usable


def _as_the_files_have_them(wanted: Wanted, for_features: Sequence[Query], sources: Sources) -> Wanted:
    """Expand the patterns, find the vectors' classes, and see that the truth is one column of its own."""

    def expand(key: Key) -> ModelQuery:
        on_each_dataset = [query for query in wanted.values() if query.name == key.model]
        return replace(wanted[key], settings=with_classes(wanted[key], sources, on_each_dataset))

    expanded = _for_each(wanted, expand)
    scores: dict[InputTable, set[str]] = {}
    for model in (query.settings for query in expanded.values()):
        scores.setdefault(sources.table(model), set()).update(model.score_columns)
    for query in (*expanded.values(), *for_features):
        add_one_hot_truth(query, sources, scores)
        add_majority(query, sources)
    renamed = _for_each(expanded, lambda key: replace(expanded[key], settings=apart_from_truth(expanded[key], sources)))
    # Only the config's own `classes` tell what a position stands for: a file may name its scores in any order.
    with_listed = [(renamed[key], wanted[key].settings.classes) for key in wanted]
    for query, classes in (*with_listed, *((query, query.settings.classes) for query in for_features)):
        with _naming(query.dataset):
            read_one_hot_vectors(query, sources)
            if classes:
                name_positions(query, classes, sources)
    return renamed


def _variables(
    plan: Plan,
    for_features: Sequence[Query],
    wanted: Wanted,
    usable: dict[Key, Usable],
    joiner: Joiner,
    sampler: Sampler,
) -> tuple[Variables, ...]:
    """The features on each data set: on the rows of their own query or, without one, on the first model's."""
    if not plan.config.features:
        return ()
    variables: list[Variables] = []
    for dataset in plan.bases:
        with _naming(dataset):
            query = next((query for query in for_features if query.dataset == dataset), None)
            if query:
                screened = sampler.screen_for_features(query, joiner.select(query))
            else:
                first = next(key for key in wanted if key.dataset == dataset)
                query, screened = wanted[first], usable[first].audited
                if query.settings.labels and query.settings.missing == "drop":  # some labels may be unknown
                    screened = sampler.screen_for_features(query, joiner.select(query))
            variables.append(read_variables(plan.config, query, screened, must_have_all=not variables))
    return tuple(variables)


def _forget_class_scores(wanted: Wanted, sources: Sources, still_wanted: Sequence[str]) -> None:
    """The samples have their own array of these, and large inputs cannot afford two."""
    for model in (query.settings for query in wanted.values()):
        for name in model.score_columns if model.scores else ():
            if name not in still_wanted:
                sources.table(model).forget(name)


def _predictions(wanted: Wanted, usable: dict[Key, Usable], sampler: Sampler) -> dict[Key, Predictions]:
    """A model's task is decided over all of its data sets, one of which may lack a class, or any truth."""
    tasks: dict[Key, TaskClasses] = {}
    for name in dict.fromkeys(key.model for key in wanted):
        keys = [key for key in wanted if key.model == name]
        tasks |= zip(keys, sampler.tasks([(wanted[key].settings, usable[key]) for key in keys]), strict=True)
    return _for_each(wanted, lambda key: sampler.predictions(wanted[key], usable[key], tasks[key]))


def _for_each(keys: Iterable[Key], work: Callable[[Key], Result]) -> dict[Key, Result]:
    """Go on past a problem, so that all can be mended at once."""
    results: dict[Key, Result] = {}
    problems: list[str] = []
    for key in keys:
        try:
            with _naming(key.dataset):
                results[key] = work(key)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return results


@contextmanager
def _naming(dataset: str | None) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        if dataset is None:
            raise
        raise InputError(*(f"data set {quoted(dataset)}: {problem}" for problem in error.problems)) from None


def _queries_for_features(plan: Plan, wanted: Wanted, class_lists: ClassLists) -> list[Query]:
    queries = []
    for dataset, base in plan.bases.items():
        if base.features and base.file is not None:
            models = [query.settings for query in wanted.values() if query.dataset == dataset]
            queries.append(query_for_features(models, dataset, class_lists.filled_in(base)))
    return queries


def _serves_alone(query: Query, plan: Plan, sources: Sources) -> bool:
    table, settings = sources.table(query.settings), query.settings
    has_truth = bool(settings.truth) or not settings.labelled
    has_run = not settings.run or settings.run in table
    return has_truth and has_run and all(name in table for name in (*plan.config.features, *query.shared_columns))


def _sharing_ids(wanted: Wanted, sources: Sources) -> Wanted:
    """An id that one model names for a file identifies the rows of every model that reads that file."""
    id_of_table = {sources.table(query.settings): query.settings.id for query in wanted.values() if query.settings.id}
    for query in wanted.values():
        ids, top_level = query.settings.id, sources.tables_of(query)[-1]
        if ids and all(name in top_level for name in ids):
            id_of_table.setdefault(top_level, ids)
    shared = {}
    for key, query in wanted.items():
        ids = query.settings.id or id_of_table.get(sources.table(query.settings))
        shared[key] = replace(query, settings=query.settings.model_copy(update={"id": ids}))
    return shared


def _require_adverse(plan: Plan, predictions: dict[Key, Predictions]) -> None:
    """Whom an impact ratio finds harmed depends on whether a flag is wanted, which no data can tell."""
    config = plan.config
    has_ratios = any(one.groups and isinstance(one.sample.task, BinaryOutputs) for one in predictions.values())
    gates = [gate.rule for cell in plan.cells for gate in cell.model.rules if gate.is_on_impact]
    if has_ratios and config.adverse is None and (gates or config.judge_impact):
        asker = f"the gate {quoted(gates[0])}" if gates else "`judge_impact`, which `preset: fairness` sets,"
        raise InputError(
            f"{asker} needs to know what a flag means for a person. Write `adverse: true` if being flagged does harm, "
            "as a fraud alert does, or `adverse: false` if it is a benefit, as being hired is."
        )
