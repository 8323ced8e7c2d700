"""The architecture page's example, on a copy of the package."""

import os
import re
import shutil
from pathlib import Path

import pandas as pd

from tests.driving import ua_statute
from tests.platform.small import small_home
from ua_statute_platform.store.check_results import saved_results

ROOT = Path(__file__).parents[2]


def test_it_touches_only_its_feature_assets_and_checks_and_then_runs(tmp_path):
    package, store = tmp_path / "source" / "ua_statute_platform", small_home(tmp_path / "home")
    shutil.copytree(ROOT / package.name, package)
    for name in ("assets", "checks"):
        shutil.copytree(ROOT / name, package / name)
    additions = dict(
        re.findall(r"```py\n# Added to (\S+)\n(.*?)```", (ROOT / "docs/architecture.md").read_text(), re.S)
    )
    assert {str(Path(file).parent) for file in additions} == {"ua_statute_platform/graph", "assets", "checks"}
    for file, text in additions.items():
        with (package / file.removeprefix(f"{package.name}/")).open("a") as source:
            source.write(f"\n\n{text}")

    options = {"cwd": package.parent, "env": os.environ | {"UA_STATUTE_HOME": str(store.home.root)}}
    ua_statute("run", "--years", 2021, "--select", "code_shares", "--set", "least_code_share=0.1", **options)
    ua_statute("export", "code_shares", "--output", tmp_path / "shares.csv", **options)
    shares = pd.read_csv(tmp_path / "shares.csv")
    assert set(shares.year) == {2021} and shares.share.min() >= 0.1
    checks = {result.check: result.passed for result in saved_results(store.home) if result.asset == "code_shares"}
    assert checks == {"schema": True, "constraints": True, "covers_most_citations": False}
