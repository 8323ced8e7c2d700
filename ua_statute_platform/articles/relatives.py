"""What came before an article, and what took its place."""

from collections import defaultdict
from collections.abc import Iterable

from ..codes.lineage import Link
from ..graph.articles import Article

Relatives = dict[Article, list[tuple[Article, float]]]


def relatives(links: Iterable[Link]) -> tuple[Relatives, Relatives]:
    """Each article's successors, and its predecessors, with their scores, the best first."""
    successors: Relatives = defaultdict(list)
    predecessors: Relatives = defaultdict(list)
    for link in sorted(links, key=lambda link: -link.score):
        old, new = Article(*link[:3]), Article(*link[3:6])
        successors[old].append((new, link.score))
        predecessors[new].append((old, link.score))
    return successors, predecessors
