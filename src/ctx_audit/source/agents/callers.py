"""Who calls a function, and who makes or extends a class."""

import os
import re
from collections.abc import Callable

from ctx_audit.model import holes_in
from ctx_audit.model.template import flatten
from ctx_audit.source.agents.sites import Site, lines_matching, scope_at, sites_in
from ctx_audit.source.evaluation.branches import truth_of
from ctx_audit.source.evaluation.calls import arguments_of
from ctx_audit.source.evaluation.evaluator import Evaluator
from ctx_audit.source.evaluation.members import ancestry, attribute, class_member
from ctx_audit.source.evaluation.values import Arguments, Closure, Opaque, Scalar, Type, Value, Want, Words, options_of
from ctx_audit.source.evaluation.words import Gap, likely_string, text_of
from ctx_audit.source.syntax import nodes as n

MOST_CALLERS_DEEP = 3
_FEWEST_WORDS = 4
_MOST_FILES = 8
_MOST_CALLERS = 12
_DISTINCTIVE = re.compile(r"\w*[a-z](?:_[a-z]|[A-Z])\w{4,}")


class Callers:
    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._project = evaluator.project
        self._found: dict[n.Node, list[Site]] = {}
        self._telling: dict[Want, list[Site]] = {}
        self._neighbours: dict[str, list[str]] = {}

    def telling(self, want: Want, depth: int = 0) -> list[Site]:
        """The sites that give something of note for a want: text, tools, or a value that changes."""
        if want not in self._telling:
            self._telling[want] = []  # while a recursive function is looked at
            if want.node not in self._found:
                self._evaluator.restart({})
                self._found[want.node] = self._search(want.node) if want.node.name else []
            self._telling[want] = [site for site in self._found[want.node] if self._tells(site, want, depth)]
        return self._telling[want]

    def _tells(self, site: Site, want: Want, depth: int) -> bool:
        self._evaluator.restart({})
        given, path = self.given(want.node, site)(), want.path
        if isinstance(given, Arguments):
            if not path or not isinstance(want.node, n.Function):
                return bool(given.keywords)
            names = [parameter.name for parameter in want.node.parameters if parameter.name not in (n.SELF, "cls")]
            given, path = given.get(names.index(path[0]) if path[0] in names else None, path[0]), path[1:]
        scope = self._evaluator.module_scope(site.module)
        given = (
            self._evaluator.some_instance(given)
            if isinstance(given, Type) and isinstance(site.node, n.Class)
            else given
        )
        for name in path:
            given = attribute(given, name, site.node.at, scope)
        for option in options_of(given):
            if not isinstance(option, Words | Opaque | Scalar):
                return truth_of(option) is not False
            text = text_of(option, site.node.at)
            holes = list(holes_in(text))
            if (
                any(hole.kind for hole in holes)
                or flatten(text)[0].count(" ") >= _FEWEST_WORDS
                or (want.is_key and likely_string(option))
            ):
                return True
            further = [
                hole.value.wants
                for hole in holes
                if isinstance(hole, Gap) and hole.value.wants and not hole.alternatives
            ]
            if depth + 1 < MOST_CALLERS_DEEP and any(
                self.telling(w._replace(is_key=want.is_key), depth + 1) for w in further
            ):
                return True
        return False

    def given(self, wanted: n.Node, site: Site) -> Callable[[], Arguments | Value]:
        """What a site says about a function's parameters, or about a class's instance."""

        def evaluate() -> Arguments | Value:
            scope = scope_at(site, self._evaluator)
            is_call = isinstance(wanted, n.Function) and isinstance(site.node, n.Call)
            return (
                arguments_of(site.node, scope) if is_call and isinstance(site.node, n.Call) else scope.value(site.node)
            )

        return evaluate

    def _search(self, wanted: n.Function | n.Class) -> list[Site]:
        home = os.path.abspath(wanted.at.path)
        module = self._project.module(home)
        classes = [site.node for site in sites_in(module, []) if isinstance(site.node, n.Class)] if module else []
        owner = next(
            (c.name for c in classes if any(isinstance(m, n.Assign) and m.value is wanted for m in c.body)), ""
        )
        name = owner if wanted.name == n.CONSTRUCTOR else wanted.name
        # A method with a plain name such as `run` is looked for only where its class is named.
        is_distinctive = bool(_DISTINCTIVE.fullmatch(name))
        needles = {name.encode(), b"" if is_distinctive else owner.encode()}
        use = re.escape(name.encode()) + (
            rb"\b(?!,|\.|\s*[}|=\n])" if name == owner or isinstance(wanted, n.Class) else rb"\s*[(<]"
        )
        found: list[Site] = []
        for file in self._files(home, needles, use, is_private=name.startswith("_")):
            if user := self._project.module(file):
                for site in sites_in(user, lines_matching(self._project.sources[file], [use])):
                    if wanted not in site.path and self._is_use(site, wanted, name, is_distinctive and bool(owner)):
                        found.append(site)
                        if len(found) == _MOST_CALLERS:
                            return found
        return found

    def _files(self, home: str, needles: set[bytes], use: bytes, is_private: bool) -> list[str]:
        sources, pattern = self._project.sources, re.compile(use)
        files = [home] if is_private and home in sources else self._around(home)
        files = [
            file
            for file in files
            if pattern.search(sources[file]) and all(needle in sources[file] for needle in needles)
        ]
        return sorted(files, key=lambda file: -len(os.path.commonpath([file, home])))[:_MOST_FILES]

    def _around(self, home: str) -> list[str]:
        """The files that could import this one: those of its language that are in its package or name it."""
        sources = self._project.sources
        packages = [folder for folder in self._project.folders_above(home) if f"{folder}/__init__.py" in sources]
        is_python = home.endswith(".py")
        key = packages[-1] if packages and is_python else str(is_python)
        if key not in self._neighbours:
            name = os.path.basename(key).encode() if packages and is_python else b""
            self._neighbours[key] = [
                file
                for file, data in sources.items()
                if file.endswith(".py") == is_python and (file.startswith(key) or name in data)
            ]
        return self._neighbours[key]

    def _is_use(self, site: Site, wanted: n.Function | n.Class, name: str, trusts_name: bool) -> bool:
        node = site.node
        if isinstance(node, n.Class):
            if not isinstance(wanted, n.Class) or not any(n.spelling(base).endswith(name) for base in node.bases):
                return False
            cls = scope_at(site, self._evaluator).value(node)
            return isinstance(cls, Type) and any(ancestor.node is wanted for ancestor in ancestry(cls))
        if (
            not isinstance(node, n.Call)
            or isinstance(node.callee, n.Call)
            or n.spelling(node).rpartition(".")[2] != name
        ):
            return False
        for callee in options_of(scope_at(site, self._evaluator).value(node.callee)):
            target = class_member(callee, n.CONSTRUCTOR) if isinstance(callee, Type) and wanted.name != name else callee
            if isinstance(target, Closure | Type) and target.node is wanted:
                return True
            if isinstance(callee, Opaque) and trusts_name and isinstance(node.callee, n.Attribute):
                return True
        return False
