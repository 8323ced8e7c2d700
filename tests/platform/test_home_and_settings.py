import pytest

from ua_statute_platform.errors import InputError
from ua_statute_platform.evaluation.settings import EvaluationSettings
from ua_statute_platform.store.configuration import parse_assignments, settings_groups
from ua_statute_platform.store.home import Home
from ua_statute_platform.store.settings import YearSettings


def test_an_override_goes_before_the_file_and_the_file_before_the_default(store):
    store.home.settings_file.write_text("min_citations = 7\nfirst_year = 2010\n", "utf-8-sig")
    settings = store.home.settings(parse_assignments(["first_year=2012", "rankers=degree, random"]))
    assert (settings.of(EvaluationSettings).min_citations, settings.of(YearSettings).first_year) == (7, 2012)
    assert settings.of(EvaluationSettings).rankers == ("degree", "random")


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("min_citation=3", "unknown setting 'min_citation' .did you mean min_citations"),
        ("min_citations=many", "min_citations cannot be 'many'"),
        ("min_citations", "KEY=VALUE"),
        ("first_year=2199", "first_year"),
    ],
)
def test_a_wrong_setting_is_named(store, assignment, message):
    with pytest.raises(InputError, match=message):
        store.home.settings(parse_assignments([assignment]))


def test_a_broken_settings_file_is_named(store):
    store.home.settings_file.write_text("min_citations: 7")
    with pytest.raises(InputError, match=r"settings\.toml is not valid TOML"):
        store.home.settings()


def test_no_two_groups_share_a_name():
    names = [name for group in settings_groups() for name in group.__annotations__]
    assert len(names) == len(set(names))


def test_a_newer_format_is_refused(store):
    (store.home.root / "format_version").write_text("3\n")
    with pytest.raises(InputError, match=r"store format 3.*upgrade"):
        Home.create(store.home.root)


def test_reading_a_missing_home_creates_nothing(tmp_path):
    with pytest.raises(InputError, match="holds no data yet"):
        Home.existing(tmp_path / "typo")
    assert not (tmp_path / "typo").exists()
