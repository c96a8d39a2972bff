"""What the reports of a site need of each other: a baseline first, and their neighbours among a title's releases."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from urllib.parse import quote

from reportlib.config.load import Plan
from reportlib.config.patterns import release_order
from reportlib.errors import InputError, quoted
from reportlib.writers.formats import MAIN_FILES

Edition = tuple[str, str | None]  # a report's title and release


def stored_at(output: Path, name: str) -> Path:
    """Where a site has the numbers of the report of this name."""
    return (output / name / MAIN_FILES["json"]).resolve()


def baselines_first(plans: Mapping[str, Plan], output: Path, chosen: Sequence[str] | None) -> dict[str, list[str]]:
    """The reports in an order in which they can be built, each with the others that its `baseline` stands for."""
    name_at = {stored_at(output, name): name for name in plans}
    needs = {}
    for name, plan in plans.items():
        earlier = replace(plan, unwritten=dict.fromkeys(name_at, b"")).earlier_reports
        needs[name] = [name_at[path] for path in (report.path.resolve() for report in earlier) if path in name_at]
        for needed in needs[name]:
            if "json" not in (chosen or plans[needed].config.formats):
                raise InputError(
                    f"{plan.path}: its baseline is the report of {plans[needed].path}, which writes no report.json. "
                    "Add json to the formats."
                )
    try:
        return {name: needs[name] for name in TopologicalSorter(needs).static_order()}
    except CycleError as error:
        first, *others = (plans[name].path for name in reversed(error.args[1]))
        chain = ", whose baseline is that of ".join(map(str, others))
        raise InputError(f"{first}: its baseline is the report of {chain}. Name an earlier report.") from None


def require_distinct_releases(plans: Mapping[str, Plan]) -> None:
    seen: dict[tuple[str, ...], Plan] = {}
    for plan in plans.values():
        title, release = plan.config.title, plan.config.release
        other = seen.setdefault((title, *release_order(release)), plan) if release else plan
        if other is not plan:
            raise InputError(
                f"{plan.path}: {other.path} is also the release {quoted(release)} of {quoted(title)}. Give one of "
                "them another `release` or `title`."
            )


def pages_of(plans: Mapping[str, Plan], chosen: Sequence[str] | None) -> dict[str, Edition]:
    """The reports that will have a page, by their names."""
    configs = {name: plan.config for name, plan in plans.items() if "html" in (chosen or plan.config.formats)}
    return {name: (config.title, config.release) for name, config in configs.items()}


def neighbours_of(name: str, pages: Mapping[str, Edition]) -> dict[str, str]:
    """The words and the address of a link to the previous release of this report's title, and to the next."""
    title, release = pages.get(name, ("", None))
    if not release:
        return {}
    releases = {other: edition[1] for other, edition in pages.items() if edition[0] == title and edition[1]}
    names = sorted(releases, key=lambda other: release_order(releases[other]))
    place = names.index(name)
    beside = {"Previous": names[:place][-1:], "Next": names[place + 1 :][:1]}
    return {
        f"{side}: {releases[other]}": f"../{quote(other)}/{MAIN_FILES['html']}"
        for side, others in beside.items()
        for other in others
    }
