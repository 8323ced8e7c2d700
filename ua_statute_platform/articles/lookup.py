"""`article`: all that is known of an article."""

import datetime
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

import pyarrow as pa

from ..codes.catalogue import CODES
from ..codes.provisions import kind_of, rada_link
from ..errors import InputError
from ..evaluation.tables import ARTICLE_METRICS, EVALUATION_METRICS
from ..graph.articles import Article, articles_of
from ..graph.tables import CITED_ARTICLES, COCITATION_MATRIX, VOCABULARY
from ..store.home import Home, HomePath
from ..store.settings import running_year
from ..store.store import Store
from ..study.settings import StudySettings
from ..study.year_flags import flagged_years
from ..suggestion.in_force import why_not_in_force
from ..suggestion.knowledge import NO_HOME, Knowledge
from ..suggestion.naming import day_or_today, listed_articles
from .history import NOT_MEASURED, Row, companions, drift_rows, yearly_rows
from .relatives import relatives

_NAMED = dict.fromkeys(("code", "edition", "article", "title"), pa.string())
_RELATIVES = pa.list_(pa.struct(_NAMED | {"score": pa.float64()}))
_YEAR = {"year": pa.int32(), "citations": pa.int64(), "share": pa.float64(), "predictions": pa.int64()}
_YEAR |= dict.fromkeys(("mrr", "ci_low", "ci_high"), pa.float64()) | {"flagged": pa.bool_()}
_DRIFT = {"status": pa.string(), "year_from": pa.int32(), "year_to": pa.int32()}
_DECISION = {"doc_id": pa.string(), "adjudication_date": pa.date32(), "cause_num": pa.string(), "passage": pa.string()}
ARTICLES = pa.schema(
    _NAMED
    | {"successors": _RELATIVES, "predecessors": _RELATIVES, "synthetic": pa.bool_()}
    | dict.fromkeys(("kind", "not_in_force", "url", "text", "protocol", "ranker"), pa.string())
    | {
        "amended": pa.list_(pa.date32()),
        "years": pa.list_(pa.struct(_YEAR)),
        "companion_years": pa.list_(pa.int32()),
        "companions": pa.list_(pa.struct(_NAMED | {"shares": pa.list_(pa.float64())})),
        "drift": pa.struct(_DRIFT | {"drift": pa.float64(), "noise_floor": pa.float64()}),
        "decisions": pa.list_(pa.struct(_DECISION)),
    }
)


def article(
    references: Iterable[str] | str,
    date: datetime.date | str | None = None,
    home: HomePath = None,
    *,
    decisions: int = 3,
) -> pa.Table:
    """Give all that is known of each article. Its lineage needs no home; the rest is as last built.

    Args:
        references: Articles by name, as in `ЦПК/2004 88` or `ст. 625 ЦК України`.
        date: Picks the edition where a name gives none, and the wording; by default today.
        home: The home's folder.
        decisions: How many of the latest citing decisions to give.

    Returns:
        A row an article, in the order asked, with its `title`, `text`, `url`, `successors`, `predecessors`, the days on
        which it was `amended`, its citations and MRR by `years`, its `companions`, its `drift`, and citing `decisions`.

    >>> article("ЦПК/2004 88")["successors"][0][0]["article"].as_py()
    '141'
    """
    if decisions < 0:
        raise InputError(f"decisions cannot be {decisions}")
    day, has_home = day_or_today(date), home is not None or Home.locate().exists
    knowledge = Knowledge.of_home(Home.existing(home)) if has_home else NO_HOME
    store, (successors, predecessors) = knowledge.store, relatives(knowledge.links)
    years = store.years(CITED_ARTICLES) if store else []
    cited = (each for year in years if store for each in articles_of(store.read(CITED_ARTICLES, year)))
    known = [each for each in {*successors, *predecessors, *cited} if each.code not in CODES]
    asked = list(listed_articles([references] if isinstance(references, str) else references, day, sorted(known)))
    if not asked:
        raise InputError("name an article, as in `ua-statute article 'ЦПК/2004 88'`")

    def named(each: Article) -> Row:
        return dict(zip(_NAMED, (*each, knowledge.title(each, day)), strict=True))

    practice = _practice(store, asked, decisions) if store and years else {}
    rows = []
    for each in asked:
        wording, own = knowledge.texts.find(*each, day), practice.get(each, {})
        rows.append(
            named(each)
            | {
                "successors": [named(other) | {"score": score} for other, score in successors[each]],
                "predecessors": [named(other) | {"score": score} for other, score in predecessors[each]],
                "synthetic": knowledge.synthetic,
                "kind": kind_of(each.code, each.number),
                "not_in_force": why_not_in_force(each, day, knowledge.texts),
                "url": rada_link(*each, day),
                "text": wording and wording.text,
                "amended": knowledge.texts.amendments(*each),
                "years": [],
                "companion_years": [],
                "decisions": [],
                "drift": {"status": NOT_MEASURED},
                **own,
                "companions": [named(other) | {"shares": shares} for other, shares in own.get("companions", ())],
            }
        )
    return pa.Table.from_pylist(rows, ARTICLES)


def _practice(store: Store, asked: Sequence[Article], decisions: int) -> dict[Article, dict[str, Any]]:
    from .citing import citing_decisions

    store.require_whole(CITED_ARTICLES, VOCABULARY, COCITATION_MATRIX, ARTICLE_METRICS)
    scored = (
        store.read_all(EVALUATION_METRICS).group_by(["protocol", "ranker"], use_threads=False).aggregate([]).to_pylist()
    )
    leading = store.home.settings().of(StudySettings).study_rankers[0]
    of_mrr: Row = min(scored, key=lambda row: (row["protocol"] != "strict", row["ranker"] != leading), default={})
    atypical = flagged_years(store) | {running_year()}
    yearly = yearly_rows(store, of_mrr.get("protocol", ""), of_mrr.get("ranker", ""), set(asked))
    company, drift = companions(store, yearly, atypical), drift_rows(store)
    return {
        each: {
            **of_mrr,
            "years": [row | {"flagged": row["year"] in atypical} for row in years],
            "companion_years": company[each].years,
            "companions": company[each].shares,
            "drift": drift[each],
            "decisions": list(islice(citing_decisions(store, each, [row["year"] for row in years]), decisions)),
        }
        for each, years in yearly.items()
    }
