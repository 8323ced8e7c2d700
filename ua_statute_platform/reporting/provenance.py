"""Where results came from, for the report and the release: the data, its fingerprints and the settings."""

import json
from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version

from ..extraction.tables import CITATIONS
from ..graph.tables import CITED_ARTICLES
from ..intake.tables import RAW_DECISIONS
from ..store.fingerprint import fingerprint
from ..store.schema import Table
from ..store.store import Store


def citations_by_code(store: Store, years: Iterable[int]) -> dict[str, int]:
    """The most cited first."""
    counts: Counter[str] = Counter()
    for row in store.read_all(CITED_ARTICLES, [*years]).group_by("code").aggregate([("degree", "sum")]).to_pylist():
        counts[row["code"]] = row["degree_sum"]
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def fingerprints(store: Store, years: Iterable[int]) -> dict[str, str]:
    wanted = list(years)

    def of(table: Table) -> str:
        return fingerprint([receipt.fingerprint for year in wanted if (receipt := store.receipt(table.asset, year))])

    return {
        "decisions": of(RAW_DECISIONS),
        "citations": of(CITATIONS),
        "extractor": ", ".join(
            sorted({each.code for year in wanted if (each := store.receipt(CITATIONS.asset, year))})
        ),
        "ua-statute-platform": version("ua-statute-platform"),
    }


def settings_used(store: Store, tables: Iterable[Table]) -> dict[str, str]:
    """The settings behind the tables, as JSON. Their partitions must all have been built with the same."""
    receipts = (store.receipt(table.asset, key) for table in tables for key in store.keys(table))
    used = {name: value for receipt in receipts if receipt for name, value in receipt.settings.items()}
    return {name: json.dumps(value, ensure_ascii=False) for name, value in sorted(used.items())}
