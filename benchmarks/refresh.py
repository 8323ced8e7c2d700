"""A whole build of synthetic edge lists under the default settings, and then a day's refresh of two of its years."""

import argparse
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ua_statute_platform.synthetic.corpus import YEAR_2024
from ua_statute_platform.synthetic.tables import edges, write_edges

from .measuring import UA_STATUTE, measure

NEW_DECISIONS = 100


def write_inputs(folder: Path, years: range, decisions: int) -> tuple[Path, Path]:
    corpus = replace(YEAR_2024, years=years, decisions=decisions, decay=0.35, turnover=0.05, renumberings=True)
    write_edges(corpus, folder / "held.parquet")
    more = pa.concat_tables(edges(replace(corpus, decisions=NEW_DECISIONS), [years[len(years) // 3], years[-1]]))
    more = more.set_column(0, "decision_id", pc.add(more["decision_id"], 50_000_000))
    pq.write_table(more, folder / "new.parquet")
    return folder / "held.parquet", folder / "new.parquet"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=20, choices=range(2, 21))
    parser.add_argument("--decisions", type=int, default=100_000, help="a year")
    options = parser.parse_args()
    first = min(2018 - options.years // 2, 2027 - options.years)
    with TemporaryDirectory() as folder:
        inputs, cpu = write_inputs(Path(folder), range(first, first + options.years), options.decisions), []
        for name, file in zip(("whole build", "refresh"), inputs, strict=True):
            costs = [
                measure(*UA_STATUTE, *words, "--home", Path(folder, "home")) for words in (["ingest", file], ["run"])
            ]
            cpu.append(sum(cost.cpu_seconds for cost in costs))
            seconds, peak = sum(cost.seconds for cost in costs), max(cost.peak_mb for cost in costs)
            print(f"{name}: {seconds:.0f} s, {cpu[-1]:.0f} CPU s, {peak:,.0f} MB", flush=True)
    print(f"the refresh takes {cpu[1] / cpu[0]:.2f} of the build's CPU time")


if __name__ == "__main__":
    main()
