"""The aligner by texts on the real codes: its accuracy, its weights, and the table that ships with the package."""

import argparse
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import logsumexp

from ua_statute_platform import codes
from ua_statute_platform.cli.output import print_table
from ua_statute_platform.codes.catalogue import CODES, Edition, article_order
from ua_statute_platform.codes.lineage import SHIPPED, Link, replacements
from ua_statute_platform.lineage.by_text import Floats, Wording, align_texts, evidence

from .measuring import reference_data

Wordings = Mapping[Edition, Mapping[str, Wording]]
Label = tuple[str, str, str, list[str]]

TITLES_ONLY = {"cpk": ("ЦПК", "2004"), "gpk": ("ГПК", "1991"), "kas": ("КАС", "2005")}
HEADER = "# Code, edition and article; those of a successor; its chance. From `benchmarks.lineage --write`.\n"
WITHOUT_SUCCESSOR = 0.1
"""The weight, in fitting, of each label's twin whose successors are taken away, as if it had been repealed."""
PRIOR, SHRINKAGE = np.array([4, 3, 3, 3, 0.6, 0.5, 0.5, 0.5]), 0.5
"""Fifty labels cannot settle eight weights alone, so those are drawn towards a guess."""


def real_wordings(folder: Path) -> Wordings:
    wordings: dict[Edition, dict[str, Wording]] = {}
    for row in pd.read_parquet(folder / "articles.parquet").itertuples():
        code, _, year = row.code.partition("-")
        if edition := CODES[code].edition_named(year) if year else CODES[code].editions[-1]:
            wordings.setdefault(edition, {})[row.article] = Wording(row.title, row.text)
    for prefix, (code, name) in TITLES_ONLY.items():
        titles = pd.read_csv(folder / f"{prefix}_before_2017_titles.tsv", sep="\t", dtype=str, quoting=3)
        if edition := CODES[code].edition_named(name):
            titled = titles.dropna(subset="title").itertuples()
            wordings[edition] = {row.article: Wording(row.title, "") for row in titled}
    return wordings


def labelled_halves(folder: Path) -> dict[str, list[Label]]:
    rows = pd.read_csv(folder / "successors.model-labelled.tsv", sep="\t", dtype=str).itertuples(index=False)
    labels = [(code, edition, article, successors.split()) for code, edition, article, successors in rows]
    return {"development": labels[::2], "held out": labels[1::2]}


def aligned(wordings: Wordings) -> Iterator[Link]:
    for old, new in replacements():
        if old in wordings and new in wordings:
            yield from align_texts(old, new, wordings)


def first_choices(links: Sequence[Link], labels: Sequence[Label]) -> list[tuple[bool, float]]:
    """For each label, whether the first choice is right, and its score."""
    best: dict[tuple[str, ...], Link] = {link[:3]: link for link in reversed(links)}
    chosen = ((best.get(label[:3]), label[3]) for label in labels)
    return [(link.successor_article in right, link.score) if link else (False, 0) for link, right in chosen]


def fitted(wordings: Wordings, labels: Sequence[Label]) -> Floats:
    """`WEIGHTS` and then `NO_SUCCESSOR`."""
    examples = []
    for old, new in replacements():
        if own := [label for label in labels if label[:2] == (old.code, old.name)]:
            olds, news = (sorted(wordings[edition], key=article_order) for edition in (old, new))
            pairs = evidence([wordings[old][each] for each in olds], [wordings[new][each] for each in news])
            examples += [(pairs[olds.index(article)], np.isin(news, right)) for _, _, article, right in own]

    def loss(weights: Floats) -> float:
        total = SHRINKAGE * float(((weights[:-1] / PRIOR - 1) ** 2).sum())
        for pairs, right in examples:
            logits, none = pairs @ weights[:-1], weights[-1]
            total += logsumexp([*logits, none]) - logsumexp(logits[right])
            total += WITHOUT_SUCCESSOR * (logsumexp([*logits[~right], none]) - none)
        return total

    return np.asarray(minimize(loss, [*PRIOR, 10], bounds=[(0, None)] * (len(PRIOR) + 1)).x)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fit", action="store_true", help="print the weights that the development half gives")
    parser.add_argument("--write", action="store_true", help="write the shipped table")
    parser.add_argument("--development", action="store_true", help="leave the held-out half unscored")
    arguments, folder = parser.parse_args(), reference_data() / "statutes"
    wordings, halves = real_wordings(folder), labelled_halves(folder)
    if arguments.fit:
        print(fitted(wordings, halves["development"]).round(2).tolist())
        return
    links, rows = list(aligned(wordings)), []
    if arguments.write:
        lines = "".join("\t".join(map(str, link)) + "\n" for link in links)
        Path(codes.__file__).with_name(SHIPPED).write_text(HEADER + lines, "utf-8")
    for half, labels in list(halves.items())[: 1 if arguments.development else 2]:
        right, scores = np.array(first_choices(links, labels)).T
        sure = scores >= 0.5
        rows.append([half, len(labels), int(right.sum()), scores.mean(), int(sure.sum()), int(right[sure].sum())])
        print(half, "wrong:", ", ".join("{}/{} {}".format(*labels[place]) for place in np.flatnonzero(right == 0)))
    print_table(["half", "labels", "first choice right", "mean score", "scored 0.5 or more", "right of those"], rows)


if __name__ == "__main__":
    main()
