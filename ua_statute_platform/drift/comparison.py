"""Drift between two years of a home: which years, which articles, and whose MRR."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import partial
from itertools import permutations
from typing import Any

import numpy as np
import pyarrow as pa

from ..codes.catalogue import article_order
from ..errors import InputError
from ..evaluation.settings import PAPER_YEARS
from ..evaluation.tables import ARTICLE_METRICS
from ..graph.articles import Article, article_columns, articles_of, positions
from ..intake.holdings import read_texts
from ..lineage.identity import Lineage, stored_links
from ..store.home import Home, HomePath
from ..store.store import Store
from .drawing import like_for_like
from .findings import Findings, find_drift
from .permutation import Samples
from .settings import DriftSettings, SnippetSettings
from .snippets import cut_snippets
from .tables import DRIFT_EMBEDDINGS
from .telling_words import telling_words

PAPER_RANKER = "adamic_adar_candidate"
IDENTITY = ["code", "edition", "article"]


class NothingToCompareError(InputError):
    """The years lack snippets. The asset makes a note of it; a caller who named the years gets it raised."""


@dataclass(frozen=True)
class Comparison(Findings):
    mrr_source: str | None
    """The protocol and ranker behind the MRR columns, as in `strict/degree`; None if a year was not evaluated."""


def measure_drift(
    year_from: int | None = None,
    year_to: int | None = None,
    home: HomePath = None,
    settings: Mapping[str, Any] | None = None,
) -> Comparison:
    """Measure how the language around each article moved between two years of `drift_embeddings`.

    It loads no model and writes nothing.

    Args:
        year_from: The first year. Unless named, the years are the pair nearest 2012 and 2024 that can be compared.
        year_to: The second year.
        home: The home's folder.
        settings: Values that go before those of `settings.toml`.

    Returns:
        `articles` and `groups`, shaped as the tables `embedding_drift` and `group_drift`.

    Example:
        >>> found = ua.measure_drift(2012, 2024, home="ua-statute-demo")
        >>> drifted = found.articles.to_pandas().query("net_drifted")
    """
    store = Store(Home.existing(home))
    store.require_whole(DRIFT_EMBEDDINGS, ARTICLE_METRICS)
    years = {name: year for name, year in (("drift_from", year_from), ("drift_to", year_to)) if year is not None}
    return compare_years(store, store.home.settings({**(settings or {}), **years}).of(DriftSettings))


def compare_years(store: Store, settings: DriftSettings) -> Comparison:
    years, frequent = _choose_years(store, settings)
    lineage = Lineage.of(stored_links(store), date(max(years), 7, 1), one_to_one=True)
    shared = set.intersection(*({lineage.latest(article) for article in own} for own in frequent))
    matched = like_for_like(*(_under(lineage, store.read(DRIFT_EMBEDDINGS, year)) for year in years))
    fewest = max(min(settings.drift_min_snippets, *(_asked_snippets(store, year) for year in years)) // 2, 2)
    for rows in matched:
        shared &= {article for article, count in Counter(articles_of(rows)).items() if count >= fewest}
    if not shared:
        raise NothingToCompareError(
            f"no article is cited by enough decisions of the same kinds in {years[0]} and {years[1]}"
        )
    samples = pair_samples(*matched, shared)
    source, mrr = _article_mrr(store, years, shared, settings.drift_ranker, lineage)
    findings = find_drift(
        samples, years, settings.drift_error_rate, mrr, partial(_words, store, dict(zip(years, matched, strict=True)))
    )
    return Comparison(findings.articles, findings.groups, source)


def _under(lineage: Lineage, rows: pa.Table) -> pa.Table:
    """The rows, with each article's successor in its place."""
    renamed = article_columns([lineage.latest(article) for article in articles_of(rows)])
    return pa.table([renamed.get(name, rows[name]) for name in rows.column_names], schema=rows.schema)


def pair_samples(before: pa.Table, after: pa.Table, articles: set[Article]) -> dict[Article, Samples]:
    """The articles' rows in two partitions of `drift_embeddings`, in the articles' natural order."""
    both = pa.concat_tables([before, after])
    vectors = both["vector"].combine_chunks().flatten().to_numpy().reshape(both.num_rows, -1).astype(np.float64)
    doc_ids = both["doc_id"].to_pylist()
    rows_of: dict[Article, list[int]] = {}
    for row, article in enumerate(articles_of(both)):
        rows_of.setdefault(article, []).append(row)
    samples = {}
    for article in sorted(articles, key=lambda each: (each[:2], article_order(each.number), each.number)):
        rows = rows_of[article]
        first, second = np.split(vectors[rows], [sum(row < before.num_rows for row in rows)])
        samples[article] = Samples(first, second, [doc_ids[row] for row in rows])
    return samples


def _words(store: Store, years: Mapping[int, pa.Table], articles: list[Article]) -> Iterator[dict[str, str]]:
    """Snippets are not stored, so they are cut again from the texts."""
    snippets: list[dict[Article, list[str]]] = []
    for year, rows in years.items():
        receipt = store.receipt(DRIFT_EMBEDDINGS.name, year)
        cut_as = {name: receipt.settings[name] for name in ("snippet", "snippet_characters") if receipt}
        own = rows.filter(pa.array(positions(articles_of(rows), articles) >= 0))
        cut = cut_snippets(own, partial(read_texts, store, year), SnippetSettings(**cut_as))
        snippets.append({article: [] for article in articles})
        for article, snippet in zip(articles_of(own), cut, strict=True):
            snippets[-1][article].append(snippet)
    for before, after in zip(*(year.values() for year in snippets), strict=True):
        yield {"words_from": telling_words(before, after), "words_to": telling_words(after, before)}


def _choose_years(store: Store, settings: DriftSettings) -> tuple[tuple[int, int], list[set[Article]]]:
    """The years asked for, else the pair nearest the paper's, and the articles with enough snippets in each."""
    summaries = {year: store.summary(DRIFT_EMBEDDINGS.name, year) for year in store.years(DRIFT_EMBEDDINGS)}
    least = {year: min(settings.drift_min_snippets, _asked_snippets(store, year)) for year in summaries}
    usable = {}
    for year in summaries:
        counts = Counter(articles_of(store.read(DRIFT_EMBEDDINGS, year, IDENTITY)))
        if enough := {article for article, count in counts.items() if count >= least[year]}:
            usable[year] = enough

    asked = (settings.drift_from, settings.drift_to)
    for named in asked:
        if named is not None and named not in usable:
            summary = summaries.get(named)
            few = f"no article has {settings.drift_min_snippets} snippets"
            reason = summary.get("note", few) if summary else "drift_embeddings is not built for it; see drift_years"
            raise NothingToCompareError(f"{named} cannot be compared: {reason}")
    pairs = [
        (first, second)
        for first, second in permutations(usable, 2)
        if asked[0] in (None, first) and asked[1] in (None, second)
        if (first < second or None not in asked) and usable[first] & usable[second]
    ]
    if not usable:
        raise NothingToCompareError(f"no year has an article with {settings.drift_min_snippets} snippets of text")
    if not pairs:
        between = f"from {asked[0] or 'an earlier year'} to {asked[1] or 'a later year'}"
        raise NothingToCompareError(f"no article has {settings.drift_min_snippets} snippets at both ends {between}")
    alike = [pair for pair in pairs if len({summaries[year].get("method") for year in pair}) == 1]
    first, second = min(alike or pairs, key=_distance_from_paper)
    if not alike:
        raise NothingToCompareError(
            f"{first} and {second} were embedded with different settings, models or arithmetic: "
            "use `ua-statute run --force --select drift_embeddings`"
        )
    return (first, second), [usable[first], usable[second]]


def _asked_snippets(store: Store, year: int) -> int:
    receipt = store.receipt(DRIFT_EMBEDDINGS.name, year)
    return int(receipt.settings["drift_snippets"]) if receipt else 2**31


def _distance_from_paper(years: tuple[int, int]) -> tuple[int, int]:
    """Of two pairs as near, the one that spans more years wins."""
    return abs(years[0] - PAPER_YEARS[0]) + abs(years[1] - PAPER_YEARS[1]), years[0] - years[1]


def _article_mrr(
    store: Store, years: tuple[int, int], articles: set[Article], ranker: str | None, lineage: Lineage
) -> tuple[str | None, dict[Article, tuple[float, float]]]:
    before, after = (_mrr_by_source(store, year, lineage) for year in years)
    sources = [source for source in before if source in after and ranker in (None, source[1])]
    if not sources:
        return None, {}
    source = min(sources, key=lambda each: (each[0] != "strict", each[0], each[1] != PAPER_RANKER, each[1]))
    mrr = {}
    for article in articles:
        key = article._replace(edition="") if source[0].startswith("paper") else article
        if key in before[source] and key in after[source]:
            mrr[article] = (before[source][key], after[source][key])
    return "/".join(source), mrr


def _mrr_by_source(store: Store, year: int, lineage: Lineage) -> dict[tuple[str, str], dict[Article, float]]:
    mrr: dict[tuple[str, str], dict[Article, float]] = {}
    table = store.read(ARTICLE_METRICS, year, ["protocol", "ranker", *IDENTITY, "mrr"])
    for article, row in zip(articles_of(table), table.to_pylist(), strict=True):
        mrr.setdefault((row["protocol"], row["ranker"]), {})[lineage.latest(article)] = row["mrr"]
    return mrr
