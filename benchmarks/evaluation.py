"""`evaluate` and the rank kernel against one-core NumPy loops, on synthetic graphs the size of 2024."""

import argparse
import json
import os
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.evaluation.protocols import STRICT
from ua_statute_platform.evaluation.scoring import rank_hidden
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.graph import Graph
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.ranking.catalogue import ranker_class
from ua_statute_platform.ranking.ranker import LinearRanker, PriorRanker, Training
from ua_statute_platform.sources.reading import stream_edges
from ua_statute_platform.synthetic.corpus import YEAR_2024

from .graphs import GRAPHS
from .measuring import UA_STATUTE, measure

PAPER_RANKERS = ("common_neighbours", "adamic_adar_candidate", "degree")
STRICT_RANKERS = ("common_neighbours", "adamic_adar", "adamic_adar_candidate", "ease", "degree")
LOOPED_DECISIONS = 10_000

Floats = NDArray[np.float64]
Loop = Callable[[NDArray[np.int32]], object]


def paper_loop(cocitations: Floats, damping: Floats, degrees: Floats, cited: NDArray[np.int32]) -> list[object]:
    """The paper's three rankers for one decision; its rows are summed once for two of them."""
    common = cocitations[cited].sum(axis=0)
    ranks = []
    for scores in (common, common / damping, degrees.copy()):
        targets = scores[cited]
        scores[cited] = -np.inf
        ranks.append((scores >= targets[:, None] * (1 - 1e-9)).sum(axis=1) + 1)
    return ranks


def linear_loop(weights: Floats, cited: NDArray[np.int32]) -> NDArray[np.int64]:
    rows = weights[cited]
    totals = rows.sum(axis=0)
    targets = totals[cited, None]
    totals[cited] = -np.inf
    return _above_and_tied(totals - rows, targets)


def prior_loop(prior: Floats, cited: NDArray[np.int32]) -> NDArray[np.int64]:
    scores = prior.copy()
    scores[cited] = -np.inf
    return _above_and_tied(scores, prior[cited, None])


def _above_and_tied(scores: Floats, targets: Floats) -> NDArray[np.int64]:
    margins = 1e-9 * np.abs(targets)
    above = (scores > targets + margins).sum(axis=1)
    return np.stack([above, (scores >= targets - margins).sum(axis=1) - above])


def looped(loop: Loop, decisions: Graph) -> tuple[float, list[Any]]:
    """Decisions a CPU second, so that a busy machine does not slow the baseline, and what the loop found."""
    sets = np.split(decisions.cited, decisions.starts[1:-1])[:LOOPED_DECISIONS]
    started = time.thread_time()
    found = [loop(cited) for cited in sets]
    return len(sets) / (time.thread_time() - started), found


def command_row(path: Path, snapshot: Graph) -> list[object]:
    command = [*UA_STATUTE, "evaluate", path, "--protocol", "paper", "--json", "--ranker", ",".join(PAPER_RANKERS)]
    cost = measure(*command)
    training = Training.of(snapshot)
    damping = np.log(np.maximum(training.degrees, np.e))
    baseline, _ = looped(partial(paper_loop, training.cocitations, damping, training.degrees), snapshot)
    speed = json.loads(cost.output)["decisions"] / cost.seconds
    return ["evaluate, paper", *_figures(cost.seconds, cost.cpu_seconds, speed, baseline), round(cost.peak_mb)]


def kernel_row(name: str, training: Training, scored: Graph) -> list[object]:
    ranker = ranker_class(name)()
    ranker.fit(Training(training.articles, training.counts))
    assert isinstance(ranker, LinearRanker | PriorRanker)
    loop = (
        partial(linear_loop, ranker.weights) if isinstance(ranker, LinearRanker) else partial(prior_loop, ranker.prior)
    )
    baseline, found = looped(loop, scored)
    started, cpu_started = time.perf_counter(), time.process_time()
    ranks = rank_hidden(ranker, scored)
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_started
    plain = np.hstack(found)
    assert np.array_equal(np.stack([ranks.above, ranks.tied])[:, : plain.shape[1]], plain), "the two disagree"
    return [f"kernel, strict, {name}", *_figures(seconds, cpu, len(scored) / seconds, baseline), None]


def _figures(seconds: float, cpu: float, speed: float, baseline: float) -> list[str]:
    return [f"{seconds:.2f}", f"{cpu:.2f}", f"{speed:,.0f}", f"{baseline:,.0f}", f"{speed / baseline:.1f}"]


def rows_for(path: Path) -> list[list[object]]:
    snapshot = STRICT.snapshot(graph_from_edges(stream_edges(path)), SnapshotSettings())
    print(
        f"{path.stem}: {len(snapshot):,} decisions, {len(snapshot.articles):,} articles, {len(snapshot.cited):,} edges"
    )
    fold = STRICT.splits(snapshot)[0].scored
    training, scored = Training.of(snapshot).without(fold), snapshot.take(fold)
    return [command_row(path, snapshot), *(kernel_row(name, training, scored) for name in STRICT_RANKERS)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--decisions", type=int, default=YEAR_2024.decisions)
    parser.add_argument("--graphs", nargs="+", choices=GRAPHS, default=list(GRAPHS))
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        # numba compiles once after an install; that is not timed.
        GRAPHS["subjects"](3000, small := Path(folder, "small.parquet"))
        measure(*UA_STATUTE, "evaluate", small, "--protocol", "paper", "--set", "min_citations=10")
        for graph in arguments.graphs:
            GRAPHS[graph](arguments.decisions, path := Path(folder, f"{graph}.parquet"))
            print_table(["what", "seconds", "CPU s", "decisions/s", "NumPy loop", "ratio", "peak MB"], rows_for(path))
    print(f"load average {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
