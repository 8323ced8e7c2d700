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
from .practice import Block, Integers, Practice
from .prose import Writer, draw_matters


def decisions(corpus: Corpus, years: Iterable[int] | None = None) -> Iterator[pa.Table]:
    """Generate synthetic decisions with their texts.

    Args:
        corpus: What to generate.
        years: Only these of its years; by default all.

    Returns:
        Tables of up to 4,096 decisions, which `ingest` takes.

    Example:
        >>> next(ua.synthetic_decisions(ua.SyntheticCorpus.plain(decisions=50), years=[2024])).num_rows
        50
    """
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
                    **_register_codes(corpus, block, slice(None)),
                    "text": pa.array(writer.texts(block, cases.to_pylist()), pa.string()),
                    "synthetic": np.ones(len(cases), bool),
                }
            )


def edges(corpus: Corpus, years: Iterable[int] | None = None, *, garbled: bool = False) -> Iterator[pa.Table]:
    """Generate the citations that can be read from the same decisions, as an edge list.

    Args:
        corpus: What to generate.
        years: Only these of its years; by default all.
        garbled: Give instead the citations whose code is garbled past resolving.

    Returns:
        Tables of edges, which `ingest` and `evaluate` take.

    Example:
        >>> next(ua.synthetic_edges(ua.SyntheticCorpus(decisions=50))).column_names[:5]
        ['decision_id', 'date', 'code', 'edition', 'article']
    """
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
                    **_register_codes(corpus, block, row),
                    "synthetic": np.ones(len(row), bool),
                }
            )


def statute_articles(corpus: Corpus) -> pa.Table:
    """Generate a title and a text for each article of each edition that the corpus cites.

    Returns:
        A table that `ingest` takes. As in the Rada's tables, `edition` is the text's date.

    Example:
        >>> ua.synthetic_statutes(ua.SyntheticCorpus.plain(articles=100)).num_rows
        100
    """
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


def write_decisions(corpus: Corpus, path: str | Path) -> int:
    """Write the corpus's decisions to `path` as one Parquet file, and return their number.

    Example:
        >>> ua.write_synthetic_decisions(ua.SyntheticCorpus.plain(decisions=5), "decisions.parquet")
        100
    """
    with progress("Writing synthetic decisions", sum(map(corpus.volume, corpus.years))) as advance:

        def counted() -> Iterator[pa.Table]:
            for batch in decisions(corpus):
                yield batch
                advance(batch.num_rows)

        return _write(Path(path), counted())


def write_edges(corpus: Corpus, path: str | Path) -> int:
    """Write the corpus's edge list to `path` as one Parquet file, and return the number of edges.

    Example:
        >>> ua.write_synthetic_edges(ua.SyntheticCorpus.plain(decisions=5), "edges.parquet") > 100
        True
    """
    return _write(Path(path), edges(corpus))


# Their names in `ua`, where nothing else says that they are synthetic.
synthetic_decisions = decisions
synthetic_edges = edges
synthetic_statutes = statute_articles
write_synthetic_decisions = write_decisions
write_synthetic_edges = write_edges


def _write(path: Path, batches: Iterator[pa.Table]) -> int:
    first = next(batches)
    return write_parquet(path, first.schema, chain([first], batches))


def _register_codes(corpus: Corpus, block: Block, rows: Integers | slice) -> dict[str, Integers]:
    codes = {"court_code": block.court, "judgment_code": block.form, "category_code": block.category}
    return {name: values[rows] for name, values in codes.items()} if corpus.courts else {}


def _case_numbers(block: Block) -> pa.Array:
    """Court, number and year, as the register spells a case."""
    court, number = (pa.array(each).cast(pa.string()) for each in (100 + block.case % 700, block.case + 1))
    return pc.binary_join_element_wise(court, number, f"{block.year % 100:02}", "/")
