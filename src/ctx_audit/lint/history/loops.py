"""Calls that are made again although nothing has changed."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ctx_audit.lint.history.entries import Earlier, Entry
from ctx_audit.lint.history.steps import Step
from ctx_audit.lint.history.timeline import Timeline
from ctx_audit.lint.history.waste import Waste

FEWEST_TIMES = 3
_LONGEST_CYCLE = 4
_FEWEST_VARIED = 6
_SHORT = 300
_NUDGE = re.compile(r"(?:please )?(?:continue|keep going|go on|proceed)\b[^\n]{0,60}$", re.IGNORECASE)
_STAMP = re.compile(
    r"\d\d:\d\d:\d\d[\d.]*|\b[0-9a-f]{8}-[0-9a-f-]{27}|\breq[_-]\w+"
    r"|\b(?:attempt|retry|elapsed|duration|timestamp|(?:request|trace)[_ ]?id)\w{0,12}\W{1,4}[\w.-]*\d[\w.-]*"
)


@dataclass(slots=True)
class _Try:
    """One of a series of equal steps."""

    step: Step
    number: int  # among the steps of its history
    times: int
    first: Entry
    before: "_Try | None"
    reported: bool = False


class _Progress(NamedTuple):
    steps: int = 0
    news: int = 0  # the number of the latest step that brought something new
    spoken: int = 0  # `steps` when the user last said something new
    failing: _Try | None = None  # the latest step, if it failed


def find_loops(timeline: Timeline, steps: Mapping[Entry, Step]) -> Iterator[Waste]:
    """Every try but the first. The kind is the tool's name; the subject says whether its arguments were varied."""
    tries: Earlier[_Try] = Earlier()
    states: Earlier[_Progress] = Earlier()
    for entry in timeline.entries:
        step = steps.get(entry)
        if not step and not entry.is_typed:
            continue
        state = states.latest(None, entry) or _Progress()
        if step and entry.asked:
            key = (step.tool, _members(step.arguments), _outcome(step))
            attempt = _attempt(step, tries.latest(key, entry), state)
            tries.leave(key, entry, attempt)
            failing = _failure(step, state) if step.failed else None
            news = attempt.number if attempt.times == 1 else state.news
            states.leave(None, entry, _Progress(attempt.number, news, state.spoken, failing))
            if attempt.times >= FEWEST_TIMES:
                yield from _wastes(attempt, "same")
            elif failing and failing.times >= _FEWEST_VARIED:
                yield from _wastes(failing, "varied")
        elif not step and not _NUDGE.match(entry.text):
            states.leave(None, entry, _Progress(state.steps, state.news, state.steps))


def _members(arguments: str) -> object:
    """Equal for arguments that differ only in key order and spacing."""
    if len(arguments) > _SHORT:
        return arguments
    return frozenset(arguments.lstrip('{"').rstrip("}").replace('": ', '":').replace(', "', ',"').split(',"'))


def _outcome(step: Step) -> object:
    """Equal for results that tell the agent the same."""
    if step.attached:
        return step.body, step.attached
    return _STAMP.sub("", step.body) if len(step.body) <= _SHORT else step.body


def _attempt(step: Step, before: _Try | None, state: _Progress) -> _Try:
    number = state.steps + 1
    if before is None or before.number <= state.spoken or number - before.number > _LONGEST_CYCLE:
        return _Try(step, number, 1, step.result, None)
    if before.number < state.news:  # the first round of a cycle is all news, so this may yet be the second
        return _Try(step, number, 2, before.step.result, None)
    return _Try(step, number, before.times + 1, before.first, before)


def _failure(step: Step, state: _Progress) -> _Try:
    """The series of replies that met the same error, whatever they passed."""
    before = state.failing
    if before and before.step.tool == step.tool and _outcome(before.step) == _outcome(step):
        if step.result.parent is before.step.result:
            return before  # made side by side, so neither could learn from the other
        return _Try(step, state.steps + 1, before.times + 1, before.first, before)
    return _Try(step, state.steps + 1, 1, step.result, None)


def _wastes(latest: _Try, subject: str) -> Iterator[Waste]:
    attempt: _Try | None = latest
    while attempt and attempt.times > 1 and not attempt.reported:
        attempt.reported = True
        for entry in attempt.step.entries:
            yield Waste(entry, entry.tokens, attempt.step.tool, subject, attempt.times, attempt.first)
        attempt = attempt.before
