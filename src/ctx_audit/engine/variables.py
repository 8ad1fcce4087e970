"""Applies what the config says about how often template variables change."""

from collections.abc import Mapping
from dataclasses import replace

from ctx_audit.model import Block, Call, Context, Conversation, History, Hole, Volatility


def with_volatilities(context: Context, variables: Mapping[str, Volatility]) -> Context:
    """What is said of `user` holds for `user.name` too."""
    if not variables:
        return context

    def hole_of(hole: Hole) -> Hole:
        alternatives = tuple(
            tuple(hole_of(part) if isinstance(part, Hole) else part for part in path) for path in hole.alternatives
        )
        volatility = variables.get(hole.name, variables.get(hole.name.partition(".")[0], hole.volatility))
        return replace(hole, volatility=volatility, alternatives=alternatives)

    def block_of(block: Block) -> Block:
        return replace(block, spans=tuple(span._replace(hole=span.hole and hole_of(span.hole)) for span in block.spans))

    def call_of(call: Call) -> Call:
        return replace(call, system=tuple(map(block_of, call.system)), history=start.then(map(block_of, call.history)))

    start = History()
    return replace(context, conversations=[Conversation(list(map(call_of, c.calls))) for c in context.conversations])
