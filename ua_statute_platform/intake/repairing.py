"""`repair`: making a damaged intake usable again, with all that can be saved."""

import shutil
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import timedelta

import polars as pl

from ..progress import progress
from ..store.home import Home, HomePath
from . import recovery
from .batches import read_batch, sound_rows, write_batch
from .damage import DamagedIntakeError
from .garbage import collect_garbage, read_erasure_list, write_erasure_list
from .ledger import look_up, read_segment, rewrite
from .manifest import Manifest
from .paths import IntakePaths
from .rejected_rows import RejectedRows, damaged_rejected_files
from .remnants import erase_remnants
from .versions import ARRIVAL, BODY, LEDGER, merge, stored_bodies

_EDGE_LINES = r"\A(?:[^\t\n]+\t[^\t\n]*\t[^\t\n]+(?:\n|\z))+\z"
_SHOWN_IDS = 5


@dataclass(frozen=True)
class RepairReport:
    mended: list[str] = field(default_factory=list)
    """What was put right, a line each."""
    lost: list[str] = field(default_factory=list)
    """What could not be saved, each with the way to get it back."""
    lost_ids: list[str] = field(default_factory=list)
    """The decisions whose text or edges are gone. They stay listed."""


def repair(home: HomePath = None) -> RepairReport:
    """Check every file under the home's `intake/`, and mend what is damaged.

    No readable text is destroyed, and no withdrawn one comes back. It is safe to interrupt and to repeat.

    Args:
        home: The home's folder; by default $UA_STATUTE_HOME or `ua-statute-data`.

    Returns:
        What was `mended` and what was `lost`. Both are empty if the intake was whole.

    Example:
        >>> ua.repair("my-home").lost
    """
    home = Home.existing(home)
    report, paths = RepairReport(), IntakePaths(home)
    with home.lock("intake"):
        latest = recovery.latest_manifest(home)
        manifest = _with_sound_files(home, latest, report)
        manifest = _with_sound_batches(home, manifest, report, trusted=latest is not None)
        replace(manifest, commit=max([manifest.commit, *paths.spare_manifests()])).committed(home)
        collect_garbage(home)
        for file in damaged_rejected_files(home):
            report.lost.append(f"some of the rejected rows in {file}; no result depends on them")
        erase_remnants(home)
    return report


def _with_sound_files(home: Home, latest: Manifest | None, report: RepairReport) -> Manifest:
    """The manifest with those segments and statute files that are sound, or could be made so."""
    paths = IntakePaths(home)
    stored = recovery.readable_manifest(paths.manifest)
    manifest = latest or recovery.with_marks_from_tables(home, stored or Manifest())
    if not latest or not latest.commit:
        manifest = replace(
            manifest,
            statutes=recovery.references_on_disk(home, paths.statutes),
            dictionaries=recovery.references_on_disk(home, paths.dictionaries),
        )
    files = manifest.files(home) if latest else replace(manifest, segments=[]).files(home)
    files |= {} if latest else recovery.segments_on_disk(home)
    for file in recovery.restore_copies(home, files):
        if file.parent != paths.spare:
            report.mended.append(f"{file} was restored from its spare copy")
    sound = [file for file, digest in files.items() if recovery.is_sound(file, digest)]
    lost = set(files).difference(sound)
    if latest:
        segments = [each for each in manifest.segments if each.path(home) in sound]
        if stored != latest and latest.commit:
            report.mended.append(f"{paths.manifest} was restored from its spare copy")
    else:
        segments = recovery.one_row_an_id(home, [file for file in sound if file.parent == paths.ledger])
        # A file that an older manifest lists may since have been replaced by others of its year.
        held = {year: Manifest(segments).holdings(year).listed for year in {each.year for each in manifest.segments}}
        short = (each for each in manifest.segments if held[each.year] < manifest.holdings(each.year).listed)
        lost |= {each.path(home) for each in short if each.path(home) not in sound}
        report.mended.append(f"{paths.manifest} was rebuilt from the files beside it")
        if manifest.synthetic is None and segments:
            report.lost.append(
                "the marks that only the manifest held: if the decisions are synthetic, ingest one of their files "
                "again; if years were sampled, repeat `fetch texts --sample`"
            )
    for file in sorted(lost):
        held_there = {paths.statutes: "statute texts", paths.dictionaries: "names of courts and categories"}
        what = held_there.get(file.parent, "dates, cases and withdrawals")
        report.lost.append(f"the {what} in {file}: ingest or fetch them again")
    return replace(
        manifest,
        segments=segments,
        statutes={name: digest for name, digest in manifest.statutes.items() if paths.statutes / name in sound},
        dictionaries={name: digest for name, digest in manifest.dictionaries.items() if paths.reference(name) in sound},
        batches=manifest.batches if latest else max([manifest.batches - 1, *paths.batch_numbers()]) + 1,
        losses=manifest.losses + (not latest or any(file.parent != paths.statutes for file in lost)),
    )


def _with_sound_batches(home: Home, manifest: Manifest, report: RepairReport, trusted: bool) -> Manifest:
    """Make the ledger and the batches agree. Unless the manifest is `trusted`, no text counts as replaced."""
    placed = [stored_bodies(read_segment(home, each)).select("digest", "batch") for each in manifest.segments]
    listed = pl.concat([LEDGER.to_frame().select("digest", "batch"), *placed])
    sound, unplaced = _check_batches(home, manifest, listed, report)
    manifest = _without_lost(home, manifest, listed.join(sound, on=listed.columns, how="anti"), report)
    unwanted, erasable = unplaced, unplaced.clear()
    with suppress(DamagedIntakeError):
        erasable = read_erasure_list(home, manifest)
    unplaced = unplaced.join(erasable, on=["digest", "batch"], how="anti")
    held, found = look_up(home, manifest.segments, unplaced["doc_id"])
    # The ledger's rows have the last word on a decision that is withdrawn or has a text.
    settled = held.filter(pl.col("withdrawn") | (pl.col("content") == "text") | trusted)
    absent = {name: pl.lit(None, kind) for name, kind in ARRIVAL.items() if name not in unplaced}
    arrivals = unplaced.join(settled, on="doc_id", how="anti").with_columns(**absent | {"withdrawn": pl.lit(False)})
    adopted = merge(held, arrivals.select(ARRIVAL.names())).changed
    if len(adopted):
        manifest = replace(manifest, segments=rewrite(home, manifest.segments, found, adopted))
        report.mended.append(f"{len(adopted):,} decisions that the ledger lacked were taken back from the batches")
    if undated := adopted["adjudication_date"].null_count():
        report.lost.append(f"the dates of {undated:,} decisions, which are in no year until they are ingested again")
    unwanted = unwanted.join(stored_bodies(adopted), on=BODY, how="anti")
    if not trusted:
        standing = pl.concat([held, adopted]).filter(pl.col("content") == "text")
        rivals = unplaced.join(standing, on="doc_id", how="semi").join(standing, on=["doc_id", "digest"], how="anti")
        _keep_as_rejected(home, rivals.filter(pl.col("content") == "text"), report)
    return replace(manifest, erasure=write_erasure_list(home, unwanted))


def _check_batches(
    home: Home, manifest: Manifest, listed: pl.DataFrame, report: RepairReport
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Cut damaged batches down to their sound rows. Returns all those rows, and the ones that the ledger lacks."""
    paths, listed_in = IntakePaths(home), listed.partition_by("batch", as_dict=True)
    numbers = [number for number in paths.batch_numbers() if number < manifest.batches]
    sound, unplaced = [listed.clear()], [ARRIVAL.to_frame().select(*BODY, "content")]
    with progress("Checking the batches", len(numbers)) as advance:
        for number in numbers:
            rows, undamaged = sound_rows(file := paths.batch(number))
            if not undamaged:
                write_batch(file, rows) if rows.num_rows else file.unlink()
                report.mended.append(f"{file} was cut down to the {rows.num_rows:,} decisions that could be read")
            found = pl.DataFrame(rows).with_columns(batch=pl.lit(number, pl.Int32))
            sound.append(pl.DataFrame(found.select(listed.columns).to_arrow()))
            kind = pl.when(pl.col("body").str.contains(_EDGE_LINES)).then(pl.lit("edges")).otherwise(pl.lit("text"))
            strays = found.join(listed_in.get((number,), listed.clear()), on="digest", how="anti")
            unplaced.append(strays.select(*BODY, content=kind))
            advance(1)
    return pl.concat(sound), pl.concat(unplaced)


def _without_lost(home: Home, manifest: Manifest, lost: pl.DataFrame, report: RepairReport) -> Manifest:
    """Leave the decisions whose text or edges are gone listed, and open to the same version again."""
    if lost.is_empty():
        return manifest
    gone, beside_gone = (
        pl.col(name).is_in(lost["digest"].implode()).fill_null(False) for name in ("digest", "edges_digest")
    )
    affected = (gone & pl.col("content").is_not_null()) | beside_gone
    ids = pl.concat(read_segment(home, each).filter(affected)["doc_id"] for each in manifest.segments)
    rows, found = look_up(home, manifest.segments, ids)
    rows = rows.with_columns(pl.when(~beside_gone).then(name).alias(name) for name in ("edges_digest", "edges_batch"))
    after_loss = {
        "content": pl.when(pl.col("edges_digest").is_not_null()).then(pl.lit("edges")),
        "digest": pl.col("edges_digest"),
        "batch": pl.col("edges_batch"),
        "content_publ": pl.col("content_publ") - timedelta(milliseconds=1),
        "outdated": pl.lit(False),
        "edges_digest": pl.lit(None),
        "edges_batch": pl.lit(None),
    }
    rows = rows.with_columns(
        pl.when(gone).then(value).otherwise(name).alias(name) for name, value in after_loss.items()
    )
    report.lost_ids.extend(ids)
    shown = ", ".join(ids[:_SHOWN_IDS]) + (", ..." if len(ids) > _SHOWN_IDS else "")
    files = ", ".join(IntakePaths(home).batch(number).name for number in lost["batch"].unique().sort()[:_SHOWN_IDS])
    report.lost.append(f"the texts or edges of {len(ids):,} decisions ({shown}) in {files}: ingest or fetch them again")
    return replace(manifest, segments=rewrite(home, manifest.segments, found, rows))


def _keep_as_rejected(home: Home, versions: pl.DataFrame, report: RepairReport) -> None:
    paths, folder = IntakePaths(home), home.scratch / "repair"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    kept = RejectedRows(folder / "rejected.jsonl", only_copy=True)
    for (number,), rows in versions.group_by("batch"):
        kept.add_outranked(paths.batch(number).name, read_batch(paths.batch(number), rows["digest"].to_numpy()))
    if file := kept.publish(home):
        report.mended.append(f"{kept.count:,} other versions of texts were moved to {file}")
    shutil.rmtree(folder)
