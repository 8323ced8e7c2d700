"""`export paper`: every table as LaTeX and Markdown, and every figure as a PDF of a column's width."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from ...errors import InputError
from ...ranking.names import plain_name
from ...store.home import HomePath
from ..checksums import CHECKSUMS, as_lines, checksum, listed_checksums
from ..output_files import open_output
from ..report.blocks import Figure
from ..report.page import result_sections
from ..report.rendering import as_pdf, caption, warnings
from ..report.results import Results
from ..settled import settled_results
from .ranker_tables import hit_table, variant_table, yearly_tables
from .study_tables import change_tables, data_table, drift_table, verdict_table
from .typesetting import latex_figure, latex_preview, latex_table, markdown_table


def export_paper(
    output: str | Path,
    home: HomePath = None,
    *,
    year: int | None = None,
    rankers: Collection[str] = (),
    protocol: str | None = None,
    variant: str | None = None,
) -> pa.Table:
    """Write `tables/`, `figures/` and `preview.tex`, which sets them all; returns the `file`s with their `sha256`.

    Other files in the folder are left alone, and one of these that was edited is never overwritten.

    Args:
        year: That of the table of Hit@k; by default the last ordinary one.
        rankers: Only these. The first leads the tables and figures that show one ranker.
        protocol: By default `strict`.
    """
    folder, results = Path(output).expanduser(), settled_results(home, variant)
    results = results.narrowed(protocol, list(map(plain_name, rankers)))
    if year is not None and year not in set(results.overall["year"]):
        raise InputError(f"{year} has no results under {results.protocol}")
    files = dict(paper_files(results, year))
    sums, earlier = {name: checksum(content) for name, content in files.items()}, listed_checksums(folder)
    for name, digest in sums.items():
        if (folder / name).exists() and checksum((folder / name).read_bytes()) not in (digest, earlier.get(name)):
            raise InputError(
                f"{folder / name} is your own or was edited, and would be lost: move it, or name a new folder"
            )
    for name, content in {**files, CHECKSUMS: as_lines(earlier | sums).encode()}.items():
        with open_output(folder / name) as file:
            file.write(content)
    return pa.table({"file": list(sums), "sha256": list(sums.values())})


def paper_files(results: Results, year: int | None = None) -> Iterator[tuple[str, bytes]]:
    floats, cautions = {}, list(warnings(results, set(results.years)))
    for table in (
        *data_table(results),
        *hit_table(results, year or results.last_year),
        *yearly_tables(results),
        *verdict_table(results),
        *change_tables(results),
        *drift_table(results),
        *variant_table(results, results.variants),
    ):
        table = replace(table, notes=[*cautions, *table.notes])
        floats[f"tables/{table.name}.tex"] = latex_table(table)
        yield f"tables/{table.name}.md", markdown_table(table).encode()
    for block in (block for section in result_sections(results) for block in section.blocks):
        if isinstance(block, Figure):
            floats[f"figures/{block.name}.tex"] = latex_figure(block.name, caption(block, results))
            yield f"figures/{block.name}.pdf", as_pdf(block, results)
    for name, text in {**floats, "preview.tex": latex_preview(floats)}.items():
        yield name, text.encode()
