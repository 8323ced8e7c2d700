"""`ua-statute export`."""

from pathlib import Path
from typing import Annotated

import typer

from ..errors import InputError
from .options import HomeOption, RankersOption, VariantOption, ranker_names
from .output import say
from .table_files import Format, table_writer
from .years import YearsOption, parse_years


def export(
    table: Annotated[
        str,
        typer.Argument(
            metavar="TABLE", help="A table's name, `metrics`, `predictions`, `drift`, `release` or `paper`."
        ),
    ],
    file_format: Annotated[Format | None, typer.Option("--format", help="Else by the file's ending, else csv.")] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Else standard output. A further ending .gz compresses it.")
    ] = None,
    years: YearsOption = None,
    rankers: RankersOption = None,
    protocols: Annotated[
        list[str] | None, typer.Option("--protocol", metavar="NAME", help="Only this protocol; repeatable.")
    ] = None,
    variant: VariantOption = None,
    home: HomeOption = None,
) -> None:
    """Write a table as last materialised; or, to the folder that --output names, a release or a paper's material."""
    from ..store.settings import split_list

    chosen_years, chosen_rankers = parse_years(years), ranker_names(rankers)
    chosen_protocols = [name for listed in protocols or [] for name in split_list(listed)]
    if table not in ("release", "paper"):
        from ..reporting.exports import RowFilter, stream_table

        write, wanted = table_writer(output, file_format), RowFilter(chosen_years, chosen_rankers, chosen_protocols)
        with stream_table(table, home, say, wanted, variant) as batches:
            write(batches)
    elif output is None or file_format:
        raise InputError(f"a {table} is a folder of several files: give --output FOLDER, and no --format")
    elif table == "paper":
        from ..reporting.paper.exporting import export_paper

        if len(chosen_protocols) > 1 or len(chosen_years or ()) > 1:
            raise InputError("export paper takes one --protocol, and one --year for its table of Hit@k")
        year, protocol = next(iter(chosen_years or ()), None), next(iter(chosen_protocols), None)
        files = export_paper(output, home, year=year, rankers=chosen_rankers, protocol=protocol, variant=variant)
        say(f"Wrote {len(files)} files to {output}; preview.tex sets them all")
    elif chosen_years or chosen_rankers or chosen_protocols:
        raise InputError("a release holds every year, ranker and protocol: to narrow it, release a variant")
    else:
        from ..reporting.release import export_release

        say(f"Wrote {len(export_release(output, home, variant=variant))} files and their checksums to {output}")
