"""The tables and figures of a paper: LaTeX, Markdown and PDF."""
