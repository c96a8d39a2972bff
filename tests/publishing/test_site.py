import shutil
from pathlib import Path

import lxml.html
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from reportlib.document.wording.advice import ADVICE
from reportlib.publishing.listing import Remark
from tests.support import ONE_MODEL, Page, simulate

TRUTH, SCORE, SECOND_SCORE = simulate(0, 600)
COUNTS = "models: [{name: m, counts: {tp: 20, fn: 10, fp: 10, tn: 60}}]\n"


def links_of(path):
    return [attributes["href"] for tag, attributes in Page(Path(path).read_text("utf-8")).tags if tag == "a"]


def test_only_a_report_in_a_site_links_back_to_the_index(write, cli):
    config = write("configs/a.yaml", COUNTS + "sections: [summary]")
    cli("build", "configs", "-o", "site")
    assert "../index.html" in links_of("site/a/index.html")
    page = Path("site/a/index.html").read_bytes()
    cli("build", config, "-o", "site/a")
    assert Path("site/a/index.html").read_bytes() == page
    for alone in ("alone", "site/unlisted"):
        cli("build", config, "-o", alone)
        assert "../index.html" not in links_of(f"{alone}/index.html")


def test_one_report_of_a_site_is_verified_wherever_it_is(write, cli):
    config = write("configs/a.yaml", COUNTS + "sections: [summary]")
    cli("build", "configs", "-o", "site")
    shutil.copytree("site/a", "copy", ignore=shutil.ignore_patterns(".*"))
    assert [cli("verify", config, folder)[0] for folder in ("site/a", "copy")] == [0, 0]


def listed():
    """Each report's part of the index, by its heading, in order."""
    page = lxml.html.parse("site/index.html")
    return {text_of(article.find(".//h3")): article for article in page.findall(".//article")}


def text_of(element):
    return " ".join(element.text_content().split())


def rows_of(article):
    return [[text_of(cell) for cell in row] for row in article.findall(".//tbody/tr")]


@pytest.fixture
def index(write, cli):
    """Build a site from some columns and configs that read them."""

    def index(columns, **configs):
        write("configs/d.csv", pd.DataFrame(columns).to_csv(index=False))
        for name, text in configs.items():
            write(f"configs/{name}.yaml", "file: d.csv\nformats: json\n" + text)
        status, said = cli("build", "configs", "-o", "site")
        assert status < 2, said
        return listed()

    return index


def test_trouble_comes_first_and_never_reads_as_praise(index):
    reports = index(
        {"y": TRUTH, "p": SCORE, "leak": TRUTH / 2 + SCORE / 2},
        a_sound=ONE_MODEL + "score_type: value\nthreshold: 0.5\ngates: [auc >= 0.6]",
        b_leak=ONE_MODEL.replace("score: p", "score: leak") + "gates: [auc >= 0.6]",
        c_unjudged=ONE_MODEL.replace("score: p", "predicted: y") + "gates: [auc > 0]",
    )
    assert list(reports) == ["c_unjudged", "b_leak", "a_sound"]
    unjudged, leak, sound = map(text_of, reports.values())
    assert "Gate failed" in unjudged and "AUC is undefined" in unjudged and "passed" not in unjudged.lower()
    assert "1 serious finding" in leak and "separate the classes perfectly" in leak
    assert "Excellent" not in leak and "1 serious finding, gate passed" in leak
    assert "Gate passed" in sound and "Fair" in sound


def test_each_task_has_its_main_measure(index):
    classes, called = np.arange(len(TRUTH)) % 3, np.arange(len(TRUTH)) % 6 // 2
    flagged, other, half = SCORE >= 0.5, SCORE > 0.4, np.arange(len(TRUTH)) % 2 == 0
    columns = {"y": TRUTH, "p": SCORE, "flag": flagged, "class": classes, "called": called}
    columns |= {"y_a": TRUTH, "p_a": SCORE, "y_b": other, "p_b": SECOND_SCORE, "part": np.where(half, "dev", "test")}
    labels_only = "truth: y\nmodels: [{name: m, predicted: flag}]\n"
    reports = index(
        columns,
        scores=ONE_MODEL,
        labels=labels_only,
        several="truth: class\nmodels: [{name: m, predicted: called}]",
        multi="labels: [a, b]\ntruth: y_{label}\nmodels: [{name: m, score: 'p_{label}'}]",
        unlabelled="labelled: false\nmodels: [{name: m, score: p}]",
        study=labels_only + "datasets: {part: [dev, test]}",
    )
    expected = {
        "scores": [("AUC", roc_auc_score(TRUTH, SCORE))],
        "labels": [("Accuracy", np.mean(flagged == TRUTH))],
        "several": [("Accuracy", np.mean(classes == called))],
        "multi": [("Mean AUC", roc_auc_score(np.c_[TRUTH, other], np.c_[SCORE, SECOND_SCORE]))],
        "unlabelled": [("No truth; share flagged", flagged.mean())],
        "study": [("Accuracy", np.mean(TRUTH[rows] == flagged[rows])) for rows in (half, ~half)],
    }
    for name, results in expected.items():
        dots = reports[name].findall(".//circle")
        for row, dot, (measure, value) in zip(rows_of(reports[name]), dots, results, strict=True):
            assert row[1].startswith(measure) and float(row[2].split()[0]) == pytest.approx(value, abs=5.1e-4)
            assert float(dot.get("cx").rstrip("%")) == pytest.approx(100 * value, abs=0.06)
    assert [row[0] for row in rows_of(reports["study"])] == ["m dev, n = 300", "m test, n = 300"]


def test_many_models_are_cut_short_but_for_the_best(index):
    models = [f"{{name: m{number}, score: weak}}" for number in range(14)] + ["{name: best, score: p}"]
    columns = {"y": TRUTH, "p": SCORE, "weak": SECOND_SCORE}
    report = index(columns, many=f"truth: y\nreference: best\nmodels: [{', '.join(models)}]")["many"]
    assert len(rows_of(report)) == 12 and rows_of(report)[0][0].startswith("best") and "3 more" in text_of(report)


def test_reports_with_one_title_or_none_are_told_apart(index):
    titled = ONE_MODEL + "title: Churn"
    reports = index({"y": TRUTH, "p": SCORE}, eu=titled, us=titled, plain=ONE_MODEL, bare=ONE_MODEL)
    assert list(reports) == ["bare", "Churn (eu)", "plain", "Churn (us)"]


def test_the_site_has_a_title_that_one_rebuilt_report_keeps(write, cli):
    config = write("configs/a.yaml", COUNTS + "formats: json")
    write("configs/_site.yml", "title: Risk & <fraud>")
    assert cli("build", "configs", "-o", "site")[0] == cli("build", config, "-o", "site/a")[0] == 0
    page = lxml.html.parse("site/index.html")
    assert page.findtext(".//title") == page.findtext(".//h1") == "Risk & <fraud>" and list(listed()) == ["a"]
    assert cli("check", "configs")[0] == cli("verify", "configs", "site")[0] == 0
    write("configs/_site.yml", "title: Other")
    status, said = cli("verify", "configs", "site")
    assert status == 1 and "title has changed" in said


@pytest.mark.parametrize("settings", [COUNTS, "titel: x", "title: [a, b]", "title:", "just words"])
def test_bad_settings_are_named(write, cli, settings):
    write("configs/a.yaml", COUNTS)
    write("configs/_site.yaml", settings)
    status, said = cli("build", "configs", "-o", "site")
    assert status == 2 and "_site.yaml: this file holds the site's title" in said


def test_an_index_that_is_older_than_a_report_does_not_match(write, cli):
    write("configs/a.yaml", COUNTS + "formats: summary")
    cli("build", "configs", "-o", "site")
    write("configs/a.yaml", COUNTS + "formats: summary\ngates: [tpr > 0.9]")
    cli("build", "configs", "-o", "newer")
    shutil.copytree("newer/a", "site/a", dirs_exist_ok=True)
    status, said = cli("verify", "configs", "site")
    assert status == 1 and "replaced after the index was written" in said
    for manifest in Path("newer").rglob(".reportlib.json"):
        manifest.unlink()
    assert cli("verify", "configs", "newer")[0] == 0


def test_the_index_prints_as_the_report_does(index):
    truth = np.arange(len(TRUTH)) < 3
    settings = "digits: 2\nbands: none\nnames: {1: Fraud}\nscore_type: value\nthreshold: {sensitivity: 0.9}"
    report = index({"y": truth.astype(int), "p": truth / 4 + SCORE / 2}, a=ONE_MODEL + settings)["a"]
    ((_, measure, value, *_),) = rows_of(report)
    assert measure == "AUC" and value.split()[0] == f"{roc_auc_score(truth, truth / 4 + SCORE / 2):.2f}"
    assert "“Fraud”" in text_of(report)


def test_the_index_quotes_the_worst_failure_and_counts_no_red_value_as_amber_too(index):
    models = "truth: y\nmodels: [{name: near, score: p}, {name: far, score: q}]\nscore_type: value\nthreshold: 0.5\n"
    rules = "gates: [auc >= 0.99]\nwatch: [auc >= 0.995]"
    (report,) = index({"y": TRUTH, "p": SCORE, "q": SECOND_SCORE}, a=models + rules).values()
    assert text_of(report.find(".//p")) == "Gate failed"
    assert f"Gate failed, far. AUC {roc_auc_score(TRUTH, SECOND_SCORE):.3f}" in text_of(report)


def test_the_index_counts_a_warning_that_models_share_once(index):
    models = "truth: y\nmodels: [{name: a, score: p}, {name: b, score: q}]\n"
    (report,) = index({"y": TRUTH, "p": SCORE**3, "q": SCORE**3.2}, a=models).values()
    assert [text_of(report.find(".//p")), *(row[-1] for row in rows_of(report))] == ["1 warning"] * 3


def test_passed_gates_stand_beside_warnings(index):
    (report,) = index({"y": TRUTH, "p": SCORE**3}, a=ONE_MODEL + "gates: [auc >= 0.6, auc < 1]").values()
    assert text_of(report.find(".//p")) == rows_of(report)[0][-1] == "1 warning, gates passed"


@pytest.mark.parametrize("failing", [1, 14])
def test_no_failing_model_is_left_out(index, failing):
    models = [f"{{name: m{place}, score: p, gates: [auc > {0.99 * (place >= 20 - failing)}]}}" for place in range(20)]
    (report,) = index({"y": TRUTH, "p": SCORE}, a=f"truth: y\nmodels: [{', '.join(models)}]").values()
    failed = [row[0].split()[0] for row in rows_of(report) if row[-1] == "Gate failed"]
    assert failed == [f"m{place}" for place in range(20 - failing, 20)]
    assert f"And {20 - max(failing, 12)} more" in text_of(report)


def test_the_index_gives_no_advice_on_config_keys(index):
    reports = index(
        {"y": TRUTH, "p": 1 - SCORE, "site": ["north"] * 600},
        reversed=ONE_MODEL,
        filtered="truth: y\nmodels: [{name: m, predicted: y}]\nwhere: {site: [north, south]}",
    )
    assert "below the 0.5 of guessing." in text_of(reports["reversed"]) and "direction" not in text_of(
        reports["reversed"]
    )
    assert "`" not in "".join(map(text_of, reports.values()))


def test_all_advice_on_keys_is_known_to_the_index():
    for advice in ADVICE.values():
        shown = Remark("warning", "Warning", f"The class “`odd`” is rare. {advice}").for_readers
        assert shown == "The class “`odd`” is rare." + ("" if "`" in advice else f" {advice}")
