"""`suggest`: the articles that a draft is likely missing, from a stored model."""
