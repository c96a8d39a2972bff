"""The index page of a folder of reports."""

from collections.abc import Mapping, Sequence
from urllib.parse import quote

from reportlib.audit.results import Audit
from reportlib.notation import interval, point
from reportlib.writers.assets import Assets, Files
from reportlib.writers.html import render_page

ENTRY_POINTS = ("index.html", "report.pdf", "report.md", "report.docx", "report.tex", "summary.md", "report.json")


def write_index(audits: Mapping[str, Audit], files: Mapping[str, Sequence[str]], assets: Assets) -> Files:
    reports = []
    for stem, audit in audits.items():
        links = {name: f"./{quote(stem)}/{name}" for name in ENTRY_POINTS if name in files[stem]}
        models = []
        for model in audit.models:
            auc, gates = model.metrics.get("auc"), [gate.passed for gate in audit.gates if gate.model == model.name]
            models.append(
                {
                    "name": model.name,
                    "n": f"{model.n:,}",
                    "auc": point(auc, audit.bands.values()) if auc else "–",
                    "interval": interval(auc, audit.bands.values()) if auc else "",
                    "band": model.band or "–",
                    "gates": _verdict(gates),
                    "failed": not all(gates),
                }
            )
        reports.append({"title": audit.title, "links": links, "models": models, "features": len(audit.features)})
    return {"index.html": render_page(assets, "html/site.html.j2", "", reports=reports)}


def _verdict(gates: list[bool]) -> str:
    if all(gates):
        return "Passed" if gates else "–"
    return f"{gates.count(False)} of {len(gates)} failed"
