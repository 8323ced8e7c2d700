"""All that `suggest` answers from: a home's tables, or the copy of them that a deployed version holds."""

import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import pyarrow.parquet as pq

from ..codes.lineage import Link
from ..errors import InputError
from ..graph.articles import Article
from ..intake.article_texts import ArticleTexts
from ..intake.manifest import Manifest
from ..intake.tables import STATUTE_ARTICLES
from ..lineage.identity import with_shipped_links
from ..lineage.tables import ARTICLE_LINEAGE
from ..store.fingerprint import fingerprint
from ..store.home import Home
from ..store.store import Store
from ..text.encoder import Encoder
from ..text.settings import EmbeddingSettings
from .model import Model, model_file, read_model
from .tables import PRACTICE_TERMS, SIMILAR_DECISIONS, SIMILAR_TERMS, STATUTE_INDEX, SUGGESTION_MODEL

if TYPE_CHECKING:  # a list of articles is answered without SciPy
    from .practice import Practice
    from .statutes import Statutes

DEPLOYED_TABLES = (SUGGESTION_MODEL, PRACTICE_TERMS, STATUTE_INDEX, STATUTE_ARTICLES, ARTICLE_LINEAGE)
"""The law, and sums over decisions. None holds a decision's id or words, so a withdrawal has nothing to erase."""
FACTS = "model.json"
REMEDY = "`ua-statute run --select group:suggestion` builds it"


@dataclass(frozen=True, eq=False)
class Knowledge:
    facts: Mapping[str, Any]
    files: Mapping[str, tuple[Path, ...]]
    """By table, for those that have rows."""
    store: Store | None = None
    """Only a home has single decisions to show as examples."""

    @classmethod
    def of_home(cls, home: Home) -> Self:
        store = Store(home)
        receipts = {table.name: store.receipt(table.asset) for table in DEPLOYED_TABLES}
        # Release 0.1 wrote no `practice_terms`.
        held = [
            table
            for table in DEPLOYED_TABLES
            if table is not PRACTICE_TERMS or "articles" in store.summary(table.asset)
        ]
        store.require_whole(*held)
        learnt, indexed = store.summary(SUGGESTION_MODEL.name), receipts[STATUTE_INDEX.name]
        facts: dict[str, Any] = {
            "name": fingerprint(
                [receipt and (receipt.fingerprint, "error" in receipt.summary) for receipt in receipts.values()]
            )[:12],
            "synthetic": bool(Manifest.load(home).synthetic),
            "embedding": {name: indexed.settings[name] for name in EmbeddingSettings.model_fields} if indexed else {},
            **{name: learnt[name] for name in ("years", "decisions", "learnt_until", "note") if name in learnt},
        }
        files = {table.name: tuple(store.files(table)) for table in held}
        return cls(facts, {name: own for name, own in files.items() if _has_rows(own, str(facts["name"]))}, store)

    @classmethod
    def of_folder(cls, folder: Path) -> Self:
        files = {each.name: tuple(sorted(each.glob("*.parquet"))) for each in folder.iterdir() if each.is_dir()}
        return cls(json.loads((folder / FACTS).read_bytes()), files)

    def save(self, folder: Path) -> None:
        for name, files in self.files.items():
            (folder / name).mkdir(parents=True)
            for file in files:
                shutil.copyfile(file, folder / name / file.name)
        (folder / FACTS).write_text(json.dumps(self.facts, ensure_ascii=False, indent=1), "utf-8")

    def require_a_model(self) -> Self:
        if not self.files.keys() & {SUGGESTION_MODEL.name, STATUTE_INDEX.name, PRACTICE_TERMS.name}:
            place = self.store.home.root if self.store else "this folder"
            raise InputError(f"{place} has no model for suggestions: {self.facts.get('note', REMEDY)}")
        return self

    @property
    def name(self) -> str:
        return str(self.facts["name"])

    @property
    def synthetic(self) -> bool:
        return bool(self.facts["synthetic"])

    @property
    def texts(self) -> ArticleTexts:
        return _read_texts(self.files.get(STATUTE_ARTICLES.name, ()), self.name)

    @property
    def links(self) -> list[Link]:
        rows = (pq.ParquetFile(file).read(Link._fields) for file in self.files.get(ARTICLE_LINEAGE.name, ()))
        return with_shipped_links([Link(**row) for table in rows for row in table.to_pylist()], self.synthetic)

    @property
    def encoder(self) -> Encoder:
        """With no cache, since nothing of a draft is kept."""
        return Encoder.from_settings(EmbeddingSettings(**self.facts["embedding"]))

    def citations(self, year: int) -> Model | None:
        file = model_file(self.files.get(SUGGESTION_MODEL.name, ()), self.facts.get("years", []), year)
        return read_model(file) if file else None

    def statutes(self) -> "Statutes | None":
        if STATUTE_INDEX.name not in self.files:
            return None
        from .statutes import read_statutes

        return read_statutes(self.files[STATUTE_INDEX.name], self.name)

    def practice(self) -> "Practice | None":
        if PRACTICE_TERMS.name not in self.files:
            return None
        from .practice import read_practice

        return read_practice(self.files[PRACTICE_TERMS.name], self.name)

    def examples(self, text: str) -> dict[Article, list[str]]:
        """For each article, the ids of similar decisions that cite it, less any withdrawn since they were indexed."""
        if not self.store:
            return {}
        from ..intake.ledger import has_withdrawals, withdrawn_among
        from .practice import read_examples

        self.store.require_whole(SIMILAR_DECISIONS, SIMILAR_TERMS)
        files = (*self.store.files(SIMILAR_DECISIONS), *self.store.files(SIMILAR_TERMS))
        found, manifest = read_examples(files, self.name).citing(text), Manifest.load(self.store.home)
        ids = {doc_id for own in found.values() for doc_id in own}
        gone = withdrawn_among(self.store.home, manifest, ids) if has_withdrawals(manifest) else set()
        return {article: [doc_id for doc_id in own if doc_id not in gone] for article, own in found.items()}

    def title(self, article: Article, day: date) -> str | None:
        found = self.texts.find(*article, day)
        return found.title or None if found else None


NO_HOME = Knowledge({"name": "", "synthetic": False}, {})


@lru_cache(maxsize=32)
def _has_rows(files: tuple[Path, ...], version: str) -> bool:
    return any(pq.read_metadata(file).num_rows for file in files)


@lru_cache(maxsize=2)
def _read_texts(files: tuple[Path, ...], version: str) -> ArticleTexts:
    return ArticleTexts(pq.ParquetFile(files[0]).read() if files else STATUTE_ARTICLES.schema.empty_table())
