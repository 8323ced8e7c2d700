"""Text to citations: find, parse, resolve."""
