"""The report's figures for Dagster's metadata."""

import base64
from pathlib import PurePosixPath

from ..store.home import Home
from ..store.receipts import Receipt


def figures_as_markdown(home: Home, receipt: Receipt) -> dict[str, str]:
    """The figures that a receipt lists, by name, each as an image that needs no file."""
    files = [file for file in map(PurePosixPath, receipt.files) if file.match("figures/*.svg")]
    encoded = {file.stem: base64.b64encode((home.root / file).read_bytes()).decode() for file in files}
    return {name: f"![{name}](data:image/svg+xml;base64,{image})" for name, image in encoded.items()}
