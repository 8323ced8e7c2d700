"""Finding what the features declare, so that the store needs no list of them."""

from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def declared_in_features(module: str) -> Iterator[object]:
    """Every top-level value of each feature's module of that name: `settings` or `tables`."""
    for file in sorted(_PACKAGE.glob(f"*/{module}.py")):
        yield from vars(import_module(f"..{file.parent.name}.{module}", __package__)).values()
