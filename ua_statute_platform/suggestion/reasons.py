"""Why an article is suggested, in words, and which of its passages speaks to the draft."""

import re
from collections.abc import Sequence

from ..text.languages import STEM_LETTERS
from .evidence import CITATIONS, PRACTICE

LONGEST_PASSAGE = 400
READ_CHARACTERS = 8000
SHOWN = 3
_WORD = re.compile(r"[^\W\d_](?:[^\W\d_]|['’ʼ]){3,}")


def draft_words(text: str) -> dict[str, str]:
    """The draft's longer words by their first letters."""
    return {word[:STEM_LETTERS]: word for word in _WORD.findall(text.lower())}


def matching_passage(title: str, text: str, words: dict[str, str]) -> tuple[str, list[str]]:
    """The paragraph that shares most with the draft, else the first; and the shared words, the title's first."""

    def shared(passage: str) -> list[str]:
        stems = dict.fromkeys(word[:STEM_LETTERS] for word in _WORD.findall(passage.lower()))
        return sorted((words[stem] for stem in stems if stem in words), key=len, reverse=True)

    paragraphs = [each.strip() for each in re.split(r"(?<![-:–])\n", text[:READ_CHARACTERS]) if each.strip()] or [""]
    best = (
        max(paragraphs, key=lambda each: sum(map(len, shared(each))) / (len(each) + 200) ** 0.5)
        if words
        else paragraphs[0]
    )
    passage = " ".join(best.split())
    cut = passage if len(passage) <= LONGEST_PASSAGE else f"{passage[:LONGEST_PASSAGE].rsplit(' ', 1)[0]}…"
    return cut, list(dict.fromkeys([*shared(title), *shared(best)]))[:SHOWN]


def in_words(basis: str, because: Sequence[str], of_citations: bool) -> str:
    """`of_citations` says that the texts were matched with those of the cited articles, not with the draft."""
    if basis == CITATIONS:
        return f"Courts cite it together with {', '.join(because)}."
    if basis == PRACTICE:
        return "Courts cite it in decisions that are worded like the draft."
    if of_citations:
        return f"Its text is like that of {', '.join(because)}."
    if because:
        return f"Its text matches the draft, and has words like {', '.join(f'«{word}»' for word in because)}."
    return "Its subject is close to the draft's, though its words differ."
