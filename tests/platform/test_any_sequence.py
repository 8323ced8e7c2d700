"""Seeded sequences of all that can happen to a home. UA_STATUTE_SEQUENCES=100 makes a long run.

After every step, a command either refuses and names its cause, or the partitions that count as current are those of a
clean build; and every text is still stored, unless the test itself destroyed its file. At the end the named remedies
are followed, and then everything must equal a clean build.
"""

import os
import random
import re
import shutil
import signal
from contextlib import suppress
from itertools import count

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ua_statute_platform as ua
from tests.driving import build
from tests.forking import PROCESSES
from tests.platform.killed import killed_at
from tests.platform.small import SETTINGS, small_decisions
from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.store.freshness import Freshness
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.schema import Partition
from ua_statute_platform.store.store import Store

pytestmark = pytest.mark.slow

FIRST_SEED, SEQUENCES = (
    int(os.environ.get("UA_STATUTE_FIRST_SEED", "0")),
    int(os.environ.get("UA_STATUTE_SEQUENCES", "1")),
)
STEPS = 12
ASSETS = ["raw_decisions", "citations", "snapshot", "cocitation_matrix", "evaluation_metrics"]
ROLL_UPS = ["year_flags", "suggestion_model"]
CHOICES = {
    "min_citations": [2, 3],
    "min_cited": [2, 3],
    "first_year": [2020, 2021],
    "rankers": ['["degree"]', '["adamic_adar"]'],
}
NAMES_ITS_CAUSE = (
    r"(intake|tables|receipts|dagster|format_version)\b.*(`ua-statute \w+|restore|delete|upgrade)"
    "|delete the folders|not been materialised"
)


class Sequence:
    """A home, beside a plain record of what it should hold."""

    def __init__(self, folder, seed, decisions):
        self.folder, self.random, self.unused = folder, random.Random(seed), list(decisions)
        self.home = Home.create(folder / "home")
        self.random.shuffle(self.unused)
        self.decisions, self.withdrawn, self.destroyed, self.chosen = {}, set(), set(), {}
        self.clean_builds, self.numbers = {}, count()
        self.change_a_setting()
        self.ingest(self.new_rows(60))
        assert self.attempt(ua.run, self.home.root, select=",".join(ASSETS + ROLL_UPS))

    def attempt(self, command, *arguments, **options):
        try:
            command(*arguments, **options)
        except ua.InputError as error:
            assert re.search(NAMES_ITS_CAUSE, str(error), re.S), error
            return False
        return True

    def new_rows(self, size):
        """New decisions, and new texts for a few that are held."""
        rows = [self.unused.pop() for _ in range(size)]
        again = self.random.sample(sorted(self.decisions), min(2, len(self.decisions)))
        return rows + [self.unused.pop() | {"doc_id": doc_id} for doc_id in again]

    def ingest(self, rows=None):
        self.insist(pa.Table.from_pylist(rows := rows or self.new_rows(4)))
        self.decisions |= {row["doc_id"]: row for row in rows}

    def withdraw(self):
        doc_id = self.random.choice(sorted(self.decisions))
        self.insist(pa.table({"doc_id": [doc_id], "status": [0]}))
        self.withdrawn.add(self.decisions.pop(doc_id)["doc_id"])

    def insist(self, rows):
        if not self.attempt(ua.ingest, rows, self.home.root):
            self.follow_remedies()
            ua.ingest(rows, self.home.root)

    def change_a_setting(self):
        name = self.random.choice(list(CHOICES))
        self.chosen[name] = self.random.choice(CHOICES[name])
        lines = dict(line.split(" = ") for line in SETTINGS.splitlines()) | {"min_citations": 3} | self.chosen
        self.home.settings_file.write_text("".join(f"{name} = {value}\n" for name, value in lines.items()))

    def some_run(self):
        select = self.random.sample(ASSETS + ROLL_UPS, self.random.randint(1, 2))
        years = self.random.choice([None, None, [2021], [2022]])
        settings = self.random.choice([{}, {}, {"min_cited": 4}])
        return {"select": ",".join(select), "years": years, "settings": settings, "force": self.random.random() < 0.2}

    def run(self):
        options = self.some_run()
        if self.attempt(ua.run, self.home.root, **options):
            freshness = self.compare(options["settings"])
            for partition in freshness.partitions(options["select"].split(",")):
                if options["years"] is None or partition.key in options["years"]:
                    assert freshness.is_current(partition) == freshness.has_data(partition), partition

    def kill(self):
        rows = self.new_rows(4) if self.random.random() < 0.5 else None
        options = {"inputs": pa.Table.from_pylist(rows)} if rows else self.some_run() | {"force": True}
        moment = self.random.randrange(40 if rows else 150)
        process = PROCESSES.Process(
            target=killed_at, args=(moment, "ingest" if rows else "run", self.home.root, options)
        )
        process.start()
        process.join()
        assert process.exitcode in (0, -signal.SIGKILL)
        if rows:
            self.ingest(rows)  # as its user would

    def damage(self):
        """The kind of file is drawn first, or nearly all would be tables and results of checks."""
        files = [
            file for file in sorted(self.home.root.rglob("*")) if file.is_file() and file != self.home.settings_file
        ]
        kinds = {}
        for file in files:
            parts = file.relative_to(self.home.root).parts
            kinds.setdefault(parts[:2] if parts[0] == "intake" else parts[:1], []).append(file)
        file = self.random.choice(self.random.choice(list(kinds.values())))
        before, data, how = (
            self.stored_texts(),
            bytearray(file.read_bytes()),
            self.random.choice(["cut", "flip", "delete"]),
        )
        print("   ", how, file.relative_to(self.home.root))
        if how == "delete" or not data:
            file.unlink()
        elif how == "cut" or "dagster" in file.parts:  # SQLite keeps no checksum by which a changed bit could be found
            file.write_bytes(data[: self.random.randrange(len(data))])
        else:
            data[self.random.randrange(len(data))] ^= 1 << self.random.randrange(8)
            file.write_bytes(data)
        self.destroyed |= before - self.stored_texts()

    def stored_texts(self):
        texts = set()
        for file in (self.home.intake / "batches").glob("*.parquet"):
            with suppress(OSError, ValueError, KeyError):
                texts.update(pq.ParquetFile(file).read(["body"])["body"].to_pylist())
        return texts

    def follow_remedies(self):
        (self.home.root / "format_version").write_text("1\n")
        shutil.rmtree(self.home.dagster, ignore_errors=True)
        if ua.repair(self.home.root).lost:
            ua.ingest(pa.Table.from_pylist(list(self.decisions.values())), self.home.root)
            if self.withdrawn:
                ua.ingest(
                    pa.table({"doc_id": sorted(self.withdrawn), "status": [0] * len(self.withdrawn)}), self.home.root
                )
        self.destroyed.clear()

    def clean_build(self, settings):
        state = repr([sorted(self.decisions.items()), self.chosen, settings])
        if state not in self.clean_builds:
            store = self.clean_builds[state] = Store(Home.create(self.folder / f"clean {next(self.numbers)}"))
            shutil.copy(self.home.settings_file, store.home.settings_file)
            ua.ingest(pa.Table.from_pylist(list(self.decisions.values())), store.home.root)
            build(store, *ASSETS, *ROLL_UPS, **settings)
        return self.clean_builds[state]

    def compare(self, settings=None):
        store = Store(self.home)
        freshness = Freshness(load_pipeline(), store, self.home.settings(settings))
        yearly = [each for each in freshness.partitions(ASSETS) if freshness.has_data(each)]
        whole = map(Partition, ROLL_UPS if all(map(freshness.exists, yearly)) else [])
        for asset, key in filter(freshness.is_current, [*yearly, *whole]):
            for table in load_pipeline()[asset].tables:
                ours, clean = (
                    sorted(map(repr, each.read(table, key).to_pylist()))
                    for each in (store, self.clean_build(settings or {}))
                )
                assert ours == clean, (table.name, key)
        return freshness

    def check(self):
        assert {row["text"] for row in self.decisions.values()} <= self.stored_texts() | self.destroyed
        if self.attempt(ua.status, self.home.root):
            self.compare()
        self.attempt(self.export)

    def export(self):
        assert self.withdrawn.isdisjoint(map(int, ua.export("citations", self.home.root)["doc_id"].to_pylist()))
        rows = ua.export("metrics", self.home.root).to_pandas()
        made = {year: str(Store(self.home).receipt("evaluation_metrics", year).settings) for year in set(rows.year)}
        assert "built_with" in rows or len(set(made.values())) <= 1

    def finish(self):
        everything = ",".join(ASSETS + ROLL_UPS)
        if self.destroyed or not self.attempt(ua.run, self.home.root, select=everything):
            self.follow_remedies()
            ua.run(self.home.root, select=everything)
        for name in ASSETS + ROLL_UPS:
            assert ua.export(name, self.home.root) == ua.export(name, self.clean_build({}).home.root), name
        assert self.stored_texts() >= {row["text"] for row in self.decisions.values()}


@pytest.fixture(scope="module")
def decisions():
    return small_decisions().select(["doc_id", "adjudication_date", "cause_num", "text", "synthetic"]).to_pylist()


@pytest.mark.parametrize("seed", range(FIRST_SEED, FIRST_SEED + SEQUENCES))
def test_any_sequence_refuses_by_name_or_gives_a_clean_build(tmp_path, decisions, seed):
    sequence = Sequence(tmp_path, seed, decisions)
    steps = ["ingest", "withdraw", "change_a_setting", "run", "run", "damage", "damage", "damage", "kill"]
    for step in sequence.random.choices(steps, k=STEPS):
        print(step)
        getattr(sequence, step)()
        sequence.check()
    sequence.finish()
