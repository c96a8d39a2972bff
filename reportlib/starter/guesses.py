"""Columns' roles as settings. Where a wrong guess would change a number and nothing settles it, a blank is left."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from reportlib.config.values import THRESHOLD_CHOICES
from reportlib.data.classes import PAIRS
from reportlib.data.names import normalised
from reportlib.starter import roles
from reportlib.starter.columns import Column, File
from reportlib.starter.settings import Setting

PROBABILITY_STEMS = ("p", "pred", "prob", "proba", "probability", "prob class", "p class", "probability class")


def guess(files: Sequence[File]) -> Iterator[Setting]:
    found = {file: roles.truth_in(file) for file in files}

    def standing(file: File) -> tuple[bool, bool, bool]:
        truth = found[file][0]
        return bool(truth and truth.says(roles.TRUTH_WORDS)), bool(truth), not roles.scores_in(file)

    base = max(files, key=standing)
    truth, possible = found[base]
    yield Setting("file", base.path)
    others = _names(own for own in possible if own is not truth)
    if truth:
        yield Setting("truth", truth.name, "the real class" + (f"; or {others}" if others else ""))
    else:
        yield Setting(
            "truth", None, f"the column with the real class, not a model's label: {others or 'none was found'}"
        )
    positive = _positive(truth, files)
    if not truth or len(truth.classes) == 2:
        choices = (
            " or ".join(truth.classes.values()) if truth else "needed unless the classes are 0/1, no/yes or false/true"
        )
        value = truth.classes[positive] if truth and positive else None if truth else "NAME"
        yield Setting("positive", value, f"the class that high scores point to: {choices}", not truth)
    ids = roles.ids_in(files)
    if len(files) > 1:
        yield _id(base, ids)
    yield from _where(files)
    models = [(file, model) for file in files for model in _models(file, truth, positive)]
    if truth and len(truth.classes) > 2 and any(own.key == "score" for _, (_, model) in models for own in model):
        yield Setting(
            "positive", None, f"the class that high scores point to: one of {', '.join(truth.classes.values())}"
        )
        yield Setting("negative", "rest", "or a list of classes")
    yield Setting(
        "models",
        _named(models, base, ids)
        or [
            [
                Setting("name", "Model"),
                Setting("score", None, f"one of {_names(own for file in files for own in file.columns)}"),
            ]
        ],
    )
    yield from _suggestions(
        base, truth, {own.value for _, (_, model) in models for own in model if isinstance(own.value, str)}
    )


def _names(columns: Iterable[Column]) -> str:
    return ", ".join([own.name for own in columns][:8])


def _positive(truth: Column | None, files: Sequence[File]) -> str | None:
    if not truth or len(truth.classes) != 2:
        return None
    if pair := next((pair for pair in PAIRS if truth.classes.keys() == set(pair)), None):
        return pair[0]
    named = {own[0] for file in files for score in roles.scores_in(file) if (own := roles.class_named(score, truth))}
    only = named.pop() if len(named) == 1 else None
    return None if only is None or only.isdigit() else only


def _id(base: File, ids: dict[File, str]) -> Setting:
    if ids:
        return Setting("id", ids[base], "the files are joined on this")
    choices = _names(own for own in base.columns if not own.fractional)
    comment = (
        f"the column or [columns] to join on, of {choices}; for rows in the same order, write `paired: true` instead"
    )
    return Setting("id", None, comment)


def _where(files: Sequence[File]) -> Iterator[Setting]:
    for column in [own for file in files for own in file.columns if roles.is_split(own)][:1]:
        held_out = [column.classes[key] for key in roles.TEST_LABELS if key in column.classes]
        comment = f"rows used in training flatter a model; the values are {', '.join(column.classes.values())}"
        yield Setting("where", {column.name: held_out[0] if held_out else None}, comment)


def _models(file: File, truth: Column | None, positive: str | None) -> Iterator[tuple[str, list[Setting]]]:
    scores = roles.scores_in(file)
    labels = [
        own
        for own in file.columns
        if truth
        and normalised(own.name) != normalised(truth.name)
        and own not in scores
        and roles.same_classes(own, truth)
    ]
    stored = {source: own for own in reversed(labels) if (source := roles.source_of(own, scores))}
    rest = list(scores)

    def with_labels(columns: Iterable[Column], settings: list[Setting]) -> list[Setting]:
        found = [stored[own] for own in columns if own in stored]
        for own in columns:
            rest.remove(own)
        return settings + [Setting("predicted", own.name, "these labels follow from the scores") for own in found[:1]]

    for group in roles.class_columns(scores, truth) if truth else ():
        assert truth
        stem = (roles.class_named(next(iter(group.values())), truth) or ("", ""))[1]
        if len(group) > 2:
            setting = Setting("scores", {truth.classes[key]: own.name for key, own in group.items()})
        else:
            choices = "; ".join(f"{own.name} if {truth.classes[key]} is positive" for key, own in group.items())
            setting = Setting("score", group[positive].name if positive else None, choices)
        yield "" if stem in PROBABILITY_STEMS else stem, with_labels(group.values(), [setting])
    if truth and len(truth.classes) == len(rest) > 2 and roles.add_up(rest):
        setting = Setting("scores", dict.fromkeys(truth.classes.values()), f"each class's column, from {_names(rest)}")
        yield "", with_labels(list(rest), [setting])
    for pair in roles.complements(rest):
        if all(own in rest for own in pair):
            yield (
                "",
                with_labels(
                    pair, [Setting("score", None, f"the positive class's column: {pair[0].name} or {pair[1].name}")]
                ),
            )
    for score in list(rest):
        settings = [Setting("score", score.name)]
        named = truth and roles.class_named(score, truth)
        if named and positive and named[0] != positive and named[1] in PROBABILITY_STEMS:
            settings.append(
                Setting(
                    "direction",
                    None,
                    "lower if this is the negative class's probability, as its name suggests; else higher",
                )
            )
        if not score.is_probability and score not in stored:
            settings.append(Setting("threshold", None, THRESHOLD_CHOICES))
        yield score.name, with_labels([score], settings)
    for own in labels:
        # A 0/1 column may be any input variable, unless its name or the lack of anything else says otherwise.
        if own not in stored.values() and (own.says(roles.PREDICTION_WORDS) or not scores or own.numbers is None):
            yield own.name, [Setting("predicted", own.name)]


def _named(
    models: Sequence[tuple[File, tuple[str, list[Setting]]]], base: File, ids: dict[File, str]
) -> list[list[Setting]]:
    def own_id(file: File) -> list[Setting]:
        return [Setting("id", ids[file])] if ids and normalised(ids[file]) != normalised(ids[base]) else []

    files = [file for file, _ in models]
    taken: list[str] = []
    for file, (name, _) in models:
        stem = Path(file.path).name.partition(".")[0]
        name = stem if not name or (files.count(file) == 1 and len(set(files)) > 1) else name
        taken.append(
            next(own for own in (name, f"{stem} {name}", file.path, f"{name} {len(taken) + 1}") if own not in taken)
        )
    return [
        [Setting("name", name), *[Setting("file", file.path)] * (file is not base), *own_id(file), *settings]
        for name, (file, (_, settings)) in zip(taken, models, strict=True)
    ]


def _suggestions(base: File, truth: Column | None, used: set[str]) -> Iterator[Setting]:
    spare = [own for own in base.columns if own is not truth and own.name not in used and not roles.is_split(own)]
    comments = {
        "fold": "to show each fold",
        "weight": "if this is a sampling weight",
        "count": "if a row stands for this many",
    }
    for key, words in roles.DESIGN_WORDS.items():
        for own in [own for own in spare if own.says(words)][:1]:
            spare.remove(own)
            yield Setting(key, own.name, comments[key], suggested=True)
    for own in [
        own for own in spare if own.says("id patient customer subject user") and not own.unique and not own.fractional
    ][:1]:
        spare.remove(own)
        yield Setting(
            "cluster", own.name, "its values repeat: set this if those rows are not independent", suggested=True
        )
    if groups := [own.name for own in spare if 2 <= len(own.classes) <= 30]:
        yield Setting("groups", groups[:5], "to break the results down", suggested=True)
