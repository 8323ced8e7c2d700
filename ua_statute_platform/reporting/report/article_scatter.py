"""The figure of each article's MRR against how often it is cited."""

from collections.abc import Iterator

import pyarrow.compute as pc
from matplotlib.ticker import EngFormatter, LogLocator, NullFormatter

from ...evaluation.tables import ARTICLE_METRICS
from .blocks import Figure
from .canvas import GREY, MUTED, PALETTE, Canvas
from .results import Results
from .wording import code_name

COLOURED_CODES = 5
FEWEST_PREDICTIONS = 10


def article_scatter(results: Results) -> Iterator[Figure]:
    year = results.last_year
    chosen = (pc.field("protocol") == results.protocol) & (pc.field("ranker") == results.ranker)
    rows = results.store.read_all(ARTICLE_METRICS, [year]).filter(chosen).to_pandas()
    rows = rows[rows["predictions"] >= FEWEST_PREDICTIONS].iloc[:, :8]
    if rows.empty:
        return
    codes = rows.groupby("code")["predictions"].sum().nlargest(COLOURED_CODES).index
    groups = {
        code_name(code): (rows[rows["code"] == code], colour) for code, colour in zip(codes, PALETTE, strict=False)
    }
    if len(others := rows[~rows["code"].isin(codes)]):
        groups["other codes"] = others, GREY

    def draw(canvas: Canvas) -> None:
        canvas.key({name: {"marker": "o", "color": colour, "linestyle": ""} for name, (_, colour) in groups.items()})
        (axes,) = canvas.panels([""], 1, 220 if canvas.narrow else 300, left=34, right=12, below=44)
        for own, colour in reversed(groups.values()):
            axes.plot(own["predictions"], own["mrr"], "o", color=colour, alpha=0.6, markersize=4, markeredgewidth=0)
        axes.set(xscale="log", ylim=(0, 1.02))
        axes.set_xlabel("decisions that cite the article", color=MUTED)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 3)))
        axes.xaxis.set(major_formatter=EngFormatter(sep=""), minor_formatter=NullFormatter())
        axes.grid(axis="y")

    yield Figure(
        "by_article",
        "Each article, by how often it is cited",
        f"MRR of `{results.ranker}` under `{results.protocol}` in {year}, a dot an article",
        rows,
        draw,
        [f"Articles with at least {FEWEST_PREDICTIONS} predictions."],
        by_year=False,
    )
