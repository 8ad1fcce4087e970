"""Tells a name that is meant as a tool from a field, a value, a file or a command."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from ctx_audit.lint.text.briefs import Brief, Wording
from ctx_audit.lint.text.mentions import NAME, TOOL, Mention
from ctx_audit.lint.text.sentences import Form, Sentence
from ctx_audit.lint.text.stances import Stance
from ctx_audit.lint.text.toolset import name_terms, names_in, unprefixed
from ctx_audit.lint.text.words import ACTIONS, folded, terms_of, words_of
from ctx_audit.model import OutputSchema


class Evidence(Enum):
    SURE = auto()
    LIKELY = auto()


_LISTED = rf"(?:[{TOOL}{NAME}](?:,? (?:and then|or|and|then) |, ))*"
_TOOL_BEFORE = re.compile(r"\b(?:the|your) tool (?:named |called )?$|\btool(?: call)?: $|\btool (?:named|called) $")
_TOOL_AFTER = re.compile(r"(?:\(\))? (?:mcp )?tool\b(?! (?:param|arg|result|output|categor|famil|group|prefix))")
_CALL_BEFORE = re.compile(rf"\b(?:call|calling|invoke|invoking|calls? to):? {_LISTED}(?:the )?(?:function )?$")
_CALL_AFTER = re.compile(
    r"(?: function)? (?:must|should|has to|needs to|is to|is)(?: always)? (?:be )?(?:called|invoked)"
)
_SUBJECT = re.compile(
    r" (?:returns|gives|tells|lists|shows|takes|fetches|finds|looks|checks|creates|sends|has that|will|can|lets|handles"
    r"|does|books|is (?:for|the tool|how)|to (?!true|false)[a-z]+|for|first|before|when)\b"
)
_STEP = re.compile(rf"(?:->|\u2192|=>|\bthen|\baction:|\bfollowed by|{TOOL},? (?:and|or)|{TOOL},) ?$")
_THING = (
    r"(?:field|status|state|flag|column|table|param(?:eter)?|arg(?:ument)?|key|value|propert(?:y|ie)|attribute|tag"
    r"|label"
    r"|file|folder|director(?:y|ie)|variable|setting|option|mode|code|error|event|type|template|section|header|script"
    r"|command|queue|channel|button|page|form|endpoint|method|class|module|package|librar(?:y|ie)|skill|agent|subagent"
    r"|format|categor(?:y|ie)|role|permission|scope|branch|job|hook|webhook|helper|block|object|link|reason|prefix"
    r"|macro"
    r"|view|plan|tier|id|timestamp|date|action|intent|cli|utility|api|screen|menu|tab|workflow|pipeline|service)s?"
)
_THING_BEFORE = re.compile(
    rf"\b(?:{_THING}:?(?: is| of)?|set|sets|pass|passing|marked|labell?ed|tagged|named|as|shows?|says?|is|are|returns?"
    rf"|contains?|includes?|has|like|e\.g\.,?) {_LISTED}$|[=<{{] ?$"
)
_THING_AFTER = re.compile(
    rf"(?:(?:,? (?:or|and) |, ){NAME})* {_THING}\b| ?[=>}}]| (?:means|is (?:true|false|set)|set to|as)\b"
)
_OPTIONAL = re.compile(
    r"\b(?:if|when|where|whenever)\b[^.;]{0,50}\b(?:available|offered|provided|enabled|present|exists?|have access"
    r"|installed"
    r"|connected|configured)\b|\bif you have (?:an?|the) |\bmay (?:not )?(?:have|be available)|\bsuch as\b"
)
_SOMEONE_ELSE = re.compile(
    r"\b(?:(?:backend|system|app|application|server|staff|developers?|code|sdk|client|we|they|team|frontend|platform"
    r"|it)"
    r" (?:will|can|may|should|must|then)|(?:users?|customers?|them|developers?) (?:how )?to) (?:\w+ )?(?:call|use"
    r"|run|invoke) (?:the )?$"
)
_TOOL_TITLE = re.compile(r"\b(?:tools?|functions)\b")
_ITEM_START = re.compile(r"\W*(?:tool name=)?$")
_ABOUT_CODE = terms_of("python javascript typescript sql snippet sdk library codebase script shell terminal repository")
_RUNS_CODE = re.compile(
    r"bash|shell|terminal|exec|python|code|command|interpreter|sql|editor|patch|(?:write|edit)file|repl$"
)
_NOT_A_NAME = re.compile(r"[./:]|^[A-Z\d_]+$|^(?:tool|function)_|_$")


def ordered_names(brief: Brief) -> Iterator[tuple[Mention, Evidence]]:
    """The names that the model is sent to as tools, and that no offered tool has."""
    runs_code = any(_RUNS_CODE.search(folded(name)) for name in brief.toolset.tools)
    schema = brief.call.output_schema.content if brief.call.output_schema else None
    fields = {folded(name) for name in names_in(schema.schema)} if isinstance(schema, OutputSchema) else set()
    for wording in brief.wordings:
        rosters = {_list_of(at.sentence) for at in wording.mentions if at.tool and _opens_item(at)}
        things = {at.name for at in wording.mentions if not at.tool and _names_a_thing(at)}
        for mention in wording.mentions:
            if mention.tool:
                if _misspelt(mention) and wording.stance(mention) is Stance.REQUIRE:
                    yield mention, Evidence.SURE
                continue
            key = folded(mention.name)
            if key in fields or key in brief.toolset.schema_names or not _may_be_order(mention, wording):
                continue
            listed = _opens_item(mention) and _list_of(mention.sentence) in rosters
            if evidence := _evidence(mention, brief, wording, runs_code, listed, mention.name in things):
                yield mention, evidence


def _misspelt(mention: Mention) -> bool:
    """Whether it is an offered tool's name in another case style, as opposed to a shorter form or a title."""
    assert mention.tool
    written, real = unprefixed(mention.name), unprefixed(mention.tool.name)
    if mention.tool.builtin or " " in written or (not mention.quoted and "-" in written):
        return False
    return folded(written) == folded(real) and written.lower() != real.lower()


def _may_be_order(mention: Mention, wording: Wording) -> bool:
    name = mention.name.removeprefix("functions.")
    if _NOT_A_NAME.search(name) or mention.in_longer_code or mention.sentence.form is Form.CODE:
        return False
    if wording.stance(mention) in (Stance.FORBID, Stance.LIMIT):
        return False
    return not (_OPTIONAL.search(mention.sentence.plain) or _SOMEONE_ELSE.search(mention.before[-80:]))


def _evidence(
    mention: Mention, brief: Brief, wording: Wording, runs_code: bool, listed: bool, is_thing: bool
) -> Evidence | None:
    before, after, sentence = mention.before[-120:], mention.after, mention.sentence
    compound = len(words_of(mention.name)) > 1
    marked = mention.quoted or "-" not in mention.name
    terms = name_terms(mention.name)
    acts = compound and bool(terms) and terms[0] in ACTIONS and not words_of(unprefixed(mention.name))[0].endswith("ed")
    if _TOOL_AFTER.match(after) or _TOOL_BEFORE.search(before) or mention.name.startswith("mcp__"):
        return Evidence.SURE if (marked or acts) and (compound or not runs_code) else None
    if is_thing:
        return None
    called = bool(_CALL_BEFORE.search(before) or _CALL_AFTER.match(after))
    if called and not compound:
        called = sentence.text[mention.start - 1] == "`"
    titled = any(
        _TOOL_TITLE.search(title) for title in [*sentence.titles[:1], sentence.lead.plain if sentence.lead else ""]
    )
    used = wording.stance(mention) is Stance.REQUIRE
    hinted = used or after.startswith("(") or bool(_SUBJECT.match(after) or _STEP.search(before))
    near = compound and (hinted or listed) and not acts and _is_variant(mention.name, brief)
    if not (called or near or (acts and (hinted or listed)) or (listed and titled and compound)):
        return None
    about_code = runs_code or terms_of(sentence.plain) & _ABOUT_CODE
    if about_code and not (listed and titled) and not _is_variant(mention.name, brief):
        return Evidence.LIKELY if called and acts and not after.startswith("(") else None
    return Evidence.LIKELY if sentence.tool and not (called or used) else Evidence.SURE


def _is_variant(name: str, brief: Brief) -> bool:
    """Whether an offered tool has the same words, give or take order, number, a synonym or a version."""
    near = brief.toolset.near(name)
    differing = set(name_terms(name)) ^ set(name_terms(near or ""))
    return bool(near) and all(word == "v" or word.isdigit() for word in differing)


def _names_a_thing(mention: Mention) -> bool:
    return bool(_THING_BEFORE.search(mention.before[-80:]) or _THING_AFTER.match(mention.after)) and not (
        mention.before.endswith("action: ") or _CALL_BEFORE.search(mention.before[-80:])
    )


def _opens_item(mention: Mention) -> bool:
    sentence = mention.sentence
    if sentence.form is Form.ROW:
        return mention.before.endswith("| ") and mention.after.lstrip().startswith("|")
    return bool(_ITEM_START.match(mention.before)) and (
        sentence.form is not Form.PROSE or not mention.after[1:2].isalpha()
    )


def _list_of(sentence: Sentence) -> object:
    """What the items of one list have in common."""
    section = sentence.section
    own_section = section and (sentence.form is Form.HEADING or (not section.level and section.name == "tool"))
    return sentence.block, sentence.lead, section.parent if section and own_section else section
