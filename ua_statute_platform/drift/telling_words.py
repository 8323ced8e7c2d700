"""The words that tell an article's snippets in one year from those in another."""

from collections import Counter
from collections.abc import Sequence

from ..text.ukrainian import lemmas

WORDS = 5
FEWEST_SNIPPETS = 4
"""Each is from another case, so no word of one decision alone, such as a name, is ever stored."""
LEAST_GAP = 0.25


def telling_words(own: Sequence[str], other: Sequence[str]) -> str:
    """The dictionary forms whose share of these snippets most exceeds their share of the others."""
    ours, theirs = (Counter(word for snippet in snippets for word in set(lemmas(snippet))) for snippets in (own, other))
    common = (word for word, count in ours.items() if count >= FEWEST_SNIPPETS)
    gaps = {word: ours[word] / len(own) - theirs[word] / len(other) for word in common}
    ranked = sorted((word for word in gaps if gaps[word] >= LEAST_GAP), key=lambda word: (-gaps[word], word))
    return ", ".join(ranked[:WORDS])
