"""The first screen: what was tested, what changed and how sure that is, for a reader who knows no statistics."""

from ...evaluation.tables import EVALUATION_METRICS
from ...intake.tables import RAW_DECISIONS
from ...study.tables import LEAST_CHANGE
from ..verdict_words import Row
from .changes import greatest_fall, plain_code, ranked_groups
from .results import Results
from .verdict import leading_verdict
from .wording import counted, year_ranges

_CHANGES = {
    "harder": "The missing article has become harder to find",
    "easier": "The missing article has become easier to find",
    "small": f"There is a change, but of less than {LEAST_CHANGE:.0%}",
    "not established": "No change could be shown",
}


def plain_summary(results: Results) -> dict[str, str]:
    """Sentences under their headings. They name no ranker, protocol, metric or test."""
    if results.overall.empty:
        return {}
    verdict = leading_verdict(results)
    if not verdict or verdict["ci_low"] is None:
        few = results.overall["year"].nunique() < 5
        why = (
            "A trend needs five ordinary years." if few else "The years could not be made alike for a fair comparison."
        )
        return {
            "What was tested": _tested(results),
            "What changed": "That cannot be told yet.",
            "How sure that is": why,
        }
    return {
        "What was tested": _tested(results),
        "What changed": _changed(verdict, results),
        "How sure that is": _sure(verdict),
    }


def _tested(results: Results) -> str:
    decisions = sum(results.store.summary(RAW_DECISIONS.name, year)["decisions"] for year in results.years)
    hits = results.frame(EVALUATION_METRICS).query("metric == 'hit_at_10' and group == 'all'")
    hits = hits[(hits["protocol"] == results.protocol) & (hits["ranker"] == results.ranker)].set_index("year")["value"]
    noun = "invented court decision" if results.caveats.synthetic else "court decision"
    return (
        f"In {counted(decisions, noun)} of {year_ranges(results.span)}, we hid one cited article at a time, and a "
        f"program guessed it from the decision's other citations. In {results.last_year} it was among the first ten "
        f"guesses {hits.get(results.last_year, hits.iloc[-1]):.0%} of the time."
    )


def _changed(verdict: Row, results: Results) -> str:
    change, years = verdict["adjusted_change"], f"from {verdict['year_from']} to {verdict['year_to']}"
    sentence = (
        f"{_CHANGES[verdict['verdict']]}. Comparing like cases with like, the best estimate is a {_noun(change)} of "
        f"{abs(change):.0%} in the program's success {years}."
    )
    fall = greatest_fall(ranked_groups(results, "code"))
    return (
        sentence
        if fall is None
        else f"{sentence} Taking all cases as they come, it fell most for {plain_code(str(fall.name))}."
    )


def _sure(verdict: Row) -> str:
    low, high = verdict["ci_low"], verdict["ci_high"]
    ends = f"a {_noun(low)} of {abs(low):.0%} and a {_noun(high)} of {abs(high):.0%}"
    if verdict["verdict"] == "not established":
        return f"Not sure. The data fit anything between {ends}, so a real change is not ruled out."
    return f"Chance is an unlikely cause. The true change is probably between {ends}. The test does not show why."


def _noun(change: float) -> str:
    return "fall" if change < 0 else "rise"
