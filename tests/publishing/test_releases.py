"""History, the releases of a site, and the how-to that leads there. All data are simulated."""

import json
import re
import shutil
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import reportlib
from tests.support import ROOT, Page, blank_pictures, files_in, page_text, simulate

RELEASES = ["1.7", "1.8", "1.9", "1.10", "1.11"]


def predictions(release, rows=300):
    truth, good, _ = simulate(0, rows)
    noise = np.random.default_rng(RELEASES.index(release)).random(rows)
    return pd.DataFrame({"y": truth, "p": (good + noise / (1 + RELEASES.index(release))) / 2})


def config(release, rows=300, **keys):
    model = {"name": f"model {release}", "score": "p"}
    history = {"release": release, "baseline": "history/{release}/report.json"}
    return {"file": predictions(release, rows), "truth": "y", "models": [model], **history, **keys}


def test_history_has_the_earlier_releases_in_natural_order():
    for release in reversed(RELEASES):
        reportlib.build(config(release, 200 if release == "1.7" else 300, formats="json"), f"history/{release}")
    report = reportlib.build(config("1.11"))
    aucs = [roc_auc_score(*predictions(one, 200 if one == "1.7" else 300).T.to_numpy(float)) for one in RELEASES[:-1]]
    assert [one.release for one in report.history] == RELEASES[:-1]
    assert [one.metrics["auc"].value for one in report.history] == pytest.approx(aucs)
    assert [one.cases_change for one in report.history] == [True, False, False, False]
    assert {change.metric: change.baseline for change in report.changes}["auc"] == pytest.approx(aucs[-1])
    text = page_text(config("1.11"))
    assert f"was {aucs[-1]:.3f} in 1.10" in text and "broken where the cases changed" in text
    axes = report.figure("history").axes[0]
    assert [label.get_text() for label in axes.get_xticklabels()] == RELEASES
    assert any(list(line.get_ydata()[:-1]) == pytest.approx(aucs[1:]) for line in axes.lines)


def test_the_page_gives_the_digest_of_the_baseline_and_not_of_all_history():
    for release in RELEASES[:3]:
        reportlib.build(config(release, formats="json"), f"history/{release}")
    digests = [sha256(Path(f"history/{release}/report.json").read_bytes()).hexdigest() for release in RELEASES[:3]]
    text = page_text(config("1.10"))
    assert [digest in text for digest in digests] == [False, False, True]


def test_the_first_release_has_no_baseline_and_a_gate_on_change_fails():
    report = reportlib.build(config("1.7", gates="change.auc >= -1"))
    assert not report.history and "no earlier release" in report.gates[0].message and not report.passed


@pytest.mark.parametrize(
    "stored", sorted((ROOT / "tests/stored").rglob("report.json")), ids=lambda path: path.parent.name
)
def test_stored_reports_are_history(stored):
    old = json.loads(stored.read_bytes())
    Path("history/1.7").mkdir(parents=True)
    shutil.copy(stored, "history/1.7")
    first = old["models"][0]
    keys = {"positive": first.get("positive"), "name": first["name"], "counts": {"tp": 5, "fn": 5, "fp": 5, "tn": 5}}
    report = reportlib.build({"models": [keys], "release": "1.8", "baseline": "history/{release}/report.json"})
    accuracy = (first["metrics"] | first.get("cross_validated", {}).get("metrics", {}))["accuracy"]["value"]
    assert [one.metrics["accuracy"].value for one in report.history] == ([] if "dataset" in first else [accuracy])


@pytest.fixture
def site(write):
    for release in RELEASES:
        write(f"configs/{release}.csv", predictions(release).to_csv(index=False))
        keys = f"title: Fraud\nfile: {release}.csv\ntruth: y\nmodels: [{{name: m, score: p}}]\nrelease: {release}\n"
        write(f"configs/{release}.yaml", keys + "baseline: ../site/{release}/report.json\nsections: summary\n")


def links(path):
    return [attributes["href"] for tag, attributes in Page(Path(path).read_text("utf-8")).tags if tag == "a"]


@pytest.mark.usefixtures("site")
@blank_pictures()
def test_releases_are_one_entry_and_build_on_each_other(cli, write):
    assert cli("build", "configs", "-o", "site")[0] == 0
    index = Page(Path("site/index.html").read_text("utf-8"))
    assert [tag for tag, _ in index.tags].count("article") == 1 and "Fraud, 1.11" in index.text
    assert [link for link in links("site/index.html") if link.endswith("html")][1:6] == [
        f"./{one}/index.html" for one in RELEASES
    ]
    assert all(f"{roc_auc_score(*predictions(one).T.to_numpy(float)):.3f}" in index.text for one in RELEASES)
    assert links("site/1.9/index.html")[:3] == ["../index.html", "../1.8/index.html", "../1.10/index.html"]
    assert cli("verify", "configs", "site")[0] == 0

    built = files_in(Path("site"))
    assert cli("build", "configs/1.9.yaml", "-o", "site/1.9")[0] == cli("build", "configs", "-o", "site")[0] == 0
    assert files_in(Path("site")) == built

    write("configs/1.10.csv", predictions("1.7").to_csv(index=False))
    assert cli("build", "configs", "-o", "site")[0] == 0
    history = json.loads(Path("site/1.11/report.json").read_bytes())["history"]
    assert history[3]["metrics"] == history[0]["metrics"] and cli("verify", "configs", "site")[0] == 0


@pytest.mark.usefixtures("site")
@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{release}", "1.8", r"1\.[78]\.yaml: its baseline is the report of configs/1\.[78]\.yaml, whose baseline"),
        ("sections: summary", "formats: html", r"1\.8\.yaml: its baseline is the report of configs/1\.7\.yaml, which"),
        ("release: 1.7", "release: 1.8", r"1\.8\.yaml: configs/1\.7\.yaml is also the release '1\.8'"),
    ],
)
def test_a_site_that_cannot_be_built_names_both_configs(cli, write, old, new, cause):
    write("configs/1.7.yaml", Path("configs/1.7.yaml").read_text().replace(old, new))
    status, printed = cli("build", "configs", "-o", "site")
    assert status == 2 and re.search(cause, printed)


def test_the_summary_fits_a_comment_however_many_classes_regress(cli, write):
    truth = np.repeat([f"{'very long name ' * 60}{number}" for number in range(150)], 40)
    pd.DataFrame({"y": truth, "old": truth, "new": np.roll(truth, 30)}).to_parquet("d.parquet")
    gates = [f"change.class.{key} >= 0" for key in ("tpr", "ppv", "f1", "tnr", "npv", "mcc", "kappa", "accuracy")]
    models = [{"name": name, "predicted": name} for name in ("old", "new")]
    keys = {"file": "d.parquet", "truth": "y", "models": models, "reference": "old", "gates": gates}
    assert cli("build", write("a.yaml", json.dumps(keys)), "-o", "out", "--format", "summary")[0] == 1
    summary = Path("out/summary.md").read_text("utf-8")
    assert len(summary) < 65_536 and summary.rstrip().endswith("`reportlib cases a.yaml -o cases.csv`")
