"""Python expressions, lowered."""

import ast
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import reduce

from ctx_audit.model import Origin
from ctx_audit.source.syntax import nodes as n
from ctx_audit.source.syntax.positions import Positions

OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.Mod: "%",
    ast.BitOr: "|",
    ast.BitAnd: "&",
    ast.And: "and",
    ast.Or: "or",
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
}


class PythonExpressions(ABC):
    def __init__(self, positions: Positions) -> None:
        self.positions = positions

    @abstractmethod
    def assign(self, target: ast.expr, value: n.Node) -> list[n.Node]: ...

    @abstractmethod
    def parameters(self, arguments: ast.arguments) -> list[n.Parameter]: ...

    def at(self, node: ast.expr | ast.stmt | ast.arg | ast.keyword) -> Origin:
        length = (node.end_col_offset or 0) - node.col_offset if node.end_lineno == node.lineno else 0
        return self.positions.origin(node.lineno, node.col_offset, length)

    def span(self, node: ast.expr | ast.stmt) -> tuple[int, int]:
        offset = self.positions.offset
        return offset(node.lineno, node.col_offset), offset(node.end_lineno or node.lineno, node.end_col_offset or 0)

    def source(self, node: ast.expr | ast.stmt) -> bytes:
        return self.positions.data[slice(*self.span(node))]

    def lines(self, node: ast.expr | ast.stmt) -> range:
        return range(node.lineno, (node.end_lineno or node.lineno) + 1)

    def expression(self, node: ast.expr) -> n.Node:
        lower = getattr(self, f"_{type(node).__name__.lower()}", None)
        return lower(node, self.at(node)) if lower else n.Node(self.at(node))

    def optional(self, node: ast.expr | None) -> n.Node | None:
        return None if node is None else self.expression(node)

    def each(self, nodes: Sequence[ast.expr]) -> list[n.Node]:
        return [self.expression(node) for node in nodes]

    def _constant(self, node: ast.Constant, at: Origin) -> n.Node:
        if isinstance(node.value, str):
            return n.String(at, node.value, self.source(node))
        return n.Constant(at, node.value) if node.value is None or isinstance(node.value, int | float) else n.Node(at)

    def _joinedstr(self, node: ast.JoinedStr, at: Origin) -> n.Node:
        # Before 3.12 the pieces of text have no positions, so each is placed after the expression before it.
        parts: list[n.Node] = []
        place, (start, end) = at, self.span(node)
        for piece, following in zip(node.values, [*node.values[1:], None], strict=False):
            if isinstance(piece, ast.FormattedValue):
                value, inner = self.expression(piece.value), piece.value
                if piece.format_spec:
                    value = n.Call(value.at, n.Name(at, "format"), [value, self.expression(piece.format_spec)])
                parts.append(value)
                start = self.span(inner)[1]
                place = self.positions.origin(inner.end_lineno or inner.lineno, inner.end_col_offset or 0, 0)
            elif isinstance(piece, ast.Constant):
                stop = self.span(following.value)[0] if isinstance(following, ast.FormattedValue) else end
                parts.append(n.String(place, str(piece.value), self.positions.data[start:stop]))
        return n.Interpolation(at, parts)

    def _name(self, node: ast.Name, at: Origin) -> n.Node:
        return n.Name(at, node.id)

    def _attribute(self, node: ast.Attribute, at: Origin) -> n.Node:
        return n.Attribute(at, self.expression(node.value), node.attr)

    def _subscript(self, node: ast.Subscript, at: Origin) -> n.Node:
        owner = self.expression(node.value)
        if isinstance(node.slice, ast.Slice):
            bounds = [self.optional(bound) or n.Constant(at, None) for bound in (node.slice.lower, node.slice.upper)]
            return n.method_call(owner, "slice", *bounds)
        return n.Index(at, owner, self.expression(node.slice))

    def _call(self, node: ast.Call, at: Origin) -> n.Node:
        keywords = []
        for keyword in node.keywords:
            place = self.at(keyword)
            key = n.String(place, keyword.arg) if keyword.arg else None
            keywords.append(n.Entry(place, key, self.expression(keyword.value)))
        return n.Call(at, self.expression(node.func), self.each(node.args), keywords)

    def _starred(self, node: ast.Starred, at: Origin) -> n.Node:
        return n.Spread(at, self.expression(node.value))

    def _await(self, node: ast.Await | ast.NamedExpr | ast.Yield, at: Origin) -> n.Node:
        return self.optional(node.value) or n.Node(at)

    _namedexpr = _yield = _await

    def _binop(self, node: ast.BinOp, at: Origin) -> n.Node:
        return n.Operation(at, OPERATORS.get(type(node.op), "^"), *self.each([node.left, node.right]))

    def _boolop(self, node: ast.BoolOp, at: Origin) -> n.Node:
        return reduce(
            lambda left, right: n.Operation(at, OPERATORS[type(node.op)], left, right), self.each(node.values)
        )

    def _compare(self, node: ast.Compare, at: Origin) -> n.Node:
        if len(node.ops) > 1:
            return n.Node(at)
        return n.Operation(at, OPERATORS[type(node.ops[0])], *self.each([node.left, node.comparators[0]]))

    def _unaryop(self, node: ast.UnaryOp, at: Origin) -> n.Node:
        operand = self.expression(node.operand)
        if isinstance(node.op, ast.Not):
            return n.Conditional(at, operand, n.Constant(at, False), n.Constant(at, True))
        return n.Operation(at, "-", n.Constant(at, 0), operand) if isinstance(node.op, ast.USub) else operand

    def _ifexp(self, node: ast.IfExp, at: Origin) -> n.Node:
        return n.Conditional(at, *self.each([node.test, node.body, node.orelse]))

    def _list(self, node: ast.List | ast.Tuple, at: Origin) -> n.Node:
        return n.ListOf(at, self.each(node.elts))

    _tuple = _list

    def _set(self, node: ast.Set, at: Origin) -> n.Node:
        return n.Call(at, n.Name(at, "set"), [n.ListOf(at, self.each(node.elts))])

    def _dict(self, node: ast.Dict, at: Origin) -> n.Node:
        pairs = zip(node.keys, node.values, strict=True)
        return n.MapOf(at, [n.Entry(self.at(k or v), self.optional(k), self.expression(v)) for k, v in pairs])

    def _lambda(self, node: ast.Lambda, at: Origin) -> n.Node:
        body: list[n.Node] = [n.Exit(at, "return", self.expression(node.body))]
        return n.Function(at, "", lambda: n.Inside(self.parameters(node.args), body), self.lines(node))

    def _listcomp(self, node: ast.ListComp | ast.GeneratorExp | ast.SetComp | ast.DictComp, at: Origin) -> n.Node:
        """A comprehension is a function that fills a list, called on the spot."""

        def lower() -> n.Inside:
            result = n.Name(at, "<result>")
            is_dict = isinstance(node, ast.DictComp)
            parts = self.each([node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt])
            body: list[n.Node] = [n.method_call(result, "append", n.ListOf(at, parts) if is_dict else parts[0])]
            for generator in reversed(node.generators):
                for test in self.each(generator.ifs):
                    body = [n.If(at, test, body, [])]
                body = [self.loop(generator.target, generator.iter, body)]
            return n.Inside([], [n.Assign(at, result, n.ListOf(at, [])), *body, n.Exit(at, "return", result)])

        items = n.Call(at, n.Function(at, "", lower, self.lines(node)), [])
        maker = {ast.SetComp: "set", ast.DictComp: "dict"}.get(type(node))
        return n.Call(at, n.Name(at, maker), [items]) if maker else items

    _generatorexp = _setcomp = _dictcomp = _listcomp

    def loop(self, target: ast.expr, source: ast.expr, body: list[n.Node]) -> n.Loop:
        element = n.temporary(self.at(target))
        return n.Loop(element.at, element.name, self.expression(source), [*self.assign(target, element), *body])
