"""The section on variants: each one's curve beside the home's own, and their paired differences."""

from collections.abc import Iterator

import pandas as pd

from ...evaluation.tables import EVALUATION_METRICS
from ...store.catalog import declared_tables
from ...store.configuration import OWN_RESULTS, spell_settings
from ..paper.ranker_tables import variant_table
from ..provenance import settings_used
from .blocks import Block, Figure, Listing, Section
from .canvas import GREY, PALETTE
from .line_charts import Curve, line_chart, line_notes
from .results import Results
from .verdict import verdict_in_brief


def variants_section(results: Results) -> Iterator[Section]:
    if not results.variants:
        return
    variants = {name: Results(store, results.settings) for name, store in results.variants.items()}
    own = settings_used(results.store, declared_tables().values())
    rows = []
    for name, each in variants.items():
        used = settings_used(each.store, declared_tables().values())
        changed = spell_settings({key: value for key, value in used.items() if own.get(key, value) != value})
        rows.append([f"`{name}`", f"`{changed}`" if changed else "nothing that was built", verdict_in_brief(each)])
    blocks: list[Block] = [
        "A variant is the same study under other settings. Where they change which articles and decisions are scored, "
        "a difference in MRR is one of tasks too.",
        Listing("The variants", ["Variant", "Differs in", "Like-for-like change"], rows),
        *_figure(results, variants),
    ]
    for table in variant_table(results, results.variants):
        blocks += table.as_blocks()
    yield Section("variants", "Variants", blocks)


def _figure(results: Results, variants: dict[str, Results]) -> Iterator[Figure]:
    curves = [Curve(OWN_RESULTS, results.groups.query("group == 'all'"), GREY)]
    for place, (name, each) in enumerate(variants.items()):
        rows = each.metrics.query("group == 'all'")
        rows = rows[rows["protocol"] == results.protocol]
        ranker = results.ranker if (rows["ranker"] == results.ranker).any() else each.ranker
        if each.store.variant_root(EVALUATION_METRICS.asset) and len(points := rows[rows["ranker"] == ranker]):
            label = name if ranker == results.ranker else f"{name}, {ranker}"
            curves.append(Curve(label, points, PALETTE[place % len(PALETTE)]))
    if curves := [curve for curve in curves if len(curve.points) and len(curves) > 1]:
        yield Figure(
            "variants",
            "The same study under other settings",
            f"MRR of `{results.ranker or each.ranker}` under `{results.protocol}` in each variant, with 95% intervals",
            pd.concat(curve.points.assign(variant=curve.label) for curve in curves),
            lambda canvas: line_chart(canvas, curves, results, 240),
            line_notes(results, reforms=True),
        )
