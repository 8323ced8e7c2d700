"""Renumberings that the catalogue of codes does not know."""

from datetime import date

from pydantic import field_validator

from ..store.settings import SettingsGroup, Several


class LineageSettings(SettingsGroup):
    renumberings: Several[str] = ()
    """Codes without editions that were renumbered, each as `CODE=YYYY-MM-DD`, with the first day of the new numbers."""

    @field_validator("renumberings")
    @classmethod
    def _dated(cls, renumberings: tuple[str, ...]) -> tuple[str, ...]:
        if len(_days(renumberings)) < len(renumberings):
            raise ValueError("give each code once")
        return renumberings

    @property
    def renumbered_on(self) -> dict[str, date]:
        return _days(self.renumberings)


def _days(renumberings: tuple[str, ...]) -> dict[str, date]:
    try:
        return {
            code.strip(): date.fromisoformat(day.strip()) for code, day in (each.split("=") for each in renumberings)
        }
    except ValueError:
        raise ValueError("write each as CODE=YYYY-MM-DD") from None
