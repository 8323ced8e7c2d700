"""The text rankers on real Korean decisions under `forward`: on the development data, or on the held-out last fifth."""

import argparse

import pyarrow as pa
import pyarrow.compute as pc

import ua_statute_platform as ua
from ua_statute_platform.cli.output import print_table
from ua_statute_platform.evaluation.edge_snapshot import read_as_snapshot
from ua_statute_platform.evaluation.protocols import FORWARD
from ua_statute_platform.graph.articles import article_columns
from ua_statute_platform.store.configuration import Settings

from .measuring import reference_data

RANKERS = ("adamic_adar", "ease", "similar_decisions", "fusion", "blend_text")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rankers", nargs="*", default=RANKERS)
    parser.add_argument("--shares", type=float, nargs="*", default=[0.8, 0.64], help="of the decisions; 1 is held out")
    options, graphs = parser.parse_args(), reference_data() / "graphs"
    snapshot = read_as_snapshot(graphs / "korea.parquet", FORWARD, None, Settings({"min_citations": 10}), None)
    rows = []
    for share in options.shares:
        part = snapshot.take(snapshot.earliest(int(len(snapshot) * share)))
        edges = {name: values.take(part.cited) for name, values in article_columns(part.articles).items()}
        edges |= {"decision_id": part.ids.take(part.citing), "date": part.dates[part.citing]}
        texts = graphs / "korea_texts.parquet"
        metrics = ua.evaluate(pa.table(edges), "forward", options.rankers, {"min_citations": 1}, texts=texts)
        found = metrics.filter(pc.field("metric") == "mrr").select(
            ["ranker", "predictions", "value", "ci_low", "ci_high"]
        )
        rows += [[share, *row.values()] for row in found.to_pylist()]
    print_table(["share", "ranker", "predictions", "mrr", "ci_low", "ci_high"], rows)


if __name__ == "__main__":
    main()
