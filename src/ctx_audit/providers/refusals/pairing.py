"""Tool calls without a result, and results without a call."""

from collections.abc import Iterator
from typing import NamedTuple

from ctx_audit.model import Api, Block, Call, Opaque, Role, ToolCall, ToolResult
from ctx_audit.providers.refusals.target import Refusal, Target

_STORED_HISTORY = ("previous_response_id", "conversation", "thread", "cachedContent", "cached_content")


class Pairing(NamedTuple):
    """Where a history stands between calls and their results."""

    waiting: tuple[tuple[ToolCall, Block], ...] = ()
    answering: bool = False  # the turn of the calls is over
    answered: bool = False  # and a result has come
    overdue: frozenset[str] = frozenset()  # calls that were reported, so that a late result is not reported too
    incomplete: bool = False  # some calls are stored at the provider, or are of its own tools

    @classmethod
    def start(cls, call: Call) -> "Pairing":
        return cls(incomplete=any(map(call.settings.get, _STORED_HISTORY)))

    def then(self, block: Block, target: Target, refusals: list[Refusal]) -> "Pairing":
        content = block.content
        if isinstance(content, ToolResult):
            return self._answered(content, block, target, refusals)
        if isinstance(content, Opaque) and (content.kind == "item_reference" or '"call_id":' in content.json):
            return self._replace(incomplete=True)
        state = self
        if self.waiting and self._is_too_late(block, target):
            refusals += self.unanswered(target, block)
            overdue = frozenset(_identity(call, target) for call, _ in self.waiting)
            state = Pairing(overdue=overdue, incomplete=self.incomplete)
        if isinstance(content, ToolCall) and _identity(content, target):
            # An id may come again in a later message: Anthropic has accepted that.
            twins = (earlier for call, earlier in state.waiting if call.id == content.id)
            if target.api is Api.ANTHROPIC and (twin := next(twins, None)):
                fault, remedy = f"two calls with the id {content.id} in one message", "give each call its own id"
                refusals.append(Refusal(fault, remedy, block.origin, "same-id", (twin.origin, "the first")))
                return state._replace(overdue=state.overdue | {content.id})
            return state._replace(waiting=(*state.waiting, (content, block)), answering=False, answered=False)
        return state._replace(answering=True) if state.waiting and block.role is not Role.ASSISTANT else state

    def unanswered(self, target: Target, instead: Block | None = None) -> Iterator[Refusal]:
        # Gemini counts the results of a turn, and passes over calls that have none at all.
        for call, block in self.waiting if self.answered or target.api is not Api.GEMINI else ():
            fault = f"a call of {call.name} whose result {'does not follow at once' if instead else 'is missing'}"
            remedy = "put a result right after every call, ahead of any text; an error will do for one that never ran"
            related = (instead.origin, "comes instead") if instead else None
            yield Refusal(fault, remedy, block.origin, f"unanswered:{call.name}", related)

    def _is_too_late(self, block: Block, target: Target) -> bool:
        if target.api is Api.OPENAI_RESPONSES:
            return False
        if block.role is Role.ASSISTANT:
            return self.answering or (target.api is Api.OPENAI_CHAT and block.opens_message)
        # Gemini and Bedrock take other parts among the results.
        return target.api in (Api.ANTHROPIC, Api.OPENAI_CHAT)

    def _answered(self, result: ToolResult, block: Block, target: Target, refusals: list[Refusal]) -> "Pairing":
        wanted = result.name if target.api is Api.GEMINI else result.call_id
        at = next((at for at, (call, _) in enumerate(self.waiting) if _identity(call, target) == wanted), None)
        if at is None and target.api is Api.GEMINI and self.waiting:
            at = 0
        if at is not None:
            return self._replace(waiting=self.waiting[:at] + self.waiting[at + 1 :], answering=True, answered=True)
        # OpenAI takes a second result for one call.
        repeats = self.answered and target.is_openai and not self.waiting
        if wanted and wanted not in self.overdue and not self.incomplete and not repeats:
            fault = f"a tool result that answers no call just before it ({wanted})"
            remedy = "when trimming history, drop or keep a call and its result together"
            refusals.append(Refusal(fault, remedy, block.origin, "orphan"))
        return self


def _identity(call: ToolCall, target: Target) -> str:
    return call.name if target.api is Api.GEMINI else call.id
