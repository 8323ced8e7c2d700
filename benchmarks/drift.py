"""Planted drift in a synthetic corpus, sought with the real model; and the same search with plain float32 vectors."""

import argparse
from collections.abc import Collection
from functools import partial
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from sentence_transformers import SentenceTransformer

from ua_statute_platform.drift.comparison import IDENTITY, measure_drift, pair_samples
from ua_statute_platform.drift.findings import find_drift
from ua_statute_platform.drift.settings import DriftSettings, SnippetSettings
from ua_statute_platform.drift.snippets import cut_snippets
from ua_statute_platform.drift.tables import DRIFT_EMBEDDINGS
from ua_statute_platform.graph.articles import Article
from ua_statute_platform.intake.holdings import read_texts
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import decisions, reworded_articles

YEARS = (2012, 2024)
FORMULA = " Це підтверджено електронними доказами."


def restyle(batch: pa.Table) -> pa.Table:
    texts = pc.replace_substring(batch["text"], "\n", f"{FORMULA}\n")
    return batch.drop_columns("text").append_column("text", texts)


def print_findings(articles: pd.DataFrame, planted: Collection[Article]) -> None:
    is_planted = articles.index.isin(planted)
    for name, rows in (("reworded", articles[is_planted]), ("unchanged", articles[~is_planted])):
        print(
            f"{len(rows):4} {name:9}: {rows.drifted.sum()} flagged, {rows.net_drifted.sum()} net of the corpus, "
            f"{(rows.uncorrected_p_value <= 0.05).sum()} under 0.05 before correction; "
            f"drift {rows.drift.mean():.4f}, floor {rows.noise_floor.mean():.4f}"
        )


def compare_with_plain(store: Store, settings: SnippetSettings, articles: set[Article]) -> None:
    model = SentenceTransformer(settings.embedding_model, device="cpu")
    fast, plain = [], []
    for year in YEARS:
        table = store.read(DRIFT_EMBEDDINGS, year)
        table = table.filter(table.select(IDENTITY).to_pandas().set_index(IDENTITY).index.isin(articles))
        snippets = cut_snippets(table, partial(read_texts, store, year), settings)
        vectors = pa.array(list(model.encode(snippets, normalize_embeddings=True)))
        fast.append(table)
        plain.append(table.drop_columns("vector").append_column("vector", vectors))
    ours, theirs = (
        find_drift(
            pair_samples(before, after, articles), YEARS, DriftSettings().drift_error_rate, {}
        ).articles.to_pandas()
        for before, after in (fast, plain)
    )
    verdicts = ["drifted", "net_drifted"]
    agreeing = (ours[verdicts].astype(bool) == theirs[verdicts].astype(bool)).all(axis=1).sum()
    print(
        f"plain encode: the same verdicts on {agreeing} of {len(ours)} articles ({theirs.drifted.sum()} flagged); "
        f"drifts differ by at most {(ours.drift - theirs.drift).abs().max():.5f}"
    )


def main() -> None:
    defaults = SnippetSettings()
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--articles", type=int, default=defaults.drift_articles)
    parser.add_argument("--snippets", type=int, default=defaults.drift_snippets)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--reworded", type=int, default=15)
    parser.add_argument("--restyled", action="store_true", help="end every line of the later year with a formula")
    parser.add_argument("--plain", type=int, default=20, help="how many articles are embedded by plain encode too")
    options = parser.parse_args()

    corpus = Corpus.plain(seed=options.seed, decisions=6000, reworded=options.reworded)
    planted = reworded_articles(corpus)
    settings = SnippetSettings(drift_articles=options.articles, drift_snippets=options.snippets)
    with TemporaryDirectory() as home:
        ingest(decisions(corpus, YEARS[:1]), home)
        later = decisions(corpus, YEARS[1:])
        ingest(map(restyle, later) if options.restyled else later, home)
        store = Store(Home.existing(home))
        run(home, select="drift_embeddings", settings=settings.model_dump())
        found = measure_drift(*YEARS, home)
        articles = found.articles.to_pandas().set_index(IDENTITY)
        print_findings(articles, [Article(*key) for key in planted])
        print(
            "corpus: drift {drift:.5f}, floor {noise_floor:.5f}, p {p_value:.4f}".format(**found.groups.to_pylist()[0])
        )
        if options.plain:
            # The verdicts likeliest to flip: the weakest findings, and the unflagged articles nearest to one.
            by_evidence = articles.sort_values(["uncorrected_p_value", "drift"], ascending=[True, False]).index
            first = max(articles.drifted.sum() - options.plain // 4, 0)
            compare_with_plain(store, settings, set(by_evidence[first : first + options.plain]))


if __name__ == "__main__":
    main()
