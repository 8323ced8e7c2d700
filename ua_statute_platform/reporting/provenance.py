"""Where results came from, for the report and the release: the data, its fingerprints and the settings."""

from collections import Counter
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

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


def settings_used(store: Store, tables: Iterable[Table]) -> dict[str, Any]:
    """The settings behind the tables, whose partitions must all have been built with the same.

    A model's folder is not named, since that would put a private path in a public file.
    """
    receipts = (store.receipt(table.asset, key) for table in tables for key in store.keys(table))
    used = {name: value for receipt in receipts if receipt for name, value in receipt.settings.items()}
    private = (name for name, value in used.items() if name.endswith("_model") and value and Path(value).is_dir())
    return dict(sorted((used | dict.fromkeys(private, "a local folder")).items()))
