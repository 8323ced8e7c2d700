"""Variants beside a home's own results, `compare`, and `export`'s filters."""

import json

import duckdb
import pandas as pd
import pytest

import ua_statute_platform as ua
from tests.driving import build, outdated, ua_statute
from tests.platform.small import SETTINGS, drop_in_inbox, mrr, small_home, withdraw
from tests.platform.test_automation import Daemon
from ua_statute_platform.orchestration import automation
from ua_statute_platform.orchestration.instance import open_instance
from ua_statute_platform.store.variants import stored_variant

VARIANTS = """
[variants.short]
min_cited = 2
[variants.short-sampled]
min_cited = 2
sample = 40
[variants.unused]
min_cited = 4
"""


@pytest.fixture
def varied(made_once):
    def make(path):
        store = small_home(path)
        store.home.settings_file.write_text(SETTINGS + VARIANTS)
        ua.run(path)
        ua_statute("run", "--variant", "short", "--home", path, "--set", "parallel_years=2")
        ua.run(path, select="evaluation_metrics,report,mlflow_runs", variant="short-sampled")

    return made_once("varied", make)


def test_a_variant_equals_a_home_under_its_settings_and_shares_the_rest(varied, tmp_path):
    plain = small_home(tmp_path / "plain")
    build(plain, "decay_trends", "text_metrics", "text_trends", min_cited=2)
    for table in ("metrics", "decay_trends", "predictions"):
        own = ua.export(table, varied.home, variant="short")
        assert own.drop_columns("variant").equals(ua.export(table, plain.home))
    assert not outdated(varied, "decay_trends", "report") and not mrr(varied).equals(mrr(plain))
    short, sampled = (stored_variant(varied.home, name) for name in ("short", "short-sampled"))
    assert short.variant_root("snapshot") == sampled.variant_root("snapshot") is not None
    assert short.variant_root("evaluation_metrics") != sampled.variant_root("evaluation_metrics")
    assert short.variant_root("citations") is None


def test_it_is_in_the_catalogue_in_mlflow_in_the_report_and_in_a_paper(varied, tmp_path):
    with duckdb.connect(varied.home.catalog, read_only=True) as catalog:
        assert catalog.sql("SELECT min(len(article_ids)) FROM variant_short.snapshot").fetchall() == [(2,)]
    assert {"strict degree (synthetic)", "short: strict degree (synthetic)"} <= set(
        ua.export("mlflow_runs", varied.home)["name"].to_pylist()
    )
    page = varied.home.report.read_text("utf-8")
    assert 'id="figure-variants"' in page and "min_cited=2, sample=40" in page and "unused" not in page
    ua.export_paper(tmp_path, varied.home)
    assert "short-sampled" in (tmp_path / "tables/variants.tex").read_text("utf-8")


def test_compare_gives_the_tables_figures_and_pairs_them(varied):
    rows = json.loads(ua_statute("compare", "short", "home", "--json", "--home", varied.home.root).stdout)["rows"]
    yearly = [row for row in rows if row["ranker"] == "adamic_adar" and row["year"]]
    assert [row["b"] for row in yearly] == pytest.approx(mrr(varied)["value"].tolist())
    assert all(row["shared"] == row["predictions_b"] < row["predictions_a"] for row in yearly)
    for row, own in zip(yearly, mrr(varied).itertuples(), strict=True):
        assert row["ci_low"] < row["difference"] < row["ci_high"] < row["ci_low"] + (own.ci_high - own.ci_low) / 2
    ranks = ua.export("predictions", varied.home, years=[2021], rankers=["adamic_adar", "degree"]).to_pandas()
    first, second = (own for _, own in ranks.groupby("ranker"))
    plain = ua.paired_difference(first["reciprocal_rank"], second["reciprocal_rank"], first["case_hash"])
    (row,) = ua.compare("adamic_adar", "degree", varied.home, years=[2021]).to_pylist()
    assert (row["difference"], row["ci_low"], row["ci_high"]) == pytest.approx((plain.value, plain.low, plain.high))
    assert "all" in ua_statute("compare", "short/degree", "similar_decisions", "--home", varied.home.root).stdout


def test_a_later_run_keeps_it_current_and_a_withdrawal_reaches_it(varied):
    doc_id = ua.export("predictions", varied.home, variant="short", years=[2021])["doc_id"][0].as_py()
    withdraw(varied, doc_id)
    ua.run(varied.home, select="evaluation_metrics", variant="short-sampled")
    assert doc_id not in ua.export("predictions", varied.home, variant="short-sampled")["doc_id"].to_pylist()
    for file in varied.home.variants.rglob("*.parquet"):
        assert doc_id not in duckdb.read_parquet(str(file)).df().get("doc_id", pd.Series()).tolist()
    built = ua.run(varied.home, select="evaluation_metrics").to_pylist()
    assert {(row["variant"], row["partition"]) for row in built} == {(None, "2021"), ("short", "2021")}


@pytest.mark.slow
def test_the_ui_launches_one_and_the_refresh_keeps_it(varied, monkeypatch):
    monkeypatch.setattr(automation, "SETTLING_SECONDS", 0)
    varied.home.settings_file.write_text(SETTINGS + "[variants.unused]\nsample = 30\n")
    ua.run(varied.home)
    assert not list(varied.home.variants.iterdir())
    with open_instance(varied.home) as instance:
        daemon = Daemon(varied, instance)
        daemon.execute("variants", config={"ops": {"build_variant": {"config": {"variant": "unused"}}}})
        assert {asset for _, asset in daemon.until_idle()} == {"report", "mlflow_runs"}
        before = ua.export("metrics", varied.home, variant="unused", years=[2021])
        drop_in_inbox(varied, 2021)
        daemon.execute("intake")
        daemon.until_idle()
    assert ua.export("metrics", varied.home, variant="unused", years=[2021]) != before
    assert "sample=30" in varied.home.report.read_text("utf-8") and not len(ua.run(varied.home))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda home: ua.run(home, variant="shrot"), "no variant 'shrot': there are short,"),
        (lambda home: ua.run(home, settings={"min_cited": 3}, variant="short"), "sets min_cited itself"),
        (lambda home: ua.export("metrics", home, variant="unused"), "run --variant unused"),
        (lambda home: ua.export("metrics", home, rankers=["eas"]), "no row of metrics has ranker=eas"),
        (lambda home: ua.export("vocabulary", home, protocols=["strict"]), "no column protocol"),
        (lambda home: ua.compare("short", "eas", home), "no variant .* and no ranker"),
        (lambda home: ua.compare("degree", "home/degree", home), "the same results"),
    ],
)
def test_a_wrong_name_is_refused_with_the_cause(varied, call, cause):
    with pytest.raises(ua.InputError, match=cause):
        call(varied.home)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        ("[variants.a]\nmin_citd = 2", "variant a: unknown setting 'min_citd'"),
        ("[variants.a]\nfirst_year = 2021", "cannot set first_year"),
        ('[variants."../a"]', "cannot be called"),
        ("variants = 3", "each variant is a table"),
    ],
)
def test_a_wrong_variant_is_refused_with_the_cause(store, table, cause):
    store.home.settings_file.write_text(table)
    with pytest.raises(ua.InputError, match=cause):
        ua.run(store.home, variant="a")
