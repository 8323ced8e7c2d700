"""Which version of a decision stands.

A decision has two halves, which may arrive apart and in either order: its listing (date, case and so on) and its
content (a text, or edges). For each half the later `date_publ` wins, one without counts as older, and among equals the
later arrival wins. A withdrawal is the exception: it wins among equals, and without a date it withdraws what is held.
Edges and a text never replace each other: the text is the content, and the edges are kept beside it.
"""

from collections import Counter
from dataclasses import dataclass

import polars as pl

from ..sources.columns import REGISTER_CODES

_LISTING = {
    "adjudication_date": pl.Date(),
    "receipt_date": pl.Date(),
    "cause_num": pl.String(),
    "justice_kind": pl.Int8(),
    **dict.fromkeys(REGISTER_CODES, pl.String()),
    "doc_url": pl.String(),
    "foreign": pl.Boolean(),
}
"""`foreign`: its edges name no Ukrainian code."""
_SHARED = {"doc_id": pl.String(), **_LISTING, "date_publ": pl.Datetime("ms"), "withdrawn": pl.Boolean()}
ARRIVAL = pl.Schema({**_SHARED, "content": pl.String(), "digest": pl.UInt64(), "batch": pl.Int32()})
EDGES_BESIDE = {"edges_digest": pl.UInt64(), "edges_batch": pl.Int32()}
"""Where the edges lie that were given for a decision whose content is a text."""
LEDGER = pl.Schema({**ARRIVAL, "content_publ": pl.Datetime("ms"), "outdated": pl.Boolean(), **EDGES_BESIDE})
"""`content_publ` dates the content, or the withdrawal that erased it. `outdated`: republished since the text came."""
BODY = ["doc_id", "digest", "batch"]

_MOST_VERSIONS = 16
_EDGES_FOR_TEXT = pl.col("content").eq_missing("edges") & pl.col("held_content").eq_missing("text")


@dataclass(frozen=True)
class Merged:
    changed: pl.DataFrame
    """The ledger's new rows."""
    outcomes: Counter[str]
    """How many arrivals were added, replaced, withdrawn and unchanged."""


def stored_bodies(rows: pl.DataFrame) -> pl.DataFrame:
    """The `doc_id`, `digest` and `batch` of each text and each set of edges that these rows of the ledger point to."""
    beside = rows.select("doc_id", digest="edges_digest", batch="edges_batch")
    return pl.concat([rows.select(beside.columns), beside]).drop_nulls()


def merge(held: pl.DataFrame, arrived: pl.DataFrame) -> Merged:
    """Apply arrivals, in their order, to the ledger's rows for the same ids."""
    repeated = arrived["doc_id"].is_duplicated()
    step = _apply(held, arrived.filter(~repeated))
    changed = step.filter("differs").select(LEDGER.names())
    outcomes = Counter(dict(step["outcome"].value_counts().iter_rows()))
    if not repeated.any():
        return Merged(changed, outcomes)
    versions = arrived.filter(repeated)
    rest = _merge_in_turn(held.join(versions, on="doc_id", how="semi"), versions)
    return Merged(pl.concat([changed, rest.changed]), outcomes + rest.outcomes)


def _merge_in_turn(held: pl.DataFrame, arrived: pl.DataFrame) -> Merged:
    current, waiting, steps = held, _contenders(arrived), []
    while not waiting.is_empty():
        first = waiting["doc_id"].is_first_distinct()
        step, waiting = _apply(current, waiting.filter(first)), waiting.filter(~first)
        current = pl.concat([current.join(step, on="doc_id", how="anti"), step.select(LEDGER.names())])
        steps.append(step.select("doc_id", "outcome"))
    # Versions within one file may undo each other, so a change is judged by where they end.
    compared = [name for name in LEDGER if not name.endswith("batch")]
    changed = current.join(held, on=compared, how="anti", nulls_equal=True)
    outcomes: Counter[str] = Counter()
    for step in steps:
        outcomes.update(dict(step.join(changed, on="doc_id", how="semi")["outcome"].value_counts().iter_rows()))
    outcomes["unchanged"] += len(arrived) - outcomes.total()
    return Merged(changed, outcomes)


def _contenders(arrived: pl.DataFrame) -> pl.DataFrame:
    """Each version of an id costs a pass, so of very many only the latest of each kind are applied."""
    kind = ["doc_id", "content", "withdrawn", pl.col("adjudication_date").is_null()]
    latest = pl.len().over(kind) - _rank("date_publ").rank("ordinal").over(kind) < _MOST_VERSIONS
    return arrived.filter(latest)


def _apply(held: pl.DataFrame, arrived: pl.DataFrame) -> pl.DataFrame:
    """One arrival an id. In the joined rows the held columns start with `held_`."""
    before = held.lazy().select(pl.all().name.prefix("held_"))
    pairs = arrived.lazy().join(before, how="left", left_on="doc_id", right_on="held_doc_id")
    was_withdrawn, was_listed = (
        pl.col("held_withdrawn").fill_null(False),
        pl.col("held_adjudication_date").is_not_null(),
    )
    undated_withdrawal = pl.col("withdrawn") & pl.col("date_publ").is_null()
    pairs = pairs.with_columns(date_publ=pl.when(undated_withdrawal).then("held_date_publ").otherwise("date_publ"))

    lists = pl.col("adjudication_date").is_not_null() | pl.col("withdrawn")
    pairs = pairs.with_columns(
        newer=lists & ((_rank("date_publ") > _rank("held_date_publ")) | ~(was_listed | was_withdrawn)),
        equal=lists & (_rank("date_publ") == _rank("held_date_publ")) & was_listed,
    ).with_columns(
        gone=pl.when(pl.col("newer") | pl.col("equal")).then("withdrawn").otherwise(was_withdrawn),
        listed_publ=pl.when("newer").then("date_publ").otherwise("held_date_publ"),
    )
    offered = pl.col("content").is_not_null() & ~pl.col("gone") & ~_EDGES_FOR_TEXT
    pairs = pairs.with_columns(taken=offered & _content_wins())
    merged = pairs.select(
        "doc_id",
        *map(_listing_field, _LISTING),
        pl.col("listed_publ").alias("date_publ"),
        pl.col("gone").alias("withdrawn"),
        *_content_fields(),
        *_edges_beside_fields(),
        pl.col("^held_.*$"),
    )
    same = pl.all_horizontal(pl.col(name).eq_missing(pl.col(f"held_{name}")) for name in LEDGER.names()[1:])
    gained = pl.any_horizontal(
        pl.col(name).is_not_null() & pl.col(f"held_{name}").is_null()
        for name in ("content", "adjudication_date", "edges_digest")
    )
    outcome = (
        pl.when(same | (pl.col("withdrawn") & was_withdrawn))
        .then(pl.lit("unchanged"))
        .when("withdrawn")
        .then(pl.lit("withdrawn"))
        .when(gained)
        .then(pl.lit("added"))
        .otherwise(pl.lit("replaced"))
    )
    return merged.select(*LEDGER.names(), outcome=outcome, differs=~same).collect()


def _listing_field(name: str) -> pl.Expr:
    """Equal versions complete each other: a later dump brings the link that an earlier one lacked.

    An edge list often gives only the year, so it fills in what came with a text but changes none of it.
    """
    new, held = pl.col(name), pl.col(f"held_{name}")
    completed = pl.when(_EDGES_FOR_TEXT).then(pl.coalesce(held, new)).otherwise(pl.coalesce(new, held))
    field = pl.when("newer").then(new).when("equal").then(completed).otherwise(held)
    return pl.when(~pl.col("gone")).then(field).alias(name)


def _content_wins() -> pl.Expr:
    # A withdrawn text leaves its digest behind, so that it is known if an old file offers it again.
    after_withdrawal = (
        pl.when(pl.col("date_publ").is_null())
        .then(_differs())
        .otherwise(_rank("date_publ") > _rank("held_content_publ"))
    )
    later = _rank("date_publ") >= _rank("held_content_publ")
    text_for_edges = (pl.col("content") == "text") & (pl.col("held_content") == "edges")
    return (
        pl.when(pl.col("held_content").is_null()).then(after_withdrawal).otherwise(later | text_for_edges | _renews())
    )


def _renews() -> pl.Expr:
    """A bare text that comes after a republication is taken to be the republished one."""
    bare = pl.col("date_publ").is_null() & pl.col("adjudication_date").is_null()
    return bare & _differs() & pl.col("held_outdated").fill_null(False)


def _content_fields() -> list[pl.Expr]:
    def taken(name: str) -> pl.Expr:
        return pl.when("taken").then(name).otherwise(f"held_{name}")

    kept = ~pl.col("gone")
    fresh = pl.col("taken") & (_differs() | pl.col("held_content").is_null())
    content_publ = (
        pl.when(pl.col("gone") | (pl.col("taken") & _renews()))
        .then("listed_publ")
        .when("taken")
        .then("date_publ")
        .otherwise("held_content_publ")
    )
    republished = pl.col("held_outdated").fill_null(False) | (pl.col("newer") & pl.col("held_date_publ").is_not_null())
    outdated = (
        pl.when(content_publ.is_null()).then(republished & ~fresh).otherwise(content_publ < pl.col("listed_publ"))
    )
    return [
        pl.when(kept).then(taken("content")).alias("content"),
        taken("digest").alias("digest"),
        pl.when(kept).then(pl.when(fresh).then("batch").otherwise("held_batch")).alias("batch"),
        content_publ.alias("content_publ"),
        (kept & taken("content").eq_missing("text") & outdated).fill_null(False).alias("outdated"),
    ]


def _edges_beside_fields() -> list[pl.Expr]:
    given = _EDGES_FOR_TEXT & pl.col("digest").ne_missing(pl.col("held_edges_digest"))
    joined_by_text = pl.col("taken") & pl.col("content").eq_missing("text") & pl.col("held_content").eq_missing("edges")
    fields = {
        f"edges_{name}": pl.when(given)
        .then(name)
        .when(joined_by_text)
        .then(f"held_{name}")
        .otherwise(f"held_edges_{name}")
        for name in ("digest", "batch")
    }
    return [pl.when(~pl.col("gone")).then(field).alias(name) for name, field in fields.items()]


def _differs() -> pl.Expr:
    return pl.col("digest").ne_missing(pl.col("held_digest"))


def _rank(name: str) -> pl.Expr:
    return pl.col(name).cast(pl.Int64).fill_null(-(2**63))
