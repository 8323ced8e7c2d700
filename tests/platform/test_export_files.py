"""Where and how `export` writes, and how the command ends."""

import gzip
import json
import os
import resource
import signal
import subprocess
import sys
import threading

import pandas as pd
import pytest
from typer.testing import CliRunner

from tests.driving import COMMAND, ua_statute
from ua_statute_platform import InputError, export
from ua_statute_platform.cli import app
from ua_statute_platform.reporting import formats

NAMES = ["code", "article"]
READERS = {
    "out.csv": lambda file: pd.read_csv(file, dtype=str),
    "OUT.TSV": lambda file: pd.read_csv(file, sep="\t", dtype=str),
    "out.csv.gz": lambda file: pd.read_csv(gzip.open(file), dtype=str),  # noqa: SIM115
    "out.json": lambda file: pd.DataFrame(json.loads(file.read_bytes())),
    "out.ndjson.gz": lambda file: pd.read_json(file, lines=True, dtype=False),
    "out.parquet": pd.read_parquet,
    "out.xlsx": lambda file: pd.read_excel(file, dtype=object),
}


@pytest.fixture
def write(small_original):
    def written(output, table="citations"):
        words = ["export", table, "--output", str(output), "--home", str(small_original.home.root)]
        assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
        return output

    return written


@pytest.mark.parametrize("name", READERS)
def test_the_ending_says_the_format(small_original, write, tmp_path, name):
    wanted = export("citations", small_original.home.root).to_pandas()
    assert READERS[name](write(tmp_path / name))[NAMES].to_numpy().tolist() == wanted[NAMES].to_numpy().tolist()


def test_a_csv_file_tells_excel_its_encoding(write, tmp_path):
    assert write(tmp_path / "out.csv").read_bytes().startswith(b"\xef\xbb\xbfyear,")


def test_a_sheet_keeps_every_digit_of_a_hash(small_original, write, tmp_path):
    sheet = READERS["out.xlsx"](write(tmp_path / "out.xlsx", "snapshot"))
    assert list(map(int, sheet.case_hash)) == export("snapshot", small_original.home.root)["case_hash"].to_pylist()


@pytest.mark.parametrize(("name", "message"), [("out.xls", "no format ends in .xls"), ("out.xlsx", "at most 10 rows")])
def test_what_cannot_be_written_is_refused_and_the_old_file_stays(write, tmp_path, monkeypatch, name, message):
    monkeypatch.setattr(formats, "SHEET_ROWS", 10)
    (tmp_path / name).write_text("old")
    with pytest.raises(InputError, match=message):
        write(tmp_path / name)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_a_link_stays_a_link_and_its_file_keeps_its_permissions(write, tmp_path):
    (tmp_path / "real.csv").touch(0o600)
    (tmp_path / "link.csv").symlink_to("real.csv")
    assert write(tmp_path / "link.csv").is_symlink()
    assert (
        "ЦК" in (tmp_path / "real.csv").read_text("utf-8") and (tmp_path / "real.csv").stat().st_mode & 0o777 == 0o600
    )


def test_a_pipe_is_written_to(write, tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    read = []
    reader = threading.Thread(target=lambda: read.append(pipe.read_bytes()), daemon=True)
    reader.start()
    assert write(pipe).is_fifo()
    reader.join()
    assert read[0].startswith(b"year,doc_id")


def disturbed(small_original, output, trouble, **options):
    """The command, with some trouble in the middle of reading the table."""
    script = f"""
import os, signal, numpy, duckdb
from ua_statute_platform.cli import main
from ua_statute_platform.reporting import exports
ordered = exports._in_order
def in_order(*arguments, calls=[]):
    calls.append(1)
    if len(calls) == 2:
        {trouble}
    return ordered(*arguments)
exports._in_order = in_order
main()"""
    words = ["export", "citations", "--output", output, "--home", small_original.home.root]
    return subprocess.run([sys.executable, "-c", script, *words], capture_output=True, text=True, **options)


@pytest.mark.parametrize(
    ("trouble", "status", "said"),
    [
        ("os.kill(os.getpid(), signal.SIGKILL)", -signal.SIGKILL, ""),
        ("os.kill(os.getpid(), signal.SIGINT); signal.pause()", 130, ""),
        ("numpy.ones(1 << 50)", 1, "error: out of memory"),
        (
            "duckdb.sql(\"SET memory_limit='1MB'; SELECT list(range) FROM range(100000000)\").fetchall()",
            1,
            "error: out of",
        ),
    ],
)
def test_trouble_in_mid_export_leaves_no_copy_and_no_traceback(small_original, tmp_path, trouble, status, said):
    done = disturbed(small_original, tmp_path / "out.csv", trouble, preexec_fn=as_from_a_terminal)
    assert done.returncode == status and done.stderr.strip().startswith(said) and "Traceback" not in done.stderr
    assert list(tmp_path.iterdir()) == []


def as_from_a_terminal():
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def test_an_ascii_locale_changes_nothing(tmp_path):
    (tmp_path / "рішення.csv").write_text("doc_id,date,text\n1,2024-01-05,Суд керується ст. 625 ЦК України\n", "utf-8")
    ascii_only = os.environ | {
        "LC_ALL": "C",
        "PYTHONUTF8": "0",
        "PYTHONCOERCECLOCALE": "0",
        "PYTHONIOENCODING": "ascii",
    }
    assert json.loads(ua_statute("extract", tmp_path / "рішення.csv", env=ascii_only).stdout)["code"] == "ЦК"
    assert "ЦК 526" in ua_statute("suggest", "--help", env=ascii_only).stdout


def test_the_version():
    assert subprocess.check_output([*COMMAND, "--version"], text=True).startswith("ua-statute 0.")
