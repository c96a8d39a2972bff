"""Config, data, audit, document, writers: the whole way from a plan to files."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from reportlib.audit.baseline import read_baseline
from reportlib.audit.results import Audit, plain
from reportlib.audit.run import Progress, run_audit
from reportlib.config.load import Plan, load_file
from reportlib.data.features import read_feature
from reportlib.data.study import Study, load_study
from reportlib.errors import InputError
from reportlib.writers import folder, formats


class Built(NamedTuple):
    audit: Audit
    files: dict[str, bytes]
    inputs: list[Path]


def quiet(step: str) -> None:
    """Progress that nobody watches."""


def audit_plan(plan: Plan, progress: Progress = quiet) -> Audit:
    progress("reading data")
    return run_audit(plan, load_study(plan), progress)


def prepare(plan: Plan, chosen: Sequence[str] | None = None, progress: Progress = quiet) -> Built:
    """A report in memory. Nothing is written until all of it exists."""
    chosen = chosen or plan.config.formats
    formats.require_extras(chosen)
    audit = audit_plan(plan, progress)
    files = formats.render(audit, plan, chosen, progress)
    files[folder.MANIFEST] = folder.manifest_of(files, provenance=plain(audit.provenance))
    return Built(audit, files, plan.inputs)


def build_report(plan: Plan, output: Path, chosen: Sequence[str] | None = None, progress: Progress = quiet) -> Audit:
    built = prepare(plan, chosen, progress)
    folder.publish(output, built.files, built.inputs)
    return built.audit


def check(plan: Plan, progress: Progress = quiet) -> Study:
    """Raise whatever fault of the config or the data a build would."""
    formats.require_extras(plan.config.formats)
    progress("reading data")
    study = load_study(plan, digests=False)
    for name in plan.config.features if study.features else ():
        read_feature(study.features.view, name, plan.config.categorical)  # type: ignore[union-attr]
    if plan.config.baseline:
        read_baseline(plan.locate(plan.config.baseline))
    return study


def plans_at(source: Path) -> dict[str, Plan]:
    """One config, or each config in a folder, by the name of its report."""
    if not source.is_dir():
        return {source.stem: load_file(source)}
    paths = sorted(
        path for path in source.iterdir() if path.suffix.lower() in (".yaml", ".yml") and path.name[0] != "."
    )
    stems = [path.stem.casefold() for path in paths]
    problems = [
        f"{path}: another config has the same name. Rename one."
        for path in paths
        if stems.count(path.stem.casefold()) > 1
    ]
    if not paths:
        problems.append(f"{source}: there is no .yaml file here. `reportlib init FILE` writes one.")
    plans = {}
    for path in paths:
        try:
            plans[path.stem] = load_file(path)
        except InputError as error:
            problems += error.problems
    if problems:
        raise InputError(*problems)
    return plans


def build_site(
    source: Path, output: Path, chosen: Sequence[str] | None = None, progress: Progress = quiet
) -> dict[str, Audit]:
    from reportlib.writers.assets import Assets
    from reportlib.writers.site import write_index

    plans = plans_at(source)
    formats.require_extras(chosen or [name for plan in plans.values() for name in plan.config.formats])
    reports, problems = {}, []
    for stem, plan in plans.items():
        try:
            reports[stem] = prepare(plan, chosen, lambda step, stem=stem: progress(f"{stem}: {step}"))  # type: ignore[misc]
        except InputError as error:
            problems += [f"{plan.path}: {problem}" for problem in error.problems]
    if problems:
        raise InputError(*problems)
    audits = {stem: built.audit for stem, built in reports.items()}
    styles = {plan.templates for plan in plans.values()}
    assets = Assets(styles.pop() if len(styles) == 1 else None)
    files = write_index(audits, {stem: list(built.files) for stem, built in reports.items()}, assets)
    files[folder.MANIFEST] = folder.manifest_of(files, reports=list(reports))
    files |= {f"{stem}/{name}": content for stem, built in reports.items() for name, content in built.files.items()}
    folder.publish(output, files, {path for built in reports.values() for path in built.inputs})
    return audits
