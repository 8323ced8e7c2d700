"""A seeded generator of synthetic decisions with known citations."""
