"""The pipeline. The assets of this package's modules are the only list of what is built, and from what.

A feature's package loads its functions on first use, so that reading the graph imports no heavy library.
"""
