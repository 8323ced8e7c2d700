from .incremental_extraction import extract_year as extract_year
from .migration import migrate as migrate
from .wordings import wording_spans as wording_spans
from .yearly import decision_rows as decision_rows
from .yearly import describe_citations as describe_citations
from .yearly import describe_decisions as describe_decisions
