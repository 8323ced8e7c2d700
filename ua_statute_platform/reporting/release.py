"""`export release`: the benchmark as a folder that others can use without this package, and with no decision text."""

import hashlib
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..codes.catalogue import mostly_ukrainian
from ..errors import InputError
from ..evaluation.tables import ARTICLE_METRICS, EVALUATION_METRICS, TEXT_METRICS
from ..extraction.tables import CITATIONS
from ..graph.tables import SNAPSHOT, VOCABULARY
from ..intake.manifest import Manifest, ingested_decisions
from ..intake.statute_files import ingested_statutes
from ..intake.tables import RAW_DECISIONS, STATUTE_ARTICLES
from ..progress import progress
from ..store.configuration import Settings
from ..store.files import UNFINISHED, write_parquet
from ..store.fingerprint import fingerprint
from ..store.home import Home, HomePath
from ..store.mixtures import built_with
from ..store.receipts import Receipt
from ..store.schema import Key, Partition, Table
from ..store.store import Store
from ..study.tables import FIXED_METRICS, YEAR_FLAGS
from .caveats import ResultCaveats
from .formats import write_csv
from .provenance import citations_by_code, fingerprints, settings_used

CARD, CHECKSUMS = "README.md", "SHA256SUMS"
SIGNATURE = "<!-- A benchmark release of ua-statute-platform. -->"
"""The card's first line, by which an earlier release is known."""
_RESULTS = (EVALUATION_METRICS, TEXT_METRICS, FIXED_METRICS)
_SOURCES = {RAW_DECISIONS.asset: ingested_decisions, STATUTE_ARTICLES.asset: ingested_statutes}
_IDENTITIES = {"edition": "snapshots", "number": "snapshots_paper"}


def export_release(output: str | Path, home: HomePath = None) -> pa.Table:
    """Write each year's snapshot and folds, the results and a data card; returns the `file`s with their `sha256`.

    The folder appears whole or not at all. It must be new, empty, or an earlier release that nobody has changed.
    """
    store, folder = Store(Home.existing(home)), Path(output).expanduser().resolve()
    Manifest.load(store.home)  # refuses a damaged intake, which `run` could not mend
    _refuse_to_lose(folder)
    store = _released(store)
    years, receipts = store.years(SNAPSHOT), _receipts(store)
    with _replacing_folder(folder, store.home) as fresh:
        (fresh / "results").mkdir(parents=True)
        _write_snapshots(store, years, fresh)
        _write_results(store, fresh / "results")
        (fresh / CARD).write_text(_card(store, years), "utf-8")
        sums = _checksums(fresh)
        (fresh / CHECKSUMS).write_text(_as_lines(sums), "utf-8")
        if _receipts(store) != receipts:
            raise InputError("a run changed the results while the release was written: export it again")
        _refuse_to_lose(folder)
    return pa.table({"file": list(sums), "sha256": list(sums.values())})


@contextmanager
def _replacing_folder(folder: Path, home: Home) -> Iterator[Path]:
    """Yield a folder to fill: in the home if that is on the same file system, so that a kill litters no other."""
    for parent in (home.scratch, folder.parent):
        parent.mkdir(parents=True, exist_ok=True)
    aside = home.scratch / "release"
    if home.scratch.stat().st_dev != folder.parent.stat().st_dev:
        aside = folder.with_name(f".{folder.name}{UNFINISHED}")
    fresh, retired = aside / "new", aside / "old"
    with home.lock("release"):
        shutil.rmtree(aside, ignore_errors=True)
        try:
            yield fresh
            if folder.exists():
                folder.rename(retired)
            fresh.rename(folder)
        finally:
            if retired.exists() and not folder.exists():
                retired.rename(folder)
            shutil.rmtree(aside, ignore_errors=True)


def _refuse_to_lose(folder: Path) -> None:
    if Path.cwd().is_relative_to(folder):
        raise InputError(f"a release takes the place of its folder, and you are working in {folder}: name a new one")
    if not folder.exists() or (folder.is_dir() and not any(folder.iterdir())):
        return
    card, sums = folder / CARD, folder / CHECKSUMS
    if not (sums.is_file() and card.is_file() and card.read_bytes().startswith(SIGNATURE.encode())):
        raise InputError(f"{folder} exists and is not an earlier release: name a new folder")
    if changed := set(_as_lines(_checksums(folder)).encode().splitlines()) - set(sums.read_bytes().splitlines()):
        name = min(changed).decode().partition("  ")[2]
        raise InputError(
            f"{name} was added to the release in {folder}, or changed, and would be lost: name a new folder"
        )


def _checksums(folder: Path) -> dict[str, str]:
    sums = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and path != folder / CHECKSUMS:
            with path.open("rb") as file:
                sums[path.relative_to(folder).as_posix()] = hashlib.file_digest(file, "sha256").hexdigest()
    return sums


def _as_lines(sums: dict[str, str]) -> str:
    return "".join(f"{digest}  {name}\n" for name, digest in sums.items())


def _released(store: Store) -> Store:
    """The store with only the partitions that belong in a release: of what was ingested, and all made alike."""
    store.require_whole(SNAPSHOT, VOCABULARY, ARTICLE_METRICS, YEAR_FLAGS, *_RESULTS)
    years = store.years(SNAPSHOT)
    if stale := [year for year in years if not _follows_the_intake(store, Partition(EVALUATION_METRICS.asset, year))]:
        raise InputError(f"the results of {stale[0]} are missing or out of date: `ua-statute run` comes first")
    if labels := built_with(store, [EVALUATION_METRICS]):
        kinds = "; ".join(f"{each.key} with {label}" for label, each in {b: a for a, b in labels.items()}.items())
        raise InputError(f"the years were built differently ({kinds}): `ua-statute run` makes them alike")
    if not _with_rows(store, EVALUATION_METRICS):
        raise InputError("no year has results to release: `ua-statute status` says why")
    shown = {Partition(YEAR_FLAGS.asset)}
    shown |= {Partition(table.asset, year) for table in (RAW_DECISIONS, CITATIONS, SNAPSHOT) for year in years}
    for table in _RESULTS:
        partitions = [Partition(table.asset, key) for key in store.keys(table)]
        if not built_with(store, [EVALUATION_METRICS, table]):
            shown.update(each for each in partitions if _follows_the_intake(store, each))
    return replace(store, visible=frozenset(shown))


def _follows_the_intake(store: Store, partition: Partition) -> bool:
    """Whether it was built from the upstream partitions that are there now, and those from what the intake holds."""
    if (receipt := store.receipt(*partition)) is None or not receipt.inputs:
        return False
    for asset, key, built_from in receipt.inputs:
        if (upstream := store.receipt(asset, key)) is None or upstream.fingerprint != built_from:
            return False
        if asset in _SOURCES and upstream.source != fingerprint(_SOURCES[asset](store, Settings(), key)):
            return False
    return True


def _receipts(store: Store) -> list[Receipt | None]:
    return [store.receipt(*partition) for partition in store.visible or ()]


def _with_rows(store: Store, table: Table) -> list[Key]:
    return [key for key in store.keys(table) if len(store.read(table, key, ["value"]))]


def _write_snapshots(store: Store, years: Sequence[int], folder: Path) -> None:
    with progress("Writing the snapshots", len(years)) as advance:
        for year in years:
            for table, name in ((SNAPSHOT, "decisions"), (VOCABULARY, "articles")):
                rows = store.read(table, year)
                for identity, subfolder in _IDENTITIES.items():
                    own = rows.filter(pc.field("identity") == identity).drop_columns("identity")
                    write_parquet(folder / subfolder / str(year) / f"{name}.parquet", own.schema, own)
            advance(1)


def _write_results(store: Store, folder: Path) -> None:
    caveats = ResultCaveats.of(store)

    def marked(table: Table, keys: Sequence[Key]) -> pa.Table:
        return caveats.added_to(store.read_all(table, keys), table)

    parts = [marked(table, store.keys(table)) for table in _RESULTS]
    metrics = pa.concat_tables(part.cast(parts[0].schema) for part in parts)
    of_a_bin = pc.starts_with(pc.field("group"), "bin=")
    for name, wanted in (("year", ~of_a_bin), ("frequency_bin", of_a_bin)):
        with (folder / f"metrics_by_{name}.csv").open("wb") as file:
            write_csv(metrics.filter(wanted).to_reader(), file)
    by_article = (marked(ARTICLE_METRICS, [year]) for year in store.keys(ARTICLE_METRICS))
    write_parquet(folder / "metrics_by_article.parquet", marked(ARTICLE_METRICS, []).schema, by_article)


def _card(store: Store, years: Sequence[int]) -> str:
    included = {table: held for table in _RESULTS if (held := _with_rows(store, table))}
    loader = PackageLoader(f"{__package__}.report")
    templates = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return templates.get_template("data_card.md.jinja").render(
        signature=SIGNATURE,
        caveats=ResultCaveats.of(store),
        ukrainian=mostly_ukrainian(citations_by_code(store, years)),
        snapshots={year: store.summary(SNAPSHOT.name, year) for year in years},
        evaluated=included[EVALUATION_METRICS],
        included={table.name: keys for table, keys in included.items()},
        columns={"decisions": SNAPSHOT.columns[1:], "articles": VOCABULARY.columns[1:]},
        # A model named by its folder would put a private path in a public file.
        settings={
            name: "a local folder" if name.endswith("_model") and Path(value.strip('"')).is_dir() else value
            for name, value in settings_used(store, included).items()
        },
        fingerprints=fingerprints(store, years),
    )
