"""The text of a synthetic decision, written around its citations."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np

from ..codes.catalogue import CODES
from . import phrases
from .corpus import Corpus
from .law import RUN, Law
from .practice import Block

GARBLED_CODE = "ЦЦК України"
BUFFER_SENTENCES = 5
"""Around a reworded article, in every year, so that its words never reach a neighbour's snippet."""
PARAGRAPH_SENTENCES = 6


@dataclass(frozen=True)
class Matter:
    """What a provision is about."""

    action: str
    thing: str
    circumstance: str

    @property
    def title(self) -> str:
        """It says that it is invented, since the article's number is a real one."""
        return f"Вигадана стаття, не закон: {self.action} {self.thing} {self.circumstance}"

    @property
    def article_text(self) -> str:
        return phrases.ARTICLE_TEXT.format(
            action=self.action.capitalize(), thing=self.thing, circumstance=self.circumstance
        )


def draw_matters(seed: int, count: int, version: int = 0) -> list[Matter]:
    """A matter for each provision. Neighbours in a code deal with one thing, and with another in each version."""
    rng = random.Random(seed)
    actions, things, circumstances = map(phrases.listed, (phrases.ACTIONS, phrases.THINGS, phrases.CIRCUMSTANCES))
    for stock in (actions, things, circumstances):
        rng.shuffle(stock)

    def word(stock: list[str], place: int) -> str:
        return stock[(place + version * (len(stock) // 2)) % len(stock)]

    return [
        Matter(word(actions, rng.getrandbits(20)), word(things, place // RUN), word(circumstances, rng.getrandbits(20)))
        for place in range(count)
    ]


class Writer:
    """Writes the decisions of one year."""

    def __init__(self, corpus: Corpus, law: Law, reworded: Sequence[int], year: int) -> None:
        self._corpus, self._law, self._reworded = corpus, law, frozenset(reworded)
        self._matters = draw_matters(corpus.seed, len(law.codes))
        if year >= corpus.reworded_from:
            later = draw_matters(corpus.seed, len(law.codes), version=1)
            for provision in reworded:
                self._matters[provision] = later[provision]
        restyled = corpus.restyled_from is not None and year >= corpus.restyled_from
        neutral = phrases.NEUTRAL_RESTYLED if restyled else phrases.NEUTRAL
        self._rng = rng = random.Random(f"{corpus.seed} {year}")
        self._buffers = [" ".join(rng.sample(neutral, BUFFER_SENTENCES)) for _ in range(512)]
        stock = [*neutral * 3, *phrases.OTHER_ACTS]
        self._fillers = [" ".join(rng.sample(stock, PARAGRAPH_SENTENCES)) for _ in range(512)]
        self._filler_bytes = len("".join(self._fillers).encode()) / len(self._fillers)

    def texts(self, block: Block, case_numbers: Sequence[str]) -> Iterator[str]:
        bounds = np.searchsorted(block.row, np.arange(len(block.doc_id) + 1)).tolist()
        provisions, garbled = block.provision.tolist(), block.garbled.tolist()
        periods = self._law.period(block.adjudicated).tolist()
        days = block.adjudicated.tolist()
        for (start, end), period, day, case in zip(pairwise(bounds), periods, days, case_numbers, strict=True):
            header = f"Справа № {case}\nРІШЕННЯ (синтетичний текст)\n{day.day:02}.{day.month:02}.{day.year}\nВСТАНОВИВ:"
            yield self._text(header, provisions[start:end], garbled[start:end], self._law.numbers[period])

    def _text(self, header: str, provisions: list[int], garbled: list[bool], numbers: Sequence[str]) -> str:
        law, choice = self._law, self._choice
        lines, closing = [header], []
        for provision, lost in zip(provisions, garbled, strict=True):
            facts, citing = _sentences(self._matters[provision])
            if law.procedural[provision] and not lost:
                closing.append(provision)
                lines.append(choice(facts))
                continue
            code = GARBLED_CODE if lost else choice(_spellings(law.codes[provision]))
            citation = f"{choice(phrases.ARTICLE_MARKERS)}{numbers[provision]} {code}"
            line = f"{choice(facts)} {choice(citing).replace('{citation}', citation)}"
            if provision in self._reworded:
                line = f"{choice(self._buffers)}\n{choice(facts)} {line} {choice(facts)}\n{choice(self._buffers)}"
            lines.append(line)

        # Nearly all letters are Cyrillic, at two bytes each.
        missing = self._corpus.text_bytes - 1.85 * sum(map(len, lines))
        lines[1:1] = self._rng.choices(self._fillers, k=max(round(missing / self._filler_bytes), 0))
        grounds = "законом"
        if closing:
            marker = choice(phrases.LIST_MARKERS) if len(closing) > 1 else "ст. "
            listed = _listed([numbers[provision] for provision in closing])
            grounds = f"{marker}{listed} {choice(_spellings(law.codes[closing[0]]))}"
        lines.append(f"Керуючись {grounds}, суд\nВИРІШИВ:\nЗаяву ОСОБА_1 задовольнити частково.")
        return "\n".join(lines)

    def _choice(self, options: Sequence[str]) -> str:
        """Pick an option at random, several times as fast as `Random.choice`."""
        return options[int(self._rng.random() * len(options))]


@cache
def _sentences(matter: Matter) -> tuple[list[str], list[str]]:
    """A matter's facts, and its sentences with a place for the citation."""
    words = {"matter": f"{matter.action} {matter.thing}", "thing": matter.thing, "circumstance": matter.circumstance}
    citing = [sentence.format(citation="{citation}", **words) for sentence in phrases.CITING]
    return [sentence.format(**words) for sentence in phrases.FACTS], citing


@cache
def _spellings(code: str) -> tuple[str, ...]:
    short = code if code == "КУпАП" else f"{code} України"
    return short, short, CODES[code].genitive


def _listed(numbers: Sequence[str]) -> str:
    """The numbers as courts list them, with three or more in a row as a range."""
    runs: list[list[str]] = []
    for number in numbers:
        last = runs[-1][-1] if runs else ""
        # Low numbers stay out of ranges, since the old ГПК has an article 4-6.
        if number.isdigit() and last.isdigit() and int(number) == int(last) + 1 > 5:
            runs[-1].append(number)
        else:
            runs.append([number])
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
