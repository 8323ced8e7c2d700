"""Precision and recall of laws and of cited cases, against the model-labelled decisions."""

import argparse
import json
from pathlib import Path

from ua_statute_platform.cli.output import print_table
from ua_statute_platform.sources.extracting import extract

from .measuring import reference_data

Found = set[tuple[str, ...]]


def labelled_and_found(folder: Path, held_out: bool) -> dict[str, tuple[Found, Found]]:
    """Every third decision is held out. What the labels call unsure counts neither way."""
    decisions, labels = (
        [json.loads(line) for line in (folder / name).read_bytes().splitlines()]
        for name in ("decisions.jsonl", "laws.model-labelled.jsonl")
    )
    ids = {str(row["doc_id"]) for place, row in enumerate(decisions) if (place % 3 == 2) == held_out}
    labels = [row | {"doc_id": str(row["doc_id"])} for row in labels if str(row["doc_id"]) in ids]
    rows = [
        row for row in extract(folder / "decisions.jsonl", include="laws,cases").to_pylist() if row["doc_id"] in ids
    ]
    unsure = {(row["doc_id"], *each) for row in labels for each in row.get("unsure", ())}
    return {
        "laws": (
            {(row["doc_id"], *each) for row in labels for each in row["laws"]},
            {(row["doc_id"], row["code"].lower(), row["article"]) for row in rows if row["kind"] == "law"} - unsure,
        ),
        "cases": (
            {(row["doc_id"], each) for row in labels for each in row["cases"]},
            {(row["doc_id"], row["case"]) for row in rows if row["kind"] == "case"},
        ),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--development", action="store_true", help="leave the held-out third unscored")
    rows = []
    for held_out in (False,) if parser.parse_args().development else (False, True):
        for kind, (wanted, found) in labelled_and_found(reference_data() / "decisions", held_out).items():
            right = len(wanted & found)
            rows.append(
                [kind, "held out" if held_out else "development", len(wanted), right / len(found), right / len(wanted)]
            )
            print(f"{kind}: missed {sorted(wanted - found)}; wrong {sorted(found - wanted)}")
    print_table(["kind", "decisions", "labels", "precision", "recall"], rows)


if __name__ == "__main__":
    main()
