"""The decision curve, on these rows and at other prevalences."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from reportlib.document.blocks import Figure
from reportlib.document.context import Context
from reportlib.document.layout import batches
from reportlib.document.picking import by_dataset, with_curves
from reportlib.document.plots.facets import Plot, Results, figure, first_limit, prevalence_of
from reportlib.figures.charts import Axis, Line, Lines
from reportlib.notation import stated_percent
from reportlib.results.model import ModelResult
from reportlib.results.records import Record, record_of
from reportlib.stats.estimate import Estimate
from reportlib.stats.net_benefit import NetBenefit

RISK_LIMITS = (0.1, 0.2, 0.5, 1)
HEADROOM = 1.05  # keeps the highest net benefit off the frame
SMALL_BENEFIT = 0.04  # a lower axis would have ticks of three decimals
LOWEST_TOP = 0.1  # as a share of the prevalence, where nothing helps at the risks shown
# As shares of the net benefit axis's top:
DEPTH_BELOW_ZERO = 0.15  # enough to see a curve cross into harm
VISIBLE_BENEFIT = 0.03  # a lower curve looks like acting on none
ROUNDING_ERROR = 1e-12  # a model that flags everyone must not beat acting on all


def _chart(context: Context, models: Results) -> Lines:
    """Each model's net benefit against the threshold probability, beside acting on all and on none."""
    start, end = context.config.risks or (0, 1)
    lines = []
    of_all = {}  # one curve for each prevalence that the eye can tell apart
    for model in models:
        steps = list(model.net_benefit)
        prevalence = prevalence_of(model)
        if start == 0:  # everyone is then flagged, so every curve starts from the prevalence
            steps.insert(0, NetBenefit(0, prevalence, prevalence, prevalence, prevalence))
        risks = [step.threshold for step in steps]
        lines.append(Line(model.name, context.style(model), risks, [step.model for step in steps]))
        of_all[f"{prevalence:.2g}"] = risks, [step.treat_all for step in steps]
    for index, (risks, benefits) in enumerate(of_all.values()):
        lines.append(Line(context.words.act_on_all if index == 0 else "", "grey", risks, benefits))
    benefit_axis = _benefit_axis(lines, max(map(prevalence_of, models)))
    lines.append(Line(context.words.act_on_none, "ink", [start, end], [0, 0]))

    if not context.config.risks:
        end = first_limit(RISK_LIMITS, max(_last_useful_risk(model, benefit_axis.high) for model in models))
    return Lines(Axis("Threshold probability", start, end), benefit_axis, lines)


def _last_useful_risk(model: ModelResult, top: float) -> float:
    """Where the curve last shows a benefit. Once it has left the picture, only a sure benefit brings the axis along.

    Near 1, a few rows with no false alarm among them lift any curve back over 0.
    """
    last, has_left = 0.0, False
    for step in model.net_benefit:
        has_left = has_left or step.model < -DEPTH_BELOW_ZERO * top
        if step.model > VISIBLE_BENEFIT * top and (step.low > 0 or not has_left):
            last = step.threshold
    return last


def _benefit_axis(lines: Sequence[Line], prevalence: float) -> Axis:
    """It reaches a little below 0, or as far as it takes to show a model that only does harm."""
    top = HEADROOM * max(LOWEST_TOP * prevalence, *(max(line.y) for line in lines))
    harms = [min(line.y) for line in lines if isinstance(line.style, int) and max(line.y) <= 0]
    bottom = min([-DEPTH_BELOW_ZERO * top, *(HEADROOM * harm for harm in harms)])
    if max(top, -bottom) < SMALL_BENEFIT:
        return Axis("Net benefit per 1,000", bottom, top, per=1000)
    return Axis("Net benefit", bottom, top)


def _caption(context: Context, models: Results) -> list[str]:
    parts = ["Decision curve" if len(models) == 1 else "Decision curves"]
    chart = _chart(context, models)
    steps = [step for model in models for step in model.net_benefit if step.threshold <= chart.x.high]
    if any(step.model < chart.y.low for step in steps):
        parts.append("Where a curve leaves the plot, its net benefit is lower still.")
    return parts


def _helps(step: NetBenefit) -> bool:
    return step.model > max(step.treat_all, 0) + ROUNDING_ERROR


def _useful_range(context: Context, model: ModelResult) -> str:
    """The longest stretch of thresholds at which the model helps, for alt text."""
    beats = f"beats {context.words.acting} all or none"
    helpful_runs = [list(run) for helps, run in groupby(model.net_benefit, _helps) if helps]
    if not helpful_runs:
        return f"{context.label(model)} never {beats} at the thresholds shown"
    longest = max(helpful_runs, key=len)
    return f"{context.label(model)} {beats} from {longest[0].threshold:g} to {longest[-1].threshold:g}"


def _records(model: ModelResult) -> list[Record]:
    return [record_of(model, "net_benefit", Estimate(step.model), at=step.threshold) for step in model.net_benefit]


DECISION = Plot(
    "decision curve",
    "Decision curve",
    applies=lambda models: [model for model in with_curves(models) if model.net_benefit],
    chart=_chart,
    caption=_caption,
    result=_useful_range,
    records=_records,
)


def _at_prevalence(model: ModelResult, prevalence: float) -> ModelResult:
    """As much of the model's results at that prevalence as a decision curve reads."""
    curves = {other.prevalence: other.net_benefit for other in model.at_prevalence}
    return replace(model, net_benefit=curves.get(prevalence, ()), metrics={"prevalence": Estimate(prevalence)})


def restated_figures(context: Context) -> Iterator[Figure]:
    """The decision curves at each of the config's prevalences, with a panel for each prevalence and data set."""
    drawn, panels = context.drawn(DECISION.applies(context.labelled)), {}
    for prevalence in context.config.prevalence:
        restated = DECISION.applies([_at_prevalence(one, prevalence) for one in drawn.models])
        for dataset, alike in by_dataset(restated).items():
            place = filter(None, [f"Prevalence {stated_percent(prevalence)}", context.dataset_name(dataset)])
            panels[", ".join(place)] = alike

    def caption(context: Context, models: Results) -> list[str]:
        tpr = context.words.noun("tpr")
        return ["Decision curves", f"They assume that {tpr} and specificity at each threshold stay as they are here."]

    plot = DECISION._replace(key="restated decision curve", caption=caption)
    for titles in batches(list(panels), plot.most_panels):
        first = panels[titles[0]]
        scope = f" at a prevalence of {stated_percent(prevalence_of(first[0]))}{context.on_datasets(first)}"
        scope = " at other prevalences" if titles[1:] else scope
        built = figure(context, plot, {title: panels[title] for title in titles}, scope, shares_axes=False)
        yield drawn.noted(replace(built, alt=f"Decision curves{scope}: net benefit against the threshold probability."))
