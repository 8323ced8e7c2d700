"""The sections put together as one page that needs no other file."""

import base64
import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from operator import attrgetter

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ...intake.tables import RAW_DECISIONS
from ...store.catalog import declared_tables
from ...store.check_results import CheckResult
from ...store.schema import Partition
from ..provenance import fingerprints, settings_used
from .article_scatter import article_scatter
from .articles import article_pages
from .blocks import Figure, Finding, Listing, Section
from .breakdowns import breakdowns_section
from .checks import checks_section
from .cocitation import cocitation_section
from .controls import controls_section
from .decay import decay_section
from .drift import drift_section
from .housing import housing_section
from .protocols import protocols_section
from .quality import quality_section
from .rankers import rankers_section
from .rendering import PAPER_LABEL, Rendered, render, warnings
from .results import Results
from .staleness import staleness_section
from .summary import plain_summary
from .variants import variants_section
from .verdict import verdict_section
from .wording import counted, listed, year_ranges


@dataclass(frozen=True)
class Page:
    html: str
    findings: list[Finding]
    figures: list[Rendered]
    input_fingerprint: str

    @property
    def figure_files(self) -> dict[str, str]:
        drawings = {f"{figure.name}.svg": figure.wide for figure in self.figures}
        return drawings | {f"{figure.name}.csv": figure.csv for figure in self.figures}


def compose_page(results: Results, left_out: Sequence[Partition] = (), checks: Sequence[CheckResult] = ()) -> Page:
    """The report on the results and on these checks. It names what is `left_out` as out of date."""
    store = results.store
    digests = fingerprints(store, results.years)
    sections = [*result_sections(results), checks_section(checks), _provenance(results, digests)]
    blocks = (block for section in sections for block in section.blocks)
    figures = {block.name: render(block, results) for block in blocks if isinstance(block, Figure)}
    templates = Environment(loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"prose": _prose, "base64": lambda text: base64.b64encode(text.encode()).decode()}
    templates.tests["figure"] = lambda block: isinstance(block, Figure)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    html = templates.get_template("page.html.jinja").render(
        results=results,
        scope=_scope(results),
        summary=plain_summary(results),
        marks_of_data=list(warnings(results, set(results.years))),
        cautions=list(_cautions(results, left_out)),
        sections=sections,
        figures=figures,
        articles=article_pages(results) if len(results.overall) else None,
        data_docs=f"{store.home.data_docs.name}/index.html" if checks else None,
    )
    findings = [finding for section in sections for finding in section.findings]
    return Page(html, findings, list(figures.values()), digests["citations"])


def result_sections(results: Results) -> Iterator[Section]:
    if results.years:
        yield verdict_section(results)
    if len(results.overall):
        parts = (
            breakdowns_section,
            decay_section,
            rankers_section,
            controls_section,
            protocols_section,
            staleness_section,
        )
        yield from (part(results) for part in (*parts, cocitation_section, drift_section))
        yield Section("articles", "Articles", list(article_scatter(results)))
    yield from variants_section(results)
    if results.years:
        yield quality_section(results)
    yield housing_section(results)


def _scope(results: Results) -> str:
    if not results.years:
        return "This home holds no court decisions of the years that it covers."
    decisions = sum(results.store.summary(RAW_DECISIONS.name, year)["decisions"] for year in results.years)
    evaluated = set(results.overall["year"])
    held = f"{counted(decisions, 'synthetic decision' if results.caveats.synthetic else 'decision')} of "
    sentences = [held + f"{year_ranges(results.span)}."]
    if flagged := results.caveats.flagged.intersection(results.years):
        sentences.append(f"Flagged as atypical, shown but left out of the trend tests: {year_ranges(flagged)}.")
    if evaluated and (missing := set(results.span) - evaluated):
        sentences.append(f"No result for {year_ranges(missing)}: too little data, or not built.")
    return " ".join(sentences)


def _cautions(results: Results, left_out: Sequence[Partition]) -> Iterator[str]:
    if results.protocol.startswith("paper"):
        yield PAPER_LABEL
    stale = []
    for asset, partitions in groupby(left_out, attrgetter("asset")):
        years = [each.key for each in partitions if isinstance(each.key, int)]
        stale.append(f"`{asset}`" + (f" of {year_ranges(years)}" if years else ""))
    if stale:
        yield f"Left out, as out of date or built with other settings: {listed(stale)}. `ua-statute run` builds them."


def _provenance(results: Results, digests: dict[str, str]) -> Section:
    used = settings_used(results.store, declared_tables().values())
    return Section(
        "settings",
        "Settings and data",
        [
            Listing(
                "Fingerprints and versions", ["Of", "Value"], [[name, f"`{each}`"] for name, each in digests.items()]
            ),
            Listing(
                "The settings behind these results",
                ["Setting", "Value"],
                [[f"`{name}`", json.dumps(value, ensure_ascii=False)] for name, value in used.items()],
                folded=True,
            ),
        ],
    )


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
