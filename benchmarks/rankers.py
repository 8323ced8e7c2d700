"""A synthetic year the size of 2024 through the assets: all linear rankers under `strict`, `blend`, and `suggest`."""

import argparse
import os
import statistics
import tempfile
from functools import partial
from pathlib import Path

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.evaluation.settings import EvaluationSettings
from ua_statute_platform.graph.storage import read_snapshot
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.suggestion.suggesting import suggest
from ua_statute_platform.synthetic.corpus import YEAR_2024

from .graphs import write_subjects
from .measuring import UA_STATUTE, best_seconds, measure, reference_data

YEAR, DAY = 2024, "2024-12-01"
DRAFTS = 200


def timed(what: str, home: Path, *arguments: object) -> list[object]:
    cost = measure(*UA_STATUTE, *arguments, "--home", home)
    return [what, f"{cost.seconds:.1f}", f"{cost.cpu_seconds:.1f}", round(cost.peak_mb)]


def under_strict(what: str, store: Store, *rankers: str) -> list[object]:
    chosen = ["--set", "protocols=strict", "--set", f"rankers={','.join(rankers)}"]
    row = timed(what, store.home.root, "run", "--select", "evaluation_metrics", *chosen)
    summary = store.summary("evaluation_metrics", YEAR)
    print(", ".join(f"{ranker} {summary[f'strict/{ranker}/mrr']:.3f}" for ranker in rankers), "(MRR, synthetic)")
    return row


def drafts(store: Store) -> list[str]:
    snapshot = read_snapshot(store, YEAR)
    spans = zip(snapshot.starts[:DRAFTS], snapshot.starts[1:], strict=False)
    cited = ([snapshot.articles[article] for article in snapshot.cited[first:end]] for first, end in spans)
    return [", ".join(f"ст. {each.number} {each.code} України" for each in articles) for articles in cited]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=YEAR_2024.decisions)
    parser.add_argument("--blend", action="store_true", help="also time blend, on its default sample")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Home.create(home := Path(folder, "home")))
        write_subjects(arguments.decisions, edges := Path(folder, "edges.parquet"))
        statutes = reference_data().glob("statutes/articles*.parquet")
        measure(*UA_STATUTE, "ingest", edges, *statutes, "--home", home)
        measure(*UA_STATUTE, "run", "--select", "+citations,statute_articles", "--home", home)
        rows = [
            timed("snapshot and cocitation_matrix", home, "run", "--select", "snapshot,cocitation_matrix"),
            under_strict("strict, the six default rankers", store, *EvaluationSettings().rankers),
            *([under_strict("strict, blend on its sample", store, "blend")] if arguments.blend else []),
            timed("suggestion_model", home, "run", "--select", "suggestion_model"),
        ]
        texts = drafts(store)
        rows.append(timed("suggest, the command", home, "suggest", "--text", texts[0], "--date", DAY))
        print_table(["what", "seconds", "CPU s", "peak MB"], rows)
        calls = (partial(suggest, text, date=DAY, home=home, warn=lambda warning: None) for text in texts)
        median = statistics.median(best_seconds(call, repeats=1) for call in calls)
        print(f"suggest, a call: {median * 1000:.1f} ms, the median of {len(texts)} drafts")
    print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
