"""Every key of a config."""

import codecs
import json
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    WithJsonSchema,
    model_validator,
)

from reportlib.conditions import Condition
from reportlib.config.gates import Gate, parse_gate
from reportlib.config.sections import SECTIONS
from reportlib.config.values import (
    Breakdown,
    Count,
    File,
    Number,
    PathText,
    Share,
    Shares,
    Text,
    Texts,
    Threshold,
    as_list,
)
from reportlib.config.where import Wanted, as_conditions, as_wanted, combined
from reportlib.errors import quoted

Format = Literal["html", "md", "json", "summary", "pdf", "docx", "latex"]
Section = Literal[*SECTIONS]  # type: ignore[valid-type]


def _delimiter(text: Any) -> str:
    delimiter = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(text), str(text))
    if len(delimiter) != 1 or not delimiter.isascii() or delimiter in '"\r\n\0':
        raise ValueError(f"{quoted(text)} must be one character, such as ';', or the word tab or space")
    return delimiter


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise ValueError(f"{quoted(name)} is not an encoding. Common ones are utf-8, cp1252 and shift_jis") from None
    return codecs.lookup(name).name


def _bands(bands: dict[str, float]) -> dict[str, float]:
    if not bands or len({*bands.values()}) < len(bands) or not all(0 <= bound <= 1 for bound in bands.values()):
        raise ValueError("needs names with different lower bounds from 0 to 1, such as {Weak: 0.5, Strong: 0.8}")
    return bands


def _comma_list(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _headed(card: Any) -> Any:
    return card if isinstance(card, Mapping) else {"": card}


Prose = Annotated[Text, BeforeValidator(lambda v: "\n".join(f"- {item}" for item in v) if isinstance(v, list) else v)]
Gates = Annotated[
    list[Annotated[Gate, PlainValidator(parse_gate), WithJsonSchema({"type": "string"})]], BeforeValidator(as_list)
]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Counts(Strict):
    tp: Count
    fn: Count
    fp: Count
    tn: Count

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, cells: Any) -> Any:
        lowered = {str(key).lower(): value for key, value in cells.items()} if isinstance(cells, Mapping) else {}
        return lowered if lowered and len(lowered) == len(cells) else cells


class Shared(Strict):
    """Keys that stand at the top, as defaults, or in a model."""

    file: File = Field(None, description="The prediction file, relative to this config.")
    sheet: Text | None = Field(None, description="A workbook's sheet, where several hold the columns.")
    delimiter: Annotated[str, BeforeValidator(_delimiter)] | None = Field(None, description="A text file's separator.")
    encoding: Annotated[Text, AfterValidator(_encoding)] | None = Field(None, description="Such as cp1252.")
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark, where 1,234 could mean either.")
    truth: Text | None = Field(None, description="The column with the real class.")
    positive: Text | None = Field(None, description="The positive class.")
    negative: Texts | None = Field(None, description="The classes that count as negative, or `rest`.")
    id: Texts | None = Field(None, description="The column or columns that identify a row. Files are joined on them.")
    where: dict[Text, Annotated[Wanted, PlainValidator(as_wanted), WithJsonSchema({})]] = Field(
        {}, description="Keep the rows with these values, or within a range such as {from: 18, below: 65}."
    )
    letter_case: Literal["ignore", "keep"] | None = Field(
        None, description="Whether labels that differ only in letter case are one label."
    )
    date_format: Text | None = Field(None, description="How dates are written, such as %d/%m/%Y.")
    missing: Literal["stop", "drop"] = Field("stop", description="What a missing value or an unmatched id does.")
    direction: Literal["higher", "lower"] = Field("higher", description="Which scores mean positive.")
    threshold: Threshold | None = Field(None, description="A number, or a rule that picks one.")
    weight: Text | None = Field(None, description="The column of sampling weights.")
    count: Text | None = Field(None, description="The column that says how many identical rows a row stands for.")
    cluster: Text | None = Field(None, description="The column whose values mark rows that are not independent.")
    fold: Text | None = Field(None, description="The column with the cross-validation fold.")

    @property
    def conditions(self) -> tuple[Condition, ...]:
        """What `where` asks for."""
        return as_conditions(self.where)


class Model(Shared):
    name: Text = Field(description="A unique name.")
    score: Text | None = Field(None, description="The column of scores.")
    predicted: Text | None = Field(None, description="The column of predicted classes.")
    scores: dict[Text, Text] | None = Field(None, description="For several classes: each class's column of scores.")
    counts: Counts | None = Field(None, description="A confusion matrix, in place of a file.")
    gates: Gates = Field([], description="Rules for this model, on top of those for all.")

    @property
    def score_columns(self) -> list[str]:
        return list(self.scores.values()) if self.scores else [self.score] if self.score else []


class Config(Shared):
    """A reportlib audit."""

    title: Text = Field("Classifier audit", description="The report's title.")
    authors: Texts = Field([], description="The authors' names.")
    date: Text | None = Field(None, description="The date, printed as typed.")
    unit: Texts = Field(
        ["row"], min_length=1, max_length=2, description="What a row is: `pillar`, `[biopsy, biopsies]`."
    )
    notes: Prose | None = Field(None, description="The author's notes, in Markdown.")
    model_card: Annotated[
        dict[str, Prose], BeforeValidator(_headed), WithJsonSchema({"type": ["string", "object"]})
    ] = Field({}, description="Markdown, or a mapping from headings such as intended_use to Markdown.")
    models: list[Model] = Field([], description="The models to audit.")
    paired: bool | None = Field(None, description="true pairs files by position; false declares independent samples.")
    reference: Text | None = Field(None, description="The model that each other one is compared with.")
    groups: Annotated[list[Breakdown], BeforeValidator(as_list)] = Field(
        [], description="Columns to break results down by."
    )
    min_group_size: Count = Field(10, description="Smaller levels are pooled as (other).")
    features: Texts = Field([], description="Input variables to rank by information gain.")
    categorical: Texts = Field([], description="Features that are categories although they look like numbers.")
    keep_labels: Texts = Field([], description="Labels such as NA or None that are real values, not missing ones.")
    bands: Annotated[dict[Text, Number], AfterValidator(_bands)] | None = Field(
        None, description="Another AUC scale: each band's name and lower bound."
    )
    confidence: Share = Field(0.95, description="The level of every interval.")
    auc_interval: Literal["robust", "delong"] = Field("robust", description="The AUC's interval.")
    rate_interval: Literal["wilson", "exact"] = Field("wilson", description="The interval of proportions.")
    prevalence: Shares = Field([], description="Prevalences at which to restate the predictive values.")
    gates: Gates = Field([], description="Rules that every model must meet, such as `auc >= 0.8`.")
    baseline: PathText | None = Field(None, description="An earlier report.json to measure change against.")
    same_cases: bool = Field(True, description="false lets `change.` gates judge a baseline measured on other cases.")
    formats: Annotated[list[Format], BeforeValidator(_comma_list)] = Field(
        ["html", "md", "json"], min_length=1, description="What to write."
    )
    sections: Annotated[list[Section], BeforeValidator(_comma_list)] | None = Field(
        None, min_length=1, description="Which sections, in which order."
    )
    checklist: bool = Field(False, description="Add a table of TRIPOD+AI and STARD items.")
    templates: PathText | None = Field(None, description="A folder whose templates override the built-in ones.")

    def with_defaults(self, model: Model) -> Model:
        inherited = (self.model_fields_set & Shared.model_fields.keys()) - model.model_fields_set
        defaults = {key: getattr(self, key) for key in inherited}
        added_up = {"gates": self.gates + model.gates, "where": combined(self.where, model.where)}
        return model.model_copy(update=defaults | added_up)


def json_schema() -> str:
    return (
        json.dumps({"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}, indent=1)
        + "\n"
    )
