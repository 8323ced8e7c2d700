"""What a year of the text rankers costs under the default samples, without `dense`, on a synthetic year."""

import argparse
import resource
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from ua_statute_platform.intake.ingesting import ingest
from ua_statute_platform.ranking.similar_store import load_similar
from ua_statute_platform.settings import load_settings
from ua_statute_platform.stages.building import build_partition
from ua_statute_platform.stages.planning import with_needs
from ua_statute_platform.stages.text import SIMILAR_DECISIONS_STAGE, TEXT_METRICS_STAGE
from ua_statute_platform.store.engine import connect
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.store import Store
from ua_statute_platform.synthetic.corpus import YEAR_2024
from ua_statute_platform.synthetic.tables import decisions, statute_articles

from .measuring import best_seconds

# So few decisions reach a vocabulary of the real size only with a low `min_citations`.
SETTINGS = {"min_citations": 2, "text_rankers": "bm25,bm25_paper,similar_decisions,fusion"}
STAGES = [TEXT_METRICS_STAGE, SIMILAR_DECISIONS_STAGE]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=21_000)
    corpus = replace(YEAR_2024, decisions=parser.parse_args().decisions, text_bytes=12_000)
    settings = load_settings(overrides=SETTINGS)
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Home.create(Path(folder, "home")))
        ingest(decisions(corpus), store.home)
        ingest(statute_articles(corpus), store.home)
        for stage in with_needs(STAGES):
            started = time.process_time()
            with connect(store.home.scratch, settings) as sql:
                build_partition(stage, store, settings, corpus.years[0] if stage.partitioning else None, sql)
            if stage in STAGES:
                print(f"{stage.name}: {time.process_time() - started:.0f} s of CPU", flush=True)
        loading, model = best_seconds(lambda: load_similar(store), repeats=1), load_similar(store)
    assert model is not None
    draft = next(decisions(replace(corpus, seed=1, decisions=1)))["text"][0].as_py()
    print(
        f"the model loads in {loading:.2f} s and answers in {best_seconds(lambda: model.suggest(draft)) * 1e3:.0f} ms"
    )
    print(f"peak of the whole process: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB")


if __name__ == "__main__":
    main()
