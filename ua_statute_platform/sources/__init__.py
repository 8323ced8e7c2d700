"""Readers and downloaders of outside files."""
