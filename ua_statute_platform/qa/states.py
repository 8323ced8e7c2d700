"""One spelling for a state's name, which the questions and the statutes write differently."""

import re
import unicodedata

_COUNTRY_PREFIX = re.compile(r"^(?:us|u s|united states) (?=virgin islands)")


def state_name(written: object) -> str:
    words = " ".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", str(written or "")).casefold()))
    if not 0 < len(words) <= 40:
        raise ValueError("is not a state's name")
    return _COUNTRY_PREFIX.sub("", words)
