"""The files and models behind the housing assets, described cheaply enough to tell whether they have changed."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..sources.hub import is_on_hub
from ..store.configuration import Settings
from ..store.schema import Key
from ..store.store import Store
from ..text.models import model_identity
from .locating import Kind, candidates, locate
from .settings import HousingSettings, LanguageModelSettings


def question_files(store: Store, settings: Settings, key: Key = None) -> Any:
    return _source(store, settings, "questions")


def statute_files(store: Store, settings: Settings, key: Key = None) -> Any:
    return _source(store, settings, "statutes")


def example_files(store: Store, settings: Settings, key: Key = None) -> Any:
    """Describe the files of examples that `transfer` learns from."""
    chosen = settings.of(HousingSettings)
    if any(name.startswith("transfer") for name in chosen.housing_retrievers) and chosen.housing_examples:
        return _described(store, chosen.housing_examples, "questions")
    return "the questions themselves"


def retrieval_models(settings: Settings) -> list[Any]:
    """The models, as far as the chosen retrievers use them."""
    chosen = settings.of(HousingSettings)
    names = set(chosen.housing_retrievers)
    if names.isdisjoint({"dense", "hybrid", "rerank", "expansion"}):
        return []
    expansion = [settings.values(LanguageModelSettings), answering_model(settings)] if "expansion" in names else None
    return [
        *map(model_identity, (chosen.housing_embedding_model, chosen.rerank_model)),
        chosen.exact_embeddings,
        expansion,
    ]


def answering_model(settings: Settings) -> str:
    return model_identity(settings.of(LanguageModelSettings).language_model or "")


def located(store: Store, source: str | None, kind: Kind, settings: HousingSettings) -> Path:
    if source is None:
        raise InputError(f"the housing {kind} must be read again: set housing_source")
    place = source if is_on_hub(source) else _path(store, source)
    return locate(place, kind, store.home.downloads, settings.hub_url)


def _source(store: Store, settings: Settings, kind: Kind) -> Any:
    """The source that the settings name, else the one that an earlier run read."""
    source = settings.of(HousingSettings).housing_source
    return _described(store, source, kind) if source else store.summary(f"housing_{kind}").get("source")


def _path(store: Store, source: str) -> Path:
    """Resolve a path. A relative one is looked for in the home first, which the daemon and a moved home both find."""
    path = Path(source).expanduser()
    return store.home.root / path if (store.home.root / path).exists() else path


def _described(store: Store, source: str, kind: Kind) -> list[Any]:
    """What tells one version of the files from another, without their place or their content."""
    if is_on_hub(source):
        return [source]
    path = _path(store, source)
    files = candidates(path, kind) if path.is_dir() else filter(Path.is_file, [path])
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files] or ["missing"]
