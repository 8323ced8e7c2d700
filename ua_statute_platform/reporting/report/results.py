"""What the sections share: the metrics, the years, and which protocol and ranker lead the page."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from functools import cached_property

import pandas as pd

from ...codes.catalogue import CODES, mostly_ukrainian
from ...errors import InputError
from ...evaluation.tables import EVALUATION_METRICS, TEXT_METRICS
from ...intake.tables import RAW_DECISIONS
from ...store.schema import Table
from ...store.settings import running_year
from ...store.store import Store
from ...study.flag_words import flag_reasons
from ...study.settings import StudySettings
from ...study.tables import DECAY_CONTROLS, YEAR_FLAGS
from ...study.years import MUCH_CITED
from ...text.models import model_folder
from ..caveats import ResultCaveats
from ..provenance import citations_by_code


class Results:
    def __init__(self, store: Store, settings: StudySettings, variants: Mapping[str, Store] | None = None) -> None:
        self.variants, self.only_rankers = variants or {}, list[str]()
        self.store, self.settings, self.caveats = store, settings, ResultCaveats.of(store)
        self.years = store.years(RAW_DECISIONS)
        """The years that have any decision."""

    def narrowed(self, protocol: str | None, rankers: Sequence[str]) -> "Results":
        """These results under another leading protocol, and of these rankers alone, the first of which leads."""
        scored = pd.concat([self.metrics, self.mrr(TEXT_METRICS)])
        for column, wanted in (("protocol", [protocol] if protocol else []), ("ranker", rankers)):
            if lacking := [name for name in wanted if name not in set(scored[column])]:
                raise InputError(
                    f"there are no results of the {column} {lacking[0]}, only of {', '.join(scored[column].unique())}"
                )
        leading = self.settings.model_copy(update={"study_rankers": (*rankers, *self.settings.study_rankers)})
        narrowed = Results(self.store, leading, self.variants)
        narrowed.only_rankers, narrowed.protocol = list(rankers), protocol or self.protocol
        if narrowed.overall.empty:
            raise InputError(f"name a graph ranker too, with results under {narrowed.protocol}")
        return narrowed

    def frame(self, table: Table) -> pd.DataFrame:
        rows = self.store.read_all(table, self.years if table.partitioning else None).to_pandas()
        return rows[rows["ranker"].isin(self.only_rankers)] if self.only_rankers and "ranker" in rows else rows

    def mrr(self, table: Table) -> pd.DataFrame:
        return self.frame(table).query("metric == 'mrr'")

    def why_missing(self, table: Table, what: str) -> str:
        """The sentence that stands in for an asset's results."""
        built = {key: summary for key in self.store.keys(table) if (summary := self.store.summary(table.asset, key))}
        for key, summary in reversed(built.items()):
            if reason := (summary.get("error") or summary.get("note") or "").rstrip("."):
                return f"No {what}. In {key}, {reason}." if key else f"No {what}: {reason}."
        return f"No {what}: {'there is too little data' if built else f'`{table.asset}` has not been built'}."

    def model_of(self, table: Table) -> str:
        """The embedding model behind a table. A local one goes by its folder's name, without the path."""
        receipts = (self.store.receipt(table.asset, key) for key in self.store.keys(table))
        name = str(next(each.settings["embedding_model"] for each in receipts if each))
        return folder.name if (folder := model_folder(name)) else name

    def study_ranker(self, rows: pd.DataFrame) -> str:
        """Which of the rankers in a table of the study to show."""
        return self.ranker if (rows["ranker"] == self.ranker).any() else str(rows["ranker"].iloc[0])

    @cached_property
    def metrics(self) -> pd.DataFrame:
        """The graph rankers' MRR, under every protocol and in every group."""
        return self.mrr(EVALUATION_METRICS)

    @cached_property
    def protocol(self) -> str:
        """The protocol that leads the page: `strict`, if it was evaluated."""
        return str(min(self.metrics["protocol"].unique(), key=lambda name: (name != "strict", name), default="strict"))

    @cached_property
    def overall(self) -> pd.DataFrame:
        """Every ranker's curve under the leading protocol."""
        return self.metrics[(self.metrics["protocol"] == self.protocol) & (self.metrics["group"] == "all")]

    @cached_property
    def ranker(self) -> str:
        """The ranker that leads the page: the study's, or the best if that was not evaluated."""
        means = self.overall.groupby("ranker")["value"].mean()
        evaluated = (name for name in self.settings.study_rankers if name in means)
        return next(evaluated, str(means.idxmax()) if len(means) else "")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """The leading ranker's rows under the leading protocol, overall and by breakdown."""
        return self.metrics[(self.metrics["protocol"] == self.protocol) & (self.metrics["ranker"] == self.ranker)]

    @cached_property
    def span(self) -> range:
        return range(self.years[0], self.years[-1] + 1) if self.years else range(0)

    @cached_property
    def excluded_years(self) -> list[int]:
        """The years that the trend tests leave out."""
        return [year for year in self.years if year in self.caveats.flagged or year == running_year()]

    @cached_property
    def flag_reasons(self) -> list[tuple[int, str]]:
        return [(year, reason) for year, reason in flag_reasons(self.store.read(YEAR_FLAGS)) if year in self.years]

    @cached_property
    def last_year(self) -> int:
        """The last ordinary year that has results, or else the last that has any."""
        return int(max(self.overall["year"], key=lambda year: (year not in self.excluded_years, year)))

    def year_label(self, year: int) -> str:
        return f"{year}{'†' * (year in self.excluded_years)}"

    @property
    def year_notes(self) -> list[str]:
        return ["† Flagged as atypical or not over yet, and left out of the trend tests."] * bool(self.excluded_years)

    @property
    def period_notes(self) -> list[str]:
        length = self.store.summary(DECAY_CONTROLS.name).get("period_years", 1)
        return [f"The years are thin, so they are pooled into periods of {length}."] * (length > 1)

    @cached_property
    def by_code(self) -> dict[str, int]:
        return citations_by_code(self.store, self.years)

    @property
    def is_ukrainian(self) -> bool:
        return not self.caveats.synthetic and mostly_ukrainian(self.by_code)

    @cached_property
    def reforms(self) -> dict[date, list[str]]:
        """The days within the years on which much-cited codes were renumbered."""
        found = defaultdict(list)
        for code, citations in self.by_code.items():
            if code in CODES and citations >= MUCH_CITED * sum(self.by_code.values()):
                for edition in CODES[code].editions[1:]:
                    if edition.start.year in self.span:
                        found[edition.start].append(code)
        return dict(sorted(found.items()))
