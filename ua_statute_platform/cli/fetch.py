"""`ua-statute fetch`."""

import typer

fetch = typer.Typer(help="Download from the official sources.", no_args_is_help=True)
