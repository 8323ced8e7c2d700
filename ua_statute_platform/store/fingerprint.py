"""Short, stable digests of plain values."""

import hashlib
import json
from typing import Any


def fingerprint(*values: Any) -> str:
    text = json.dumps(values, sort_keys=True, default=str)
    return hashlib.blake2b(text.encode(), digest_size=8).hexdigest()
