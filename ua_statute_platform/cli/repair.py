"""`ua-statute repair`."""

from .options import HomeOption
from .output import say


def repair(home: HomeOption = None) -> None:
    """Check every ingested file, mend what is damaged, and say what could not be saved."""
    from ..intake import repairing

    report = repairing.repair(home)
    for line in report.mended or ["nothing had to be mended"] * (not report.lost):
        print(line)
    for line in report.lost:
        say(f"not saved: {line}")
    if report.lost:
        say("The home can be used again.")
