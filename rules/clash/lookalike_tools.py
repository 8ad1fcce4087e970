import re
from collections.abc import Iterator
from typing import NamedTuple

from ctx_audit.lint.text.briefs import Brief, briefs_of, on_one_path
from ctx_audit.lint.text.toolset import name_terms, only_reads, properties_of, required_of, unprefixed
from ctx_audit.lint.text.words import ACTIONS, PADDING, READING_VERBS, likeness, terms_of
from ctx_audit.plugin import Context, Facts, Finding, Location, Severity, Tool, rule

_VERSION = terms_of("v new old legacy alt alternative 2 1 3")
_NEUTRAL = PADDING | READING_VERBS | terms_of("use using current existing matching relevant up based via")
_MOST_ALIKE = 12


class _Profile(NamedTuple):
    tool: Tool
    act: str  # "read", or the name's verb
    name: frozenset[str]  # without the verb
    described: frozenset[str]
    inputs: frozenset[str]


@rule("clash/lookalike-tools")
def lookalike_tools(context: Context, facts: Facts, *, least_likeness: float = 0.6) -> Iterator[Finding]:
    """Two tools read as the same tool, so the model cannot tell which to call.

    It picks one at random or calls both, and every call pays for both definitions. Tools look alike when they do
    the same kind of thing, their names differ only by synonyms, a version or words that both descriptions share,
    and their descriptions say much the same.

    Siblings are fine: start and stop, one and many, by id and by email, or the same action on different things or
    servers. So is a pair where one description, or the prompt, says when to use the other.

    Bad:

        get_order     Get the details of an order by its id.
        fetch_order   Fetch an order's details using its id.

    Good:

        get_order     Get one order by its id.
        find_orders   Search a customer's orders by date.

    Options: `least_likeness`, from 0 to 1, is how alike the descriptions of differently named tools must be.
    """
    for brief in facts.shared(briefs_of):
        if brief.repeats_tools:
            continue
        for one, other in _candidates(brief):
            severity = _verdict(one, other, least_likeness)
            first, second = (brief.toolset.blocks[side.tool.name] for side in (one, other))
            if severity is None or _told_apart(brief, one.tool, other.tool) or not on_one_path(first, second):
                continue
            tokens = facts.tokens(second)
            yield Finding(
                message=f"{other.tool.name} and {one.tool.name} read as the same tool",
                help="drop one, or say in each description when to use it and not the other",
                locations=[Location(second.origin, "this tool"), Location(first.origin, "looks like this one")],
                severity=severity,
                tokens=tokens,
                stake=f"{tokens:,} tokens a call, and a choice that the model has to guess",
                key=" ".join(sorted([one.tool.name, other.tool.name])),
                cause=f"lookalike:{other.tool.name}",
            )


def _candidates(brief: Brief) -> Iterator[tuple[_Profile, _Profile]]:
    """Each tool with the few earlier ones that share its name's words, a word of its name, or its description."""
    earlier: dict[object, list[_Profile]] = {}
    for tool in brief.toolset.tools.values():
        if tool.builtin or not tool.description:
            continue
        profile = _profile(tool)
        words = sorted(profile.name | (profile.described if len(profile.described) < 12 else frozenset()))
        groups = [
            earlier.setdefault((profile.act, key), []) for key in (profile.name, ("said", profile.described), *words)
        ]
        alike = {other.tool.name: other for group in groups for other in group[-_MOST_ALIKE:]}
        yield from ((other, profile) for other in alike.values())
        for group in groups:
            group.append(profile)


def _profile(tool: Tool) -> _Profile:
    terms = name_terms(tool.name)
    verb = next((word for word in terms if word in ACTIONS), "")
    act = "read" if only_reads(tool) or not verb else verb
    name = frozenset(terms) - {verb if act != "read" else ""} - _NEUTRAL - _VERSION
    inputs = terms_of(" ".join(required_of(tool.schema) or properties_of(tool.schema)))
    return _Profile(tool, act, name, terms_of(tool.description[:600]) - _NEUTRAL - {act}, inputs)


def _verdict(one: _Profile, other: _Profile, least_likeness: float) -> Severity | None:
    alike = likeness(one.described | one.name, other.described | other.name)
    if alike < 0.5 or _are_siblings(one.tool, other.tool):
        return None
    same_inputs = one.inputs == other.inputs
    counts = [len(required_of(side.tool.schema)) for side in (one, other)]
    if one.name == other.name:
        fits = same_inputs or (counts[0] == counts[1] and alike >= least_likeness)
        return Severity.WARNING if fits else None
    if alike < least_likeness or counts[0] != counts[1]:
        return None
    shared = one.name - other.name <= other.described and other.name - one.name <= one.described
    unexplained = not (one.name - other.name) & one.described or not (other.name - one.name) & other.described
    if one.described == other.described and len(one.described) >= 2:
        return Severity.WARNING if same_inputs or shared else Severity.NOTE
    if shared or (unexplained and alike >= 0.75 and same_inputs):
        return Severity.WARNING if same_inputs and alike >= 0.7 else Severity.NOTE
    return None


def _are_siblings(one: Tool, other: Tool) -> bool:
    """The same tool on two servers, one and many, or a list and a search."""
    names = [unprefixed(tool.name).lower() for tool in (one, other)]
    servers = {tool.name.lower().removesuffix(name) for tool, name in zip((one, other), names, strict=True)}
    if len(servers) > 1 and one.description != other.description:
        return True
    kinds = {("list" in name, bool(re.search("batch|bulk|multi|many", name))) for name in names}
    return (
        len(kinds) > 1 and one.description != other.description and required_of(one.schema) != required_of(other.schema)
    )


def _told_apart(brief: Brief, one: Tool, other: Tool) -> bool:
    if other.name in one.description or one.name in other.description:
        return True
    mentions = brief.prompt.by_tool.get(one.name, [])
    return any(
        brief.prompt.tools_in(at.sentence) >= {one.name, other.name} and " or " not in at.sentence.plain
        for at in mentions
    )
