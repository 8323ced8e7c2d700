"""What must be said beside any result: that its data is synthetic, a sample, or of a flagged year."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pyarrow as pa

from ..intake.tables import RAW_DECISIONS
from ..store.receipts import Summary
from ..store.schema import Partition, Table
from ..store.store import Store, is_readable
from ..study.tables import YEAR_FLAGS
from ..study.year_flags import flagged_years

OTHER_BENCHMARK = "housing_"
"""Assets and tables with this prefix owe nothing to the decisions, so no caveat applies to them."""


@dataclass(frozen=True)
class ResultCaveats:
    synthetic: bool
    flagged: set[int]
    sampling_rates: dict[int, float]
    """Of the sampled years alone."""

    @classmethod
    def of(cls, store: Store) -> Self:
        years = {year: store.summary(RAW_DECISIONS.name, year) for year in store.years(RAW_DECISIONS)}
        rates = {year: rate for year, summary in years.items() if (rate := summary.get("sampling_rate", 1)) < 1}
        flagged = flagged_years(store) if all(map(is_readable, store.files(YEAR_FLAGS))) else set()
        return cls(any(summary.get("synthetic") for summary in years.values()), flagged, rates)

    @classmethod
    def of_partition(cls, store: Store, partition: Partition) -> Summary:
        if partition.asset.startswith(OTHER_BENCHMARK):
            return {}
        caveats = cls.of(store)
        rates = caveats.sampling_rates
        rate = rates.get(partition.key) if isinstance(partition.key, int) else min(rates.values(), default=None)
        return {"synthetic": caveats.synthetic} | ({"sampling_rate": rate} if rate else {})

    def added_to(self, rows: pa.Table, table: Table) -> pa.Table:
        """A result that rests on several years is flagged if any is, and has the least of their sampling rates."""
        if table.name.startswith(OTHER_BENCHMARK):
            return rows
        added: dict[str, object] = {"synthetic": np.full(len(rows), self.synthetic)}
        names = rows.column_names
        years = [rows[name].to_numpy() for name in names if "year" in name.split("_")]
        if years and "doc_id" not in names:
            rates = np.ones(len(rows))
            for year, rate in self.sampling_rates.items():
                rates = np.where(np.equal(years, year).any(axis=0), np.minimum(rates, rate), rates)
            added |= {"flagged": np.isin(years, list(self.flagged)).any(axis=0), "sampling_rate": rates}
        for name, values in added.items():
            if name not in names:
                rows = rows.append_column(name, pa.array(values))
        return rows
