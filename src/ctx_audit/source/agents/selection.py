"""One agent is often reached by several leads: its builder, its message and its call. Keep the fullest."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from ctx_audit.model import Call, Hole, Literal, Role, Template, Volatility, holes_in
from ctx_audit.source.agents.recognition import Form, Lead

_SHORTEST_LINE = 4
_SHORTEST_NAMED_PROMPT = 40
_NEW_SHARE = 0.2
_NEW_CHARACTERS = 600


@dataclass(eq=False)
class Candidate:
    lead: Lead
    name: str
    call: Call
    texts: list[tuple[Role, Template]]
    is_settled: bool = True  # no caller tells more about it

    @cached_property
    def system(self) -> Template:
        return tuple(part for role, text in self.texts if role is Role.SYSTEM for part in text)

    @cached_property
    def lines(self) -> set[tuple[str, str]]:
        return {
            (part.origin.path, text)
            for part in literals_in(self.system)
            for line in part.text.split("\n")
            if len(text := line.strip()) >= _SHORTEST_LINE
        }

    @cached_property
    def size(self) -> int:
        return sum(len(line) for _, line in self.lines)

    @cached_property
    def changing(self) -> list[Hole]:
        return [hole for hole in holes_in(self.system) if hole.volatility > Volatility.UNKNOWN]

    @cached_property
    def facts(self) -> set[object]:
        """What would be lost by dropping it, its text apart."""
        is_weak = self.lead.form <= Form.NAME or not self.is_settled
        made = {
            hole.trail[0][:2]
            for hole in self.changing
            if hole.trail and not (is_weak and not hole.name.endswith(")") and hole.kind != "set-order")
        }
        tools = [tool.origin for tool in self.call.tools]
        if is_weak or self.lead.form < Form.OWN_CALL:
            return {*made, *tools}
        first = min(self.lines, default=None)
        return {
            *made,
            *tools,
            *([(first, *tools)] if tools else []),
            *([(first, self.call.model)] if self.call.model else []),
        }

    @property
    def is_agent(self) -> bool:
        shortest = _SHORTEST_NAMED_PROMPT if self.lead.form <= Form.NAME else 1
        has_prompt = self.call.system and (
            self.size >= shortest or any(hole.name.endswith(")") for hole in self.changing)
        )
        return bool(has_prompt or self.call.tools)


def literals_in(text: Template) -> Iterator[Literal]:
    for part in text:
        if isinstance(part, Literal):
            yield part
        else:
            for alternative in part.alternatives:
                yield from literals_in(alternative)


def distinct(candidates: list[Candidate]) -> list[Candidate]:
    lines: set[tuple[str, str]] = set()
    facts: set[object] = set()
    kept = set()
    for candidate in sorted(
        candidates, key=lambda c: (c.lead.form, c.size + 200 * len(c.call.tools), len(c.texts)), reverse=True
    ):
        new = sum(len(line) for _, line in candidate.lines - lines)
        if new > min(_NEW_SHARE * candidate.size, _NEW_CHARACTERS) or candidate.facts - facts:
            lines |= candidate.lines
            facts |= candidate.facts
            kept.add(candidate)
    return [candidate for candidate in candidates if candidate in kept and candidate.is_agent]
