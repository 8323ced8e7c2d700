import os

import pyarrow as pa
import pytest

from tests.driving import ua_statute
from ua_statute_platform import InputError, demo, export, ingest


def test_the_demo_refuses_a_home_of_real_data(tmp_path):
    ingest(pa.table({"doc_id": [1], "adjudication_date": ["2024-01-05"], "text": ["ст. 625 ЦК України"]}), tmp_path)
    settings = (tmp_path / "settings.toml").read_text()
    with pytest.raises(InputError, match="holds real data"):
        demo(tmp_path)
    assert (tmp_path / "settings.toml").read_text() == settings


@pytest.mark.slow
def test_without_a_model_the_demo_says_so_and_completes_the_rest(tmp_path):
    """On its last years only, which the user's own setting asks for and the demo keeps."""
    (tmp_path / "settings.toml").write_text("first_year = 2024\nparallel_years = 1")
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no models")}
    done = ua_statute("demo", "--home", tmp_path, check=False, env=offline)
    assert done.returncode == 1
    assert "drift_embeddings 2024" in done.stderr and "embedding_model" in done.stderr
    assert "SYNTHETIC" in done.stdout and f"Report: {tmp_path}/report/index.html" in done.stdout
    metrics = export("metrics", tmp_path).to_pandas()
    assert set(metrics.year) == {2024, 2025, 2026}
    assert {"ease", "bm25"} <= set(metrics.ranker) and "dense" not in set(metrics.ranker)
