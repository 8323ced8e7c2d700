"""A yearly statute-retrieval benchmark from Ukraine's open court decisions.

The public functions are listed in `__init__.pyi`. Each is imported on first use, so that the package loads at once.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
