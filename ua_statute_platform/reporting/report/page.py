"""The sections put together as one page that needs no other file."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from ...settings import Settings
from ...stages.decisions import RAW_DECISIONS_STAGE
from ...stages.planning import plan
from ...stages.stage import Stage
from ...store.outcomes import Outcome
from ...store.store import Store
from ..provenance import fingerprints, settings_used
from . import articles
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
from .wording import counted, listed, year_ranges


@dataclass(frozen=True)
class Page:
    html: str
    findings: list[Finding]
    figures: list[Rendered]
    input_fingerprint: str


def compose_page(store: Store, settings: Settings, stages: Sequence[Stage], outcomes: Sequence[Outcome]) -> Page:
    """The report on what these stages have published, and on these outcomes of their checks."""
    results = Results(store, settings)
    digests = fingerprints(store, results.years)
    sections = [*_sections(results), checks_section(outcomes), _provenance(results, stages, digests)]
    blocks = (block for section in sections for block in section.blocks)
    figures = {block.name: render(block, results) for block in blocks if isinstance(block, Figure)}
    templates = Environment(loader=PackageLoader(__name__), autoescape=True, undefined=StrictUndefined)
    templates.filters |= {"prose": _prose, "base64": lambda text: base64.b64encode(text.encode()).decode()}
    templates.tests["figure"] = lambda block: isinstance(block, Figure)
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    html = templates.get_template("page.html.jinja").render(
        results=results,
        scope=_scope(results),
        cautions=list(_cautions(results, stages)),
        sections=sections,
        figures=figures,
        articles=articles.article_rows(results) if len(results.overall) else None,
        fewest_predictions=articles.FEWEST_PREDICTIONS,
        data_docs=f"{store.home.data_docs.name}/index.html" if outcomes else None,
    )
    findings = [finding for section in sections for finding in section.findings]
    return Page(html, findings, list(figures.values()), digests["citations"])


def _sections(results: Results) -> Iterator[Section]:
    if results.years:
        yield decay_section(results)
    if len(results.overall):
        parts = (controls_section, protocols_section, rankers_section, breakdowns_section, staleness_section)
        yield from (part(results) for part in (*parts, cocitation_section, drift_section))
        yield Section("articles", "Articles", [])
    if results.years:
        yield quality_section(results)
    yield housing_section(results)


def _scope(results: Results) -> str:
    if not results.years:
        return "This home holds no court decisions of the years that it covers."
    decisions = sum(results.store.summary(RAW_DECISIONS_STAGE.name, year)["decisions"] for year in results.years)
    evaluated = set(results.overall["year"])
    held = f"{counted(decisions, 'synthetic decision' if results.marks.synthetic else 'decision')} of "
    sentences = [held + f"{year_ranges(results.span)}."]
    if flagged := results.marks.flagged.intersection(results.years):
        sentences.append(f"Flagged as atypical, shown but left out of the trend tests: {year_ranges(flagged)}.")
    if evaluated and (missing := set(results.span) - evaluated):
        sentences.append(f"No result for {year_ranges(missing)}: too little data, or not built.")
    return " ".join(sentences)


def _cautions(results: Results, stages: Sequence[Stage]) -> Iterator[str]:
    yield from warnings(results, set(results.years))
    if results.protocol.startswith("paper"):
        yield PAPER_LABEL
    store = results.store
    outdated = plan(stages, store, results.settings)
    if stale := [
        f"`{stage.name}`" for stage, keys in outdated.items() if any(store.receipt(stage.name, k) for k in keys)
    ]:
        yield f"Out of date or unfinished when this page was made: {listed(stale)}. Their figures may not agree."


def _provenance(results: Results, stages: Sequence[Stage], digests: dict[str, str]) -> Section:
    used = settings_used(results.store, results.settings, stages)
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
                [[f"`{name}`", value] for name, value in used.items()],
                folded=True,
            ),
        ],
    )


def _prose(text: str) -> Markup:
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))
