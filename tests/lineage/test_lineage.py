import json
from dataclasses import replace
from datetime import date

import pyarrow as pa
import pyarrow.compute as pc
import pytest

import ua_statute_platform as ua
from benchmarks.company import planted
from benchmarks.lineage import aligned, first_choices, labelled_halves, real_wordings
from tests.driving import build, ua_statute
from ua_statute_platform.codes.lineage import Link, shipped_links
from ua_statute_platform.graph.articles import Article
from ua_statute_platform.lineage.identity import Lineage

REFORMED = ua.SyntheticCorpus.plain(renumberings=True, years=range(2015, 2021), decisions=1200, articles=150)


def cliffs(home, year=2018):
    return {
        row["identity"]: row["kept"] for row in ua.export("staleness_cliffs", home).to_pylist() if row["year"] == year
    }


def bases(home):
    return set(ua.export("article_lineage", home)["basis"].to_pylist())


def test_the_shipped_table_is_what_the_aligner_gives_and_is_mostly_right(reference_data):
    folder = reference_data / "statutes"
    links = list(aligned(real_wordings(folder)))
    assert len(set(links) ^ set(shipped_links())) < 0.01 * len(links)  # a score may round the other way
    assert sum(right for half in labelled_halves(folder).values() for right, _ in first_choices(links, half)) >= 90


def test_company_finds_planted_successors_and_mends_the_cliff():
    often, right, kept = planted(replace(REFORMED, seed=0))
    assert right >= 0.9 * often > 20
    assert kept["edition"] < 0.9 and kept["lineage"] > 0.95


def test_a_successor_is_followed_across_the_reforms_so_far_if_it_is_sure():
    links = [
        Link("ЦПК", "1963", "75", "ЦПК", "2004", "88", 0.9),
        Link("ЦПК", "1963", "76", "ЦПК", "2004", "88", 0.6),
        Link("ЦПК", "1963", "77", "ЦПК", "2004", "89", 0.4),
        Link("ЦПК", "2004", "88", "ЦПК", "2017", "141", 0.9),
    ]

    def latest(**options):
        return [Lineage.of(links, **options).latest(Article(*link[:3])).number for link in links]

    assert latest() == ["141", "141", "77", "141"]
    assert latest(day=date(2017, 12, 14)) == ["88", "88", "77", "88"]
    assert latest(one_to_one=True) == ["141", "76", "77", "141"]


def test_a_synthetic_home_is_aligned_by_company_then_by_its_texts_and_the_report_says_what_that_mends(store):
    home, settings = store.home, {"min_citations": 5, "rankers": ["adamic_adar_candidate"], "protocols": ["strict"]}
    ua.ingest(ua.synthetic_edges(REFORMED), home)
    build(store, "staleness", **settings)
    assert bases(home) == {"company"} and cliffs(home)["lineage"] > 0.95 > 0.9 > cliffs(home)["edition"]

    ua.ingest(ua.synthetic_statutes(REFORMED), home)
    ua.run(home, select="staleness,decay_trends,report", settings=settings)
    assert bases(home) == {"texts"} and cliffs(home)["lineage"] > 0.95
    assert "Renumbering alone is" in home.report.read_text()
    kept = ua.export("fixed_coverage", home).to_pandas().groupby("protocol")["coverage"].min()
    assert kept["strict-fixed-lineage"] > kept["strict-fixed"] + 0.2
    assert ua.export("decay_parts", home).filter(pc.field("part") == "numbering")["idle"].to_pylist() == [None]
    assert ua.article("ЦПК 1", home=home)["synthetic"].to_pylist() == [True]


def test_another_countrys_code_is_aligned_across_the_day_that_is_set(store):
    edges = pa.concat_tables(ua.synthetic_edges(REFORMED))
    foreign = edges.select(["decision_id", "date", "article", "cause_num"])
    ua.ingest(foreign.append_column("code", pc.binary_join_element_wise("Act", edges["code"], " ")), store.home)
    build(
        store, "staleness", min_citations=5, renumberings=[f"Act {code}=2017-12-15" for code in ("ЦПК", "ГПК", "КАС")]
    )
    assert cliffs(store.home)["lineage"] > 0.95 > 0.9 > cliffs(store.home)["edition"]
    with pytest.raises(ua.InputError, match="no decision cites a code of that name"):
        build(store, "article_lineage", renumberings=["Nothing=2017-12-15"])


def test_the_command_needs_no_home(tmp_path):
    done = ua_statute("article", "ЦПК/2004 88", "ст. 141 ЦПК", "ЗК 1", "--json", cwd=tmp_path)
    old, new, _ = map(json.loads, done.stdout.splitlines())
    assert (old["successors"][0]["article"], new["predecessors"][0]["article"], new["successors"]) == ("141", "88", [])
    assert "ЦПК/2017 141" in ua_statute("article", "ЦПК 88", "--date", "2010-01-01", cwd=tmp_path).stdout
    assert not list(tmp_path.iterdir())
    with pytest.raises(ua.InputError, match="holds no data"):
        ua.article("ЦК 1", home=tmp_path / "typo")


def test_a_real_home_uses_the_shipped_table_and_suggest_reads_an_old_template_by_it(store):
    cited = {2016: (88, 213, 215), 2024: (141, 263, 265)}
    edges = [
        {"decision_id": f"{year}-{copy}", "year": year, "code": "ЦПК", "article": str(number)}
        for year, numbers in cited.items()
        for copy in range(30)
        for number in (numbers if copy % 2 else (1, 2, 3))
    ]
    ua.ingest(pa.Table.from_pylist(edges), store.home)
    ua.ingest(
        pa.table({"code": ["ЦПК"], "edition": ["2024-01-01"], "article": ["141"], "title": ["Витрати"], "text": ["…"]}),
        store.home,
    )
    build(store, "suggestion_model", "article_lineage")
    assert bases(store.home) == {"shipped"}
    assert ua.article("ЦПК/2004 88", home=store.home)["successors"][0][0]["title"].as_py() == "Витрати"
    told = []
    found = ua.suggest("ст. 88, 213 ЦПК в редакції до 15.12.2017", date="2024-06-01", home=store.home, warn=told.append)
    assert found["article"].to_pylist() == ["265"]
    assert told == [
        "repealed articles are read as their successors: ЦПК/2004 88 as ЦПК/2017 141, ЦПК/2004 213 as ЦПК/2017 263"
    ]
