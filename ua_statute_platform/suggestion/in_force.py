"""Whether an article can be cited on a day, by the catalogue of codes and by the texts that are held."""

from datetime import date

from ..codes.catalogue import find_named_edition
from ..codes.provisions import whole_number
from ..graph.articles import Article
from ..intake.article_texts import ArticleTexts


def why_not_in_force(article: Article, day: date, texts: ArticleTexts) -> str | None:
    """Words that can be followed by a colon and the article's name; None if it is in force, as far as is known."""
    if edition := find_named_edition(*article[:2]):
        name = f"{edition.code} of {edition.name}"
        if whole_number(article.number) > edition.highest and not texts.find(*article, day):
            return f"{name} has no such article, as it ends with {edition.highest}"
        if day < edition.start:
            return f"{name} is in force only from {edition.start}"
        if not edition.in_force(day):
            return f"{name} was repealed from {edition.end}"
        if not edition.in_force(day, article.number):
            return f"most of {edition.code} was repealed from {edition.cut_on}"
    if (last := texts.last_held(*article)) and last < day:
        return f"the texts of {article.code} after {last} no longer have it"
    return None
