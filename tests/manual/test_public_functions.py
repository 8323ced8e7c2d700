"""What `ua` offers, and the examples in those docstrings that need no home and no files."""

import doctest

import pytest

import ua_statute_platform as ua
from ua_statute_platform.qa.benchmark import qa

SELF_CONTAINED = """evaluate estimate_mean paired_difference SyntheticCorpus synthetic_decisions synthetic_edges
synthetic_statutes write_synthetic_decisions write_synthetic_edges"""


def test_no_public_name_is_hidden_by_a_package_of_the_same_name():
    assert [name for name in ua.__all__ if not callable(getattr(ua, name))] == []
    assert ua.evaluate_qa is qa


@pytest.mark.parametrize("name", SELF_CONTAINED.split())
def test_the_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(getattr(ua, name).__doc__, {"ua": ua}, name, None, None)
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted
    assert not failed
