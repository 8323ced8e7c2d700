"""The section on protocols: one ranker under the others, on fixed article sets, and as published."""

from collections.abc import Iterator
from importlib.resources import files

import pandas as pd

from ...study.tables import DECAY_TRENDS, FIXED_COVERAGE, FIXED_METRICS
from .blocks import Block, Figure, Section
from .canvas import BLUE, INK, PALETTE, VERMILION
from .decay import overall_trends, trend_listing
from .line_charts import Curve, line_chart, line_notes
from .results import Results
from .wording import listed

PUBLISHED_NOTE = (
    "The published curve is V. Ovcharov's (arXiv 2605.17639), partly read from a figure. It rests on other "
    "citations, from another extractor, so ours is not a reproduction of it."
)
_COLOURS = {"strict": BLUE, "paper": VERMILION, "forward": PALETTE[2], "paper-split": PALETTE[3]}


def protocols_section(results: Results) -> Section:
    introduction = (
        "`strict` scores each decision with a model that never saw its case, and takes a renumbered article for a new "
        "one. `forward` trains on the first four fifths of the year. `paper` trains on the scored decisions too."
    )
    return Section("protocols", "Protocols", [introduction, _protocols(results), *_fixed_sets(results)])


def _protocols(results: Results) -> Figure:
    points = results.metrics.query("group == 'all'")
    points = points[points["ranker"] == results.ranker]
    curves = [Curve(name, own, _COLOURS.get(name, INK)) for name, own in points.groupby("protocol", sort=False)]
    notes = line_notes(results, reforms=True)
    if (published := _published(results)) is not None:
        curves.append(Curve("paper, as published", published, INK, "--"))
        notes.append(PUBLISHED_NOTE)
    elif results.is_ukrainian and results.caveats.sampling_rates:
        notes.append("The published curve is not drawn: it is of whole years, and a sample's MRR is another quantity.")
    return Figure(
        "protocols",
        "One ranker, measured in different ways",
        f"MRR of `{results.ranker}` under each protocol, with 95% intervals",
        points,
        lambda canvas: line_chart(canvas, curves, results, 260),
        notes,
        quoted=published,
    )


def _published(results: Results) -> pd.DataFrame | None:
    with files(__package__).joinpath("published.csv").open("rb") as file:
        published = pd.read_csv(file, comment="#")
    published = published[(published["ranker"] == results.ranker) & published["year"].isin(results.span)]
    comparable = (
        results.is_ukrainian and len(published) and not results.caveats.sampling_rates and not results.settings.chosen
    )
    return published.assign(group="all", metric="mrr", published_in="arXiv 2605.17639") if comparable else None


def _fixed_sets(results: Results) -> Iterator[Block]:
    points = results.mrr(FIXED_METRICS).query("group == 'all'")
    points = points[points["ranker"] == results.ranker]
    if points.empty:
        yield results.why_missing(FIXED_METRICS, f"results of `{results.ranker}` on fixed article sets")
        return
    coverage, summary = results.frame(FIXED_COVERAGE), results.store.summary(FIXED_METRICS.name)
    chosen_in = (
        f"`paper-fixed` and `strict-fixed` hold the articles frequent in {listed(map(str, summary['fixed_years']))}."
    )
    points = points.merge(coverage[["year", "protocol", "articles", "coverage"]])
    styles = {"paper-fixed": VERMILION, "strict-fixed": BLUE, "strict-fixed-lineage": PALETTE[4]}
    curves = [
        Curve(name if name in styles else "strict-fixed, by period", own, styles.get(name, PALETTE[2]))
        for name, own in points.groupby("protocol", sort=False)
    ]
    least = pd.concat(curve.points.assign(label=curve.label) for curve in curves).groupby("label")["coverage"].min()
    yield (
        "A fixed set of articles keeps a changing vocabulary from passing for decay, but leaves citations out. "
        "A period runs from one renumbering to the next. In its worst year, the share kept is "
        f"{listed(f'{share:.0%} for `{label}`' for label, share in least.items())}."
    )
    yield Figure(
        "fixed_sets",
        "Every year on the same articles",
        f"MRR of `{results.ranker}` on fixed article sets, with 95% intervals",
        points,
        lambda canvas: line_chart(canvas, curves, results, 220),
        [chosen_in, *line_notes(results, reforms=True)],
    )
    trends = overall_trends(results.frame(DECAY_TRENDS))
    yield from trend_listing(
        trends[trends["protocol"].isin(points["protocol"]) & (trends["ranker"] == results.ranker)], "protocol", results
    )
    for name, note in summary.items():
        if name.endswith("/note"):
            yield f"No results under `{name.removesuffix('/note')}`: {note}."
