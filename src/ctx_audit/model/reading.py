"""What a reader hands back."""

from dataclasses import dataclass, field

from ctx_audit.model.context import Context
from ctx_audit.model.finding import Problem


@dataclass
class Reading:
    contexts: list[Context] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)  # for the user, about no context in particular
