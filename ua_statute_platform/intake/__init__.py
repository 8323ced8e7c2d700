"""Decisions as they arrive: batches, versions of an id, withdrawals."""
