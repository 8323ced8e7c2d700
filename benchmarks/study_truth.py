"""Does the study tell truth from artefact? Its verdicts where the truth is known, over many seeds."""

import argparse
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.sources.reading import read_edges
from ua_statute_platform.study.controls import control_curves
from ua_statute_platform.study.retraining import staleness_cliffs
from ua_statute_platform.study.series import find_trend
from ua_statute_platform.study.settings import StalenessSettings
from ua_statute_platform.study.staleness import measure_staleness
from ua_statute_platform.study.verdicts import decay_verdicts
from ua_statute_platform.study.years import Year, pooled_into_periods
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.tables import edges

from .measuring import reference_data
from .sampled_years import measured

SETTINGS = StalenessSettings(min_citations=10)
_PLAIN = Corpus.plain(decisions=5000, courts=(3, 3))
PLANTED = {
    "nothing": _PLAIN,
    "decay": replace(_PLAIN, decay=0.35),
    "mass cases fall": replace(_PLAIN, mass_cases=(0.4, 0.05)),
    "decay while mass cases grow": replace(_PLAIN, decay=0.35, mass_cases=(0.05, 0.4)),
    "ranges": replace(_PLAIN, spelt_ranges=(0.8, 0.1)),
    "courts": replace(_PLAIN, courts=(3, 30), closing_formulas=True),
    "length": replace(_PLAIN, lengths=(6, 15)),
    "mass cases, ranges and volume": replace(_PLAIN, mass_cases=(0.4, 0.05), spelt_ranges=(0.8, 0.1), growth=4),
    "every article likelier": replace(_PLAIN, lengthening=3),
    "volume": replace(_PLAIN, decisions=500, growth=10),
    "recall": replace(_PLAIN, recall_loss=0.4),
    "renumberings": replace(_PLAIN, renumberings=True),
    "turnover": replace(_PLAIN, turnover=0.05),
}
METADATA = ["justice_kind", "judgment_code", "category_code", "cause_num"]
KOREAN_CRIMINAL_CODES = ("형법", "형사소송법")


def years_of(corpus: Corpus, without: Sequence[str] = ()) -> list[Year]:
    """The corpus as the study would get it from the store, without the texts and without these columns."""
    readable = pa.concat_tables(edges(corpus)).rename_columns({"decision_id": "doc_id", "date": "adjudication_date"})
    graph = graph_from_edges(readable.drop_columns(list(without)))
    garbled: Counter[int] = Counter()
    for batch in edges(corpus, garbled=True) if corpus.recall_loss else ():
        garbled.update(day.year for day in batch["date"].to_pylist())
    years = []
    for year in corpus.years:
        own = graph.years == year
        resolved = int(graph.sizes[own].sum())
        years.append(Year.of(year, partial(graph.take, own), SETTINGS, recall=resolved / (resolved + garbled[year])))
    return years


def shuffled_in_time(graph: Graph, seed: int, years: int = 20) -> list[Year]:
    """Korean decisions dealt to years at random, except that the criminal ones go from 85% to 30%."""
    rng, shares = np.random.default_rng(seed), np.linspace(0.85, 0.3, years)
    criminal = graph.matrix() @ np.array([article.code in KOREAN_CRIMINAL_CODES for article in graph.articles]) > 0
    volume = min(criminal.sum() / shares.sum(), (~criminal).sum() / (1 - shares).sum())
    dealt = [
        np.split(rng.permutation(np.flatnonzero(kind)), np.cumsum((volume * share).astype(int)))[:years]
        for kind, share in ((criminal, shares), (~criminal, 1 - shares))
    ]
    settings = SETTINGS.model_copy(update={"min_citations": 2})
    rows = (np.sort(np.concatenate(both)) for both in zip(*dealt, strict=True))
    return [Year.of(2007 + place, partial(graph.take, own), settings) for place, own in enumerate(rows)]


def verdict(years: Sequence[Year]) -> dict[str, Any]:
    """The row of `decay_verdict`, with each part of `decay_parts` and the table `decay_controls`."""
    controlled = control_curves(pooled_into_periods(years))
    assert controlled
    verdicts, parts = decay_verdicts(controlled.all_at_once, SETTINGS.study_rankers, controlled.levels)
    by_part = {row["part"]: row["change"] for row in parts.to_pylist()}
    return {**verdicts.to_pylist()[0], **by_part, "controls": controlled.one_at_a_time}


def cliff(corpus: Corpus) -> dict[str, float]:
    """By identity: what models keep across the reform of December 2017, in the three years on either side."""
    years = years_of(replace(corpus, years=range(2015, 2021)))
    cliffs = staleness_cliffs(measure_staleness(years, SETTINGS).matrix, years).to_pylist()
    return {row["identity"]: row["kept"] for row in cliffs if row["year"] == 2018}


def planted_change(corpus: Corpus) -> float:
    """The raw change that the corpus's decay makes while the mass cases keep their first year's share."""
    years = years_of(replace(corpus, mass_cases=corpus.mass_cases[:1] * 2)) if corpus.decay else []
    return (
        find_trend(corpus.years, [measured(year.graph(), year.sampled).value for year in years]).shares[0]
        if years
        else 0
    )


def _summary(name: str, verdicts: Iterable[dict[str, Any]], planted: Sequence[float] = (0,)) -> list[object]:
    """A verdict is right if it finds two thirds of a planted decay, or else finds nothing and leaves under 8 points."""
    found = pd.DataFrame(verdicts)
    right = (found["adjusted_change"].abs() < 0.08) & ~found["verdict"].isin(["harder", "easier"])
    if any(planted):
        right = (found["verdict"] == "harder") & (found["adjusted_change"] <= 2 / 3 * np.array(planted))
    counted = ", ".join(f"{each} {count}" for each, count in found["verdict"].value_counts().items())
    adjusted = found["adjusted_change"].quantile([0.5, 0, 1])
    return [
        name,
        np.median(planted),
        found["raw_change"].median(),
        *adjusted,
        found["matched_share"].median(),
        right.sum(),
        counted,
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=100, help="the method was developed on lower ones")
    parser.add_argument("--only", nargs="+", choices=[*PLANTED, "korea"], default=[*PLANTED, "korea"])
    parser.add_argument("--bare", action="store_true", help="with no metadata but courts")
    arguments = parser.parse_args()
    seeds, rows = range(arguments.first_seed, arguments.first_seed + arguments.seeds), []
    for name in arguments.only:
        if name == "korea":
            graph = graph_from_edges(read_edges(reference_data() / "graphs" / "korea.parquet"))
            rows.append(_summary(name, (verdict(shuffled_in_time(graph, seed)) for seed in seeds)))
        else:
            corpora = [replace(PLANTED[name], seed=seed) for seed in seeds]
            rows.append(
                _summary(
                    name,
                    (verdict(years_of(each, METADATA * arguments.bare)) for each in corpora),
                    list(map(planted_change, corpora)),
                )
            )
    print_table(["planted", "true", "raw", "adjusted", "least", "greatest", "matched share", "right", "verdicts"], rows)


if __name__ == "__main__":
    main()
