"""A synthetic corpus as Arrow batches and Parquet files, in the shapes that `ingest` takes."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..codes.catalogue import CODES, article_order
from ..progress import progress
from ..store.files import write_parquet
from .corpus import Corpus
from .law import Law
from .practice import Block, Practice
from .prose import Writer, draw_matters


def decisions(corpus: Corpus, years: Iterable[int] | None = None) -> Iterator[pa.Table]:
    """The decisions with their texts, of all years or of some, a few thousand at a time."""
    law = Law(corpus)
    practice = Practice(corpus, law)
    for year in corpus.years if years is None else years:
        writer = Writer(corpus, law, practice.reworded, year)
        for block in practice.blocks(year):
            cases = _case_numbers(block)
            yield pa.table(
                {
                    "doc_id": block.doc_id,
                    "adjudication_date": block.adjudicated,
                    "receipt_date": block.received,
                    "cause_num": cases,
                    "justice_kind": block.justice_kind.astype(np.int8),
                    "text": pa.array(writer.texts(block, cases.to_pylist()), pa.string()),
                    "synthetic": np.ones(len(cases), bool),
                }
            )


def edges(corpus: Corpus, years: Iterable[int] | None = None, *, garbled: bool = False) -> Iterator[pa.Table]:
    """The citations that can be read from the same decisions, as an edge list; with `garbled`, those that cannot."""
    law = Law(corpus)
    practice = Practice(corpus, law)
    codes = pa.array(law.codes)
    editions, numbers = (pa.array(chain.from_iterable(by_period)) for by_period in (law.editions, law.numbers))
    for year in corpus.years if years is None else years:
        for block in practice.blocks(year):
            row, provision = (each[block.garbled == garbled] for each in (block.row, block.provision))
            article = law.period(block.adjudicated)[row] * len(codes) + provision
            yield pa.table(
                {
                    "decision_id": block.doc_id[row],
                    "date": block.adjudicated[row],
                    "code": codes.take(provision),
                    "edition": editions.take(article),
                    "article": numbers.take(article),
                    "cause_num": _case_numbers(block).take(row),
                    "justice_kind": block.justice_kind.astype(np.int8)[row],
                    "synthetic": np.ones(len(row), bool),
                }
            )


def statute_articles(corpus: Corpus) -> pa.Table:
    """A title and a text for each article of each edition. As in the Rada's tables, `edition` is the text's date."""
    law = Law(corpus)
    matters = draw_matters(corpus.seed, len(law.codes))
    rows = {}
    for start, numbers in zip(law.starts, law.numbers, strict=True):
        for code, number, matter in zip(law.codes, numbers, matters, strict=True):
            edition = CODES[code].edition_on(start)
            rows[code, edition.name, article_order(number)] = {
                "code": code,
                "rada_id": edition.rada_ids[0],
                "edition": edition.start.isoformat(),
                "valid_to": edition.end or date(corpus.years[-1] + 1, 1, 1),
                "article": number,
                "title": matter.title,
                "text": matter.article_text,
                "synthetic": True,
            }
    return pa.Table.from_pylist([rows[key] for key in sorted(rows)])


def reworded_articles(corpus: Corpus) -> dict[tuple[str, str, str], int]:
    """The (code, edition, article) whose surrounding words change, with the first year of the new words."""
    law = Law(corpus)
    return {
        (law.codes[provision], law.editions[0][provision], law.numbers[0][provision]): corpus.reworded_from
        for provision in Practice(corpus, law).reworded
    }


def write_decisions(corpus: Corpus, path: Path) -> int:
    """Write the decisions as one Parquet file, and return their number."""
    with progress("Writing synthetic decisions", sum(map(corpus.volume, corpus.years))) as advance:

        def counted() -> Iterator[pa.Table]:
            for batch in decisions(corpus):
                yield batch
                advance(batch.num_rows)

        return _write(path, counted())


def write_edges(corpus: Corpus, path: Path) -> int:
    """Write the edge list as one Parquet file, and return the number of edges."""
    return _write(path, edges(corpus))


def _write(path: Path, batches: Iterator[pa.Table]) -> int:
    first = next(batches)
    return write_parquet(path, first.schema, chain([first], batches))


def _case_numbers(block: Block) -> pa.Array:
    """Court, number and year, as the register spells a case."""
    court, number = (pa.array(each).cast(pa.string()) for each in (100 + block.case % 700, block.case + 1))
    return pc.binary_join_element_wise(court, number, f"{block.year % 100:02}", "/")
