"""Bytes to text, for every file that is read: UTF-8, UTF-16 or Windows-1251."""

from ..errors import InputError
from ..extraction.readability import is_misdecoded

SAMPLE_BYTES = 1 << 20
_ENCODINGS = ["utf-8", "utf-16", "cp1251"]


def encoding_of(data: bytes) -> str:
    """The encoding of a file that starts with these bytes. Where none fits it is UTF-8, which then names the byte."""
    import chardet

    sample = data[:SAMPLE_BYTES]
    found = chardet.detect(
        sample, include_encodings=_ENCODINGS, max_bytes=SAMPLE_BYTES, compat_names=False, no_match_encoding=None
    )["encoding"]
    # Windows-1251 fits nearly any bytes, those of damaged UTF-8 included.
    return "utf-8" if not found or (found == "cp1251" and is_misdecoded(sample.decode(found, "replace"))) else found


def decode(data: bytes) -> str:
    """The text of a whole file. Raises InputError, naming the first byte that is no part of a letter."""
    try:
        return data.decode(encoding_of(data)).removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        raise InputError(
            f"is damaged, or not text in UTF-8, UTF-16 or Windows-1251: byte {error.start + 1:,} is no part of a letter"
        ) from error
