"""The parameters that a text says to pass to a tool."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ctx_audit.lint.text.briefs import Brief, Wording
from ctx_audit.lint.text.examples import entries_at
from ctx_audit.lint.text.mentions import NAME, TOOL, Mention
from ctx_audit.lint.text.patterns import pattern
from ctx_audit.lint.text.schemas import properties_of
from ctx_audit.lint.text.sentences import Form, Sentence
from ctx_audit.lint.text.words import folded, vocabulary
from ctx_audit.model import Origin, Tool

_OPENS_ARGUMENTS = pattern(
    r"(?=\()"
    r"|`? (?=\(`?\w*(?:_|[a-z](?-i:[A-Z]))[\w`, ]*\))"  # with a space between, only before identifiers
    r"""|[`"']?,?\s*(?:with(?: arguments)?:?|["']?(?:arguments|args|input|parameters|action[_ ]input)["']?:)?"""
    r"""\s*`?(?=\{\s*["']?\w+["']?\s*:)""",
    re.IGNORECASE,
)
_DECLARED = pattern(r"\b(?:def|function|fn|func) $")
_SIGNATURE = pattern(r"\([\w`?, ]+\)")
_PARAMETER = r"(?:param(?:eter)?|arg(?:ument)?|kwarg)s?"
_DETERMINER = r"(?:(?:both|only|just|the|its|their|an?|optional(?:ly)?|required|\w+'s) )*"
_VALUE = rf"(?: ?[=:] ?[^\s,]+| (?:set to|of|as|to|for) [^,;{NAME}]{{1,40}}?| ?\([^()]*\))?"
_EARLIER = rf"(?:{_DETERMINER}(?:{NAME}|[a-z]+){_VALUE}(?:,? (?:and|or|plus) |, ))*{_DETERMINER}$"
_NAMED_BEFORE = pattern(rf"\b{_PARAMETER}(?: (?:are|is|named|called))?:? {_EARLIER}")
_NAMED_AFTER = pattern(rf"(?:(?:,? (?:and|or) |, ){NAME})* {_PARAMETER}\b")
_PASSED = pattern(
    r"\b(?:with|pass(?:ing|es)?(?: it| in)?|suppl(?:y|ying)|provid(?:e|ing)|giv(?:e|ing) it|send(?:ing)?(?: it)?"
    rf"|set(?:ting)?|specify(?:ing)?|takes|accepts|requires|needs|wants|expects|fill(?:ing)? in|includ(?:e"
    rf"|ing)):? {_EARLIER}"
)
_PUT_IN = pattern(
    r"\b(?:pass|put|plac|send|giv|suppl|provid|go|call|with|expect|take|want)\w* [^;]{0,60}?\b(?:as|in|into|under"
    r"|via) (?:its |the )?$"
)
_PASSED_AFTER = pattern(r" ?=| (?:must|should) be\b|(?: field)? is (?:required|passed|mandatory)")
_FOR_TOOL = pattern(
    rf"[^;{TOOL}]{{0,60}}?\b(?:to|of|on|for|into|in|(?:when|whenever) (?:you )?(?:call|us|invok)\w*) (?:the |every "
    rf"|each )?(?:calls? to )?{TOOL}"
)
_RESULT = pattern(
    r"\b(?:returns?|returned|repl(?:y|ies)|respon(?:ds?|ses?)|results?|outputs?|comes? back|contains?|gives(?! it)"
    r"|yields|shows?|fails?|errors?|answers?|reports?|ends?|marked|labell?ed|tagged|status|then|tell|read)\b"
)
_A_VALUE = pattern(
    rf"(?:{NAME}(?: {_PARAMETER})?(?: ?[=:] ?| (?:set to|to|of|in) )|\b(?:set to|status|value|e\.g\.,?|like) )$"
)
_FROM_ELSEWHERE = pattern(
    rf"(?: value| field)? (?:from|returned|you (?:got|received)|that|it (?:gave|returned)|as (?:the |its )?{NAME}"
    rf"|in {NAME})"
)
_DESCRIBES = pattern(rf"\b(?:for|find|list|get|about|on) (?:\w+ ){{0,2}}\w+s with {_EARLIER}")
_OF_SOMETHING_ELSE = pattern(
    r" (?:status|state|environment|template|file|tag|label)\b|[^;]{0,30}\b(?:in|to) (?:your|the) (?:reply|answer"
    r"|response|user|customer)"
)
_FORBIDDEN_USE = pattern(rf"\b(?:not|never) \w+ (?:the )?{TOOL}[^,;]*$")
_HANDED = pattern(rf"(?:{TOOL}'s|\b(?:hand|give|pass|feed|send) {TOOL}(?: the| an?)?) $")
_BARE_VALUE = pattern(
    r"(?<![`\w])(\w+)(?: set to |=)(?!(?:the|an?|whatever|what|one|either|its|their|match)\b)([a-z]\w*)\b"
)
_BARE = pattern(r"\b(?:the|its) ([a-z]+) (?:parameter|argument)\b")
_NOT_NAMES = vocabulary(
    "required optional same first second third last only right correct following other appropriate relevant next "
    "missing wrong single input exact proper above true false null none tool function"
)
_SET_TO = pattern(r"""[`"']?(?: (?:parameter|argument))?(?: ?[=:] ?| (?:set )?to | of | as )[`"']+([\w-]+)[`"']""")
_LISTS_PARAMETERS = pattern(rf"\b(?:{_PARAMETER}|inputs?|with|pass(?:ing)?|takes)\b[^.]{{0,30}}$")


class Argument(NamedTuple):
    tool: Tool
    name: str
    origin: Origin
    value: str | None = None
    sure: bool = True  # that it is meant as a parameter's name


def arguments_in(brief: Brief, wording: Wording) -> Iterator[Argument]:
    results = {
        at.name
        for side in (brief.prompt, brief.descriptions)
        for at in side.mentions
        if _RESULT.search(_own_clause(at))
    }
    heading_tools: dict[object, Tool | None] = {}
    for sentence in wording.sentences:
        mentions = wording.by_sentence.get(sentence, [])
        if sentence.form is Form.HEADING:
            heading_tools[sentence.section] = _only_tool(wording, sentence)
        topic = _topic(sentence, wording) or heading_tools.get(sentence.section) or sentence.tool
        tools = [mention for mention in mentions if mention.tool]
        examples = [argument for mention in tools for argument in _in_example(mention)]
        yield from examples
        if examples or sentence.form is Form.CODE:
            continue
        for mention in mentions:
            if not mention.tool and (argument := _in_prose(mention, tools, topic, mention.name in results)):
                yield argument
        owner = _only_tool(wording, sentence) if tools else topic
        if owner and not sentence.tool:
            yield from _unmarked(sentence, owner)


def _unmarked(sentence: Sentence, tool: Tool) -> Iterator[Argument]:
    """Names and values that are ordinary words, with no backticks to mark them."""
    names = [(found, None) for found in _BARE.finditer(sentence.text) if found[1] not in _NOT_NAMES]
    values = [
        (found, found[2]) for found in _BARE_VALUE.finditer(sentence.text) if found[1] in properties_of(tool.schema)
    ]
    for found, value in (*names, *values):
        yield Argument(tool, found[1], sentence.origin(*(sentence.start + at for at in found.span(1))), value)


def _in_example(mention: Mention) -> Iterator[Argument]:
    sentence, tool = mention.sentence, mention.tool
    opening = _OPENS_ARGUMENTS.match(sentence.block.text, sentence.start + mention.end)
    if not tool or not opening or _DECLARED.search(mention.before[-20:]):
        return
    entries = [at for at in entries_at(sentence.block.text, opening.end()) if at.name.lower() not in _NOT_NAMES]
    # Bare words are a signature only where there is nothing else, and never in code, where they are variables.
    is_signature = sentence.form is not Form.CODE and _SIGNATURE.match(sentence.block.text, opening.end())
    for entry in entries:
        if entry.keyed or is_signature:
            yield Argument(tool, entry.name, sentence.origin(entry.start, entry.start + len(entry.name)), entry.value)


def _in_prose(mention: Mention, tools: list[Mention], topic: Tool | None, is_result: bool) -> Argument | None:
    before, after, sentence = _own_clause(mention), mention.after, mention.sentence
    assigned = bool(re.match(r" ?[=:]", after))
    if not mention.name.isidentifier() or mention.name.isupper() or mention.name.lower() in _NOT_NAMES:
        return None
    if (mention.in_longer_code and not assigned) or _A_VALUE.search(before):
        return None
    earlier = [at.tool for at in tools if at.start < mention.start]
    later = [at.tool for at in tools if at.start > mention.start]
    named = bool(_NAMED_AFTER.match(after) or _NAMED_BEFORE.search(before) or _is_listed(mention))
    directed = bool(later and _FOR_TOOL.match(after) and not earlier)
    tool = later[0] if directed else earlier[-1] if earlier else None if later else topic
    if tool is None or re.search(r"\b(?:no|not|never|without|instead of)\b[^,;]*$", before):
        return None
    if not named and (
        _FORBIDDEN_USE.search(mention.before[-120:]) or _DESCRIBES.search(before) or _OF_SOMETHING_ELSE.match(after)
    ):
        return None
    passed = (
        _HANDED.search(mention.before[-40:])
        or _PASSED.search(before)
        or _PUT_IN.search(mention.before[-120:])
        or _PASSED_AFTER.match(after)
    )
    if not named and (not passed or _RESULT.search(before) or _FROM_ELSEWHERE.match(after)):
        return None
    in_quotation_marks = mention.quoted and sentence.text[mention.start - 1] not in "`*"
    if not named and not assigned and in_quotation_marks:
        return None
    tied = bool(earlier or directed or re.search(r"\bpass", before))
    value = _SET_TO.match(sentence.text, mention.end)
    sure = named or (tied and not is_result and not sentence.tool)
    return (
        Argument(tool, mention.name, mention.origin, value[1] if value else None, sure)
        if sure or tied or not sentence.tool
        else None
    )


def _own_clause(mention: Mention) -> str:
    """What stands between a name and the last tool before it."""
    return mention.before[-160:].rpartition(TOOL)[2]


def _is_listed(mention: Mention) -> bool:
    if re.fullmatch(rf"(?:required |optional )?(?:{_PARAMETER}|inputs?)", mention.column):
        return True
    lead = mention.sentence.lead
    opens_item = mention.start <= 2 and not mention.sentence.previous and mention.sentence.form is Form.ITEM
    return bool(opens_item and lead and _LISTS_PARAMETERS.search(lead.plain) and not _RESULT.search(lead.plain))


def _topic(sentence: Sentence, wording: Wording) -> Tool | None:
    """The tool that the sentence before, or the list's lead-in, is about."""
    lead = sentence.lead
    above = (sentence.previous, lead, lead and (lead.previous or lead.lead))
    return next(filter(None, (_only_tool(wording, other) for other in above if other)), None)


def _only_tool(wording: Wording, sentence: Sentence) -> Tool | None:
    tools = {folded(at.tool.name): at.tool for at in wording.by_sentence.get(sentence, ()) if at.tool}
    return next(iter(tools.values())) if len(tools) == 1 else None
