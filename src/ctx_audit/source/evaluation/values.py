"""What an expression can be known to be."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from ctx_audit.model import Origin, Template, Volatility
from ctx_audit.source.project import Module
from ctx_audit.source.syntax import nodes as n

if TYPE_CHECKING:
    from ctx_audit.source.evaluation.scope import Scope

_LONGEST_PATH = 4


class Lazy:
    """A value that is worked out once, when it is first needed. One that needs itself is unknown."""

    __slots__ = ("_compute", "_value")

    def __init__(self, source: "Callable[[], Value] | Value") -> None:
        self._compute: Callable[[], Value] | None = source if callable(source) else None
        self._value: Value = UNKNOWN if callable(source) else source

    def get(self) -> "Value":
        if (compute := self._compute) is not None:
            self._compute = None
            try:
                self._value = compute()
            except BaseException:
                self._compute = compute
                raise
        return self._value

    def then(self, change: "Callable[[Value], Value]") -> "Lazy":
        return Lazy(lambda: change(self.get()))


class Cause(NamedTuple):
    """Why a value changes."""

    name: str
    volatility: Volatility
    kind: str
    trail: tuple[Origin, ...]


class Want(NamedTuple):
    """What the callers of a function, or the makers and subclasses of a class, could tell."""

    node: n.Function | n.Class
    path: tuple[str, ...] = ()  # a parameter or a field, and the members taken from it
    is_key: bool = False  # it names a file, so even a short string matters

    def member(self, name: str) -> "Want":
        return self._replace(path=(*self.path, name)) if len(self.path) < _LONGEST_PATH and not self.is_key else self


@dataclass(eq=False)
class Arguments:
    at: Origin
    scope: "Scope"
    positional: list[Lazy] = field(default_factory=list)
    keywords: dict[str, Lazy] = field(default_factory=dict)
    rest: "Opaque | None" = None  # spread from something unknown

    def get(self, position: int | None, *names: str) -> "Value":
        if position is not None and position < len(self.positional):
            return self.positional[position].get()
        return next((self.keywords[name].get() for name in names if name in self.keywords), NOTHING)

    def given(self, *values: "Value | Lazy") -> "Arguments":
        """Other arguments for a call at the same place."""
        return Arguments(self.at, self.scope, [v if isinstance(v, Lazy) else Lazy(v) for v in values])


@dataclass(eq=False)
class Opaque:
    """A value that is not known, though how it was reached is: `z.string().optional()` keeps both calls."""

    name: str  # dotted
    at: Origin
    cause: Cause | None = None
    owner: "Opaque | None" = None
    arguments: Arguments | None = None  # set on the result of a call
    wants: Want | None = None
    type: Lazy | None = None
    is_test: bool = False

    @property
    def member(self) -> str:
        return self.name.rpartition(".")[2]

    def calls(self) -> Iterator[tuple[str, Arguments]]:
        """The calls that led here, the last first."""
        link: Opaque | None = self
        while link:
            if link.arguments:
                yield link.member, link.arguments
            link = link.owner


@dataclass(frozen=True)
class Scalar:
    value: bool | float | None


@dataclass(eq=False)
class Words:
    """A string, or a path."""

    parts: Template


class Item(NamedTuple):
    value: Lazy
    guard: Opaque | None = None  # it is there on some paths only
    is_many: bool = False  # it stands for any number of elements


@dataclass(eq=False)
class Items:
    """A list, tuple or set."""

    items: tuple[Item, ...]
    at: Origin
    disorder: Cause | None = None  # why the order changes


@dataclass(eq=False)
class Record:
    """A mapping or an object."""

    fields: dict[str, Lazy]
    at: Origin
    rest: Opaque | None = None  # holds any other field
    cls: "Type | None" = None
    start: Lazy | None = None  # for an object of unknown age, what its constructor left


@dataclass(eq=False)
class Closure:
    node: n.Function
    scope: "Scope"
    receiver: Lazy | None = None


@dataclass(eq=False)
class Type:
    node: n.Class
    members: "Scope"
    bases: list[Lazy]


@dataclass(eq=False)
class Namespace:
    """A module, or a Python package with no code of its own."""

    file: str
    module: Module | None


@dataclass(eq=False)
class Choice:
    guard: Opaque
    options: tuple["Value", ...]


Value: TypeAlias = Opaque | Scalar | Words | Items | Record | Closure | Type | Namespace | Choice

NOTHING = Scalar(None)
UNKNOWN = Opaque("value", Origin(""))
# Guards what a list gains in earlier rounds of a loop, or in other methods.
EARLIER = Opaque("earlier turns", Origin(""))


def options_of(value: Value) -> tuple[Value, ...]:
    return value.options if isinstance(value, Choice) else (value,)


def list_of(values: "list[Value]", at: Origin) -> Items:
    return Items(tuple(Item(Lazy(value)) for value in values), at)
