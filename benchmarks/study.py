"""The whole study through the command line, on synthetic edge lists of the size of the real 2024."""

import argparse
import os
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from ua_statute_platform.cli.output import print_table, say
from ua_statute_platform.synthetic.corpus import YEAR_2024
from ua_statute_platform.synthetic.tables import write_edges

from .measuring import UA_STATUTE, measure

WHOLE_STUDY = 20
STEPS = {
    "citations to counts": "+cocitation_matrix,+year_flags",
    "staleness": "staleness",
    "controls": "decay_controls",
    "fixed sets": "fixed_metrics",
    "headline curves": "evaluation_metrics",
    "trends": "decay_trends",
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--years", type=int, default=WHOLE_STUDY, choices=range(2, WHOLE_STUDY + 1))
    parser.add_argument("--decisions", type=int, default=YEAR_2024.decisions, help="a year")
    arguments = parser.parse_args()
    count = arguments.years
    first = min(2018 - count // 2, 2027 - count)  # Around the reform of December 2017.
    years = range(first, first + count)
    corpus = replace(
        YEAR_2024, years=years, decisions=arguments.decisions, decay=0.35, turnover=0.05, renumberings=True
    )

    rows = []
    with TemporaryDirectory() as folder:
        edges, home = Path(folder, "edges.parquet"), ["--home", Path(folder, "home")]
        print(f"{count} years of {corpus.decisions:,} synthetic decisions; {write_edges(corpus, edges):,} edges")
        run = ["run", *home, "--set", f"fixed_years={years[0]},{years[-1]}", "--select"]
        commands = {"ingest": ["ingest", edges, *home], **{step: [*run, assets] for step, assets in STEPS.items()}}
        for step, command in commands.items():
            cost = measure(*UA_STATUTE, *command)
            rows.append([cost.seconds, cost.cpu_seconds, cost.peak_mb])
            say(f"{step}: {cost.seconds:.0f} s, {cost.cpu_seconds:.0f} s of CPU, {cost.peak_mb:.0f} MB")
    total = [max(column) if place == 2 else sum(column) for place, column in enumerate(zip(*rows, strict=True))]
    print_table(
        ["step", "seconds", "CPU seconds", "peak MB"],
        ([step, *map(round, row)] for step, row in zip([*commands, "all"], [*rows, total], strict=True)),
    )
    print(f"load average {os.getloadavg()[1]:.1f}")


if __name__ == "__main__":
    main()
