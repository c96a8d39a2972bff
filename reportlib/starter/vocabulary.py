"""The words by which people and tools name their columns, in lower case."""

import re

TRUTH = {"truth", "true", "actual", "obs", "observed", "gold", "real", "reference", "gt", "ytrue"}
# These name the real class in some files, and a model's answer in others.
LABEL = {"label", "labels", "class"}
OUTCOME = {"y", "target", "outcome", "condition", "diagnosis", "status", "response", "event", *LABEL}
PREDICTION = {
    *("pred", "preds", "predict", "predicted", "prediction", "predictions"),
    *("hat", "yhat", "ypred", "estimate", "estimated", "verdict", "decision"),
}
SCORE = {
    *("score", "scores", "p", "prob", "probs", "proba", "probability"),
    *("risk", "logit", "logits", "margin", "confidence", "conf", "probabilities", "softmax", *PREDICTION),
}
# Whole numbers under these names are scores, even if they look like classes.
POINTS = {"score", "rating"}
# What is left of a name such as `prob_cat` without its class, where that names no model.
PROBABILITY_STEMS = {"p", "pred", "prob", "proba", "probability", "prob class", "p class", "probability class"}
# A list of classes in the order of their scores.
RANKED = {"classes", "indices", "top", "topk", *LABEL, *PREDICTION}
CONFIDENCE = {"confidence", "conf"}
LOGIT = re.compile(r"logit|log[ _-]?odds", re.IGNORECASE)
THRESHOLD = {"threshold", "thresh", "thr", "cutoff"}
# Answers that are no class, whatever the task.
REFUSALS = {"abstain", "abstained", "refused", "refusal", "equivocal", "indeterminate", "inconclusive", "unsure"}
IGNORED_LABEL = "-100"  # PyTorch's losses and Hugging Face's trainers skip the rows that have it

MODEL = {"model", "classifier", "clf", "algorithm", "algo", "estimator", "learner"}
METHOD = {"method", "approach", "system", "config", "checkpoint", "epoch", "variant", "version"}

ID = {"id", "key", "uuid", "index", "idx", "row", "case", "sample"}
CLUSTER = {"id", "patient", "customer", "subject", "user"}
FOLD = {"fold", "folds", "kfold", "resample"}
WEIGHT = {"weight", "weights", "wt"}
COUNT = {"count", "counts", "freq", "frequency"}
AMOUNT = {"n", "num", "number", "cases", "total", "size"}  # these are counts only in a table of counts
RUN = {"seed", "run", "repeat", "rep", "repetition", "replicate"}
COHORT = {"cohort", "dataset", "split", "partition", "set"}
# These add nothing to a name or a value: `random_seed` is `seed`, and `Test set` is `test`.
FILLERS = {"id", "no", "number", "name", "type", "random", "cv", "data", "study", "set", "cohort", "sample"}
DATE = {"date", "day", "month", "quarter", "year", "period", "vintage", "time", "timestamp", "yyyymm", "yyyymmdd"}
BIRTH = {"birth", "birthday", "birthdate", "born", "dob"}

# The values of a column that splits the rows, in the order of a study.
TRAINING = ("train", "training", "derivation", "development")
TUNING = ("dev", "tuning", "calibration", "val", "valid", "validation")
HELD_OUT = ("eval", "holdout", "test", "testing")
ELSEWHERE = ("oot", "temporal", "prospective", "external")
STAGES = (*TRAINING, *TUNING, "internal", *HELD_OUT, *ELSEWHERE)
