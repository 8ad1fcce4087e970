"""The parts of a prompt that hold data, as opposed to instructions."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from ctx_audit.lint.text.briefs import Wording
from ctx_audit.lint.text.sentences import Form, Sentence
from ctx_audit.lint.text.words import terms_of
from ctx_audit.measure.sections import Section
from ctx_audit.model import HOLE, Origin
from ctx_audit.wording import clipped

_DATUM = re.compile(rf"(?<![\w.:])\d|{HOLE}|@\w")
_PAIR = re.compile(r"[^:=]{1,40}(?:[:=]| [-\u2013\u2014]) +\S")
_ORDER = re.compile(
    r"(?:always|never|do not|if|when|ask|use|call|tell|be|keep|answer|reply|check|confirm|make|offer|give|say|avoid"
    r"|please|only|explain|remind|before|after|quote|mention|state|show|include|you (?:must|should|are|can|may|will))\b"
)


@dataclass(eq=False)
class Holding:
    """A section, a list with its lead-in, or a paragraph."""

    title: str
    sentences: list[Sentence]
    section: Section | None = None

    @property
    def label(self) -> str:
        return self.section.label if self.section else f'"{clipped(self.title.rstrip(":"), 40)}"'

    @property
    def origin(self) -> Origin:
        first = self.sentences[0]
        if self.section and not self.section.level:
            return first.origin(self.section.start, self.section.start + len(self.section.name) + 2)
        return first.whole

    @cached_property
    def data(self) -> list[Sentence]:
        return [sentence for sentence in self.sentences if _states_data(sentence)]

    @cached_property
    def text(self) -> str:
        return "\n".join(sentence.text for sentence in self.sentences)

    @cached_property
    def title_terms(self) -> frozenset[str]:
        return terms_of(self.title)

    @cached_property
    def terms(self) -> frozenset[str]:
        return self.title_terms | terms_of(self.text)

    @property
    def is_data(self) -> bool:
        """Whether it has several values or a run-time one, and is not mostly instructions."""
        values = sum(max(1, len(_DATUM.findall(sentence.text))) for sentence in self.data)
        filled = any(HOLE in sentence.text for sentence in self.data)
        return (values >= 2 or filled) and 3 * len(self.data) >= len(self.sentences) - 1


def holdings_of(prompt: Wording) -> list[Holding]:
    """Sections first, since their names say most."""
    sections: dict[object, Holding] = {}
    passages: dict[Sentence, Holding] = {}
    openers: dict[Sentence, Sentence] = {}
    for sentence in prompt.sentences:
        for section in _nearest(sentence):
            key = (sentence.block, section.start)
            sections.setdefault(key, Holding(section.name, [], section)).sentences.append(sentence)
        if sentence.form is Form.HEADING:
            continue
        above = sentence.lead or (sentence.previous if sentence.previous and _states_data(sentence.previous) else None)
        opener = openers[sentence] = openers.get(above, above) if above else sentence
        passages.setdefault(opener, Holding(opener.text[:120], [])).sentences.append(sentence)
    return [*sections.values(), *passages.values()]


def _nearest(sentence: Sentence) -> Iterable[Section]:
    """Its section and the one around that, whose parts may be tags or subheadings."""
    section = sentence.section
    return filter(None, (section, section.parent)) if section else ()


def _states_data(sentence: Sentence) -> bool:
    if sentence.form is Form.HEADING or _ORDER.match(sentence.plain):
        return False
    if sentence.form is Form.ROW or _DATUM.search(sentence.text) or _PAIR.match(sentence.text):
        return True
    in_tag = bool(sentence.section and not sentence.section.level and sentence.section.parent)
    return (sentence.form is Form.ITEM or in_tag) and len(sentence.text.split()) <= 5
