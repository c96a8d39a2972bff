"""Findings on an intersection that one of its columns has already raised."""

from collections.abc import Sequence
from dataclasses import replace

from reportlib.results.findings import GroupGap, LowImpactRatio, MiscalibratedLevels, OnLevels
from reportlib.results.model import ModelResult


def with_repeats_marked(findings: Sequence[OnLevels], model: ModelResult, notable: float) -> list[OnLevels]:
    """One model's findings. An intersection's is still news if it names other levels, or is worse by `notable`."""
    marked = []
    for finding in findings:
        alike = [other for other in findings if type(other) is type(finding) and other.column != finding.column]
        is_repeat = any(_lies_within(finding, other, model) and _excess(finding, other) < notable for other in alike)
        marked.append(replace(finding, is_repeat=is_repeat))
    return marked


def _lies_within(finding: OnLevels, wider: OnLevels, model: ModelResult) -> bool:
    """Whether each level that it names is part of one that the wider finding names, in the same role."""
    levels, wider_levels = model.levels(finding.column or ""), model.levels(wider.column or "")

    def is_part(name: str, wider_name: str) -> bool:
        part, whole = levels[name].subset, wider_levels[wider_name].subset
        return bool(part and whole and set(whole.conditions) < set(part.conditions))

    roles = zip(_roles(finding), _roles(wider), strict=True)
    return all(any(is_part(name, whole) for whole in wholes) for names, wholes in roles for name in names)


def _roles(finding: OnLevels) -> list[Sequence[str]]:
    if isinstance(finding, GroupGap):
        return [[finding.higher], [finding.lower]]
    if isinstance(finding, LowImpactRatio):
        return [finding.levels]
    assert isinstance(finding, MiscalibratedLevels)
    too_high = [name for name, (predicted, observed) in finding.rates.items() if predicted > observed]
    return [too_high, [name for name in finding.levels if name not in too_high]]


def _excess(finding: OnLevels, wider: OnLevels) -> float:
    """By how much it is worse. A measure of which the wider finding says nothing is worse without bound."""
    sizes = _sizes(wider)
    return max(size - sizes.get(key, -float("inf")) for key, size in _sizes(finding).items())


def _sizes(finding: OnLevels) -> dict[str, float]:
    if isinstance(finding, GroupGap):
        return {key: abs(first - second) for key, (first, second) in finding.values.items()}
    if isinstance(finding, LowImpactRatio):
        return {"ratio": 1 - (finding.ratio.value or 0)}
    assert isinstance(finding, MiscalibratedLevels)
    return {"calibration": max(abs(predicted - observed) for predicted, observed in finding.rates.values())}
