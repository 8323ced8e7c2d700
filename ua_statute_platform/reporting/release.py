"""`export release`: the benchmark as a folder that others can use without this package, and with no decision text."""

import json
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from jinja2 import Environment, PackageLoader, StrictUndefined

from ..codes.catalogue import mostly_ukrainian
from ..drift import tables as drift_tables
from ..errors import InputError
from ..evaluation.released import SETTINGS
from ..evaluation.tables import ARTICLE_METRICS, EVALUATION_METRICS, TEXT_METRICS
from ..graph.storage import read_snapshot
from ..graph.tables import SNAPSHOT, VOCABULARY
from ..intake.article_texts import ArticleTexts
from ..progress import progress
from ..sources.releases import SNAPSHOT_FOLDERS
from ..store.catalog import declared_tables
from ..store.files import UNFINISHED, write_bytes, write_parquet, write_text
from ..store.home import Home, HomePath
from ..store.receipts import Receipt
from ..store.schema import Key, Table
from ..store.store import Store
from ..study import tables as study_tables
from ..study.tables import FIXED_METRICS
from .beir import write_beir
from .caveats import ResultCaveats
from .checksums import CHECKSUMS, as_lines, checksums, listed_checksums
from .formats import write_csv
from .output_files import open_output
from .paper.exporting import paper_files
from .provenance import citations_by_code, fingerprints, settings_used
from .report.page import compose_page
from .report.results import Results
from .settled import keys_with_rows, settled_results

CARD = "README.md"
SIGNATURE = "<!-- A benchmark release of ua-statute-platform. -->"
"""A line of the card, by which an earlier release is known."""

_RESULTS = (EVALUATION_METRICS, TEXT_METRICS, FIXED_METRICS)
_STUDY = [each for module in (study_tables, drift_tables) for each in vars(module).values() if isinstance(each, Table)]


def export_release(output: str | Path, home: HomePath = None, *, variant: str | None = None) -> pa.Table:
    """Write the snapshots, queries, results, study and a data card; returns the `file`s with their `sha256`.

    The folder appears whole or not at all. It must be new, empty, or an earlier release that nobody has changed.
    """
    folder = Path(output).expanduser().resolve()
    _refuse_to_lose(folder)
    results = settled_results(home, variant)
    store, receipts = results.store, _receipts(results.store)
    settings = settings_used(store, declared_tables().values())
    with _replacing_folder(folder, store.home) as fresh:
        (fresh / "results").mkdir(parents=True)
        queries = _write_snapshots(store, settings.get("query_sample"), fresh)
        _write_results(store, fresh / "results")
        _write_study(results, fresh)
        (fresh / SETTINGS).write_text(_as_toml(settings), "utf-8")
        (fresh / CARD).write_text(_card(store, queries, settings), "utf-8")
        sums = checksums(fresh)
        (fresh / CHECKSUMS).write_text(as_lines(sums), "utf-8")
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
    if not (sums.is_file() and card.is_file() and SIGNATURE.encode() in card.read_bytes().splitlines()):
        raise InputError(f"{folder} exists and is not an earlier release: name a new folder")
    if changed := checksums(folder).items() - listed_checksums(folder).items():
        raise InputError(
            f"{min(changed)[0]} was added to the release in {folder}, or changed, and would be lost: name a new folder"
        )


def _receipts(store: Store) -> list[Receipt | None]:
    return [store.receipt(*partition) for partition in store.visible or ()]


def _write_snapshots(store: Store, query_sample: int | None, folder: Path) -> dict[int, int]:
    """Returns how many queries each evaluated year has."""
    years, texts, queries = store.years(SNAPSHOT), ArticleTexts.stored(store), {}
    evaluated = keys_with_rows(store, EVALUATION_METRICS)
    with progress("Writing the snapshots", len(years)) as advance:
        for year in years:
            for table, name in ((SNAPSHOT, "decisions"), (VOCABULARY, "articles")):
                rows = store.read(table, year)
                for identity, subfolder in SNAPSHOT_FOLDERS.items():
                    own = rows.filter(pc.field("identity") == identity).drop_columns("identity")
                    write_parquet(folder / subfolder / str(year) / f"{name}.parquet", own.schema, own)
            if year in evaluated:
                queries[year] = write_beir(
                    folder / "beir" / str(year), year, read_snapshot(store, year), texts, query_sample
                )
            advance(1)
    return queries


def _write_study(results: Results, folder: Path) -> None:
    store, page = results.store, compose_page(results)
    for table in dict.fromkeys(each for each in _STUDY if not each.partitioning and keys_with_rows(store, each)):
        with open_output(folder / "study" / f"{table.name}.csv") as file:
            write_csv(results.caveats.added_to(store.read(table), table).to_reader(), file)
    figures = {f"figures/{name}": text for name, text in page.figure_files.items()}
    for name, text in {"index.html": page.html, **figures}.items():
        write_text(folder / "report" / name, text)
    for name, content in paper_files(results):
        write_bytes(folder / "paper" / name, content)


def _as_toml(settings: Mapping[str, Any]) -> str:
    """TOML has no null, for which a home's settings take the word `none`."""
    values = {name: "none" if value is None else value for name, value in settings.items()}
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())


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


def _card(store: Store, queries: Mapping[int, int], settings: Mapping[str, Any]) -> str:
    years = store.years(SNAPSHOT)
    included = {table: held for table in _RESULTS if (held := keys_with_rows(store, table))}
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
        queries=queries,
        settings=_as_toml(settings),
        fingerprints=fingerprints(store, years),
    )
