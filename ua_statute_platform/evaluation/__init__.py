"""Protocols, the rank kernel and metrics."""
