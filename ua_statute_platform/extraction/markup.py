"""What other converters leave in a text: RTF's and HTML's codes, and words broken at the end of a line."""

import re

from ..codes.spelling import fold

# Each pattern starts with its sign, so that it is searched for as a literal, and only in a text that has the sign.
_MARKUP = {
    ord(sign): re.compile(re.escape(sign) + f"(?:(?P<hyphen>{hyphen})|(?P<soft>{soft})|{blank})")
    for sign, hyphen, soft, blank in (
        ("\\", "_|e[nm]dash", "-", r"[~ ]|u160 ?\??|'a0|(?:par|line|tab|[nrt]|[bi]0?)(?![a-z])"),
        ("&", "(?:[nm]dash|#82(?:09|11|12));", "shy;", "(?:nbsp|#160|#x[aA]0|thinsp);"),
        ("<", "(?!)", "(?!)", r"/?(?:[abiup]|br|em|strong|span|font|div)\b[^<>]{0,200}>"),
        ("*", "(?!)", "(?!)", r"\*"),
        ("-", "(?!)", r"(?<=[а-яіїєґ]-)\s{1,4}(?=[а-яіїєґ])", "(?!)"),
    )
}


def cleaned_and_folded(text: str) -> tuple[str, bytes]:
    """The text with blanks for its markup, so that offsets into it still hold, and that text folded."""
    folded, cleaned = fold(text), text
    for sign, markup in _MARKUP.items():
        if sign in folded:
            cleaned = markup.sub(_blanked, cleaned)
    return cleaned, folded if cleaned is text else fold(cleaned)


def _blanked(markup: re.Match[str]) -> str:
    return ("-" * bool(markup["hyphen"])).ljust(len(markup[0]), "\xad" if markup["soft"] else " ")
