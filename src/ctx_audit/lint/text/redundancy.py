"""Matches the data in a prompt to the tools that fetch the same thing."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctx_audit.lint.text.briefs import Brief
from ctx_audit.lint.text.holdings import Holding, holdings_of
from ctx_audit.lint.text.mentions import Mention
from ctx_audit.lint.text.sentences import Sentence
from ctx_audit.lint.text.stances import Stance
from ctx_audit.lint.text.toolset import only_reads, required_of, subject_of
from ctx_audit.lint.text.words import PADDING, READING_VERBS, terms_of
from ctx_audit.measure.sections import section_key
from ctx_audit.model import Tool

_IN_PROMPT = re.compile(
    r"\b(?:above|below)\b(?! \W?\d)|\b(?:this|the|your) (?:system )?(?:prompt|instructions|context)\b|\bpre-?loaded\b"
    r"|\b(?:listed|included|given|provided|shown|printed) here\b|\bat the (?:top|end|bottom)\b|\bin front of you\b"
)
_ALREADY = re.compile(
    r"\balready (?:have(?! (?:called|\w+ed)\b)|has|holds?|contains?|know|got|there|here|in|includes?|lists?|shows?"
    r"|gives?"
    r"|(?:been )?(?:provided|included|loaded|listed|given|available|present|shown|supplied|injected))\b"
    r"|\bhave (?:\w+ ){1,3}already\b"
)
_FROM_EARLIER_TURN = re.compile(
    r"\b(?:earlier|previous(?:ly)?|twice|more than once|(?:in|during) (?:this|the) (?:conversation|chat|session)"
    r"|(?:if|when|once|unless) (?:you|the \w+|they) (?:have |has )?already|results?|returned)\b"
)
_SPARING = re.compile(
    r"\b(?:only|no need|need not|unnecessary|not (?:needed|necessary)|rarely|seldom|sparingly|same|redundant)\b"
)
_GOES_BEYOND = re.compile(
    r"\b(?:other|another|else|not (?:listed|shown|covered|included|in the|on the|here)|beyond|older|more detail"
    r"|the rest"
    r"|full|exceptions?|closures?|live|real[- ]time|today|latest|up[- ]to[- ]date|out of date|outdated|stale|changes?"
    r"|vary|varies|typical(?:ly)?|usual(?:ly)?|approximate|rough|indicative|exact|excerpt|most popular|examples?)\b"
)
_LIVE = terms_of("live realtime today now latest temporary exception closure disruption delay remaining availability")
_OF_THE_SUBJECT = terms_of("identifier user customer patient member account number")
_VAGUE = terms_of("current standard our profile summary overview table sheet card schedule guide reference text about")
_TIMES = {"hour": terms_of("time"), "tim": terms_of("hours")}
_MOST_CANDIDATES = 30


class Redundancy(NamedTuple):
    tool: Tool
    holding: Holding | None
    admission: Sentence | None  # it says that the tool is not needed
    sure: bool


def redundancies(brief: Brief) -> Iterator[Redundancy]:
    readers = [tool for tool in brief.toolset.tools.values() if not tool.builtin and only_reads(tool)]
    if not readers or not brief.blocks:
        return
    holdings = holdings_of(brief.prompt)
    by_name = {section_key(holding.title): holding for holding in holdings if holding.section}
    by_term: dict[str, list[Holding]] = {}
    for holding in holdings:
        if holding.is_data and sum(bool(brief.prompt.tools_in(at)) for at in holding.data) * 2 < len(holding.data):
            for word in holding.terms:
                by_term.setdefault(word, []).append(holding)
    for tool in readers:
        related = [holding for word in sorted(subject_of(tool)) for holding in by_term.get(word, [])[:_MOST_CANDIDATES]]
        fits = {holding: _fit(tool, holding) for holding in related}
        best = max(fits, key=lambda holding: (fits[holding], bool(holding.section), -len(holding.text)), default=None)
        fit = fits[best] if best else 0
        mentions = brief.prompt.by_tool.get(tool.name, [])
        if admitted := next(filter(None, (_admitted(at, brief, by_name, best, fit) for at in mentions)), None):
            yield admitted
        elif best and fit >= 1 and not _goes_beyond(tool, best, mentions):
            yield Redundancy(tool, best, None, sure=fit >= 2)


def _fit(tool: Tool, holding: Holding) -> float:
    """From 2 it is surely the same data, and from 1 probably."""
    subject = subject_of(tool) - _VAGUE or subject_of(tool)
    title = holding.title_terms.union(*(_TIMES.get(word, ()) for word in holding.title_terms))
    described = terms_of(tool.description[:300]) - READING_VERBS - PADDING - _VAGUE
    covered = len(described & holding.terms) / len(described) if described else 0
    own_title = holding.title_terms - PADDING - _VAGUE
    if subject <= title:
        narrower = holding.section and own_title - subject - described - terms_of("time hours")
        return (1.5 if narrower else 2 if holding.section or len(subject) > 1 else 1.6) + covered
    if holding.section and own_title and own_title <= subject | described and subject & title:
        return 1.5 + covered if subject <= holding.terms | described else covered
    if holding.section and own_title and own_title <= described and len(own_title) > 1:
        return 1.5 + covered
    return 1.4 + covered if len(described & holding.terms) >= 3 and covered >= 0.6 else covered / 2


def _goes_beyond(tool: Tool, holding: Holding, mentions: list[Mention]) -> bool:
    keys = [terms_of(name) for name in required_of(tool.schema)]
    # The prompt's user has one record, but a table of many things is not the whole of a lookup by name.
    about_one = subject_of(tool) | _OF_THE_SUBJECT
    if any(not (key <= about_one and key & _OF_THE_SUBJECT and subject_of(tool) & _PERSON) for key in keys):
        return True
    if (terms_of(tool.description) | subject_of(tool)) & _LIVE - holding.terms:
        return True
    around = [holding.title.lower(), *(at.sentence.plain for at in mentions)]
    return any(_GOES_BEYOND.search(text) for text in around)


_PERSON = terms_of("user customer patient member account profile guest student employee caller tenant subscriber")


def _admitted(
    mention: Mention, brief: Brief, by_name: dict[str, Holding], best: Holding | None, fit: float
) -> Redundancy | None:
    tool, sentence = mention.tool, mention.sentence
    assert tool
    neighbours = [at for at in (sentence.previous, sentence.following) if at and not brief.prompt.tools_in(at)]
    text = " ".join(at.plain for at in (sentence, *neighbours))
    discouraged = brief.prompt.stance(mention) in (Stance.FORBID, Stance.LIMIT)
    if sentence.illustrates or not (discouraged or _SPARING.search(sentence.plain)):
        return None
    tags = re.findall(r"<([\w-]+)>", text) + re.findall(r"\bthe ((?:[\w-]+ ){1,3}?)(?:section|block|table)", text)
    named = next(filter(None, (by_name.get(section_key(tag)) for tag in tags)), None)
    in_prompt, already = bool(named or _IN_PROMPT.search(text)), bool(_ALREADY.search(text))
    if not in_prompt and (not already or _FROM_EARLIER_TURN.search(text)):
        return None
    holding = named or (best if fit >= 1 else None)
    same_subject = fit >= 1 or bool(
        subject_of(tool) & (named.terms if named else terms_of(mention.before + mention.after))
    )
    if already and discouraged:
        return Redundancy(tool, holding, sentence, sure=True)
    if not discouraged and ((_GOES_BEYOND.search(sentence.plain) and not already) or not (holding or already)):
        return None
    if re.search(r"\b(?:until|before|without (?!calling|using))\b", sentence.plain) and not already:
        return None
    return Redundancy(tool, holding, sentence, sure=same_subject or not required_of(tool.schema))
