"""`compare`: two variants, or two rankers, side by side by year with paired intervals."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..errors import InputError
from ..evaluation.intervals import holm, paired_means
from ..evaluation.tables import EVALUATION_METRICS, HIT_CUTOFFS, PREDICTION_RANKS, TEXT_METRICS, TEXT_RANKS
from ..extraction.tables import CITATIONS
from ..ranking.names import plain_name
from ..store.configuration import OWN_RESULTS
from ..store.home import Home, HomePath
from ..store.mixtures import built_with
from ..store.schema import Table
from ..store.store import Store
from ..store.variants import stored_variant
from .caveats import ResultCaveats

RANKS = {EVALUATION_METRICS: PREDICTION_RANKS, TEXT_METRICS: TEXT_RANKS}
CUTOFFS = {f"hit_at_{cutoff}": cutoff for cutoff in HIT_CUTOFFS}
_PREDICTION = ["doc_id", "code", "edition", "article"]
SCHEMA = pa.schema(
    {"ranker": pa.string(), "year": pa.int32()}
    | dict.fromkeys(("a", "b", "difference", "ci_low", "ci_high", "p_value"), pa.float64())
    | dict.fromkeys(("predictions_a", "predictions_b", "shared"), pa.int64())
)


class Side(NamedTuple):
    store: Store
    ranker: str
    """Empty for all of a variant's."""

    def or_else(self, ranker: str) -> "Side":
        return Side(self.store, self.ranker or ranker)


def compare(
    a: str,
    b: str,
    home: HomePath = None,
    *,
    rankers: Sequence[str] = (),
    protocol: str = "strict",
    metric: str = "mrr",
    years: Collection[int] | None = None,
) -> pa.Table:
    """Compare two variants or two rankers in each year, and in all years pooled, where `year` is null.

    The `difference` is `a` less `b`. Its interval resamples the same cases on both sides, and the years' `p_value`s are
    corrected by Holm's method. Two rankers are compared on the predictions that both made. Two variants each keep their
    own, since their snapshots may differ, and `shared` counts those in common.

    Args:
        a, b: Each a variant, `home` for the home's own results, a ranker, or `VARIANT/RANKER`.
        rankers: For two variants, only these; by default every ranker that both have.
        metric: `mrr` or `hit_at_K`.

    Example:
        >>> ua.compare("ease", "adamic_adar", "my-home").to_pandas()
    """
    if metric not in ("mrr", *CUTOFFS):
        raise InputError(f"unknown metric {metric!r}: choose from mrr, {', '.join(CUTOFFS)}")
    opened = Home.existing(home)
    first, second = (_side(opened, name, protocol, years) for name in (a, b))
    if first == second:
        raise InputError(f"{a} and {b} are the same results")
    both = [name for name in scored_rankers(first.store, protocol) if name in scored_rankers(second.store, protocol)]
    named = [side.ranker for side in (first, second) if side.ranker]
    listed = named[:1] or list(map(plain_name, rankers)) or both
    tables = [
        compare_sides(first.or_else(ranker), second.or_else(ranker), protocol, metric, years) for ranker in listed
    ]
    if not listed or not all(tables):
        raise InputError(
            f"{a} and {b} have no year and ranker in common under {protocol}: `ua-statute run` comes first"
        )
    return ResultCaveats.of(first.store).added_to(pa.concat_tables(tables), EVALUATION_METRICS)


def compare_sides(
    a: Side,
    b: Side,
    protocol: str,
    metric: str = "mrr",
    years: Collection[int] | None = None,
    *,
    by_year: bool = True,
    pooled: bool = True,
) -> pa.Table:
    """The rows of `compare`; none if the sides have no year in common."""
    pairs = dict(_paired_years(a, b, protocol, metric, years))
    rows = [{"year": year, **_compared(*pair)} for year, pair in pairs.items() if by_year]
    tested = [row for row in rows if row["p_value"] is not None]
    for row, corrected in zip(tested, holm([row["p_value"] for row in tested]), strict=True):
        row["p_value"] = corrected
    if pooled and len(pairs) > by_year:
        rows.append(_compared(*map(pd.concat, zip(*pairs.values(), strict=True))))
    name = a.ranker if a.ranker == b.ranker else f"{a.ranker} - {b.ranker}"
    return pa.Table.from_pylist([{"ranker": name, **row} for row in rows], SCHEMA)


def scored_rankers(store: Store, protocol: str) -> dict[str, Table]:
    """Each ranker that has results under the protocol, with the table of its ranks."""
    found: dict[str, Table] = {}
    for metrics, ranks in RANKS.items():
        for year in store.years(metrics):
            rows = store.read(metrics, year, ["protocol", "ranker"]).filter(pc.field("protocol") == protocol)
            found |= dict.fromkeys(rows["ranker"].unique().to_pylist(), ranks)
    return found


def _side(home: Home, name: str, protocol: str, years: Collection[int] | None) -> Side:
    variants = [OWN_RESULTS, *home.settings().variants]
    variant, _, ranker = name.partition("/") if name.partition("/")[0] in variants else (OWN_RESULTS, "", name)
    store = Store(home) if variant == OWN_RESULTS else stored_variant(home, variant)
    store.require_whole(*RANKS, *RANKS.values())
    for table in RANKS:
        if len({label for each, label in built_with(store, [table]).items() if not years or each.key in years}) > 1:
            raise InputError(f"the years of {name} were built differently: `ua-statute run` makes them alike")
    if ranker and plain_name(ranker) not in (scored := scored_rankers(store, protocol)):
        raise InputError(
            f"{name} is no variant ({', '.join(variants)}), and no ranker with results under {protocol} "
            f"({', '.join(scored) or 'none has any'})"
        )
    return Side(store, ranker and plain_name(ranker))


def _paired_years(
    a: Side, b: Side, protocol: str, metric: str, years: Collection[int] | None
) -> Iterator[tuple[int, tuple[pd.DataFrame, pd.DataFrame]]]:
    tables = [scored_rankers(side.store, protocol).get(side.ranker) for side in (a, b)]
    if tables[0] is None or tables[1] is None:
        return
    for year in (year for year in a.store.years(tables[0]) if years is None or year in years):
        first, second = _values(a, tables[0], year, protocol, metric), _values(b, tables[1], year, protocol, metric)
        if not (len(first) and len(second)):
            continue
        if _citations_behind(a.store, tables[0], year) != _citations_behind(b.store, tables[1], year):
            raise InputError(f"the two were built from different decisions of {year}: `ua-statute run` renews both")
        keys = [pa.array(each.index) for each in (first, second)]  # pandas would compare them one by one
        first["shared"], second["shared"] = (np.asarray(pc.is_in(*pair)) for pair in (keys, keys[::-1]))
        if a.store != b.store:
            yield year, (first, second)
        elif first["shared"].any():
            yield year, (first[first["shared"]], second[second["shared"]])


def _values(side: Side, table: Table, year: int, protocol: str, metric: str) -> pd.DataFrame:
    """Each prediction's case and value, averaged over the seeds."""
    if not (files := side.store.files(table, year)):
        return pd.DataFrame()
    wanted = (pc.field("protocol") == protocol) & (pc.field("ranker") == side.ranker)
    rows = pq.read_table(files, filters=wanted, partitioning=None)
    values = rows["reciprocal_rank"].to_numpy()
    if metric in CUTOFFS:
        values = np.clip((CUTOFFS[metric] - rows["above"].to_numpy()) / (rows["tied"].to_numpy() + 1), 0, 1)
    keys = pc.binary_join_element_wise(*rows.select(_PREDICTION).columns, "\n")
    means = pa.table({"key": keys, "case": rows["case_hash"], "value": values})
    return (
        means.group_by(["key", "case"], use_threads=False).aggregate([("value", "mean")]).to_pandas().set_index("key")
    )


def _citations_behind(store: Store, table: Table, year: int) -> list[list[Any]]:
    receipt = store.receipt(table.asset, year)
    return [each for each in (receipt.inputs if receipt else ()) if each[0] == CITATIONS.asset]


def _compared(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    found = paired_means(first["value_mean"], first["case"], second["value_mean"], second["case"])
    means = first["value_mean"].mean(), second["value_mean"].mean()
    figures = (
        *means,
        found.value,
        found.low,
        found.high,
        found.p_value,
        len(first),
        len(second),
        first["shared"].sum(),
    )
    return dict(zip(SCHEMA.names[2:], figures, strict=True))
