"""The benchmark's definitions as plain loops, which share no code with the library, and graphs to try them on."""

import math
from collections import Counter, defaultdict
from datetime import date, timedelta

import numpy as np
import pyarrow as pa

from ua_statute_platform.graph.articles import Article
from ua_statute_platform.graph.edges import graph_from_edges


def edge_table(rows):
    """From (id, day, code, edition, article) rows."""
    names = ("doc_id", "adjudication_date", "code", "edition", "article")
    return pa.Table.from_pylist([dict(zip(names, row, strict=True)) for row in rows])


def graph_of(sets, articles):
    """Decision i cites the articles numbered sets[i], out of so many, in that order."""
    rows = [(i, date(2020, 1, 1), "X", "", f"{a:05}") for i, cited in enumerate(sets) for a in cited]
    return graph_from_edges(edge_table(rows)).with_vocabulary([Article("X", "", f"{a:05}") for a in range(articles)])


def random_rows(seed, decisions=150):
    """Two codes, one with two editions; shuffled, with repeats, and with many decisions on one day."""
    random = np.random.default_rng(seed)
    articles = [(code, edition, str(n)) for code, edition in [("A", "1"), ("A", "2"), ("B", "")] for n in range(1, 13)]
    chances = random.dirichlet(np.ones(len(articles)))
    rows = []
    for doc_id in random.choice(2000, decisions, replace=False):
        day = date(2020, 12, 20) + timedelta(int(random.integers(24)))
        cited = random.choice(len(articles), random.integers(1, 9), p=chances)
        rows += [(str(doc_id), day, *articles[article]) for article in cited]
    return [rows[row] for row in random.permutation(len(rows))]


def above_and_tied(target, rivals):
    tied = [math.isclose(rival, target, rel_tol=1e-9) for rival in rivals]
    return sum(rival > target and not tie for rival, tie in zip(rivals, tied, strict=True)), sum(tied)


def ranks_by_weights(weights, sets, hidden_votes):
    ranks = []
    for cited in map(sorted, sets):
        for hidden in cited:
            others = [article for article in cited if article != hidden]
            scores = weights[cited if hidden_votes else others].sum(axis=0)
            ranks.append(above_and_tied(weights[others, hidden].sum(), np.delete(scores, cited).tolist()))
    return ranks


def figures(rows, protocol, ranker, min_citations, fold_of=None, only=None):
    """The scored decisions, the predictions, MRR and Hit@3."""
    paper = protocol.startswith("paper")
    sets, days = defaultdict(set), {}
    for doc_id, day, code, edition, number in rows:
        sets[int(doc_id)].add((code, "" if paper else edition, number))
        days[int(doc_id)] = day
    citations = Counter(article for cited in sets.values() for article in cited)
    vocabulary = {article for article in citations if citations[article] >= min_citations} & (only or set(citations))
    sets = {doc_id: sets[doc_id] & vocabulary for doc_id in sorted(sets)}
    kept = [doc_id for doc_id in sets if len(sets[doc_id]) >= 3]
    by_date, cut, half = sorted(kept, key=days.get), len(kept) * 4 // 5, len(sets) // 2
    if protocol == "strict":
        splits = [([i for i in kept if fold_of[i] != f], [i for i in kept if fold_of[i] == f]) for f in range(5)]
    else:
        halves = list(sets)[:half], [doc_id for doc_id in list(sets)[half:] if doc_id in kept]
        splits = [{"forward": (by_date[:cut], by_date[cut:]), "paper-split": halves}.get(protocol, (kept, kept))]
    values = []
    for trained, scored in splits:
        score = _scorer(ranker, [sets[doc_id] for doc_id in trained])
        for cited in (sets[doc_id] for doc_id in scored):
            for hidden in cited:
                context = cited if paper else cited - {hidden}
                above, tied = above_and_tied(score(context, hidden), [score(context, v) for v in vocabulary - cited])
                places = np.arange(above + 1 + tied * (paper and ranker != "random"), above + tied + 2)
                values.append((np.mean(1 / places), np.mean(places <= 3)))
    return (sum(len(scored) for _, scored in splits), len(values), *np.mean(values, axis=0))


def _scorer(ranker, sets):
    degree = Counter(article for cited in sets for article in cited)
    together = Counter((s, v) for cited in sets for s in cited for v in cited if s != v)

    def damping(article):
        return max(math.log(degree[article]), 1) if degree[article] else 1

    return {
        "common_neighbours": lambda context, v: sum(together[s, v] for s in context),
        "adamic_adar": lambda context, v: sum(together[s, v] / damping(s) for s in context),
        "adamic_adar_candidate": lambda context, v: sum(together[s, v] for s in context) / damping(v),
        "degree": lambda context, v: degree[v],
        "random": lambda context, v: 0,
    }[ranker]
