"""The section on staleness: how a model does on other years than its own."""

import pandas as pd

from ...study.retraining import too_few_years
from ...study.tables import LINEAGE, MODEL_AGEING, STALENESS, STALENESS_CLIFFS
from .blocks import Block, Figure, Finding, Listing, Section
from .heat_maps import heat_maps, heat_notes
from .results import Results
from .wording import NOTHING

OLDEST_SHOWN = 10
_IDENTITIES = {
    "edition": "A renumbered article is a new one",
    "number": "Articles go by number alone",
    LINEAGE: "An old article is its successor",
}
NOTABLE_BREAK = 0.97


def staleness_section(results: Results) -> Section:
    cells = results.frame(STALENESS)
    if cells.empty:
        return Section("staleness", "Staleness", [results.why_missing(STALENESS, "staleness matrix")])
    ranker = results.study_ranker(cells)
    cells = cells[cells["ranker"] == ranker]
    # Some years are harder for every model, which would stripe the matrix and hide the ageing.
    own_year = cells.query("train_year == year").set_index(["identity", "year"])["mrr"].rename("own_year_mrr")
    cells = cells.join(own_year, on=["identity", "year"])
    cells = cells.assign(kept=cells["mrr"] / cells.pop("own_year_mrr"))
    grids = {
        _IDENTITIES[identity]: own.pivot(index="train_year", columns="year", values="kept").reindex(
            index=results.span, columns=results.span
        )
        for identity, own in cells.groupby("identity")
    }
    first, *others = grids.values()
    if all(first.equals(other) for other in others):
        grids = {"": first}
    summary = results.store.summary(STALENESS.name)
    blocks: list[Block] = [
        "A model is fitted on one year and scored on another. A change in practice fades away from the diagonal; "
        "a renumbering cuts the matrix into blocks." + _sharpest_break(results.frame(STALENESS_CLIFFS), ranker),
        Figure(
            "staleness",
            "Fitted on one year, scored on another",
            f"MRR of `{ranker}` fitted on the row's year and scored on the column's, as a share of the diagonal's",
            cells,
            lambda canvas: heat_maps(canvas, grids, results, "Share kept", bottom=cells["kept"].min()),
            [
                "A year's own model is fitted on four fifths of it, so another year's can exceed 1.",
                f"At most {summary['sample']:,} decisions a year are scored.",
                *heat_notes(first, results),
            ],
        ),
    ]
    blocks += _ageing(results.frame(MODEL_AGEING), ranker)
    headline, _, rest = summary.get(f"{ranker}/advice", too_few_years()).partition(". ")
    basis = f"Any figures are point estimates for `{ranker}` over unflagged years, with no test."
    finding = Finding(f"{headline.removesuffix('.')}.", f"{rest} {basis}".strip())
    return Section(
        "staleness", "Staleness", blocks, [finding, *_renumbering_alone(results.frame(STALENESS_CLIFFS), ranker)]
    )


def _renumbering_alone(cliffs: pd.DataFrame, ranker: str) -> list[Finding]:
    """At the break that lineage mends most."""
    kept = cliffs[cliffs["ranker"] == ranker].pivot(index="year", columns="identity", values="kept")
    if LINEAGE not in kept or (kept := kept[kept["edition"] < NOTABLE_BREAK].dropna()).empty:
        return []
    year = (kept[LINEAGE] - kept["edition"]).idxmax()
    plain, mended = kept.loc[year, ["edition", LINEAGE]]
    share = min(max((mended - plain) / (1 - plain), 0), 1)
    return [
        Finding(
            f"Renumbering alone is {share:.0%} of the fall across the start of {year}.",
            f"Models from its other side keep {plain:.0%} of the MRR of models from the same side, and {mended:.0%} "
            "once each old article is read as its successor. Articles with no known successor stay in the rest.",
        )
    ]


def _ageing(ageing: pd.DataFrame, ranker: str) -> list[Listing]:
    own = ageing[(ageing["ranker"] == ranker) & ageing["age"].between(2, OLDEST_SHOWN)]
    if own.empty:
        return []
    cells = own.assign(cell=[f"{row.kept:.0%} ({row.years})" for row in own.itertuples()])
    table = cells.pivot(index="age", columns="across_reform", values="cell").fillna(NOTHING)
    header = ["Age in years", *("Across a renumbering" if across else "With no renumbering" for across in table)]
    caption = "What a model keeps of the MRR of last year's: the median, and over how many years"
    return [Listing(caption, header, [[str(age), *row] for age, *row in table.itertuples()], range(1, 3))]


def _sharpest_break(cliffs: pd.DataFrame, ranker: str) -> str:
    own = cliffs[(cliffs["ranker"] == ranker) & (cliffs["identity"] == "edition")]
    if own.empty:
        return ""
    sharpest = own.loc[own["kept"].idxmin()]
    return (
        f" The sharpest break is at the start of {sharpest.year}: models from its other side keep {sharpest.kept:.0%} "
        f"of the MRR of models from the same side, against {own['kept'].median():.0%} at the median year."
    )
