"""All that is known of one article, for the command `article` and for the report's pages."""
