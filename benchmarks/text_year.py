"""What a year of the text rankers costs under the default samples, without `dense`, on a synthetic year."""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.orchestration.running import run
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.suggestion.suggesting import suggest
from ua_statute_platform.synthetic.corpus import YEAR_2024
from ua_statute_platform.synthetic.tables import decisions, statute_articles

from .measuring import best_seconds

# So few decisions reach a vocabulary of the real size only with a low `min_citations`.
SETTINGS = {"min_citations": 2, "text_rankers": "bm25,bm25_paper,similar_decisions,fusion", "parallel_years": 1}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=21_000)
    corpus = replace(YEAR_2024, decisions=parser.parse_args().decisions, text_bytes=12_000)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Home.create(Path(folder, "home")))
        ingest(decisions(corpus), store.home)
        ingest(statute_articles(corpus), store.home)
        run(store.home.root, select="cocitation_matrix,statute_articles", settings=SETTINGS)
        for asset in ("text_metrics", "similar_decisions"):
            started = time.process_time()
            run(store.home.root, select=asset, settings=SETTINGS)
            print(f"{asset}: {time.process_time() - started:.0f} s of CPU", flush=True)
        draft = as_query(next(decisions(replace(corpus, seed=1, decisions=1)))["text"][0].as_py())
        first, later = (best_seconds(lambda: suggest(draft, home=store.home), repeats=each) for each in (1, 3))
    print(f"suggest takes {first:.2f} s the first time, and then {later * 1e3:.0f} ms")


if __name__ == "__main__":
    main()
