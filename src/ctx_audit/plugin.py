"""Everything that a rule needs. The built-in rules are written against it too."""

from ctx_audit.lint.facts import Facts
from ctx_audit.lint.rule import SMALL_STAKE, rule, severity_by_stake
from ctx_audit.measure.sections import Section, sections_of
from ctx_audit.model import HOLE, Api, AuditError, Block, Call, Component, Content, Context, Conversation, Finding, Fix, History, Hole, Kind, Literal, Location, Mark, Media, Move, Opaque, Origin, OutputSchema, Place, Problem, Put, Reading, Remove, Role, Severity, Span, Template, Text, Thinking, Tool, ToolCall, ToolResult, Usage, Volatility, holes_in, text_of, to_json
from ctx_audit.settings import Settings

__all__ = ['SMALL_STAKE', 'Facts', 'Section', 'Settings', 'rule', 'sections_of', 'severity_by_stake', 'HOLE', 'Api', 'AuditError', 'Block', 'Call', 'Component', 'Content', 'Context', 'Conversation', 'Finding', 'Fix', 'History', 'Hole', 'Kind', 'Literal', 'Location', 'Mark', 'Media', 'Move', 'Opaque', 'Origin', 'OutputSchema', 'Place', 'Problem', 'Put', 'Reading', 'Remove', 'Role', 'Severity', 'Span', 'Template', 'Text', 'Thinking', 'Tool', 'ToolCall', 'ToolResult', 'Usage', 'Volatility', 'holes_in', 'text_of', 'to_json']
