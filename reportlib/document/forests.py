"""The forest plot builder: records in rows and series, with a panel for each measure."""

from collections.abc import Callable, Mapping, Sequence

from reportlib.document.context import Context
from reportlib.document.layout import grouped
from reportlib.figures.charts import Forest, Panel, Style
from reportlib.results.records import Record
from reportlib.stats.estimate import Estimate


def forest(
    context: Context,
    records: Sequence[Record],
    *,
    rows: Callable[[Record], str],
    series: Callable[[Record], Style] | None = None,
    references: Mapping[str, float | None] | None = None,
    keys: Sequence[str] | None = None,
) -> Forest:
    """`rows` names a record's row. Each model is a series unless `series` says otherwise.

    `references` has the dotted line of each measure that gets one, and `keys` the order of the panels.
    """
    styles = {context.style(context.result(record)): record.model or "" for record in records}
    style_of = series or (lambda record: context.style(context.result(record)))
    places = {name: place for place, name in enumerate(dict.fromkeys(map(rows, records)))}
    by_measure = grouped(records, lambda record: record.measure)
    panels = []
    for key in filter(by_measure.__contains__, keys or by_measure):
        markers: dict[Style, list[Estimate | None]] = {}
        for record in by_measure[key]:
            markers.setdefault(style_of(record), [None] * len(places))[places[rows(record)]] = record.estimate
        panels.append(Panel(context.title(by_measure[key][0]), markers, (references or {}).get(key)))
    legend: dict[Style, str] = dict(styles.items()) if len(styles) > 1 and series is None else {}
    return Forest(list(places), panels, legend)
