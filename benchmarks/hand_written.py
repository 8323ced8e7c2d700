"""Each piece of hand-written code against the library or the plain code that could replace it, in CPU time.

A library's start-up is its import in a fresh process, on top of what the command has already loaded.
The inputs are synthetic, except for the embedded snippets.
"""

import argparse
import copy
import io
import json
import subprocess
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, BinaryIO, NamedTuple, TypeVar
from unittest import mock

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import torch
from sentence_transformers import SentenceTransformer

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.cores import one_blas_thread
from ua_statute_platform.drift.settings import SnippetSettings
from ua_statute_platform.evaluation.protocols import STRICT
from ua_statute_platform.graph.edges import graph_from_edges
from ua_statute_platform.graph.settings import SnapshotSettings
from ua_statute_platform.ranking import kernel
from ua_statute_platform.ranking.baselines import AdamicAdar
from ua_statute_platform.ranking.blend import network
from ua_statute_platform.ranking.blend.features import SHORTLIST
from ua_statute_platform.ranking.blend.ranker import NETWORKS
from ua_statute_platform.ranking.ranker import Training
from ua_statute_platform.sources.reading import stream_edges
from ua_statute_platform.store.json_lines import write_json_lines
from ua_statute_platform.text.precision import to_int8
from ua_statute_platform.text.settings import EmbeddingSettings

from .embedding import real_snippets
from .graphs import GRAPHS
from .plain_kernel import rank_with_loops

INTEGER = "0|-?[1-9][0-9]*"

Result = TypeVar("Result")


class Timing(NamedTuple):
    way: str
    work: float
    start_up: float = 0.0
    note: str = ""


def timed(call: Callable[[], Result], repeats: int = 3) -> tuple[float, Result]:
    """The least CPU time of a few calls, and the last one's result."""
    timings = []
    for _ in range(repeats):
        started = time.process_time()
        result = call()
        timings.append(time.process_time() - started)
    return min(timings), result


def start_up(loaded: str, statements: str) -> float:
    code = f"import ua_statute_platform.{loaded}; from time import process_time as now; t = now(); {statements}"
    return min(float(subprocess.check_output([sys.executable, "-c", f"{code}; print(now() - t)"])) for _ in range(2))


def backpropagation() -> Iterator[Timing]:
    """One fit of `blend`'s networks on its greatest number of examples."""
    random = np.random.default_rng(0)
    features = random.standard_normal((30_000, SHORTLIST, 94), np.float32)
    right = np.eye(SHORTLIST, dtype=bool)[(features[:, :, 1] * features[:, :, 2]).argmax(axis=1)]
    with one_blas_thread():
        seconds, ours = timed(partial(network.Network.trained, features, right, 0), 2)
    loss = -ours.log_chances(features[:1000])[right[:1000]].mean()
    yield Timing("ours, NumPy", NETWORKS * seconds, note=f"loss {loss:.2f}")
    inputs, targets = torch.from_numpy(features), torch.from_numpy(right.argmax(axis=1))
    seconds, loss = timed(partial(_train_with_torch, inputs, targets), 2)
    imports = "import torch; torch.optim.AdamW([torch.zeros(1, requires_grad=True)])"
    yield Timing("torch", NETWORKS * seconds, start_up("ranking.blend.ranker", imports), f"loss {loss:.2f}")


def _train_with_torch(features: torch.Tensor, right: torch.Tensor) -> float:
    sizes = [features.shape[2], *network.HIDDEN_UNITS]
    hidden = [part for shape in pairwise(sizes) for part in (torch.nn.Linear(*shape), torch.nn.ReLU(inplace=True))]
    layers = torch.nn.Sequential(*hidden, torch.nn.Linear(sizes[-1], 1))
    spreads, means = torch.std_mean(features[::8], dim=(0, 1))
    optimiser = torch.optim.AdamW(layers.parameters(), betas=(0.9, 0.99), weight_decay=network.WEIGHT_DECAY, fused=True)

    def loss(lists: torch.Tensor, dropout: float) -> torch.Tensor:
        batch = features.index_select(0, lists)
        scales = torch.nn.functional.dropout(torch.ones(len(lists), 1, sizes[0]), dropout) / spreads
        logits = layers((batch - means).mul_(scales).flatten(0, 1)).view(len(lists), -1)
        return torch.nn.functional.cross_entropy(logits + network.FIRST_FEATURE_WEIGHT * batch[:, :, 0], right[lists])

    steps = int(network.PASSES * len(features) / network.LISTS_PER_STEP)
    for step in range(1, steps + 1):
        optimiser.param_groups[0]["lr"] = (
            network.LEARNING_RATE * min(step / network.WARM_UP_STEPS, 1) * (1 - step / steps)
        )
        optimiser.zero_grad()
        loss(torch.randint(len(features), (network.LISTS_PER_STEP,)), network.FEATURE_DROPOUT).backward()
        optimiser.step()
    return loss(torch.arange(1000), 0).item()


def int8() -> Iterator[Timing]:
    """100 real snippets through the default model. The product takes this path on a CPU without bfloat16."""
    texts = real_snippets(100, SnippetSettings().snippet_length)
    exact = SentenceTransformer(EmbeddingSettings().embedding_model, device="cpu")
    ours = copy.deepcopy(exact)
    to_int8(ours)

    def quantised(config: Any) -> Any:
        with warnings.catch_warnings(action="ignore"):
            return torch.ao.quantization.quantize_dynamic(exact, {torch.nn.Linear: config})

    expected = exact.encode(texts, normalize_embeddings=True)
    for way, model in {
        "ours, oneDNN": ours,
        "torch's quantize_dynamic": quantised(torch.ao.quantization.per_channel_dynamic_qconfig),
        "float32": exact,
    }.items():
        seconds, vectors = timed(partial(model.encode, texts, batch_size=8, normalize_embeddings=True), 2)
        yield Timing(way, seconds, note=f"least cosine with float32 {(vectors * expected).sum(1).min():.3f}")


def intrinsics(write_graph: Callable[[int, Path], None]) -> Iterator[Timing]:
    """Adamic-Adar's ranks of 300,000 decisions over 3,700 articles."""
    with TemporaryDirectory() as folder:
        write_graph(300_000, path := Path(folder, "edges.parquet"))
        snapshot = STRICT.snapshot(graph_from_edges(stream_edges(path)), SnapshotSettings(min_citations=5))
    weights = AdamicAdar().weigh(Training.of(snapshot))
    rank = partial(kernel.rank_by_weights, weights, snapshot.starts, snapshot.cited, False)
    seconds, expected = timed(rank)
    yield Timing("ours, LLVM intrinsics", seconds)
    with mock.patch.object(kernel, "_rank", rank_with_loops):
        seconds, found = timed(rank)
    assert np.array_equal(found, expected)
    yield Timing("the same kernel in numba's loops", seconds, note="equal ranks")


def json_lines(rows: int) -> Iterator[Timing]:
    """Mentions as `extract` prints them, ten to a decision."""
    row = np.arange(rows)
    table = pa.table(
        {
            "doc_id": pa.array(100_000_000 + row // 10).cast(pa.string()),
            "code": pa.array(["ЦК", "ЦПК", "КАС"]).take(row % 3),
            "edition": pa.array(["2003", "2017"]).take(row % 2),
            "article": pa.array(row * 7 % 1000 + 1).cast(pa.string()),
            "start": row * 37 % 20_000,
            "end": row * 37 % 20_000 + 18,
            "implied": row % 30 == 0,
        }
    )
    heads = []
    for way, write, imports in (
        ("ours, Arrow", write_json_lines, ""),
        ("Polars", _write_with_polars, "import polars"),
        ("Polars, if every id is an integer", _write_integer_ids_with_polars, "import polars"),
        ("DuckDB", partial(_write_with_duckdb, duckdb.connect()), "import duckdb; duckdb.sql('SELECT 1').fetchall()"),
        ("json.dumps", _write_with_json, ""),
    ):
        seconds, written = timed(partial(_written, write, table), 2)
        heads.append([json.loads(line) for line in written.split(b"\n", 100)[:100]])
        assert heads[-1] == heads[0]
        yield Timing(way, seconds, start_up("sources.extracting", imports) if imports else 0.0)


def _written(write: Callable[[pa.Table, BinaryIO], None], table: pa.Table) -> bytes:
    stream = io.BytesIO()
    for batch in table.to_batches(20_000):
        write(pa.table(batch), stream)
    return stream.getvalue()


def _write_with_polars(table: pa.Table, stream: BinaryIO) -> None:
    """A column has one type, so integer ids lose their quotes afterwards."""
    line = pl.struct(pl.all()).struct.json_encode().str.replace(f'"doc_id":"({INTEGER})"', '"doc_id":$1')
    pl.DataFrame(table).select(line).write_csv(stream, include_header=False, quote_style="never")


def _write_integer_ids_with_polars(table: pa.Table, stream: BinaryIO) -> None:
    pl.DataFrame(table).with_columns(pl.col("doc_id").cast(pl.Int64)).write_ndjson(stream)


def _write_with_duckdb(sql: duckdb.DuckDBPyConnection, table: pa.Table, stream: BinaryIO) -> None:
    ids = f"if(regexp_full_match(doc_id, '{INTEGER}'), doc_id::JSON, to_json(doc_id))"
    sql.register("mentions", table)
    query = f"SELECT to_json(t) || chr(10) FROM (SELECT * REPLACE ({ids} AS doc_id) FROM mentions) t"
    for lines in sql.sql(query).to_arrow_table().column(0).chunks:
        stream.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def _write_with_json(table: pa.Table, stream: BinaryIO) -> None:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    stream.write("".join(f"{encode(row | {'doc_id': int(row['doc_id'])})}\n" for row in table.to_pylist()).encode())


PARTS: dict[str, Callable[[], Iterator[Timing]]] = {
    "backpropagation": backpropagation,
    "int8": int8,
    **{f"intrinsics_{name}": partial(intrinsics, write) for name, write in GRAPHS.items()},
    "json_lines_1k": partial(json_lines, 1000),
    "json_lines_1m": partial(json_lines, 1_000_000),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    torch.set_num_threads(1)
    rows = []
    for part in parser.parse_args().only:
        timings = list(PARTS[part]())
        ours = timings[0].work
        rows += [
            [part, way, work, started, f"{(work + started) / ours:.1f}", note] for way, work, started, note in timings
        ]
    print_table(["part", "way", "CPU seconds", "start-up", "times ours", "note"], rows)


if __name__ == "__main__":
    main()
