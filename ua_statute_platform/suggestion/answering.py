"""One draft's answer: its citations are read, all the evidence is weighed, and the best articles are explained."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np

from ..codes.catalogue import CODES, CONSTITUTION
from ..codes.provisions import kind_of, rada_link
from ..errors import InputError
from ..extraction.masking import mask_citations
from ..graph.articles import Article, positions
from ..lineage.identity import Lineage
from .evidence import CITATIONS, PRACTICE, STATUTES, Floats, by_citations, by_practice, by_statutes, candidates
from .in_force import why_not_in_force
from .knowledge import Knowledge
from .naming import articles_in_text, listed_articles
from .reasons import SHOWN, draft_words, in_words, matching_passage

LEAST_REASON = 0.1
"""A cited article speaks for a suggestion if it gives this share of the strongest vote."""
LEAST_SCORE = 1e-6
NAMES_PER_WARNING = 10
FILLER_WORDS, ASIDE_WORDS = 2, 5
"""Beside citations, so few words are no facts, as in «Відповідно до»; and a few more may go unmatched unremarked."""
NO_GOOD_MATCH = "no good match: the draft's words are like no article's, and like no decision's"


class Answer:
    """Every candidate in order. `rows` explains as many as are asked for."""

    def __init__(self, knowledge: Knowledge, text: str, lists: Sequence[str], day: date) -> None:
        self.warnings: list[str] = []
        self.day, self._knowledge, self._model = day, knowledge, knowledge.citations(day.year)
        self.cited = self._read_citations(text, lists)
        self._voters = [each for each in self.cited if self._model and each in self._model.places]
        self._votes = self._model.votes(self._voters) if self._model and self._voters else None
        self._facts = mask_citations(text)
        self._fact_words = sum(any(map(str.isalpha, each)) for each in self._facts.split(maxsplit=100))
        self._like: list[Article] = []
        self._evidence = self._from_facts()
        self._words = draft_words(self._facts) if self._evidence else {}
        if not self._evidence and self._votes is None:
            self._evidence = self._from_cited_texts()
        self._articles, self._scores = self._scored()

    def ranked(self, wanted: Callable[[Article], bool] = lambda article: True) -> Iterator[tuple[int, Article]]:
        """The articles in force that the draft lacks, best first, each with its place among the candidates."""
        order = np.argsort(-self._scores, kind="stable")[: np.isfinite(self._scores).sum()]
        cited = set(self.cited)
        for place in order.tolist():
            if wanted(article := self._articles[place]) and article not in cited and not self._why_not(article):
                yield place, article

    def rows(self, top: int, wanted: Callable[[Article], bool]) -> list[dict[str, Any]]:
        return [self._row(*found) for found in islice(self.ranked(wanted), top)]

    def _read_citations(self, text: str, lists: Sequence[str]) -> list[Article]:
        known = [*(self._model.articles if self._model else ()), *self._knowledge.texts.keys] if lists else []
        unreadable: list[str] = []
        listed = list(
            listed_articles(
                lists, self.day, [Article(*each) for each in known if each[0] not in CODES], unreadable.append
            )
        )
        if unreadable and not listed and not text.strip():
            raise InputError(unreadable[0])
        self.warnings += unreadable[:NAMES_PER_WARNING]
        cited = list(dict.fromkeys([*articles_in_text(text, self.day), *listed]))
        if repealed := [article for article in cited if self._why_not(article)]:
            lineage = Lineage.of(self._knowledge.links, self.day)
            successors = {old: new for old in repealed if not self._why_not(new := lineage.latest(old))}
            if read := [f"{old} as {new}" for old, new in successors.items()]:
                self.warnings.append(f"repealed articles are read as their successors: {_names(read)}")
            cited = list(dict.fromkeys(successors.get(article, article) for article in cited))
        doubts: dict[str, list[Article]] = {}
        for article in cited:
            if doubt := self._why_not(article) or self._why_unknown(article, article in listed):
                doubts.setdefault(doubt, []).append(article)
        self.warnings += (f"{doubt}: {_names(articles)}" for doubt, articles in doubts.items())
        return cited

    def _why_not(self, article: Article) -> str | None:
        return why_not_in_force(article, self.day, self._knowledge.texts)

    def _why_unknown(self, article: Article, listed: bool) -> str | None:
        model = self._model
        if article.code == CONSTITUTION or (
            article in model.places if model else self._knowledge.texts.find(*article, self.day)
        ):
            return None
        if article.code not in CODES and not (model and any(each.code == article.code for each in model.articles)):
            return "the model knows no article of this act (see the setting include_laws)" if listed else None
        return f"too rarely cited for the model of {model.year} to know" if model else "the model has no text of it"

    def _from_facts(self) -> dict[str, Floats]:
        """What the draft's own words say, by each part of the model that finds a good match for them."""
        if not self._facts.strip() or (self.cited and self._fact_words <= FILLER_WORDS):
            return {}
        statutes, practice, found = self._knowledge.statutes(), self._knowledge.practice(), dict[str, Floats]()
        if statutes:
            try:
                match = statutes.match(self._facts, self._knowledge.encoder)
            except InputError as error:
                self.warnings.append(f"the draft is matched by its words alone: {error}")
                match = statutes.match(self._facts, None)
            found |= {STATUTES: by_statutes(match)} if match.is_good else {}
        # A whole body of law that finds the text to be about something else has the last word.
        dismissed = statutes and statutes.is_broad and not found
        if practice and not dismissed and (likeness := practice.likeness(self._facts)) is not None:
            found[PRACTICE] = by_practice(likeness, self._votes is not None)
        if not found and (not self.cited or self._fact_words > ASIDE_WORDS):
            nothing = "the draft's words are not used: there are no statute texts, and no model of similar decisions"
            self.warnings.append(NO_GOOD_MATCH if statutes or practice else nothing)
        return found

    def _from_cited_texts(self) -> dict[str, Floats]:
        if not self.cited or not (statutes := self._knowledge.statutes()):
            return {}
        places = positions(self.cited, statutes.postings.articles)
        self._like = [article for article, place in zip(self.cited, places, strict=True) if place >= 0]
        return {STATUTES: by_statutes(statutes.like(places[places >= 0].tolist()))} if self._like else {}

    def _scored(self) -> tuple[Sequence[Article], Floats]:
        knowledge, model = self._knowledge, self._model
        votes = None if self._votes is None else self._votes.sum(axis=0)
        if not self._evidence:
            if model is None or votes is None:
                return [], np.empty(0)
            return model.articles, np.where(votes > LEAST_SCORE, votes, -np.inf)
        decisions = knowledge.facts.get("decisions", {}).get(str(model.year), 0) if model else 0
        known = candidates(
            model, knowledge.practice(), knowledge.statutes(), np.inf if knowledge.synthetic else decisions
        )
        self._evidence |= {} if votes is None else {CITATIONS: by_citations(votes)}
        self._evidence = {basis: known.spread(basis, values) for basis, values in self._evidence.items()}
        evidence = np.array(list(self._evidence.values()))
        return known.articles, np.where(evidence.max(axis=0) > 0, evidence.sum(axis=0) + known.prior, -np.inf)

    def _row(self, place: int, article: Article) -> dict[str, Any]:
        wording = self._knowledge.texts.find(*article, self.day)
        passage, shared = matching_passage(wording.title, wording.text, self._words) if wording else (None, [])
        strengths = {basis: values[place] for basis, values in self._evidence.items()} or {CITATIONS: 1}
        bases = [
            basis
            for basis in sorted(strengths, key=lambda basis: -strengths[basis])
            if strengths[basis] >= min(1, max(strengths.values()))
        ]
        because = {basis: self._because(basis, article, shared) for basis in bases}
        return {
            "code": article.code,
            "edition": article.edition,
            "article": article.number,
            "title": wording and (wording.title or None),
            "score": float(self._scores[place]),
            "basis": bases[0],
            "because": because[bases[0]],
            "kind": kind_of(article.code, article.number),
            "reason": " ".join(in_words(basis, own, bool(self._like)) for basis, own in because.items()),
            "passage": passage,
            "url": rada_link(*article, self.day),
            "model": self._knowledge.name,
            "date": self.day,
            "synthetic": self._knowledge.synthetic,
        }

    @cached_property
    def _examples(self) -> dict[Article, list[str]]:
        return self._knowledge.examples(self._facts)

    def _because(self, basis: str, article: Article, shared_words: list[str]) -> list[str]:
        if basis == STATUTES:
            return list(map(str, self._like[:SHOWN])) or shared_words
        if basis == PRACTICE:
            return self._examples.get(article, [])[:SHOWN]
        assert self._model and self._votes is not None
        own = self._votes[:, self._model.places[article]]
        strongest = np.argsort(-own, kind="stable")[:SHOWN]
        return [str(self._voters[voter]) for voter in strongest if own[voter] >= LEAST_REASON * own.max()]


def _names(articles: Sequence[Article | str]) -> str:
    rest = len(articles) - NAMES_PER_WARNING
    return ", ".join(map(str, articles[:NAMES_PER_WARNING])) + (f" and {rest} more" if rest > 0 else "")
