"""Snippets around citations, their embeddings, and drift against its noise floor."""
