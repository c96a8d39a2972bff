"""The words by which people name their columns and files, in lower case.

A word that *says* what a column is can fill a key. A *hint* needs the values or the user to bear it out.
"""

from reportlib.data.names import IS_POSITIVE


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# These add nothing to a name: `ground_truth` is `truth`, and `random_seed` is `seed`.
FILLERS = _words("id idx index no number name type value random cv data set ground is test num nbr code key vars")

TRUTH = _words("truth true actual actuals gold gt ytrue groundtruth truelabel obs observed expected")
TARGET = _words("y target targets ytest")
LABEL = _words("label labels class")  # the real class in some files, and a model's answer in others
OUTCOME = TARGET | LABEL | {"outcome"}
ANY_TRUTH = TRUTH | OUTCOME
RATER = _words("rater annotator labeler labeller coder reviewer reader expert human worker vote annotation")
PERSONAL = _words("sex gender race ethnicity age")  # seldom what is predicted
ANSWER_KEY = TRUTH | _words("solution labels annotations ytest")  # in a file's name

PREDICTION = _words("pred preds predict predicted prediction predictions hat yhat ypred predlabel")
LOGIT = _words("logit logits logodds")
PROBABILITY = _words("p pd prob probs proba probas probability probabilities yprob softmax")
CONFIDENCE = _words("confidence conf")
SCORE = CONFIDENCE | _words("score scores risk")  # a model's in some files, and an input in others
OUTPUT = PREDICTION | LOGIT | PROBABILITY | SCORE
JUDGE = _words("output guess judge decision verdict estimate estimated flagged completion reply generation")
OUTPUT_HINTS = JUDGE | {"answer", "response", "flag"}  # these three name the truth in some files
GENERIC = ANY_TRUTH | OUTPUT | FILLERS | {"model", "log"}  # these tell no model or task from another
THRESHOLD = _words("threshold thresh thr cutoff")
FOLLOWUP = _words("followup follow fu futime survtime rfstime tte")
TIME = FOLLOWUP | _words("time days weeks months years yrs duration tenure")
EVENT = _words("event status death dead died fustat")
# Beside one of these, a word such as `pred` names something about the prediction.
NO_OUTPUT = (
    THRESHOLD
    | FOLLOWUP
    | _words(
        "time ms seconds latency duration cost usd tokens length count weight date timestamp utc std sd se "
        "var variance entropy uncertainty error loss correct lower upper ci diff rank min method"
    )
)
SIDES = IS_POSITIVE | {"positive": True, "negative": False, "pos": True, "neg": False}

SUBJECT = _words(
    "patient subject participant person customer client user account speaker case study slide image video recording "
    "file filename path question item doc document subj animal mouse donor encounter session conversation"
)
GROUP = _words("cluster group site centre center hospital clinic ward school family household litter batch plate")
ID = _words("id ids uid uuid guid pid qid eid mrn") | {f"{subject}id" for subject in SUBJECT}
MODEL = _words("model models classifier clf algorithm algo estimator learner")
MODEL_HINTS = _words("method approach system config variant architecture arch backbone modality treatment")
RUN = _words("seed run repeat rep repetition replicate")
FOLD = _words("fold folds kfold resample")
RUN_HINTS = _words("epoch trial attempt iteration iter round sample draw step checkpoint")
READER = _words("reader radiologist pathologist")
PARTS = RUN | FOLD | MODEL | READER
# A column with one of these words is taken to mark neither clusters nor cohorts.
EXPLAINED = OUTPUT | OUTPUT_HINTS | NO_OUTPUT | ANY_TRUTH | EVENT | PERSONAL | FOLD
COUNT = _words("count counts freq frequency n")
WEIGHT = _words("weight weights wt")

COHORT = _words("cohort dataset split partition set subset")
IN_STAGE = _words("train training holdout validation istest partind")  # of a column of yes and no
HELD_OUT = _words("holdout validation oos oot")  # one such value marks a split, whatever the others are called
# The stages of a study, in their order.
FITTING = ("train", "training", "derivation", "discovery", "development", "dev", "build", "fit", "estimation")
STAGES = (
    *FITTING,
    *("tune", "tuning", "calib", "calibration"),
    *("val", "valid", "validation", "internal", "eval", "holdout", "test", "testing"),
    *("oos", "oot", "temporal", "prospective", "external"),
)
