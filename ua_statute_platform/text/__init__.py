"""Text retrieval shared by both benchmarks: tokens, BM25, embeddings."""
