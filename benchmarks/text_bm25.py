"""BM25 retrieval against bm25s on the same work: the real articles, and real decisions tokenised as in the paper."""

import argparse
import json
from functools import partial
from itertools import cycle, islice

import bm25s
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from ua_statute_platform.evaluation.queries import as_query
from ua_statute_platform.ranking.lexical import K1, PAPER_ANALYSER, PAPER_QUERY_TOKENS, B
from ua_statute_platform.text.bm25 import Bm25
from ua_statute_platform.text.top_k import Hits

from .measuring import best_seconds, reference_data

TOP = 100


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--queries", type=int, default=2000, help="the real decisions are repeated to this many")
    count, cores = parser.parse_args().queries, pa.cpu_count()
    articles = pq.read_table(reference_data() / "statutes/articles.parquet")["text"].to_pylist()
    lines = (reference_data() / "decisions/decisions.jsonl").read_bytes().splitlines()
    heads = [PAPER_ANALYSER.terms(as_query(json.loads(line)["text"]))[:PAPER_QUERY_TOKENS] for line in lines]
    tokens = list(islice(cycle(list(dict.fromkeys(head)) for head in heads), count))
    texts, index = [" ".join(query) for query in tokens], Bm25.index(articles, PAPER_ANALYSER, k1=K1, b=B)

    def retrieve() -> Hits:
        return index.top(index.queries(texts), TOP)

    scores, ours = retrieve().scores, best_seconds(retrieve)
    print(f"ours, from strings: {count / ours:,.0f} queries a second over {len(articles):,} articles")
    for backend in ("numpy", "numba"):
        rival = bm25s.BM25(k1=K1, b=B, method="lucene", backend=backend)
        rival.index([PAPER_ANALYSER.terms(text) for text in articles], show_progress=False)
        theirs = partial(rival.retrieve, tokens, k=TOP, show_progress=False)
        np.testing.assert_allclose(theirs().scores, scores, rtol=1e-3)
        seconds = min(best_seconds(partial(theirs, n_threads=threads), 2) for threads in (0, cores))
        print(f"bm25s {backend}, from tokens: {count / seconds:,.0f} a second; ours is {seconds / ours:.1f} times that")


if __name__ == "__main__":
    main()
