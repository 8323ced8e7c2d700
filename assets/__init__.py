"""The Dagster assets. Each wraps one stage of the library, which says what it reads and writes."""

from . import decisions, graph, housing, results, study, text

ASSETS = [asset for group in (decisions, graph, study, text, housing, results) for asset in group.ASSETS]
