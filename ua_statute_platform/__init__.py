"""A yearly statute-retrieval benchmark from Ukraine's open court decisions."""
