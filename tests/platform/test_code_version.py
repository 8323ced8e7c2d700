"""Which assets an edit of the source puts out of date, on a copy of the package."""

import shutil
import sys
from pathlib import Path

import pytest

from ua_statute_platform.orchestration.pipeline import load_pipeline
from ua_statute_platform.store import code_version

ROOT = Path(__file__).parents[2]
ASSETS = ["raw_decisions", "citations", "snapshot", "evaluation_metrics", "suggestion_model", "report"]


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("source") / "ua_statute_platform"
    shutil.copytree(ROOT / folder.name, folder, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copytree(ROOT / "assets", folder / "assets", ignore=shutil.ignore_patterns("__pycache__"))
    return folder


@pytest.fixture
def changed_by(copy, monkeypatch):
    """Applies edits, each a file and a function of its text, and names the assets whose version is another."""
    pipeline, before = load_pipeline(), {}
    monkeypatch.setattr(code_version, "PACKAGE", copy)

    def symbol(definition):
        return code_version.Symbol(copy.parent / f"{definition.__module__.replace('.', '/')}.py", definition.__name__)

    def apply(**edits):
        for name, edit in edits.items():
            file = copy / name
            before[file] = file.read_text("utf-8") if file.exists() else ""
            assert edit(before[file]) != before[file]
            file.write_text(edit(before[file]), "utf-8")
        roots = {name: [*map(symbol, filter(None, [pipeline[name].build, pipeline[name].settings]))] for name in ASSETS}
        return {name for name, now in code_version.versions_of(roots).items() if now != pipeline[name].code_version}

    yield apply
    for file, text in before.items():
        file.write_text(text, "utf-8")


def test_comments_docstrings_descriptions_unused_code_and_places_change_nothing(changed_by, copy):
    ease = (copy / "ranking/ease.py").read_text("utf-8")
    edits = {
        "extraction/mentions.py": lambda text: f"# A comment.\n{text}".replace('    """', '    """Reworded. ', 1),
        "extraction/tables.py": lambda text: text.replace("Where it ends", "Where the mention ends"),
        "evaluation/tables.py": lambda text: text.replace("The mean over predictions", "Their mean"),
        "codes/codes.toml": lambda text: f"# A comment.\n{text}",
        "graph/counts.py": lambda text: f"{text}\n\ndef unused() -> int:\n    return 1\n",
        "assets/graph.py": lambda text: text.replace('group_name="graph"', 'group_name="other"'),
        "ranking/linear_model.py": lambda text: ease,
        "ranking/catalogue.py": lambda text: text.replace(".ease:", ".linear_model:"),
    }
    assert changed_by(**edits) == set()


@pytest.mark.parametrize(
    ("file", "old", "new", "assets"),
    [
        ("ranking/ease.py", "    return ", "    return 2 * ", {"evaluation_metrics", "suggestion_model"}),
        ("extraction/grammar.py", "ст", "стт", {"citations"}),
        ("codes/codes.toml", "2017-12-15", "2017-12-16", {"citations"}),
        ("graph/settings.py", "CITATIONS = 2", "CITATIONS = 3", {"snapshot", "evaluation_metrics"}),
        ("reporting/report/templates/page.css", "{", "{ color: red;", {"report"}),
    ],
)
def test_a_change_of_behaviour_changes_the_assets_that_reach_it(changed_by, file, old, new, assets):
    changed = changed_by(**{file: lambda text: text.replace(old, new)})
    assert changed >= assets and "raw_decisions" not in changed
    assert ("citations" in changed) == ("citations" in assets)


def test_the_version_covers_every_module_that_a_build_runs(small):
    """Against the plain way to find them: watching a build."""
    from tests.driving import build

    called = set()
    for asset, overrides in (("evaluation_metrics", {"min_citations": 3, "rankers": "ease"}), ("staleness", {})):
        shutil.rmtree(small.home.tables / "citations")
        pipeline = load_pipeline()
        sys.setprofile(lambda frame, event, argument: called.add(frame.f_code) if event == "call" else None)
        try:
            build(small, asset, **overrides)
        finally:
            sys.setprofile(None)
    features = ("extraction", "codes", "graph", "ranking", "evaluation", "study")
    ran = {
        (Path(code.co_filename), code.co_qualname.partition(".")[0])
        for code in called
        if Path(code.co_filename).parent in [code_version.PACKAGE / name for name in features]
        and not code.co_qualname.startswith("<")
        and code.co_flags & 2  # a function, and not the body of a class that is being imported
    }
    roots = [each for recipe in pipeline.values() for each in (recipe.build, recipe.settings, recipe.models) if each]
    reached = code_version.reachable([code_version.symbol_of(each) for each in roots if each.__name__ != "<lambda>"])
    validators = {"_plain_names"}  # they make the settings' values, which have a fingerprint of their own
    assert len(ran) > 50 and {name for _, name in ran - reached.keys()} <= validators
