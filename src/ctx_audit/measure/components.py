"""Which row of the budget a block belongs in, by its role and type."""

from collections.abc import Sequence

from ctx_audit.model import Block, Component, OutputSchema, Role, Thinking, Tool, ToolResult

_BY_TYPE: dict[type, Component] = {
    Tool: Component.TOOLS,
    OutputSchema: Component.OUTPUT_SCHEMA,
    ToolResult: Component.TOOL_RESULTS,
    Thinking: Component.SCRATCHPAD,
}


def component_of(block: Block) -> Component:
    """A user's message is history here; only its place in a call makes it the current one."""
    default = Component.SYSTEM if block.role is Role.SYSTEM else Component.HISTORY
    return block.component or _BY_TYPE.get(type(block.content), default)


def components_of(blocks: Sequence[Block]) -> list[Component]:
    """The components of a call's blocks. The last thing that the user wrote is the current message."""
    components = [component_of(block) for block in blocks]
    found = False
    for index in reversed(range(len(blocks))):
        if blocks[index].role is Role.USER and components[index] is Component.HISTORY:
            components[index], found = Component.USER, True
        elif found and blocks[index].role is not Role.USER:
            break
    return components
