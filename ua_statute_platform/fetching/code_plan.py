"""Which of the Rada's texts of the codes to take, and which first."""

from bisect import bisect_right
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

from ..codes.catalogue import CODES, Code, Edition
from ..sources.acts import edition_on
from ..sources.statute_rows import last_day

MUCH_CITED_CODES = ("ЦК", "ЦПК", "КК", "КПК", "КАС", "КУпАП", "ГК", "ГПК", "КЗпП", "СК", "ЗК", "ПК")
PATIENCE_FOR_OTHERS = 4
"""Another code gets its next text when those have had this many more."""


@dataclass(frozen=True, eq=False)
class Act:
    """One of the Rada's documents: a code, a part of one, or a code in several numberings."""

    rada_id: str
    editions: Sequence[Edition]

    @property
    def code(self) -> str:
        return self.editions[0].code

    @property
    def days(self) -> tuple[date, date]:
        """The first and last day on which the code's text is under this id."""
        return self.editions[0].rada_days.get(self.rada_id, (date.min, last_day(self.editions[-1])))


class WantedText(NamedTuple):
    act: Act
    day: date | None
    """On which it came into force; None for today's text of an act whose editions are not known."""
    until: date
    """The last day on which it is known to hold: today, if it has not been replaced."""
    size: int | None

    @property
    def edition(self) -> Edition:
        return edition_on(self.act.editions, self.day or self.until)


def acts_of(codes: Iterable[Code]) -> list[Act]:
    editions: dict[str, list[Edition]] = {}
    for edition in (edition for code in codes for edition in code.editions):
        for rada_id in edition.rada_ids:
            editions.setdefault(rada_id, []).append(edition)
    return [Act(rada_id, own) for rada_id, own in editions.items()]


def wanted_texts(
    act: Act, amendments: Mapping[date, int | None], years: Collection[int], every_amendment: bool, today: date
) -> list[WantedText]:
    """The act's last text of each numbering, and its texts of those years."""
    first, last = act.days[0], min(act.days[1], today)
    days = [day for day in amendments if day <= today]
    if not days:
        return (
            [WantedText(act, None, today, None)]
            if first <= today <= act.days[1] or not act.editions[0].rada_days
            else []
        )
    lasts = [*(day - timedelta(days=1) for day in days[1:]), today]
    moments = [date(year, 7, 1) for year in years if act.editions[0].start <= date(year, 7, 1)]
    moments += [edition.start for edition in act.editions if edition.start.year in years]
    moments += [day for day in days if every_amendment and day.year in years]
    moments += [date(year, 1, 1) for year in years if every_amendment]
    moments += [last_day(edition) for edition in act.editions]
    chosen = {max(bisect_right(days, min(moment, last)) - 1, 0) for moment in moments if moment >= first}
    return [
        WantedText(act, max(days[at], first), min(lasts[at], act.days[1]), amendments[days[at]])
        for at in sorted(chosen)
    ]


def most_useful_first(texts: Iterable[WantedText]) -> list[WantedText]:
    """Each numbering's last text, the much-cited codes first; then always that furthest in time from those taken."""
    by_edition: dict[tuple[Act, Edition], list[WantedText]] = {}
    for text in texts:
        by_edition.setdefault((text.act, text.edition), []).append(text)
    ranked: list[tuple[int, bool, int, WantedText]] = []
    for (act, _), left in by_edition.items():
        minor, taken = act.code not in MUCH_CITED_CODES, [max(left, key=lambda text: text.until)]
        while rest := [text for text in left if text not in taken]:
            taken.append(max(rest, key=lambda text: min(abs(text.until - each.until) for each in taken)))
        step = PATIENCE_FOR_OTHERS if minor else 1
        ranked += [(turn * step, minor, list(CODES).index(act.code), text) for turn, text in enumerate(taken)]
    return [text for *_, text in sorted(ranked, key=lambda each: (*each[:3], -each[3].until.toordinal()))]
