import pytest

from reportlib.config.load import load_file
from tests.support import ONE_MODEL

BASE = "file: d.csv\n" + ONE_MODEL


@pytest.mark.parametrize("text", ["yes", "no", "010", "1.10", "null", "1e3", "2024-01-01"])
def test_values_stay_as_typed(write, text):
    assert load_file(write("a.yaml", f"{BASE}positive: {text}")).config.positive == [text]


@pytest.mark.parametrize("text", ["4e-1", "40%", "0,4", ".4", "'0.4'"])
def test_numbers_as_typed(write, text):
    assert load_file(write("a.yaml", f"{BASE}threshold: {text}")).config.threshold == 0.4


def test_merges_and_defaults(write):
    text = (
        "file: d.csv\ntruth: y\nthreshold: 0.2\nmodels:\n- &a {name: a, score: p, threshold: 0.3}\n- {<<: *a, "
        "name: b}\n- {name: c, score: p}"
    )
    assert [(model.name, model.threshold) for model in load_file(write("a.yaml", text)).models] == [
        ("a", 0.3),
        ("b", 0.3),
        ("c", 0.2),
    ]


ROWS = "file: d.csv\ntruth: y\n"
SCORED = "models: [{name: m, score: p}]"


@pytest.mark.parametrize(
    ("config", "words"),
    [
        (f"{ROWS}margin: {{tpr: 0.05}}\n{SCORED}", "`margin`: needs `reference`"),
        (f"{ROWS}reference_levels: {{sex: F}}\n{SCORED}", "`reference_levels`: needs `groups`"),
        (f"{ROWS}features: age\ncategorical: agee\n{SCORED}", "'agee' is not among `features` or `slices`"),
        (f"{ROWS}bands: none\ngates: band >= Good\n{SCORED}", "needs an AUC scale"),
        (f"{ROWS}models: [{{name: m, score: p, abstain: rest}}]", "no effect on a model without `predicted`"),
        (f"{ROWS}models: [{{name: m, predicted: c, threshold: 0.5}}]", "`threshold`: has no effect"),
        (f"{ROWS}models: [{{name: m, score: p, predicted: c, threshold: youden}}]", "`threshold`: has no effect"),
        (f"{ROWS}models: [{{name: m, scores: {{a: p, b: q, c: r}}, threshold: 0.5}}]", "`threshold`: has no effect"),
        ("models: [{name: m, weight: w, counts: {tp: 1, fn: 2, fp: 3, tn: 4}}]", "`weight`: has no effect"),
        (f"file: d.csv\nlabelled: false\nslices: age\n{SCORED}", "`slices`: needs a model with labelled rows"),
        ("file: d.csv\nfeatures: age", "`features`: needs `truth` at the top"),
        ("truth: y\nfeatures: age\ndatasets: [{name: a}]", "`features`: needs `file` at the top, or in 'a'"),
        (f"file: '{{dataset}}.csv'\ntruth: y\n{SCORED}", "so it needs `datasets`"),
    ],
)
def test_keys_that_do_not_fit_together(refusal, config, words):
    assert words in refusal(config)


def test_an_unknown_key_that_is_like_no_other_gets_one_short_line(refusal):
    said = refusal(f"{BASE}zzz: 1")
    assert "`zzz`: unknown key" in said and "reportlib schema" in said and "threshold" not in said


def test_all_errors_come_at_once_with_their_lines(refusal):
    lines = refusal(
        f"{BASE}treshold: 1\nconfidence: 95\ngates: [acu > 1]\nconfidence: 0.9\nreference: z\npositive:"
    ).splitlines()
    expected = [
        "line 4: `treshold`: unknown key. Did you mean 'threshold'?",
        "Did you mean 'auc'?",
        "already set on line 5",
        "no model is called 'z'",
        "line 9: `positive`: is blank",
    ]
    assert len(lines) == len(expected) and all(part in line for part, line in zip(expected, lines, strict=True))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "nothing to audit"),
        ("a,b\n1,2", "key: value"),
        ("models: [\n", "not valid YAML"),
        ("title:\N{NO-BREAK SPACE}Pasted\n" + ONE_MODEL, "non-breaking spaces"),
        ("file: https://example.org/d.csv\n" + ONE_MODEL, "nothing is fetched"),
        ("models: [{name: m, score: p}]", "has no `file`"),
        ("models: [{name: m}]", "has no predictions"),
        ("models: [{name: m, counts: {tp: 1, fn: -1, fp: 0, tn: 0.5}}]", "not a count"),
        ("models: [{name: m, counts: {tp: 0, fn: 0, fp: 0, tn: 0}}]", "all 0"),
        (BASE.replace("[{", "[{name: m, score: q}, {"), "two models are called 'm'"),
        (BASE + "threshold: {sensitivty: 0.9}", "Did you mean 'sensitivity'"),
        (BASE + "threshold: {sensitivity: 90}", "between 0 and 1"),
        (BASE + "threshold: nan", "not a threshold"),
        (BASE + "gates: [band >= Great]", "not a band"),
        (BASE + "gates: [auc >= 80]", "never above 1"),
        (BASE + "gates: [change.auc >= 0]", "needs `baseline`"),
        (BASE + "score: p", "belongs in a model"),
        (BASE + "encoding: klingon", "not an encoding"),
        (BASE + "notes: " + "x" * 1_000_000, "limit of 1,000,000 bytes"),
        (BASE + "notes:\n" + "- " * 5000, "levels of nesting"),
        (BASE + "notes: &a [*a]", "levels of nesting"),
        (
            "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)),
            "aliases expanded",
        ),
        ("models:\n" + "- {name: m}\n" * 201, "limit of 200 models"),
    ],
    ids=lambda text: text[-30:],
)
def test_refusals(refusal, text, words):
    assert words in refusal(text)


@pytest.mark.parametrize("key", ["file", "templates"])
def test_a_name_that_no_disk_allows(refusal, key):
    assert "too long to be a file's name" in refusal(f"{key}: {'x' * 300}\n{ONE_MODEL}")
