import json
import time
import traceback
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.errors import InputError
from ua_statute_platform.qa import endpoint
from ua_statute_platform.qa.answering import parse_yes_no, prompt, truncate_to_fit
from ua_statute_platform.qa.benchmark import qa
from ua_statute_platform.qa.language_model import LanguageModel
from ua_statute_platform.qa.settings import KEY_VARIABLE, HousingSettings
from ua_statute_platform.store.configuration import load_settings

KEY = "sk-made-up-for-this-test"


@pytest.fixture
def model(chat, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, f"{KEY}\n")
    monkeypatch.setattr(endpoint, "FIRST_PAUSE_SECONDS", 0)
    return LanguageModel.from_settings(HousingSettings(**chat.settings), tmp_path / "cache")


@pytest.mark.parametrize(
    ("reply", "meant"),
    [("yes", "Yes"), ("**No.** The law", "No"), ("Answer: YES", "Yes"), ("Notice is due", None), ("", None)],
)
def test_verdicts(reply, meant):
    assert parse_yes_no(reply) == meant


@given(st.lists(st.text("a", max_size=60), max_size=5), st.integers(5, 150))
def test_passages_are_cut_no_more_than_they_must_be(texts, room):
    cap = max(cap for cap in range(61) if sum(len(text[:cap]) for text in texts) <= room)
    assert truncate_to_fit(texts, room) == [text[:cap] for text in texts]


def test_each_choice_of_passages_is_scored_beside_always_no(folder, chat):
    def reply(prompt):
        if "Statute:" not in prompt:
            return "It depends."
        return "No." if "police" in prompt else "Yes."

    chat.reply = reply
    answers = qa(folder, folder, answers=True, settings=chat.settings).answers.to_pandas().query("group == 'all'")
    figures = answers.pivot(index="passages", columns="metric", values="value").T.to_dict("list")
    assert figures == {  # accuracy, balanced accuracy, unreadable
        "always_no": pytest.approx([1 / 3, 0.5, 0]),
        "none": [0, 0, 1],
        "bm25": pytest.approx([2 / 3, 0.5, 1 / 3]),
        "gold": [1, 1, 0],
    }


def test_a_prompt_is_sent_once_and_the_key_is_stored_nowhere(model, chat, tmp_path):
    chat.reply = lambda prompt: f"{prompt} {KEY}"
    assert model.replies(["b", "aa", "b"], 5) == ["b [key]", "aa [key]", "b [key]"]
    assert model.replies(["aa", "c"], 5) == ["aa [key]", "c [key]"]
    assert [(seen.path, seen.headers["Authorization"]) for seen in chat.seen] == [
        ("/v1/chat/completions", f"Bearer {KEY}")
    ] * 3
    assert json.loads(chat.seen[0].body).items() >= {"model": "mock", "temperature": 0}.items()
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_a_busy_endpoint_is_asked_again(model, chat):
    good = chat.answer
    chat.answer = lambda request: ([429, 503][len(chat.seen) - 1], b"", {}) if len(chat.seen) < 3 else good(request)
    assert model.replies(["a"], 5) == ["No"]


@pytest.mark.parametrize(("status", "requests"), [(200, 1), (302, 1), (400, 1), (401, 1), (500, endpoint.ATTEMPTS)])
def test_a_failure_never_shows_the_key(model, chat, status, requests, caplog):
    caplog.set_level("DEBUG")
    chat.answer = lambda request: (status, f"bad key {KEY}".encode(), {"Location": "/elsewhere"})
    with pytest.raises(InputError, match=f"answered {status}") as raised:
        model.replies(["a", "b"], 5)
    assert len(chat.seen) == requests
    assert KEY not in "".join(traceback.format_exception(raised.value)) + caplog.text


def test_replies_before_a_failure_are_kept(model, chat):
    good = chat.answer
    chat.answer = lambda request: (400, b"", {}) if b"long" in request.body else good(request)
    with pytest.raises(InputError):
        model.replies(["a", "long"], 5)
    assert (model.replies(["a"], 5), len(chat.seen)) == (["No"], 2)


@pytest.mark.parametrize("url", [f"http://user:{KEY}@127.0.0.1/v1", f"http://127.0.0.1/v1?key={KEY}", KEY])
def test_an_address_with_a_secret_is_refused_unprinted(url):
    with pytest.raises(InputError, match=KEY_VARIABLE) as raised:
        load_settings(overrides={"language_model_url": url})
    assert KEY not in str(raised.value)


def test_a_real_local_model_replies(tmp_path):
    model = LanguageModel.from_settings(HousingSettings(language_model="google/flan-t5-small"), tmp_path)
    try:
        replies = model.replies([prompt("ohio", "Is rent due?", ["Rent is due."]), "Translate to German: house"], 8)
    except InputError as error:
        if "cannot be downloaded" not in str(error):
            raise
        pytest.skip(str(error))
    assert parse_yes_no(replies[0]) is not None
    assert "haus" in replies[1].lower()


def thinking(chat, tokens, strict=False):
    """Make the endpoint a model that spends that many tokens before its reply; `strict` as OpenAI's are."""

    def answer(request):
        asked = json.loads(request.body)
        if strict and (refused := [name for name in ("max_tokens", "temperature") if name in asked]):
            return 400, json.dumps({"error": {"message": f"Unsupported parameter: '{refused[0]}'"}}).encode(), {}
        done = asked.get("max_tokens", asked.get("max_completion_tokens")) > tokens
        content = ("Yes" if done else None) if strict else "<think>No wait" + "</think> Yes" * done
        choice = {"message": {"content": content}, "finish_reason": "stop" if done else "length"}
        return 200, json.dumps({"choices": [choice]}).encode(), {}

    chat.answer = answer


@pytest.mark.parametrize("strict", [True, False])
def test_a_reasoning_model_gets_the_parameters_and_the_tokens_that_it_needs(model, chat, strict):
    thinking(chat, 3000, strict)
    assert model.replies(list("abcdef"), 16) == ["Yes"] * 6
    assert len(chat.seen) == 6 + 2 + 2 * strict


def test_a_model_that_never_ends_its_thinking_is_an_error_and_no_empty_reply_is_believed(model, chat):
    thinking(chat, 10**6)
    with pytest.raises(InputError, match="wrote no reply"):
        model.replies(["a"], 16)
    assert replace(model, generate=lambda prompts, tokens: [""]).replies(["a"], 16) == [""]
    thinking(chat, 0)
    assert model.replies(["a"], 16) == ["Yes"]


def test_retry_after_is_obeyed(model, chat):
    good, started = chat.answer, time.monotonic()
    chat.answer = lambda request: good(request) if chat.seen[1:] else (429, b"", {"Retry-After": "0.5"})
    assert model.replies(["a"], 5) == ["No"] and time.monotonic() - started >= 0.5
    chat.answer = lambda request: (429, b"", {"Retry-After": "7200"})
    with pytest.raises(InputError, match="pause of 120 minutes"):
        model.replies(["b"], 5)


def test_no_model_is_chosen_by_default(folder):
    with pytest.raises(InputError, match="language_model=NAME"):
        qa(folder, folder, answers=True)
