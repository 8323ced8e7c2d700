"""`ingest hf://datasets/NAME`, against a mock of the hub on loopback."""

import hashlib
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import ua_statute_platform as ua
from tests.driving import ua_statute
from tests.stand_in.server import Reply, Server


def shard(*ids):
    written = io.BytesIO()
    pq.write_table(
        pa.table({"doc_id": ids, "date": ["2020-03-01"] * len(ids), "full_text": ["ст. 625 ЦК"] * len(ids)}), written
    )
    return written.getvalue()


FILES = {
    "README.md": b"#",
    "dataset_info.json": b"{}",
    "stats.csv": b"a,b\n1,2\n",
    "2020/a.parquet": shard(1, 2),
    "2021/a.parquet": shard(3),
}


@pytest.fixture
def hub():
    def answer(path, headers):
        if path.startswith("/api/datasets/some/decisions/tree/main"):
            listed = [{"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in FILES.items()]
            return Reply(json.dumps(listed).encode())
        data = FILES.get(path.removeprefix("/datasets/some/decisions/resolve/main/"))
        return data and Reply(data, headers={"ETag": f'"{hashlib.sha1(data).hexdigest()}"', "X-Repo-Commit": "a" * 40})

    with Server(answer) as server:
        yield server


def test_a_data_set_is_taken_a_file_at_a_time_and_no_copy_stays(hub, store):
    done = ua_statute(
        "ingest", "hf://datasets/some/decisions", "--home", store.home.root, "--set", f"hub_url={hub.url}"
    )
    assert done.stdout.startswith("3 added")
    assert not list(store.home.root.rglob("a.parquet*"))
    assert not any("README" in seen.path for seen in hub.seen)


def test_a_folder_or_a_pattern_narrows_it(hub, store):
    assert ua.ingest("hf://datasets/some/decisions/2021", store.home, {"hub_url": hub.url}).added == 1
    assert ua.ingest("hf://datasets/some/decisions/*/a.parquet", store.home, {"hub_url": hub.url}).added == 2


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("hf://datasets/no/such", "cannot be downloaded"),
        ("hf://models/a/b", "not of the form"),
        ("hf://datasets/some/decisions/x", "has no"),
    ],
)
def test_a_wrong_address_is_named(hub, store, address, message):
    with pytest.raises(ua.InputError, match=message):
        ua.ingest(address, store.home, {"hub_url": hub.url})
