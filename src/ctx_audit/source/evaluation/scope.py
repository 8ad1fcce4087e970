"""Variables at one point of a program."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ctx_audit.model import Volatility
from ctx_audit.source.evaluation.values import Arguments, Lazy, Opaque, Type, Value
from ctx_audit.source.project import Module
from ctx_audit.source.syntax import nodes as n

if TYPE_CHECKING:
    from ctx_audit.source.evaluation.evaluator import Evaluator

_STEPS_FOR_A_TEST = 60


@dataclass(eq=False)
class Frame:
    """One run of a module, a class body or a function."""

    evaluator: "Evaluator"
    module: Module
    ceiling: Volatility  # what is made here changes no more often than this code runs
    outer: "Scope | None" = None
    stack: tuple[n.Function, ...] = ()
    cls: Type | None = None  # set on a class body
    final: dict[str, Lazy] = field(default_factory=dict)
    before: dict[n.Node, "Scope"] = field(default_factory=dict)  # the scope at each statement


@dataclass(eq=False, slots=True)
class Scope:
    names: dict[str, Lazy]
    frame: Frame

    def value(self, node: n.Node) -> Value:
        return self.frame.evaluator.evaluate(node, self)

    def lazy(self, node: n.Node) -> Lazy:
        return Lazy(lambda: self.frame.evaluator.evaluate(node, self))

    def test(self, node: n.Node) -> Lazy:
        """A condition is worth little work: without its value, both sides are kept."""
        attempt = self.frame.evaluator.attempt
        return Lazy(lambda: attempt(lambda: self.value(node), _STEPS_FOR_A_TEST) or Opaque("condition", node.at))

    def call(self, callee: Value, arguments: Arguments) -> Value:
        return self.frame.evaluator.call(callee, arguments)

    def find(self, name: str) -> Lazy | None:
        """Functions see the last value of the variables around them, and do not see those of a class body."""
        if found := self.names.get(name):
            return found
        scope: Scope | None = self
        while scope:
            frame = scope.frame
            if scope is self or not frame.cls:
                is_late = scope is not self and not frame.outer
                if found := (not is_late and scope.names.get(name)) or frame.final.get(name):
                    return found
            scope = frame.outer
        return None

    def is_parameter(self, name: str) -> bool:
        """Of this function or one around it."""
        parameters = self.frame.stack[-1].parameters if self.frame.stack else []
        return any(p.name == name for p in parameters) or bool(self.frame.outer and self.frame.outer.is_parameter(name))

    def bind(self, name: str, value: Lazy) -> "Scope":
        # A new name cannot change what earlier code means, so it needs no copy.
        if self.find(name) is None:
            self.names[name] = value
            return self
        return Scope({**self.names, name: value}, self.frame)

    def fork(self) -> "Scope":
        return Scope(dict(self.names), self.frame)

    @property
    def enclosing_class(self) -> Type | None:
        return self.frame.cls or (self.frame.outer.enclosing_class if self.frame.outer else None)
