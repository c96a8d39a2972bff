"""The list of questions, which is `_draft`, and the config that their answers add up to."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from reportlib.config.patterns import RUN
from reportlib.data.names import PLACEHOLDER
from reportlib.numerals import parse_number
from reportlib.starter import classes, details, joins
from reportlib.starter.datasets import tune_on, with_apparent
from reportlib.starter.files import File, require_cases
from reportlib.starter.interview import Interview
from reportlib.starter.matrices import matrix_models
from reportlib.starter.merge import Draft, Offers, one_config
from reportlib.starter.models import Chosen, Model, choose_models, with_more
from reportlib.starter.rows import Rows
from reportlib.starter.settings import MOST_LISTED, Choice, Keys, Question
from reportlib.starter.truth import Truth, find_truth, truth_candidates

ANY_OUTPUT = "any column, or a place in one such as votes.0.label; for classes, make this key `predicted`"
NO_MODEL: Keys = {"name": "Model", "score": Question("No column looks like a model's. Which is one?", [], ANY_OUTPUT)}


def config_for(files: Sequence[File], folder: Path, interview: Interview) -> tuple[Keys, Offers]:
    counts = {file: matrix_models(file) for file in files}
    matrices = [interview.settle(model) for models in counts.values() for model in models]
    files = [file for file in files if not counts[file]]
    if not files:
        return one_config({(): Draft({}, matrices, Offers(), [])})
    for file in files:
        require_cases(file)
    truths = truth_candidates(files)
    drafts = interview.along_every_route(lambda: _draft(files, truths, folder, interview))
    return one_config({route: draft._replace(models=draft.models + matrices) for route, draft in drafts.items()})


def _draft(files: Sequence[File], truths: Sequence[Truth], folder: Path, interview: Interview) -> Draft:
    # Which column is the truth, if any?
    truth, truth_keys = find_truth(truths, files[0], interview)
    # Are the files runs, folds, data sets or models?
    main, *others = sorted(joins.as_series(files, truth, folder), key=lambda file: file.table is not truth.file.table)
    datasets, others = joins.as_datasets(main, others, truth, folder, interview)
    # Which columns are models?
    chosen = {file: choose_models(file, [main, *others], truth, interview) for file in (main, *others)}
    # What are the rows?
    rows = {file: Rows(file, truth, models, interview) for file, (models, _) in chosen.items()}
    top: Keys = {"file": main.path, **truth_keys, **rows[main].keys, **datasets}
    for keys in (own.keys for own in rows.values() if "datasets" in own.keys):  # a model cannot have its own
        top.setdefault("datasets", keys["datasets"])
    # Were the models fitted on one of the data sets?
    if "datasets" in top:
        top["datasets"] = with_apparent(top["datasets"], interview)
    # Are the cases that have no truth wanted too?
    traffic = joins.checked_and_traffic(main, others, truth)
    has_traffic = bool(traffic and not top.get("datasets") and _is_wanted(traffic, main, interview))
    if traffic and has_traffic:
        top["datasets"] = traffic.value
        del top["file"]
    # How do they line up?
    is_stacked = len(rows[main].stack) > 1
    if "id" not in top and (others or is_stacked or RUN in main.path):
        top |= interview.settle(joins.lining_up(main, others, truth, is_stacked, has_counts="count" in top))
    # Is a model that equals the truth one?
    models, offers = _in_each_part(chosen, rows, top, interview)
    # Which class is positive, and which rows are left out?
    sides = details.sides(truth, models)
    sides = interview.settle(sides | classes.under_both_names(models, sides.get("positive")))
    missing = details.missing(truth, models, rows[main].needed, has_traffic)
    top |= interview.settle(details.labels(truth, models) | missing)
    if where := rows[main].where | interview.settle(details.rows_to_leave_out(truth, models)):
        top["where"] = where
    # How is each model to be read?
    read = {model: details.of_model(model, sides.get("positive")) for model in (*models, *offers)}
    entries = [model.place | model.columns | sides | interview.settle(read[model]) for model in models]
    top |= interview.settle(tune_on(top.get("datasets"), entries))
    comments = [Choice(model.place | model.columns | read[model], model.choice.evidence) for model in offers]
    offered = Offers(comments[:MOST_LISTED], None if has_traffic else traffic, rows[main].groups[:MOST_LISTED])
    return Draft(top, entries or [NO_MODEL], offered, interview.on_the_models)


def _is_wanted(traffic: Choice, main: File, interview: Interview) -> bool:
    """With nobody to ask, it is offered as a comment, since it changes no number of the checked cases."""
    text = f"Only some cases are in {main.path}. Are the others wanted?"
    return traffic in interview.pick(Question(text, [traffic, Choice(None, "only those with a truth", "no")]))


def _in_each_part(chosen: Mapping[File, Chosen], rows: Mapping[File, Rows], top: Keys, interview: Interview) -> Chosen:
    """Each model in each part of its file, named by whichever of those tell it from the rest; and those to offer."""
    main = next(iter(chosen))
    file_names = joins.names_of([file for file, (models, _) in chosen.items() if models])
    placed: list[Model] = []
    perfect: list[Model] = []
    offers: list[Model] = []
    for file, (models, more) in chosen.items():
        for part in rows[file].stack:
            place = _place_of(file, rows[file], part, main, top)
            words = [file_names.get(file, "")] if len(file_names) > 1 else []
            words += [value if parse_number(value) is None else f"{key} {value}" for key, value in part.items()]
            for model in models:
                name = ", ".join([*words, _name_of(model)] if len(models) > 1 else words) or "Model"
                is_unasked = bool(words) and model.is_perfect_where(part) and not model.was_asked
                (perfect if is_unasked else placed).append(replace(model, place={"name": name, **place}))
            offers += [replace(m, place={"name": ", ".join([*words, _name_of(m)]), **place}) for m in more]
    placed, perfect = with_more(placed, perfect, interview, "These equal the truth on every row. Are any models?")
    return placed, perfect + offers


def _name_of(model: Model) -> str:
    return PLACEHOLDER.sub("", model.output.name).strip("_ .-") or model.output.name


def _place_of(file: File, rows: Rows, part: Mapping[str, str], main: File, top: Keys) -> Keys:
    """A model's own `file`, and what is said of its rows where that differs from the top."""
    if file is main:
        return {"where": part} if part else {}
    place: Keys = {"file": file.path}
    for ours, theirs in joins.shared_ids(main, file):
        if ours.name == top.get("id") != theirs.name:
            place["id"] = theirs.name
    place |= {key: None for key in ("run", "reader") if key in top}
    place |= rows.keys
    if "id" in top and "cluster" in top:  # rows that are joined take the clusters of the truth's file
        place.pop("cluster", None)
    place = {key: value for key, value in place.items() if value != top.get(key) and key != "datasets"}
    return place | {"where": {**rows.where, **part}} if rows.where or part else place
