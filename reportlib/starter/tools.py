"""The columns that well-known tools write. A further tool is a further row of `TOOLS`."""

from dataclasses import dataclass, replace

from reportlib.data import patterns
from reportlib.starter import vocabulary
from reportlib.starter.columns import SampledColumn, words_of
from reportlib.starter.files import File


@dataclass(frozen=True)
class Tool:
    """What a tool calls each part of its output. A file need not have every part."""

    name: str = ""
    marks: tuple[str, ...] = ()  # the columns that together give it away
    file_word: str | None = None  # or a word in the file's name that does
    is_record: bool = False  # whether the marks are the fields of a record, which may stand under any name
    is_appended: bool = False  # whether the marks are such common names that they must end a table with a truth
    holds_truth: bool | None = None  # if the kind of file settles that
    truth: str | None = None
    predicted: str | None = None
    confidence: str | None = None  # the probability of the predicted class
    scores: str | None = None  # a column of vectors, or a pattern
    raw_scores: str | None = None  # a column of vectors that only rank, for a model that has no `scores`
    case: str | None = None  # which row of the data was predicted
    resample: str | None = None
    fold: str | None = None  # within the resample, if that is a repeat
    candidates: tuple[str, ...] = ()  # the columns that tell tuning candidates apart
    unused: tuple[str, ...] = ()

    def names_score(self, column: str) -> bool:
        """Whether this is the tool's name for a column of scores."""
        if self.scores and patterns.is_pattern(self.scores) and patterns.matching(self.scores, [column]):
            return True
        return column in (self.confidence, self.scores, self.raw_scores)


NO_TOOL = Tool()

# The first that fits wins. The comments name the source against which each was checked.
TOOLS = (
    # weka.classifiers.evaluation.output.prediction.CSV, doPrintHeader()
    Tool(
        "Weka",
        marks=("inst#", "actual", "predicted", "error"),
        truth="actual",
        predicted="predicted",
        confidence="prediction",
        scores="distribution",
        unused=("inst#", "error"),
    ),
    # predict_model() in pycaret/internal/pycaret_experiment/supervised_experiment.py
    Tool(
        "PyCaret",
        marks=("prediction_label",),
        predicted="prediction_label",
        confidence="prediction_score",
        scores="prediction_score_{class}",
    ),
    # predict_model() in pycaret/classification.py, in version 2
    Tool("PyCaret", marks=("Label", "Score"), is_appended=True, predicted="Label", confidence="Score"),
    # train()$pred, as caret's resampling workflow builds it. Each tuning parameter has a column of its own name.
    Tool(
        "caret",
        marks=("pred", "obs", "rowIndex"),
        truth="obs",
        predicted="pred",
        case="rowIndex",
        resample="Resample",
    ),
    # collect_predictions() in tune's R/collect.R, and in workflowsets; vfold_cv() in rsample's R/vfold.R
    Tool(
        "tidymodels",
        marks=(".row",),
        predicted=".pred_class",
        scores=".pred_{class}",
        case=".row",
        resample="id",
        fold="id2",
        candidates=("wflow_id", ".config"),
        unused=(".iter",),
    ),
    Tool("tidymodels", marks=(".pred_class",), predicted=".pred_class", scores=".pred_{class}"),
    # The defaults of HasLabelCol, HasRawPredictionCol and the like, among Spark ML's shared params
    Tool(
        "Spark",
        marks=("rawPrediction", "prediction"),
        truth="label",
        predicted="prediction",
        scores="probability",
        raw_scores="rawPrediction",
        unused=("features",),
    ),
    # postprocess() in transformers/pipelines/text_classification.py. With top_k=None it is a column of vectors.
    Tool("Hugging Face", marks=("label", "score"), is_record=True, predicted="label", confidence="score"),
    # Kaggle's metrics take score(solution, submission, row_id_column_name): two tables with the same columns.
    Tool("Kaggle", file_word="solution", holds_truth=True, unused=("Usage",)),
    Tool("Kaggle", file_word="submission", holds_truth=False),
)


def tool_of(file: File) -> Tool:
    """The tool that wrote the file, with its names as the file has them; or `NO_TOOL`."""
    for declared in TOOLS:
        tool = _as_record_in(file, declared) if declared.is_record else declared
        has_marks = bool(tool.marks) and all(mark in file.header or file.column(mark) for mark in tool.marks)
        if has_marks and tool.is_appended:
            has_marks = _ends_a_table(file, tool)
        if has_marks or tool.file_word in words_of(file.stem):
            return tool
    return NO_TOOL


def _as_record_in(file: File, tool: Tool) -> Tool:
    """With the record's name before each field: `output.label`."""
    for column in file.columns:
        record, dot, field = column.name.rpartition(".")
        confidence = file.column(f"{record}{dot}{tool.confidence}")
        if field != tool.predicted or not confidence:
            continue
        # Outside a record, `label` is as often the truth. A pipeline's is text.
        if record or (not column.is_numeric and _is_top_answer(column, confidence)):
            marks = (column.name, confidence.name)
            return replace(tool, marks=marks, predicted=column.name, confidence=confidence.name)
    return NO_TOOL


def _ends_a_table(file: File, tool: Tool) -> bool:
    """Whether the last columns are an answer and its probability, and another column could be the truth."""
    label, score = file.column(tool.predicted), file.column(tool.confidence)
    if not label or not score or file.columns[-2:] != [label, score] or not _is_top_answer(label, score):
        return False
    others = [column for column in file.columns[:-2] if label.has_classes_of(column) and len(column.classes) > 1]
    return bool(others) and not any(column.says(vocabulary.PREDICTION) for column in others)


def _is_top_answer(label: SampledColumn, score: SampledColumn) -> bool:
    """Whether the score may be the label's probability, with no other class likelier."""
    if not label.classes or not score.is_probability:
        return False
    return not (score.numbers < 1 / max(len(label.classes), 2)).any()
