"""Try a config, and say what it will audit."""

from collections.abc import Collection
from pathlib import Path

from reportlib.config.classes import Counts
from reportlib.config.load import load_text
from reportlib.data.sample import BinaryOutputs, Predictions
from reportlib.data.study import load_study
from reportlib.errors import counted


def try_config(text: str, path: Path) -> str:
    """What a build of this config will audit. Raises `InputError` with what it would stop for."""
    plan = load_text(text.encode(), path)
    study = load_study(plan, digests=False)
    cases: dict[str, int] = {}
    outcomes = []
    for key, predictions in study.predictions.items():
        cases[key.model] = cases.get(key.model, 0) + predictions.sample.design.rows
        outcomes.append(_outcomes(predictions))
    for model in plan.models:
        if isinstance(model.counts, Counts):
            cases[model.name] = sum(model.counts.model_dump().values())
            outcomes.append("2 classes")
        elif model.counts:
            cases[model.name] = sum(sum(row.values()) for row in model.counts.values())
            outcomes.append(f"{len(model.counts)} classes")
    parts = [counted(len(plan.models), "model"), _range(cases.values(), "case"), " or ".join(dict.fromkeys(outcomes))]
    runs = [len(predictions.runs) for predictions in study.predictions.values()]
    if max(runs, default=1) > 1:
        parts.append(_range(runs, "run"))
    if plan.config.datasets:
        parts.append(counted(len(plan.config.datasets), "data set"))
    return f"It will audit {', '.join(parts[:-1])} and {parts[-1]}."


def _outcomes(predictions: Predictions) -> str:
    task = predictions.sample.task
    if isinstance(task, BinaryOutputs):
        return f"2 classes ({task})"
    return str(task)


def _range(numbers: Collection[int], noun: str) -> str:
    fewest, most = min(numbers), max(numbers)
    return counted(most, noun) if fewest == most else f"{fewest:,} to {counted(most, noun)}"
