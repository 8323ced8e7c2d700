"""Where results came from, for the report and the release: the data, its fingerprints and the settings."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from importlib.metadata import version

from ..codes.catalogue import CODES
from ..extraction.version import EXTRACTOR_VERSION
from ..settings import Settings
from ..stages.citations import CITATIONS_STAGE
from ..stages.decisions import RAW_DECISIONS_STAGE
from ..stages.stage import Stage
from ..store.fingerprint import fingerprint
from ..store.schema import Key
from ..store.store import Store
from ..store.tables.graph import CITED_ARTICLES


def citations_by_code(store: Store, years: Iterable[int]) -> dict[str, int]:
    """The most cited first."""
    counts: Counter[str] = Counter()
    for row in store.read_all(CITED_ARTICLES, [*years]).group_by("code").aggregate([("degree", "sum")]).to_pylist():
        counts[row["code"]] = row["degree_sum"]
    return dict(sorted(counts.items(), key=lambda each: (-each[1], each[0])))


def of_ukrainian_codes(by_code: Mapping[str, int]) -> bool:
    """Real decisions that mostly cite Ukraine's codes are taken to be the register's, however they were brought in."""
    return 2 * sum(count for code, count in by_code.items() if code in CODES) > sum(by_code.values())


def fingerprints(store: Store, years: Iterable[int]) -> dict[str, str]:
    wanted = list(years)

    def of(stage: Stage) -> str:
        return fingerprint([receipt.fingerprint for year in wanted if (receipt := store.receipt(stage.name, year))])

    return {
        "decisions": of(RAW_DECISIONS_STAGE),
        "citations": of(CITATIONS_STAGE),
        "extractor": EXTRACTOR_VERSION,
        "ua-statute-platform": version("ua-statute-platform"),
    }


def settings_used(store: Store, settings: Settings, stages: Iterable[Stage]) -> dict[str, str]:
    """The settings as the receipts hold them. Where partitions differ, each value is followed by its own."""
    users: dict[str, dict[str, dict[Key, None]]] = defaultdict(lambda: defaultdict(dict))
    for stage in stages:
        for key in stage.keys(settings):
            receipt = store.receipt(stage.name, key)
            for name, value in receipt.settings.items() if receipt else ():
                users[name][json.dumps(value, ensure_ascii=False)][key or stage.name] = None
    return {
        name: "; ".join(value + f" ({', '.join(map(str, keys))})" * (len(values) > 1) for value, keys in values.items())
        for name, values in sorted(users.items())
    }
