"""A framing for huge inputs, which reads no content beyond its length."""

from ctx_audit.model import Block, Call, Content, History, Media, OutputSchema, Text, Tool, ToolCall, ToolResult
from ctx_audit.providers.framing.base import Frame, Framing

_MESSAGE = 4
_CALL_OR_RESULT = {"anthropic": 28, "openai": 9}
_IMAGE = 1000


class QuickFraming(Framing):
    def content(self, content: Content) -> int:
        # The common kinds, ahead of the slower general match.
        if isinstance(content, Text):
            return self.count(content.text)
        if isinstance(content, ToolResult):
            return self.content(content.parts[0]) if len(content.parts) == 1 else sum(map(self.content, content.parts))
        return self.tool_call(content) if isinstance(content, ToolCall) else super().content(content)

    def tool(self, tool: Tool) -> int:
        return self.count(tool.name) + self.count(tool.description) + self.count(tool.schema_json)

    def output_schema(self, schema: OutputSchema) -> int:
        return self.count(schema.schema_json)

    def tool_call(self, call: ToolCall) -> int:
        return self.count(call.arguments)

    def image(self, image: Media) -> int:
        return _IMAGE

    def frame(self, call: Call, cited: bool) -> Frame:
        return Frame(self.model.tool_preamble[0] if call.tools else 0)

    def ahead_of(self, block: Block, earlier: History) -> int:
        if isinstance(block.content, (ToolCall, ToolResult)):
            return _CALL_OR_RESULT.get(self.model.provider, _MESSAGE)
        return _MESSAGE if block.opens_message else 0
