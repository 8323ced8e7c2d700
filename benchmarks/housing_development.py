"""The development set on which the retrievers' constants were chosen, and their results on it.

Only excerpts exist of the other 45 states' codes. So each of those states is grafted onto one of the stand-in's codes:
a section that its questions cite takes the place of the most similar section there, a chapter's sections staying close.
The stand-in's own questions and gold are not read.
"""

import argparse
import gzip
import json
import re
from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.ndimage import uniform_filter1d
from scipy.optimize import linear_sum_assignment

from ua_statute_platform.qa.benchmark import qa
from ua_statute_platform.qa.metrics import retrieval_metrics
from ua_statute_platform.qa.scoring import unit_tfidf
from ua_statute_platform.text.bm25 import Bm25
from ua_statute_platform.text.english import ENGLISH

from .measuring import reference_data

Question = dict[str, Any]


def section(citation: str) -> str:
    return citation.partition("(")[0].strip()


def chapter(citation: str) -> str:
    return re.sub(r"[-.:]?[^-.: ]*(\.\d)?$", "", re.sub(r"^\D*", "", citation))[:9]


def graft(questions: list[Question], host: pd.DataFrame, index: Bm25) -> tuple[list[Question], pd.DataFrame]:
    excerpts: dict[str, dict[str, None]] = defaultdict(dict)
    for gold in (gold for question in questions for gold in question["statutes"]):
        if "RULE" not in gold["citation"].upper():  # court rules are not in the codes
            excerpts[section(gold["citation"])][gold["excerpt"]] = None
    texts = ["\n".join(a for a in parts if not any(a != b and a in b for b in parts)) for parts in excerpts.values()]
    cited, hosted = (unit_tfidf(counts.log1p(), index.idf) for counts in (index.queries(texts), index.counts.matrix))
    similarity = (cited @ hosted.T).toarray()
    chapters = np.array([chapter(name) for name in excerpts])
    together = chapters[:, None] == chapters
    nearby = uniform_filter1d(together @ similarity / together.sum(axis=1)[:, None], 21, axis=1)
    _, places = linear_sum_assignment(similarity + 3 * nearby, maximize=True)

    code = host.assign(state=questions[0]["state"])
    code.loc[places, "text"] = texts
    ids = dict(zip(excerpts, code["idx"][places].tolist(), strict=True))
    grafted = []
    for question in questions:
        names = [section(gold["citation"]) for gold in question["statutes"]]
        grafted.append({**question, "statutes": [{"statute_idx": ids[name]} for name in names if name in ids]})
    return grafted, code


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("retrievers", nargs="*", default=["bm25", "headings", "topical", "transfer"])
    parser.add_argument("--states", type=int, default=45)
    options = parser.parse_args()
    folder = reference_data() / "housing"
    codes = pd.read_csv(folder / "statutes.tsv.zip", sep="\t").groupby("state")
    hosts = [code.reset_index(drop=True) for _, code in codes]
    indexes = [Bm25.index(host["text"].tolist(), ENGLISH, k1=1.2, b=0.75) for host in hosts]
    with gzip.open(folder / "questions_48_states.jsonl.gz") as lines:
        read = [{**json.loads(line), "idx": number} for number, line in enumerate(lines)]
    others = [question for question in read if question["state"].lower() not in codes.groups]
    examples = pa.Table.from_pylist(others)

    ranks = []
    for number, state in enumerate(sorted({question["state"] for question in others})[: options.states]):
        own = [question for question in others if question["state"] == state]
        questions, code = graft(own, hosts[number % len(hosts)], indexes[number % len(hosts)])
        ranks.append(qa(pa.Table.from_pylist(questions), code, options.retrievers, examples=examples).ranks)
    metrics = retrieval_metrics(pa.concat_tables(ranks), breakdowns=False).to_pandas()
    shown = metrics[metrics["metric"].isin(["recall_at_10_upper", "mrr_at_10"])]
    print(shown.drop(columns="group").round(3).to_string(index=False))


if __name__ == "__main__":
    main()
