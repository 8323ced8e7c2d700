"""Keeping a run's connections to Dagster's event log open."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg
from dagster._core.storage.event_log import SqliteEventLogStorage
from sqlalchemy import Connection, Engine, create_engine

BUSY_SECONDS = 60


@contextmanager
def kept_connections(instance: dg.DagsterInstance) -> Iterator[None]:
    """Dagster's SQLite log makes an engine for every event, and compiles its statement anew: a third of a small year.

    It has no setting for this, so one private method is stood in for. The pin of Dagster's version covers that.
    """
    storage, engines = instance.event_log_storage, dict[str, Engine]()
    if not isinstance(storage, SqliteEventLogStorage):
        yield
        return
    connect_once = storage._connect

    @contextmanager
    def connect(shard: str) -> Iterator[Connection]:
        if shard not in engines:
            with connect_once(shard):  # makes the tables
                engines[shard] = create_engine(
                    storage.conn_string_for_shard(shard), connect_args={"timeout": BUSY_SECONDS}
                )
        with storage._db_lock, engines[shard].begin() as connection:
            yield connection

    vars(storage)["_connect"] = connect
    try:
        yield
    finally:
        del vars(storage)["_connect"]
        for engine in engines.values():
            engine.dispose()
