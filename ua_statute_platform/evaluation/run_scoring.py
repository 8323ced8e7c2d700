"""`score`: any system's run files against relevance judgements, with intervals and paired tests over cases."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ..errors import InputError
from .intervals import estimate_mean, holm, paired_difference
from .run_reading import JUDGEMENTS, RUN, SCHEMA, read_rows
from .tables import HIT_CUTOFFS
from .trec import CASES

CASE_IN_ID = r"^(q[0-9a-f]{12})-[0-9a-f]{12}$"
File: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class RunScores:
    queries: int
    cases: int
    """What the intervals and tests resample. As many as the queries, where nothing tells which belong together."""
    metrics: pa.Table
    """`run`, `metric`, `value`, `ci_low`, `ci_high`, and how many of the queries the run `answered`."""
    comparisons: pa.Table
    """For each pair, `run`, `rival`, the `difference` in MRR, `ci_low`, `ci_high`, and Holm's corrected `p_value`."""
    ranks: pa.Table
    """`run`, `query_id` and the `rank` of the first relevant document, or null."""


def score(qrels: File, runs: File | Iterable[File] | Mapping[str, File]) -> RunScores:
    """Score runs as `trec_eval -c` does: by score, ties by id descending, and nothing for a query that is unanswered.

    Args:
        qrels: TREC's qrels, BEIR's TSV, or JSON of the form `{"QUERY": {"DOCUMENT": 1}}`, gzipped or not.
        runs: TREC run files or such JSON, each named after its file; or a mapping from names to files.

    Example:
        >>> ua.evaluate(edges, "forward", ["ease", "degree"], {"min_citations": 3}, trec="runs") and None
        >>> ua.score("runs/qrels.txt", ["runs/ease.run", "runs/degree.run"]).comparisons["run"].to_pylist()
        ['ease']
    """
    judged = _Judgements(Path(qrels))
    files = _named(runs)
    found = {name: judged.first_ranks(file) for name, file in files.items()}
    cases = _cases(judged.queries, Path(qrels).with_name(CASES))
    metrics = [
        {"run": name, "metric": metric, "answered": answered}
        | dict(zip(("value", "ci_low", "ci_high"), estimate_mean(values, cases), strict=True))
        for name, (ranks, answered) in found.items()
        for metric, values in {"mrr": 1 / ranks, **{f"hit_at_{k}": ranks <= k for k in HIT_CUTOFFS}}.items()
    ]
    by_query = (
        {"run": pa.repeat(name, len(ranks)), "query_id": judged.queries, "rank": pa.array(ranks, mask=np.isinf(ranks))}
        for name, (ranks, _) in found.items()
    )
    return RunScores(
        len(cases),
        len(np.unique(cases)),
        pa.Table.from_pylist(metrics),
        _comparisons({name: 1 / ranks for name, (ranks, _) in found.items()}, cases),
        pa.concat_tables(map(pa.table, by_query)),
    )


class _Judgements:
    def __init__(self, file: Path) -> None:
        rows = pa.concat_tables([SCHEMA.empty_table(), *read_rows(file, JUDGEMENTS)])
        relevant = rows.filter(pc.field("value") > 0)
        if not len(relevant):
            raise InputError(f"{file} marks no document as relevant")
        self._file, self.queries = file, pc.unique(rows["query"])
        self._relevant = relevant

    def first_ranks(self, file: Path) -> tuple[NDArray[np.float64], int]:
        """Each query's rank of its first relevant document, or infinity; and how many queries the run answers."""
        queries, documents, scores, names = self._read(file)
        pairs = queries.astype(np.int64) * len(names) + documents
        ordered = np.sort(pairs)
        if len(twice := np.flatnonzero(ordered[1:] == ordered[:-1])):
            query, document = divmod(int(ordered[twice[0]]), len(names))
            raise InputError(f"{file} lists {names[document]} twice for the query {self.queries[query]}")
        places = pc.index_in(self._relevant["document"], names)
        wanted = _places(self._relevant["query"], self.queries).astype(np.int64) * len(names) + places.to_numpy()
        hits = np.flatnonzero(pc.is_in(pa.array(pairs), pa.array(wanted[np.asarray(places.is_valid())], pa.int64())))
        hits = hits[np.lexsort((documents[hits], scores[hits]))]
        best = np.full(len(self.queries), -1)
        best[queries[hits]] = hits
        rival = best[queries]
        ahead = (scores > scores[rival]) | ((scores == scores[rival]) & (documents > documents[rival]))
        ranks = np.where(best < 0, np.inf, np.bincount(queries[ahead], minlength=len(best)) + 1)
        return ranks, int(np.count_nonzero(np.bincount(queries)))

    def _read(self, file: Path) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float64], pa.Array]:
        """The lines of judged queries: the query's place, the document's among the sorted names, and the score."""
        parts, example = [], None
        for rows in filter(len, read_rows(file, RUN)):
            example = example or rows["query"][0].as_py()
            encoded = [rows[name].dictionary_encode() for name in ("query", "document")]
            parts.append(pa.table([*encoded, rows["value"]], SCHEMA.names))
        if not parts:
            raise InputError(f"{file} is empty")
        rows = pa.concat_tables(parts).unify_dictionaries().combine_chunks()
        asked, listed, scores = rows["query"].chunk(0), rows["document"].chunk(0), rows["value"].to_numpy()
        if np.isnan(scores).any():
            raise InputError(f"{file} has a score that is NaN, which cannot be ranked")
        queries = _places(asked.dictionary, self.queries)[asked.indices.to_numpy()]
        if not (judged := queries >= 0).any():
            raise InputError(
                f"{file} names queries as {example}, and {self._file} as {self.queries[0]}: none is in both"
            )
        names = listed.dictionary.sort()
        return (
            queries[judged],
            _places(listed.dictionary, names)[listed.indices.to_numpy()[judged]],
            scores[judged],
            names,
        )


def _places(values: pa.Array | pa.ChunkedArray, among: pa.Array) -> NDArray[np.int32]:
    return np.asarray(pc.index_in(values, among).fill_null(-1))


def _named(runs: File | Iterable[File] | Mapping[str, File]) -> dict[str, Path]:
    if isinstance(runs, Mapping):
        named = {name: Path(file) for name, file in runs.items()}
    else:
        files = list(dict.fromkeys(map(Path, [runs] if isinstance(runs, str | os.PathLike) else runs)))
        names = [Path(file.name.removesuffix(".gz")).stem for file in files]
        named = {name if names.count(name) == 1 else str(file): file for name, file in zip(names, files, strict=True)}
    if not named:
        raise InputError("give at least one run file")
    return named


def _cases(queries: pa.Array, listing: Path) -> NDArray[np.int32]:
    """Each query's case: from its id if that is one of ours, else from the file beside the qrels, else its own."""
    cases = pc.replace_substring_regex(queries, CASE_IN_ID, r"\1")
    if listing.is_file():
        given = dict(line.partition(" ")[::2] for line in listing.read_text("utf-8-sig").splitlines())
        cases = pa.array(
            given.get(query, own) for query, own in zip(queries.to_pylist(), cases.to_pylist(), strict=True)
        )
    return _places(cases, pc.unique(cases).sort())


def _comparisons(reciprocal: Mapping[str, NDArray[np.float64]], cases: NDArray[np.int32]) -> pa.Table:
    pairs = list(combinations(sorted(reciprocal, key=lambda name: -reciprocal[name].mean()), 2))
    found = [paired_difference(reciprocal[run], reciprocal[rival], cases) for run, rival in pairs]
    corrected = holm([1 if each.p_value is None else each.p_value for each in found])
    rows = [
        (*pair, each.value, each.low, each.high, None if each.p_value is None else p_value)
        for pair, each, p_value in zip(pairs, found, corrected.tolist(), strict=True)
    ]
    figures = dict.fromkeys(("difference", "ci_low", "ci_high", "p_value"), pa.float64())
    schema = pa.schema({"run": pa.string(), "rival": pa.string(), **figures})
    return pa.Table.from_pylist([dict(zip(schema.names, row, strict=True)) for row in rows], schema)
