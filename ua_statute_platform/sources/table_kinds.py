"""What a table holds, told from its columns, and what it lacks when it holds nothing that is read."""

import re
from collections.abc import Collection
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from .chunks import Chunk
from .columns import ARTICLE_NAMES, CODE_NAMES, DATE_NAMES, ID_NAMES, OTHER_TEXT_NAMES, TEXT_NAMES, column_name
from .withdrawals import HOW_TO_WITHDRAW, unread_names

TableKind = Literal["decisions", "edges", "statutes"]

_EXPECTED = "decisions have doc_id, adjudication_date and text; an edge list has decision_id, date, code and article"
_NAMED_AS_TEXT = re.compile(rf"(?:.*_)?(?:texts?|html|{'|'.join(OTHER_TEXT_NAMES)})(?:_рішення)?")
_NAMED_AS_CATEGORY = re.compile("categor|катег")
_PROSE = r"(?i)(?:^|\PL)(?:ст\.|стат[ть]\pL*)\s*\d|(?-i:\pL\S* \S+ \p{Ll}{3,}[.!?](?:\s|$))"
"""A citation, or the end of a sentence."""
_LONGEST_LABEL, _LONGEST_CATEGORY = 300, 1000
_NESTED_SAMPLE = 100
_MOST_NAMED = 12


def table_kind(chunk: Chunk) -> TableKind | None:
    columns = set(chunk.rows.column_names)
    has_id, has_date, has_text, has_code, has_article = (
        not columns.isdisjoint(names) for names in (ID_NAMES, DATE_NAMES, TEXT_NAMES, CODE_NAMES, ARTICLE_NAMES)
    )
    if {"code", "article", "text"} <= columns and columns.isdisjoint({"doc_id", "decision_id"}):
        return "statutes"
    # An edge list may quote the words of each citation.
    if has_text and ("doc_id" in columns or not (has_code and has_article)):
        return "decisions" if has_id else None
    if has_code or has_article:
        return "edges" if has_id and has_code and has_article else None
    is_listing = "doc_id" in columns and (has_date or "status" in columns)
    is_withdrawal_list = has_id and "status" in columns and not has_date and not unread_names(chunk)
    return "decisions" if is_listing or is_withdrawal_list else None


def dropped_texts(chunk: Chunk) -> str | None:
    """Why a table that would pass for a listing must be refused: a column that is not read holds its texts."""
    lack = "no column text" if set(chunk.rows.column_names).isdisjoint(TEXT_NAMES) else "rows with no text"
    for name, values in chunk.unread.items():
        if values is not None and _holds_texts(name, values):
            return (
                f"{chunk.file} has {lack}, but {name} seems to hold the texts: give {_option('text', name)}\n"
                "(if it holds something else, give --column text=)"
            )
    return None


def missing_columns(chunk: Chunk) -> str:
    """Why a table is of no kind, with the option that would mend it."""
    columns = set(chunk.rows.column_names)
    needed = {"doc_id": ID_NAMES, "text": TEXT_NAMES}
    if not columns.isdisjoint(CODE_NAMES + ARTICLE_NAMES):
        ids = {} if "text" in columns or not columns.isdisjoint({"title", "valid_from"}) else {"decision_id": ID_NAMES}
        needed = {**ids, "code": CODE_NAMES, "article": ARTICLE_NAMES} | ({} if ids else {"text": ("text",)})
    missing = [name for name, spellings in needed.items() if columns.isdisjoint(spellings)] or ["doc_id"]
    texts = (name for name, values in chunk.unread.items() if values is not None and _holds_texts(name, values))
    options = (_option(name, next(texts, "NAME") if name == "text" else "NAME") for name in missing)
    return (
        f"{chunk.file} has no column {' or '.join(missing)}{_among([*chunk.rows.column_names, *chunk.unread])}: "
        f"name yours with {' '.join(options)}\n({_EXPECTED}{f'; {HOW_TO_WITHDRAW}' if 'status' in columns else ''})"
    )


def _holds_texts(name: str, values: pa.Array | pa.ChunkedArray) -> bool:
    if values.null_count == len(values):
        return False
    if _NAMED_AS_TEXT.fullmatch(column_name(name)):
        return True
    try:
        texts = values.cast(pa.large_string())
    except pa.ArrowException:
        texts = pa.array(map(str, values.drop_null()[:_NESTED_SAMPLE].to_pylist()), pa.string())
    longest = pc.max(pc.utf8_length(texts)).as_py() or 0
    # The register's categories are long, and cite articles.
    if _NAMED_AS_CATEGORY.search(name.lower()):
        return longest > _LONGEST_CATEGORY
    return longest > _LONGEST_LABEL or bool(pc.any(pc.match_substring_regex(texts, _PROSE)).as_py())


def _option(name: str, theirs: str) -> str:
    return f"--column {name}={theirs}" if re.fullmatch(r"[\w.-]+", theirs) else f'--column "{name}={theirs}"'


def _among(names: Collection[str]) -> str:
    shown = [name[:40] for name in names if name.isprintable()][:_MOST_NAMED]
    return f" (it has {', '.join(shown)}{', ...' if len(names) > len(shown) else ''})" if shown else ""
