"""Question-to-statute retrieval: Housing Statute QA."""
