"""Does the study tell truth from artefact? Its verdicts on synthetic corpora with one thing planted, over seeds."""

import argparse
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.stats import kendalltau

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.study.controls import ControlTargets, control_curves
from ua_statute_platform.study.retraining import staleness_cliffs
from ua_statute_platform.study.series import LEVEL, autoregressive, change_points, find_trend
from ua_statute_platform.study.settings import StalenessSettings
from ua_statute_platform.study.staleness import measure_staleness
from ua_statute_platform.study.trends import decay_survival
from ua_statute_platform.study.years import Year
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import edges

SETTINGS = StalenessSettings(min_citations=10)
PLANTED = {
    "nothing": Corpus.plain(),
    "decay": Corpus.plain(decay=0.35),
    "volume": Corpus.plain(decisions=300, growth=10),
    "recall": Corpus.plain(recall_loss=0.4),
    "renumberings": Corpus.plain(renumberings=True),
    "turnover": Corpus.plain(turnover=0.05),
}


def years_of(corpus: Corpus) -> list[Year]:
    """The corpus as the study would get it from the store, without the texts."""
    readable = pa.concat_tables(edges(corpus)).rename_columns({"decision_id": "doc_id", "date": "adjudication_date"})
    graph = graph_from_edges(readable)
    garbled = Counter(day.year for batch in edges(corpus, garbled=True) for day in batch["date"].to_pylist())
    years = []
    for year in corpus.years:
        own = graph.years == year
        resolved = int(graph.sizes[own].sum())
        years.append(Year.of(year, partial(graph.take, own), SETTINGS, recall=resolved / (resolved + garbled[year])))
    return years


def verdicts(corpus: Corpus) -> pd.DataFrame:
    """The corpus's `decay_survival`, by control."""
    years = years_of(corpus)
    survival: pd.DataFrame = decay_survival(control_curves(years, ControlTargets(years)), ()).to_pandas()
    return survival.query("with_flagged").set_index("control")


def cliff(corpus: Corpus) -> dict[str, float]:
    """By identity: what models keep across the reform of December 2017, in the three years on either side."""
    years = years_of(replace(corpus, years=range(2015, 2021)))
    cliffs = staleness_cliffs(measure_staleness(years, SETTINGS).matrix, years).to_pylist()
    return {row["identity"]: row["kept"] for row in cliffs if row["year"] == 2018}


def _print_verdicts(seeds: int) -> None:
    rows = []
    for planted, corpus in PLANTED.items():
        found = pd.concat([verdicts(replace(corpus, seed=seed)) for seed in range(seeds)])
        for control, own in found.groupby("control", sort=False):
            counted = ", ".join(f"{verdict} {count}" for verdict, count in own["verdict"].value_counts().items())
            trends = own["surviving_share"].count()
            rows.append([planted, control, trends, own["raw_change"].median(), own["change"].median(), counted])
    print_table(["planted", "control", "raw trends", "median raw change", "median change", "verdicts"], rows)
    rows = []
    for planted in ("nothing", "renumberings"):
        ratios = pd.DataFrame([cliff(replace(PLANTED[planted], seed=seed)) for seed in range(seeds)])
        rows += [[planted, name, *ratios[name].quantile([0, 0.5, 1])] for name in ratios]
    print()
    print_table(["planted", "identity", "least kept across 2017-12-15", "median", "greatest"], rows)


def _print_error_rates(series: int) -> None:
    years, rng, rows = np.arange(20), np.random.default_rng(1), []
    for correlation, rise in [(0, 0), (0.3, 0), (0.5, 0), (0.7, 0), (0.8, 0), (0.9, 0), (0, 4), (0, 8), (0.5, 8)]:
        drawn = autoregressive(np.full(series, correlation), len(years), rng).T + rise * years / years[-1]
        plain = np.mean([kendalltau(years, values).pvalue < LEVEL for values in drawn])
        corrected = np.mean([find_trend(years, values).p_value < LEVEL for values in drawn])
        rows.append(
            [correlation, rise, plain, corrected, np.mean([bool(change_points(years, each)) for each in drawn])]
        )
    print_table(["correlation", "rise in deviations", "plain test finds", "corrected finds", "PELT finds"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--series", type=int, default=4000, help="simulated for each row of the trend test's table")
    arguments = parser.parse_args()
    _print_error_rates(arguments.series)
    print()
    _print_verdicts(arguments.seeds)


if __name__ == "__main__":
    main()
