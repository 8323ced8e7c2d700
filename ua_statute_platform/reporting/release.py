"""`export release`: the benchmark as a folder that others can use without this package, and with no decision text."""

import hashlib
import shutil
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..errors import InputError
from ..progress import progress
from ..settings import Settings
from ..stages.graph import EVALUATION_METRICS_STAGE, SNAPSHOT_STAGE
from ..stages.planning import plan, with_needs
from ..stages.stage import Stage
from ..stages.study import FIXED_METRICS_STAGE
from ..stages.text import TEXT_METRICS_STAGE
from ..store.files import UNFINISHED, write_parquet
from ..store.home import Home, HomePath
from ..store.schema import Key, Table
from ..store.store import Store
from ..store.tables.graph import SNAPSHOT, VOCABULARY
from ..store.tables.metrics import ARTICLE_METRICS
from .formats import write_csv
from .marks import Marks
from .provenance import citations_by_code, fingerprints, of_ukrainian_codes, settings_used

CARD, CHECKSUMS = "README.md", "SHA256SUMS"
SIGNATURE = "<!-- A benchmark release of ua-statute-platform. -->"
"""The card's first line, by which an earlier release is known."""
_IDENTITIES = {"edition": "snapshots", "number": "snapshots_paper"}


def export_release(output: str | Path, home: HomePath = None) -> pa.Table:
    """Write each year's snapshot and folds, the results and a data card; returns the `file`s with their `sha256`.

    The folder appears whole or not at all. It must be new, empty, or an earlier release that nobody has changed.
    """
    store, folder = Store(Home.existing(home)), Path(output).expanduser().resolve()
    _refuse_to_lose(folder)
    years = _years(store)
    built = _built(store, years)
    aside = folder.with_name(f".{folder.name}.{uuid.uuid4().hex[:8]}{UNFINISHED}")
    fresh, retired = aside / "new", aside / "old"
    try:
        (fresh / "results").mkdir(parents=True)
        _write_snapshots(store, years, fresh)
        _write_results(store, built, fresh / "results")
        (fresh / CARD).write_text(_card(store, years, built), "utf-8")
        sums = _checksums(fresh)
        (fresh / CHECKSUMS).write_text(_as_lines(sums), "utf-8")
        if _built(store, years) != built:
            raise InputError("a run changed the results while the release was written: export it again")
        if folder.exists():
            _refuse_to_lose(folder)
            folder.rename(retired)
        fresh.rename(folder)
    finally:
        if retired.exists() and not folder.exists():
            retired.rename(folder)
        shutil.rmtree(aside, ignore_errors=True)
    return pa.table({"file": list(sums), "sha256": list(sums.values())})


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


def _years(store: Store) -> list[int]:
    """Those with a snapshot. One before `first_year`, as `--set` can leave, counts for as long as it is current."""
    held = [int(str(key)) for key in store.keys(SNAPSHOT) if store.summary(SNAPSHOT_STAGE.name, key)]
    first_year = store.home.settings().first_year
    earlier = dict(_current(store, EVALUATION_METRICS_STAGE, [year for year in held if year < first_year]))
    return [year for year in held if year >= first_year or year in earlier]


def _built(store: Store, years: Sequence[int]) -> dict[Stage, dict[Key, str]]:
    """The fingerprints of the result partitions that belong to the snapshots, and those to what was ingested."""
    built = {
        stage: dict(_current(store, stage, years if stage.partitioning else [None]))
        for stage in (EVALUATION_METRICS_STAGE, TEXT_METRICS_STAGE, FIXED_METRICS_STAGE)
    }
    if stale := [year for year in years if year not in built[EVALUATION_METRICS_STAGE]]:
        raise InputError(f"the results of {stale[0]} are missing or out of date: `ua-statute run` comes first")
    if not _with_rows(store, EVALUATION_METRICS_STAGE, years):
        raise InputError("no year has results to release: `ua-statute status` says why")
    return built


def _with_rows(store: Store, stage: Stage, keys: Iterable[Key]) -> list[Key]:
    return [key for key in keys if len(store.read(stage.tables[0], key, ["value"]))]


def _current(store: Store, stage: Stage, keys: Sequence[Key]) -> Iterator[tuple[Key, str]]:
    """Each is judged under the settings that it was built with, which `--set` may have given."""
    for key in keys:
        if receipt := store.receipt(stage.name, key):
            only = [key] if isinstance(key, int) else None
            if not plan(with_needs([stage]), store, _covering(store, receipt.settings), only):
                yield key, receipt.fingerprint


def _covering(store: Store, overrides: Mapping[str, Any]) -> Settings:
    """Settings whose years take in every snapshot."""
    return store.home.settings({**overrides, "first_year": store.keys(SNAPSHOT)[0]})


def _write_snapshots(store: Store, years: Sequence[int], folder: Path) -> None:
    with progress("Writing the snapshots", len(years)) as advance:
        for year in years:
            for table, name in ((SNAPSHOT, "decisions"), (VOCABULARY, "articles")):
                rows = store.read(table, year)
                for identity, subfolder in _IDENTITIES.items():
                    own = rows.filter(pc.field("identity") == identity).drop_columns("identity")
                    write_parquet(folder / subfolder / str(year) / f"{name}.parquet", own.schema, own)
            advance(1)


def _write_results(store: Store, built: dict[Stage, dict[Key, str]], folder: Path) -> None:
    marks = Marks.of(store)

    def marked(table: Table, keys: Sequence[Key]) -> pa.Table:
        return marks.added_to(store.read_all(table, keys), table)

    parts = [marked(stage.tables[0], list(keys)) for stage, keys in built.items()]
    metrics = pa.concat_tables(part.cast(parts[0].schema) for part in parts)
    of_a_bin = pc.starts_with(pc.field("group"), "bin=")
    for name, wanted in (("year", ~of_a_bin), ("frequency_bin", of_a_bin)):
        with (folder / f"metrics_by_{name}.csv").open("wb") as file:
            write_csv(metrics.filter(wanted).to_reader(), file)
    by_article = (marked(ARTICLE_METRICS, [year]) for year in built[EVALUATION_METRICS_STAGE])
    write_parquet(folder / "metrics_by_article.parquet", marked(ARTICLE_METRICS, []).schema, by_article)


def _card(store: Store, years: Sequence[int], built: dict[Stage, dict[Key, str]]) -> str:
    included = {stage: held for stage, keys in built.items() if (held := _with_rows(store, stage, keys))}
    loader = PackageLoader(f"{__package__}.report")
    templates = Environment(loader=loader, undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    return templates.get_template("data_card.md.jinja").render(
        signature=SIGNATURE,
        marks=Marks.of(store),
        ukrainian=of_ukrainian_codes(citations_by_code(store, years)),
        snapshots={year: store.summary(SNAPSHOT_STAGE.name, year) for year in years},
        evaluated=included[EVALUATION_METRICS_STAGE],
        included={stage.name: keys for stage, keys in included.items()},
        columns={"decisions": SNAPSHOT.columns[1:], "articles": VOCABULARY.columns[1:]},
        # A model named by its folder would put a private path in a public file.
        settings={
            name: "a local folder" if name.endswith("_model") and Path(value.strip('"')).is_dir() else value
            for name, value in settings_used(store, _covering(store, {}), included).items()
        },
        fingerprints=fingerprints(store, years),
    )
