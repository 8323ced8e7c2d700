"""What must be said beside any result: that its data is synthetic, a sample, or of a flagged year."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ..stages.flags import flagged_years
from ..store.schema import Key, Table
from ..store.store import Store, Summary
from ..store.tables.decisions import RAW_DECISIONS

OTHER_BENCHMARK = "housing_"
"""Assets and tables with this prefix owe nothing to the decisions, so no mark applies to them."""


@dataclass(frozen=True)
class Marks:
    synthetic: bool
    flagged: set[int]
    sampling_rates: dict[int, float]
    """Of the sampled years alone."""

    @classmethod
    def of(cls, store: Store) -> Self:
        years = {int(str(key)): store.summary(RAW_DECISIONS.name, key) for key in store.keys(RAW_DECISIONS)}
        rates = {year: rate for year, summary in years.items() if (rate := summary.get("sampling_rate", 1)) < 1}
        return cls(any(summary.get("synthetic") for summary in years.values()), flagged_years(store), rates)

    def of_partition(self, asset: str, key: Key) -> Summary:
        if asset.startswith(OTHER_BENCHMARK):
            return {}
        rate = self.sampling_rates.get(key) if isinstance(key, int) else min(self.sampling_rates.values(), default=None)
        return {"synthetic": self.synthetic} | ({"sampling_rate": rate} if rate else {})

    def added_to(self, rows: pa.Table, table: Table) -> pa.Table:
        """A result that rests on several years is flagged if any is, and has the least of their sampling rates."""
        if table.name.startswith(OTHER_BENCHMARK):
            return rows
        marks: dict[str, object] = {"synthetic": np.full(len(rows), self.synthetic)}
        names = rows.column_names
        years = [rows[name].to_numpy() for name in names if "year" in name.split("_")]
        if years and "doc_id" not in names:
            rates = np.ones(len(rows))
            for year, rate in self.sampling_rates.items():
                rates = np.where(np.equal(years, year).any(axis=0), np.minimum(rates, rate), rates)
            marks |= {"flagged": np.isin(years, list(self.flagged)).any(axis=0), "sampling_rate": rates}
        for name, values in marks.items():
            if name not in names:
                rows = rows.append_column(name, pa.array(values))
        return rows
