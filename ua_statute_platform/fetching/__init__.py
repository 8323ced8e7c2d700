"""Downloading from the official sources, politely, and handing what arrives to intake."""
