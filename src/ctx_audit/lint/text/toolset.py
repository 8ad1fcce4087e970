"""The tools of one call, found by any spelling of their names."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import Any

from ctx_audit.lint.text.words import ACTIONS, PADDING, READING_VERBS, STOP_WORDS, folded, term, words_of
from ctx_audit.model import Block, Tool

_PREFIX = re.compile(r".*(?:__|[.:/])(?=.)")
_DATED = re.compile(r"_(?:\d{8}|preview).*")


def unprefixed(name: str) -> str:
    """`mcp__github__create_issue` and `functions.create_issue` give `create_issue`."""
    return _PREFIX.sub("", name)


@lru_cache(maxsize=4096)
def name_terms(name: str) -> tuple[str, ...]:
    return tuple(term(word) for word in words_of(unprefixed(name)) if word not in STOP_WORDS and word != "up")


def case_style(name: str) -> str:
    name = unprefixed(name)
    return "snake" if "_" in name else "kebab" if "-" in name else "pascal" if name[0].isupper() else "camel"


def subject_of(tool: Tool) -> frozenset[str]:
    """What a tool's name says that it fetches: `get_opening_hours` gives opening and hours."""
    terms = name_terms(tool.name)
    if terms and terms[0] in READING_VERBS:
        return frozenset(terms[1:]) - PADDING
    return frozenset(terms) - READING_VERBS - PADDING


def only_reads(tool: Tool) -> bool:
    """Whether its name, or failing that its description, says that it fetches something."""
    named = next(iter(name_terms(tool.name)), "")
    described = next(map(term, words_of(tool.description[:40])), "")
    if named in READING_VERBS or described in READING_VERBS:
        return True
    # `store_hours` takes nothing, so it stores nothing.
    return described not in ACTIONS and (named not in ACTIONS or bool(described and not properties_of(tool.schema)))


def schema_parts(schema: Any) -> Iterator[dict[str, Any]]:
    """Every object in a schema, at any depth."""
    pending = [schema]
    while pending:
        part = pending.pop()
        if isinstance(part, dict):
            yield part
            pending += part.values()
        elif isinstance(part, list):
            pending += part


def properties_of(schema: Any) -> dict[str, Any]:
    found = schema.get("properties") if isinstance(schema, dict) else None
    return found if isinstance(found, dict) else {}


def choices_of(schema: Any) -> list[str]:
    found = schema.get("enum") if isinstance(schema, dict) else None
    return [choice for choice in found if isinstance(choice, str)] if isinstance(found, list) else []


def required_of(schema: Any) -> list[str]:
    found = schema.get("required") if isinstance(schema, dict) else None
    return [name for name in found if isinstance(name, str)] if isinstance(found, list) else []


def names_in(schema: Any) -> set[str]:
    """The property names and the enum values of a schema, at any depth."""
    return {name for part in schema_parts(schema) for name in (*properties_of(part), *choices_of(part))}


def nearest(name: str, known: Sequence[str]) -> str | None:
    """The name that was probably meant."""
    terms = set(name_terms(name))

    def closeness(other: str) -> float:
        theirs = set(name_terms(other))
        shared = (terms & theirs) - READING_VERBS
        spelling = SequenceMatcher(None, folded(unprefixed(name)), folded(unprefixed(other))).ratio()
        return spelling + (len(terms & theirs) / len(terms | theirs) if shared else 0)

    best = max(known, key=closeness, default=None)
    return best if best and closeness(best) >= 0.8 else None


class Toolset:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.tools = {block.content.name: block.content for block in blocks if isinstance(block.content, Tool)}
        self.blocks = {block.content.name: block for block in blocks if isinstance(block.content, Tool)}
        self._spellings: dict[str, Tool] = {}
        self._by_term: dict[str, list[str]] = {}
        for tool in self.tools.values():
            for spelling in _short_names(tool):
                self._spellings.setdefault(folded(spelling), tool)
            for word in set(name_terms(tool.name)):
                self._by_term.setdefault(word, []).append(tool.name)
        self._spellings |= {folded(name): tool for name, tool in self.tools.items()}

    def find(self, name: str) -> Tool | None:
        if tool := self.tools.get(name) or self._spellings.get(folded(name)):
            return tool
        tool = self._spellings.get(folded(unprefixed(name)))
        # Two servers' tools of one name are two tools.
        return None if tool and name.startswith("mcp__") and tool.name.startswith("mcp__") else tool

    def near(self, name: str) -> str | None:
        related = [other for word in name_terms(name) for other in self._by_term.get(word, [])[:20]]
        return nearest(name, list(dict.fromkeys(related)))

    @cached_property
    def styles(self) -> set[str]:
        return {case_style(name) for name in self.tools if name}

    @cached_property
    def schema_names(self) -> frozenset[str]:
        """Every parameter name and enum value, folded."""
        return frozenset(folded(name) for tool in self.tools.values() for name in names_in(tool.schema))


def _short_names(tool: Tool) -> Iterator[str]:
    yield unprefixed(tool.name)
    if tool.builtin:
        yield _DATED.sub("", tool.builtin)
    # A server's name joined on with a single separator, as in `github_create_issue`.
    words = words_of(tool.name)
    for index in range(1, min(len(words) - 1, 4)):
        if term(words[index]) in ACTIONS and term(words[0]) not in ACTIONS:
            yield "".join(words[index:])
