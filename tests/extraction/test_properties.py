"""Random citations in random forms come back, and nothing crashes the parser."""

import random
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ua_statute_platform.codes.catalogue import CODES
from ua_statute_platform.codes.spelling import fold
from ua_statute_platform.extraction.citations import extract_citations, read
from ua_statute_platform.extraction.masking import citation_spans, mask_citations
from ua_statute_platform.extraction.numbers import parse_articles, read_articles

MARKERS = ["ст.", "ст. ст.", "ст.ст.", "статті", "статтями", "статей", "ст..", "ст"]
PARTS = ["", "", "ч. 2", "ч.ч. 1, 3", "п. 4 ч. 1", "частиною п'ятою", "пунктами 2, 5 частини другої"]
PROSE = ["Суд дослідив докази.", "Борг 1 200 грн з 01.02.2020.", "За ст. 5 Закону України «Про оренду» так.", "Отже,"]
LOOK_ALIKES = str.maketrans("сСКАіаоер", "cCKAiaoep")
RAISED = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")
FRAGMENTS = [
    *MARKERS,
    *PARTS,
    *["0", "1", "15", "173", "1732", "99999999", "²", "⁻", "٣", "З", "по", "та", "прим."],
    *"^-–.,;()«»/_\n\xad\ud800😀",
    *["ЦК", "КУпАП", "ГПК", "ПК", "України", "УРСР", "цього Кодексу", "Закону", "в редакції до", "31.02.2017", "0000"],
]


def some_articles(rng, edition):
    """A list as written, and the articles that it stands for."""
    pieces, articles = [], []
    for _ in range(rng.randint(1, 4)):
        article = rng.choice(edition.articles)
        base, _, inserted = article.partition("-")
        last = int(base) + rng.randint(1, 4)
        if not inserted and last <= edition.highest and f"{base}-{last}" not in edition.known and rng.random() < 0.3:
            pieces.append(f"{base}{rng.choice(['-', ' – ', '—', ' -'])}{last}")
            articles += map(str, range(int(base), last + 1))
        else:
            raised = inserted.isdigit() and rng.random() < 0.3
            pieces.append(base + inserted.translate(RAISED) if raised else article.replace("-", rng.choice("-‑–")))
            articles.append(article)
    return rng.choice([", ", ",", " та ", "; "]).join(pieces), articles


def some_citation(rng, day):
    code = rng.choice(list(CODES.values()))
    edition = code.edition_on(day)
    numbers, articles = some_articles(rng, edition)
    name = rng.choice([code.genitive, code.abbreviation, f"{code.abbreviation} України"])
    phrase = f"{rng.choice(PARTS)} {rng.choice(MARKERS)}{rng.choice(['', ' '])}{numbers} {name}"
    phrase = rng.choice([str, str, str.upper, str.lower, lambda text: text.translate(LOOK_ALIKES)])(phrase)
    phrase = phrase.replace(" ", rng.choice([" ", " ", "\u00a0", "\n", "  "]))
    return phrase, [(code.abbreviation, edition.name, article) for article in dict.fromkeys(articles)]


def some_decision(seed):
    rng = random.Random(seed)
    day = date(rng.randint(2006, 2026), 6, 1)
    phrases, cited = zip(*(some_citation(rng, day) for _ in range(5)), strict=True)
    text = " ".join(f"{rng.choice(PROSE)} {phrase}{rng.choice(['.', ',', ''])}" for phrase in phrases)
    return text, day, [each for articles in cited for each in articles]


def test_rendered_citations_come_back():
    for text, day, cited in map(some_decision, range(1000)):
        assert [citation[:3] for citation in extract_citations(text, day)] == cited, text


def test_masking_leaves_no_number_but_those_of_the_prose():
    for text, _, _ in map(some_decision, range(300)):
        masked = mask_citations(text)
        assert len(masked) == len(text)
        assert masked.count(PROSE[1]) == text.count(PROSE[1])
        assert not any(map(str.isdigit, masked.replace(PROSE[1], ""))), text


def test_fragments_in_any_order_give_sound_results():
    rng = random.Random(0)
    for _ in range(4000):
        text = "".join(rng.choice(FRAGMENTS) + rng.choice(["", " ", " "]) for _ in range(rng.randint(1, 25)))
        for citation in extract_citations(text, rng.choice([None, "2010-01-01"])):
            assert 0 <= citation.start < citation.end <= len(text), text
            assert all(int(number) for number in citation.article.split("-")), text
        bounds = [bound for span in citation_spans(text) for bound in span]
        assert bounds == sorted(set(bounds)), text


def test_the_short_cut_over_plain_numbers_changes_nothing():
    rng = random.Random(1)
    edition = CODES["КУпАП"].editions[0]
    pieces = ["5", "130", "173-2", "1732", "283-285", "ч. 1", "п. 2", "15 ч. 2", "3", "40 1", "", "та 7"]
    for _ in range(2000):
        text = "ст. " + rng.choice([",", ", "]).join(["9", *rng.choices(pieces, k=5)]) + " КУпАП"
        reading = read(text, None)
        place = text, reading.folded, reading.mentions[0].numbers_start, reading.mentions[0].numbers_end, edition
        assert read_articles(*place) == list(dict.fromkeys(parse_articles(*place))), text


@given(st.text())
def test_folding_keeps_offsets(text):
    assert fold(text) == b"".join(map(fold, text))
    assert len(fold(text)) == len(text)


@pytest.mark.parametrize(
    "piece", ["1, ", "1-", "1", " ", "ст. 1, ", "ст. ", "(", "ч. ", "1 ЦК ", "1 цього Кодексу ст. ", "ого", "1 х ст. "]
)
def test_long_repeats_end(piece):
    """At this length a quadratic step would take minutes."""
    text = f"ст. 7 ЦК, ст. 2, {piece * 20_000} ЦК"
    assert extract_citations(text, "2024-01-01")[0].article == "7"
    assert citation_spans(text)[0][0] == 0
