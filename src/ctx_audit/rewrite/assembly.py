"""Builds a call within a budget: the prompt and query, then retrieved text by rank, then history, newest first."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ctx_audit.measure.meter import Meter
from ctx_audit.model import Api, Origin, Role
from ctx_audit.providers.models import resolve_model
from ctx_audit.readers.dialects.calls import CallParser
from ctx_audit.rewrite.compaction import BudgetError, Summariser
from ctx_audit.rewrite.request import Message, Request

_SUMMARY_SHARE = 0.25  # of the room for history


@dataclass(frozen=True)
class Assembly:
    system: str  # the system prompt, the retrieved text that fitted, and any summary
    messages: list[Any]  # the history that fitted, then the query
    tokens: int
    retrieved: list[str]  # the chunks that fitted
    evicted: list[Any]  # the messages that did not


def assemble(
    system: str,
    query: str,
    retrieved: Sequence[str],
    history: Sequence[Any],
    budget: int,
    model: str | None = None,
    *,
    summarise: Summariser | None = None,
) -> Assembly:
    """Fit a call to `budget` tokens, or raise BudgetError if `system` and `query` alone exceed it.

    `retrieved` is in rank order and stops at the first chunk that does not fit. `history` is a list of messages in
    any provider's dialect; a turn is kept or evicted whole, so no tool result loses its call. `summarise(messages,
    tokens)` is asked for a summary of what is evicted. Tools are not counted: take them off the budget.
    """
    meter = Meter(resolve_model(model))
    past = Request(list(history))
    if not history and meter.model.provider == "gemini":
        past.call.api = Api.GEMINI
    turns = _whole_turns(past)
    instructions = [message.value for message in past.messages[: len(history) - sum(map(len, past.turns))]]

    def build(chunks: int, kept: int, summary: str = "") -> Assembly:
        documents = "".join(f"<document>\n{chunk}\n</document>\n" for chunk in retrieved[:chunks])
        parts = [system, documents and f"<documents>\n{documents}</documents>"]
        parts.append(summary and f"<conversation_summary>\n{summary}\n</conversation_summary>")
        prompt = "\n\n".join(filter(None, parts))
        recent = [message.value for turn in turns[len(turns) - kept :] for message in turn]
        messages = [*instructions, *recent, past.said(Role.USER, query)]
        opening = [{"role": "system", "content": prompt}] if prompt else []
        tokens = meter.total(CallParser().messages([*opening, *messages], Origin("")))
        evicted = list(history[len(instructions) : len(history) - len(recent)])
        return Assembly(prompt, messages, tokens, list(retrieved[:chunks]), evicted)

    if (reserved := build(0, 0).tokens) > budget:
        raise BudgetError(f"the system prompt and the query alone take {reserved:,} tokens; the budget is {budget:,}")
    chunks = _most(len(retrieved), lambda count: build(count, 0).tokens <= budget)
    kept = _most(len(turns), lambda count: build(chunks, count).tokens <= budget)
    if summarise is None or kept == len(turns):
        return build(chunks, kept)
    room = int(_SUMMARY_SHARE * (budget - build(chunks, 0).tokens))
    fewer = _most(kept, lambda count: build(chunks, count).tokens <= budget - room)
    summary = summarise(build(chunks, fewer).evicted, room).strip() if room else ""
    length = _most(len(summary), lambda count: build(chunks, fewer, summary[:count]).tokens <= budget)
    return build(chunks, fewer, summary[:length]) if length else build(chunks, kept)


def _whole_turns(past: Request) -> list[list[Message]]:
    """History that was already cut may open with a reply or a result, which cannot come first."""
    return [turn for turn in past.turns if turn[0].from_user]


def _most(limit: int, fits: Callable[[int], bool]) -> int:
    """The largest count up to the limit that fits; zero is taken to fit."""
    return limit if fits(limit) else bisect_left(range(1, limit), True, key=lambda count: not fits(count))
