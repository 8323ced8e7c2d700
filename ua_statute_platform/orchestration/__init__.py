"""Dagster: partitions, resources, jobs and the schedule."""
