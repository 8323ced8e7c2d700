"""The keys under which the study's parts are kept."""

from ..evaluation.protocols import STRICT
from ..evaluation.running import scored_decisions
from ..graph.graph import Graph
from ..ranking.catalogue import is_users
from ..store.fingerprint import fingerprint
from ..store.parts import array_digest
from .settings import StudySettings


def decisions_key(decisions: Graph, settings: StudySettings) -> str:
    """All that the study's rankers read of these decisions. Ours read no name, so two identities can share a part."""
    key: list[object] = [array_digest(decisions.starts, decisions.cited, decisions.cases), len(decisions.articles)]
    if any(map(is_users, settings.study_rankers)):
        rest = array_digest(decisions.dates.view("i8"), decisions.justice_kinds)
        key += [decisions.articles, decisions.ids.to_pylist(), rest]
    return fingerprint(key, settings.study_rankers)


def snapshot_key(snapshot: Graph, settings: StudySettings) -> str:
    """The same for a run of `strict` on a snapshot, which also depends on what is scored."""
    return fingerprint(decisions_key(snapshot, settings), array_digest(scored_decisions(snapshot, STRICT, settings)))
