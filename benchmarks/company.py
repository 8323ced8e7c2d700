"""Alignment by company: how many planted successors it finds, and what it does to the cliff at a renumbering."""

import argparse
from collections.abc import Sequence
from datetime import date
from functools import partial
from itertools import pairwise

import numpy as np

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.codes.lineage import Link, replacements
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.lineage.by_company import align_by_company
from ua_statute_platform.lineage.identity import Lineage, with_dated_editions
from ua_statute_platform.lineage.tables import BEFORE
from ua_statute_platform.sources.reading import read_edges
from ua_statute_platform.study.retraining import staleness_cliffs
from ua_statute_platform.study.settings import StalenessSettings
from ua_statute_platform.study.staleness import measure_staleness
from ua_statute_platform.study.years import Year
from ua_statute_platform.synthetic.corpus import Corpus
from ua_statute_platform.synthetic.law import Law

from .measuring import reference_data
from .study_truth import years_of

OFTEN = 50
KOREAN_CIVIL_PROCEDURE, KOREAN_REFORM = "민사소송법", date(2002, 7, 1)


def halves(graph: Graph) -> tuple[Graph, Graph]:
    """By case: the decisions to align on, and those to score."""
    first = graph.cases < 2**63
    return graph.take(first), graph.take(~first)


def cliffs(scored: Graph, links: Sequence[Link], year: int, least: int) -> dict[str, float]:
    settings = StalenessSettings(min_citations=least, windows=(), recency_rates=())
    near = [each for each in range(year - 5, year + 5) if (scored.years == each).any()]
    years = [Year.of(each, partial(scored.take, scored.years == each), settings) for each in near]
    matrix = measure_staleness(years, settings, lineage=Lineage.of(links)).matrix
    return {row["identity"]: row["kept"] for row in staleness_cliffs(matrix, years).to_pylist() if row["year"] == year}


def planted(corpus: Corpus) -> tuple[int, int, dict[str, float]]:
    """How many old articles are cited often, how many of them get the right successor, and the cliffs of 2018."""
    aligning, scored = halves(Graph.joined([year.graph() for year in years_of(corpus)]))
    links: list[Link] = []
    for old, new in replacements():
        before = aligning.dates < np.datetime64(new.start)
        links += align_by_company(
            aligning.take(before), aligning.take(~before), (old.code, old.name), (new.code, new.name)
        )
    law, found = Law(corpus), {link[:3]: link[3:6] for link in links}
    names = [list(zip(law.codes, *each, strict=True)) for each in zip(law.editions, law.numbers, strict=True)]
    truth = {
        old: new for earlier, later in pairwise(names) for old, new in zip(earlier, later, strict=True) if old != new
    }
    often = [
        each
        for each, degree in zip(aligning.articles, aligning.degrees, strict=True)
        if degree >= OFTEN and each in truth
    ]
    return len(often), sum(found.get(each) == truth[each] for each in often), cliffs(scored, links, 2018, 5)


def korea(graph: Graph) -> tuple[int, dict[str, float]]:
    """The years are too thin to halve. The cliff reads five on each side, so the alignment takes the ten beyond."""
    is_scored = (graph.years >= 1997) & (graph.years < 2007)
    scored, aligning = graph.take(is_scored), graph.take(~is_scored)
    dated = with_dated_editions(aligning.take(abs(aligning.years - 2002) < 15), {KOREAN_CIVIL_PROCEDURE: KOREAN_REFORM})
    before = dated.dates < np.datetime64(KOREAN_REFORM)
    old, new = (KOREAN_CIVIL_PROCEDURE, f"{BEFORE}{KOREAN_REFORM}"), (KOREAN_CIVIL_PROCEDURE, "")
    links = list(align_by_company(dated.take(before), dated.take(~before), old, new))
    return len(Lineage.of(links).successors), cliffs(scored, links, 2002, 2)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[100, 101, 102], help="it was developed on 0 and 1")
    parser.add_argument("--no-korea", action="store_true")
    arguments, rows = parser.parse_args(), []
    for seed in arguments.seeds:
        often, right, kept = planted(Corpus.plain(renumberings=True, seed=seed))
        rows.append([f"synthetic, seed {seed}", often, right / often, kept["edition"], kept["lineage"]])
    if not arguments.no_korea:
        graph = graph_from_edges(read_edges(reference_data() / "graphs" / "korea.parquet"))
        linked, kept = korea(graph)
        rows.append(["Korea", linked, None, kept["edition"], kept["lineage"]])
    print_table(["graph", "articles", "right", "cliff", "under lineage"], rows)


if __name__ == "__main__":
    main()
