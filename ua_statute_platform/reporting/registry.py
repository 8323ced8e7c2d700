"""`deploy`: the model behind `suggest` as a version in MLflow's registry."""

from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..store.home import Home, HomePath
from ..suggestion.deployed import DATA, Deployment, models_folder
from ..suggestion.knowledge import Knowledge
from .tracking_store import tracking_uri, writing

MODEL_NAME, ALIAS = "ua-statute-suggest", "served"
PACKAGE = "ua-statute-platform"


class DeployedVersion(NamedTuple):
    version: int
    model: str
    """The name that its answers give."""
    uri: str
    tracking_uri: str
    """The registry in which `uri` is found."""
    folder: str
    """All of the version. It can be copied to a machine that has no home."""


def deploy(home: HomePath = None) -> DeployedVersion:
    """Register the model as last built, and give it the alias `served`. An unchanged model makes no new version.

    Example:
        >>> ua.deploy("ua-statute-demo").uri
        'models:/ua-statute-suggest/1'
    """
    opened = Home.existing(home)
    with writing(opened) as client:
        knowledge = Knowledge.of_home(opened).require_a_model()
        folder = models_folder(opened) / knowledge.name
        if not folder.exists():
            _save(knowledge, folder)
        if not client.search_registered_models(f"name = '{MODEL_NAME}'"):
            client.create_registered_model(MODEL_NAME, description="Articles for a draft: `ua-statute suggest`.")
        versions = client.search_model_versions(f"name = '{MODEL_NAME}'")
        tags = {name: str(knowledge.facts.get(name)) for name in ("name", "synthetic", "learnt_until")}
        same = next((each for each in versions if each.source == str(folder)), None)
        number = int((same or client.create_model_version(MODEL_NAME, str(folder), tags=tags)).version)
        client.set_registered_model_alias(MODEL_NAME, ALIAS, str(number))
        Deployment(number, knowledge.name).save(opened)
    return DeployedVersion(number, knowledge.name, f"models:/{MODEL_NAME}/{number}", tracking_uri(opened), str(folder))


def _save(knowledge: Knowledge, folder: Path) -> None:
    from mlflow.pyfunc import save_model

    folder.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=folder.parent, prefix=".") as aside:
        tables, model = Path(aside, DATA.name), Path(aside, "model")
        knowledge.save(tables)
        save_model(
            str(model),
            loader_module="ua_statute_platform.suggestion.served",
            data_path=str(tables),
            pip_requirements=[f"{PACKAGE}=={version(PACKAGE)}"],
        )
        model.rename(folder)
