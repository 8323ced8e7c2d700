"""`blend`: a shortlist from EASE and similar decisions, re-ranked by small networks."""
