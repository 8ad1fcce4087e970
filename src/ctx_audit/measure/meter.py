"""Counting what a provider bills for a call."""

from typing import NamedTuple

from ctx_audit.model import HOLE, Block, Call, Content, History, OutputSchema, Tool, ToolCall, text_of
from ctx_audit.providers.models import ModelFacts
from ctx_audit.providers.tokenizers import counter_for


class Itemised(NamedTuple):
    blocks: list[int]  # parallel to `call.blocks`
    overhead: int  # the provider's framing
    unknown: tuple[str, ...]  # what is billed but cannot be known offline


class Meter:
    """Counts for one model. Make one per context: it remembers that context's histories."""

    def __init__(self, model: ModelFacts, quick: bool = False) -> None:
        self.model = model
        exact = model.provider == "openai" and not quick
        self.method = "tokenizer" if exact else "estimate"
        self.error = 0.0 if exact else 0.4
        self.counter = "length" if quick else "o200k"
        self._links: dict[History, int] = {}

    def text(self, text: str) -> int:
        text = text.replace(HOLE, "")
        return (len(text) + 3) // 4 if self.counter == "length" else counter_for(self.model.tokenizer)(text)

    def content(self, content: Content) -> int:
        """Tokens as this provider renders it, without message framing."""
        tokens = self.text(text_of(content))
        if isinstance(content, Tool | OutputSchema):
            tokens += self.text(content.name) + self.text(content.schema_json)
        return tokens + (self.text(content.name) if isinstance(content, ToolCall) else 0)

    def itemise(self, call: Call) -> Itemised:
        blocks = [self.content(block.content) for block in call.blocks]
        return Itemised(blocks, self.total(call) - sum(blocks), ())

    def total(self, call: Call) -> int:
        return self.prefix(call, len(call.head) + len(call.history)) + (3 if call.history else 0)

    def prefix(self, call: Call, position: int) -> int:
        """Tokens billed for the first `position` blocks, framing included, as a cache read would report them."""
        head = call.head
        tokens = sum(self.content(block.content) for block in head[:position])
        return tokens + self._history(call.history.first(max(position - len(head), 0)))

    def _history(self, link: History) -> int:
        pending: list[tuple[History, Block]] = []
        while link.parent is not None and link.block is not None and link not in self._links:
            pending.append((link, link.block))
            link = link.parent
        tokens = self._links.get(link, 0)
        for link, block in reversed(pending):
            tokens = self._links[link] = tokens + self.content(block.content) + 4 * block.opens_message
        return tokens
