"""The codes as data: names, editions, dates, article numbers."""
