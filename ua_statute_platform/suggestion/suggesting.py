"""`suggest`: from a draft's facts and citations to the articles that it is likely missing."""

import datetime
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import pyarrow as pa

from ..codes.names import find_code
from ..codes.provisions import KINDS, kind_of
from ..errors import InputError
from ..graph.articles import Article
from ..store.home import Home, HomePath
from ..store.settings import split_list
from .answering import Answer
from .knowledge import Knowledge
from .naming import day_or_today

if TYPE_CHECKING:
    from ..sources.inputs import Inputs

MAX_DRAFT_CHARACTERS = 10_000_000
SUGGESTIONS = pa.schema(
    dict.fromkeys(("code", "edition", "article", "title"), pa.string())
    | {"score": pa.float64(), "basis": pa.string(), "because": pa.list_(pa.string())}
    | dict.fromkeys(("kind", "reason", "passage", "url", "model"), pa.string())
    | {"date": pa.date32(), "synthetic": pa.bool_()}
)

Warn = Callable[[str], None]
Day = datetime.date | str | None
Names = Iterable[str] | str


@dataclass(frozen=True)
class Wanted:
    """Which suggestions are listed."""

    top: int
    codes: frozenset[str]
    kind: str | None

    @classmethod
    def of(cls, top: int = 10, codes: Names = (), kind: str | None = None) -> Self:
        if top < 1:
            raise InputError(f"top must be at least 1, not {top}")
        if kind and kind.lower() not in KINDS:
            raise InputError(f"kind is {' or '.join(KINDS)}, not {kind!r}")
        names = (name for listed in _listed(codes) for name in split_list(listed))
        known = ((code.abbreviation if (code := find_code(name)) else name).casefold() for name in names)
        return cls(top, frozenset(known), kind and kind.lower())

    def __call__(self, article: Article) -> bool:
        of_code = not self.codes or article.code.casefold() in self.codes
        return of_code and (not self.kind or kind_of(article.code, article.number) == self.kind)


def suggest(
    text: str | None = None,
    articles: Names = (),
    date: Day = None,
    *,
    top: int = 10,
    codes: Names = (),
    kind: str | None = None,
    home: HomePath = None,
    warn: Warn = warnings.warn,
) -> pa.Table:
    """Suggest articles from a draft's facts, its citations and the articles' texts, as far as the home has each.

    Args:
        text: A draft, or plain facts. Its citations are read.
        articles: Articles by name, as in `ЦК 625` or `ЦПК/2004 88`, beside the draft's or in place of one.
        date: Picks the editions, the titles and the model; by default today. Only articles in force are suggested.
        top: How many to return.
        codes: Only articles of these, as in `СК` or `Цивільний кодекс`.
        kind: Only `substantive` or `procedural` law.
        home: A home that has been run.
        warn: Is told of cited articles that are repealed or unknown, and when the words have no good match.

    Returns:
        `code`, `edition`, `article`, `title`, `score`, `basis`, `because`, `kind`, `reason`, `passage`, `url`, `model`,
        `date` and `synthetic`, best first. `basis` is the strongest evidence, and `because` holds its particulars: the
        cited articles for `citations`, ids for `similar_decisions`, and shared words for `statutes`.

    Example:
        >>> table = ua.suggest(articles=["ЦК 526", "ЦК 625"], date="2024-06-01", top=5, home="ua-statute-demo")
    """
    wanted = Wanted.of(top, codes, kind)
    answered = answer(Knowledge.of_home(Home.existing(home)), text, articles, date, wanted)
    for warning in answered.warnings:
        warn(warning)
    return pa.Table.from_pylist(answered.rows(top, wanted), SUGGESTIONS)


def suggest_many(
    drafts: "Inputs",
    date: Day = None,
    *,
    top: int = 10,
    codes: Names = (),
    kind: str | None = None,
    home: HomePath = None,
    warn: Warn = warnings.warn,
) -> pa.Table:
    """`suggest` for each draft of some files, folders or tables of `doc_id` and `text`. The rows gain `doc_id`.

    A draft's own date stands where `date` is not given.

    Example:
        >>> table = ua.suggest_many(pa.table({"doc_id": [1], "text": ["ст. 625 ЦК"]}), home="ua-statute-demo")
    """
    from .drafts import read_drafts

    wanted, knowledge, rows = Wanted.of(top, codes, kind), Knowledge.of_home(Home.existing(home)), []
    for draft in read_drafts(drafts, warn):
        answered = answer(knowledge, draft.text, (), date or draft.day, wanted)
        for warning in answered.warnings:
            warn(f"{draft.doc_id}: {warning}")
        rows += [{"doc_id": draft.doc_id, **row} for row in answered.rows(top, wanted)]
    return pa.Table.from_pylist(rows, SUGGESTIONS.insert(0, pa.field("doc_id", pa.string())))


def answer(knowledge: Knowledge, text: str | None, articles: Names, date: Day, wanted: Wanted) -> Answer:
    given = [each.encode(errors="replace").decode() for each in (text or "", *_listed(articles))]
    if not any(map(str.strip, given)):
        raise InputError("give a draft's text or some articles, as in `ua-statute suggest --article 'ЦК 625'`")
    if sum(map(len, given)) > MAX_DRAFT_CHARACTERS:
        raise InputError(f"a draft can have at most {MAX_DRAFT_CHARACTERS:,} characters")
    answered = Answer(knowledge.require_a_model(), given[0], given[1:], day_or_today(date))
    if (wanted.codes or wanted.kind) and any(answered.ranked()) and not any(answered.ranked(wanted)):
        asked = " ".join(
            filter(
                None, [wanted.kind, "article", *["of"] * bool(wanted.codes), ", ".join(sorted(wanted.codes)).upper()]
            )
        )
        answered.warnings.append(f"there are suggestions, but no {asked} among them")
    return answered


def as_json(knowledge: Knowledge, answered: Answer, wanted: Wanted) -> dict[str, Any]:
    """What `suggest --json` prints, and what a served model replies."""
    day = answered.day.isoformat()
    return {
        "suggestions": [row | {"date": day} for row in answered.rows(wanted.top, wanted)],
        "warnings": answered.warnings,
        "model": knowledge.name,
        "learnt_until": knowledge.facts.get("learnt_until"),
        "date": day,
        "synthetic": knowledge.synthetic,
    }


def _listed(names: Names) -> Sequence[str]:
    return [names] if isinstance(names, str) else list(names)
