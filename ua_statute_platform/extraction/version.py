"""What decides the extractor's results, so that a change to any of it redoes the citations."""

import hashlib
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
_SOURCES = sorted(
    path
    for folder in ("codes", "extraction")
    for path in (_PACKAGE / folder).iterdir()
    if path.suffix in {".py", ".toml", ".tsv"}
)

# A hash of the source, since a number raised by hand is sooner or later forgotten.
EXTRACTOR_VERSION = hashlib.sha256("".join(path.read_text("utf-8") for path in _SOURCES).encode()).hexdigest()[:12]
