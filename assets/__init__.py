"""The Dagster assets."""
