"""DuckDB as a query engine over Parquet: in memory, so that no reader can block a writer."""

import os
from collections.abc import Iterable
from pathlib import Path

import duckdb

from .settings import MachineSettings


def engine_config(scratch: Path, settings: MachineSettings) -> dict[str, str]:
    """Left alone, each DuckDB takes most of the memory and spills into the working directory."""
    scratch.mkdir(parents=True, exist_ok=True)
    return {
        "memory_limit": f"{settings.query_memory_mb}MB",
        "temp_directory": str(scratch / f"duckdb-{os.getpid()}"),
        "autoinstall_known_extensions": "false",
    }


def connect(scratch: Path, settings: MachineSettings) -> duckdb.DuckDBPyConnection:
    return duckdb.connect(":memory:", config={**engine_config(scratch, settings)})


def literal_path(path: Path) -> str:
    """The path as a pattern that matches only itself, since DuckDB takes every path for a glob."""
    return "".join(f"[{letter}]" if letter in "[*?" else letter for letter in str(path))


def scan(sql: duckdb.DuckDBPyConnection, files: Iterable[Path]) -> duckdb.DuckDBPyRelation:
    """The files' own columns as one relation."""
    return sql.read_parquet([literal_path(file) for file in files], hive_partitioning=False)
