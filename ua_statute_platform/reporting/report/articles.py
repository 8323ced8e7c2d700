"""The data behind the search of articles and each article's page. It holds nothing of any one decision."""

from collections.abc import Iterable
from datetime import date
from heapq import nlargest
from typing import Any

from ...articles.history import NOT_MEASURED, Row, companions, drift_rows, yearly_rows
from ...articles.relatives import relatives
from ...codes.catalogue import CODES
from ...codes.provisions import rada_page
from ...graph.articles import Article
from ...intake.article_texts import ArticleTexts
from ...lineage.identity import stored_links, with_shipped_links
from ...suggestion.in_force import why_not_in_force
from .results import Results

MOST_ARTICLES = 10_000
LONGEST_TITLE = 200


def article_pages(results: Results) -> dict[str, Any]:
    """`articles.js` names the fields. Shares and scores are in thousandths, which keeps the page small."""
    store, today = results.store, date.today()
    yearly = yearly_rows(store, results.protocol, results.ranker)
    shown = nlargest(MOST_ARTICLES, sorted(yearly), lambda each: sum(row["citations"] for row in yearly[each]))
    company, drift, texts = (
        companions(store, shown, results.excluded_years),
        drift_rows(store),
        ArticleTexts.stored(store),
    )
    successors, predecessors = relatives(with_shipped_links(stored_links(store), results.caveats.synthetic))
    places = {article: place for place, article in enumerate(shown)}

    def title(article: Article, day: date = today) -> str:
        found = texts.find(*article, day)
        return found.title[:LONGEST_TITLE] + "…" * (len(found.title) > LONGEST_TITLE) if found else ""

    def linked(others: Iterable[tuple[Article, Any]]) -> list[list[Any]]:
        """An article that has no page goes by its name."""
        return [[places.get(other, f"{other} {title(other)}".strip()), figures] for other, figures in others]

    def page(article: Article) -> list[Any]:
        measured = drift[article]
        return [
            *article,
            title(article, date(yearly[article][-1]["year"], 7, 1)),
            [figure for row in yearly[article] for figure in _year(row)],
            list(map(str, texts.amendments(*article))),
            why_not_in_force(article, today, texts) or "",
            linked((other, _thousandths(score)) for other, score in predecessors[article]),
            linked((other, _thousandths(score)) for other, score in successors[article]),
            company[article].years,
            linked((other, list(map(_thousandths, shares))) for other, shares in company[article].shares),
            [measured["status"], *([] if measured["status"] == NOT_MEASURED else _drift(measured))],
        ]

    codes = dict.fromkeys([*(article.code for article in shown), *(CODES if shown[0].code in CODES else ())])
    return {
        "total": len(yearly),
        "years": [results.span[0], results.span[-1]],
        "atypical": results.excluded_years,
        "codes": [[code, *_names(code)] for code in codes],
        "rada": {
            f"{code}/{edition}": rada_page(code, edition, today)
            for code, edition in sorted({each[:2] for each in shown})
        },
        "articles": list(map(page, shown)),
    }


def _year(row: Row) -> list[int]:
    scores = (_thousandths(row[name]) for name in ("mrr", "ci_low", "ci_high"))
    return [row["year"], row["citations"], row["predictions"] or 0, *scores]


def _drift(row: Row) -> list[int]:
    return [row["year_from"], row["year_to"], _thousandths(row["drift"]), _thousandths(row["noise_floor"])]


def _thousandths(share: float | None) -> int:
    return round(1000 * (share or 0))


def _names(code: str) -> tuple[list[str], list[str]]:
    """Its names, the English first, and its other abbreviations."""
    if code not in CODES:
        return [], []
    known = CODES[code]
    return [known.english, known.name, known.genitive], [each.replace("_", "") for each in known.abbreviations]
