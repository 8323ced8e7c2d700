"""Advice on retraining from the staleness matrix: where models break, how fast they age, which years to train on."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from .series import FEWEST_YEARS
from .tables import MODEL_AGEING, STALENESS_CLIFFS
from .years import Year, between_reforms, evaluable_years, ordinary_years

CLIFF_REACH = 5


def staleness_cliffs(matrix: pa.Table, years: Sequence[Year]) -> pa.Table:
    """Rows of `staleness_cliffs`. They need no list of reforms, so they show a renumbering in any country's graph."""
    standard = [year.year for year in ordinary_years(years)]
    cells = _between(matrix, standard)
    rows = []
    for (identity, ranker), own in cells.groupby(["identity", "ranker"]):
        for first in standard:
            reach = [year for year in standard if -CLIFF_REACH <= year - first < CLIFF_REACH]
            if 2 <= reach.index(first) <= len(reach) - 2:
                near = own[own["year"].isin(reach) & own["train_year"].isin(reach)]
                across = (near["year"] >= first) != (near["train_year"] >= first)
                other, same = (near[side].groupby("year")["mrr"].mean() for side in (across, ~across))
                rows.append({"identity": identity, "ranker": ranker, "year": first, "kept": (other / same).mean()})
    return pa.Table.from_pylist(rows, STALENESS_CLIFFS.schema)


def model_ageing(matrix: pa.Table, years: Sequence[Year]) -> pa.Table:
    """Rows of `model_ageing`. The yardstick is last year's model, the freshest that could have been in service.

    The first year after a reform is not scored, since its yardstick is itself out of date.
    """
    period = {
        year.year: place for place, listed in enumerate(between_reforms(evaluable_years(years))) for year in listed
    }
    cells = _between(matrix, [year.year for year in ordinary_years(years)])
    cells = cells.query("identity == 'edition' and train_year < year")
    cells = cells.assign(
        age=cells["year"] - cells["train_year"],
        across_reform=cells["year"].map(period) != cells["train_year"].map(period),
    )
    fresh = cells.query("age == 1 and not across_reform")[["ranker", "year", "mrr"]]
    cells = cells.merge(fresh, on=["ranker", "year"], suffixes=("", "_fresh"))
    kept = (cells["mrr"] / cells["mrr_fresh"]).groupby([cells[name] for name in ("ranker", "across_reform", "age")])
    ageing = kept.agg(years="size", kept="median", least_kept="min").reset_index()
    return pa.Table.from_pandas(ageing, MODEL_AGEING.schema, preserve_index=False)


def retraining_advice(ageing: pa.Table, windows: pa.Table, years: Sequence[Year], loss: float) -> dict[str, str]:
    """A few plain sentences for each ranker that has two consecutive years to compare."""
    trainings = windows.to_pandas()
    trainings = trainings[trainings["year"].isin([year.year for year in ordinary_years(years)])]
    return {
        str(ranker): " ".join(
            [
                _how_often(curve[~curve["across_reform"]], loss),
                *_after_a_reform(curve, loss),
                *_on_which_years(trainings[trainings["ranker"] == ranker]),
            ]
        )
        for ranker, curve in ageing.to_pandas().groupby("ranker")
        if curve["age"].max() > 1
    }


def too_few_years(years: int = 0) -> str:
    return (
        f"There are too few years to say how often to retrain. That takes {FEWEST_YEARS} unflagged years in which a "
        f"model two years old can be compared with last year's, with no renumbering between; the data has {years}."
    )


def _between(matrix: pa.Table, years: Sequence[int]) -> pd.DataFrame:
    """The cells of these years, off the diagonal."""
    cells = matrix.to_pandas()
    return cells[cells["year"].isin(years) & cells["train_year"].isin(years) & (cells["year"] != cells["train_year"])]


def _how_often(curve: pd.DataFrame, loss: float) -> str:
    if (years := curve.loc[curve["age"] == 2, "years"].sum()) < FEWEST_YEARS:
        return too_few_years(years)
    stale = curve[curve["kept"] < 1 - loss]
    if stale.empty:
        oldest = curve["age"].max()
        return f"Between reforms, no model up to {oldest} years old loses {loss:.0%} of the MRR of last year's."
    age, kept = stale["age"].iloc[0], stale["kept"].iloc[0]
    every = "every year" if age == 2 else f"at least every {age - 1} years"
    return f"Retrain {every}: a model {age} years old has lost {1 - kept:.1%} of the MRR of last year's."


def _after_a_reform(curve: pd.DataFrame, loss: float) -> list[str]:
    """Models from before a renumbering are also older than most, so they are set against models of the same age."""
    kept = curve.pivot(index="age", columns="across_reform", values="kept").reindex(columns=[False, True]).dropna()
    if kept.empty:
        return []
    age, (within, across) = kept.index[0], kept.iloc[0]
    advice = "Retrain at once after a renumbering" if across < (1 - loss) * within else "Renumberings cost little"
    return [f"{advice}: a model {age} years old keeps {across:.0%} across one, and {within:.0%} otherwise."]


def _on_which_years(trainings: pd.DataFrame) -> list[str]:
    by_year = trainings.pivot(index="year", columns="training", values="mrr").dropna()
    if by_year.empty:
        return []
    means = by_year.mean()
    best = str(means.idxmax())
    kind, _, value = best.partition("=")
    words = {"window=all": "all earlier years", "window=1": "the last year alone"}.get(
        best, f"the last {value} years" if kind == "window" else f"earlier years weighted by exp(-{value} × age)"
    )
    return [
        f"In hindsight, training on {words} did best: mean MRR {means.max():.3f}, against {means.min():.3f} at worst."
    ]
