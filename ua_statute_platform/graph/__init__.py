"""Snapshots and co-citation counts."""
