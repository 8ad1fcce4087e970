"""Which nodes hand a context over, judged by their syntax alone."""

import re
from collections.abc import Callable
from enum import IntEnum
from functools import lru_cache
from typing import Any, NamedTuple

from ctx_audit.model import Role
from ctx_audit.readers.templates.names import snake_case
from ctx_audit.source.agents import handovers
from ctx_audit.source.agents.fragments import is_fragment
from ctx_audit.source.agents.handovers import Handover
from ctx_audit.source.agents.messages import ROLES, role_named
from ctx_audit.source.agents.sites import Site
from ctx_audit.source.syntax import nodes as n


class Form(IntEnum):
    """From the form that tells least about a call to the one that tells most."""

    FRAGMENT = -1  # text that tells the time, to whom is not known
    TOOLS = 0  # a variable that holds tools, or a function marked as one
    PERSONA = 1  # a variable or builder called a prompt, whose text tells the model who it is
    NAME = 2  # a variable, property or builder with a system prompt's name
    SETTER = 3
    MESSAGE = 4
    ADDITION = 5  # a tool or a prompt added to an agent or a server
    OWN_CALL = 6
    LIBRARY_CALL = 7


class Lead(NamedTuple):
    site: Site
    form: Form
    handover: Handover = handovers.OWN


def lead_at(site: Site) -> Lead | None:
    node = site.node
    if isinstance(node, n.Call) and (handover := _handover(".".join(n.spelling(node).split(".")[-2:]))):
        return Lead(site, Form.LIBRARY_CALL, handover) if node.arguments or node.keywords else None
    recognise = _FORMS.get(type(node))
    form = recognise(node, site) if recognise else None
    if form is None:
        return Lead(site, Form.FRAGMENT) if is_fragment(site) else None
    return None if form is Form.MESSAGE and _is_notice(site) else Lead(site, form)


def _is_notice(site: Site) -> bool:
    """System messages also report events. Those are returned or yielded one by one, under other names."""
    parent = site.path[-2:][0]
    if not isinstance(parent, n.Exit) and not n.spelling(parent).startswith(n.YIELDED):
        return False
    functions = [node for node in site.path if isinstance(node, n.Function)]
    return not any(re.search("(?i)prompt|system|instruct", f.name) or b"You are " in f.source for f in functions)


@lru_cache(maxsize=4096)
def _handover(callee: str) -> Handover | None:
    return next((h for h in handovers.HANDOVERS if re.search(rf"(?:^|\.)(?:{h.callee})$", callee)), None)


def addition(node: n.Node) -> tuple[n.Node, str] | None:
    """The owner and method of `@agent.tool`, `@server.tool()` or `server.registerTool(...)`."""
    for use in node.decorators if isinstance(node, n.Function) else [node]:
        method = use.callee if isinstance(use, n.Call) else use
        if (
            isinstance(method, n.Attribute)
            and method.name in handovers.ADDS_TOOL | handovers.ADDS_TOOL_LIST | handovers.ADDS_PROMPT
        ):
            return method.owner, method.name
    return None


def _last_word(node: n.Node) -> str:
    return snake_case(n.spelling(node).rpartition(".")[2])


def _is_system(role: n.Node) -> bool:
    return ROLES.get(role.text if isinstance(role, n.String) else _last_word(role)) is Role.SYSTEM


def _by_keys(entries: list[n.Entry]) -> Form | None:
    values = {entry.key.text: entry.value for entry in entries if isinstance(entry.key, n.String)}
    if "role" in values and _is_system(values["role"]):
        return Form.MESSAGE
    is_request = any(one & values.keys() and other & values.keys() for one, other in handovers.OWN_KEY_PAIRS)
    return Form.OWN_CALL if is_request or not values.keys().isdisjoint(handovers.OWN_SYSTEM_KEYS) else None


def _call(node: n.Call, site: Site) -> Form | None:
    name, word = n.spelling(node), _last_word(node)
    if isinstance(node.callee, n.Call) or re.search(r"(?i)log(?:ger|ging)?\.\w+$|^console\.|^print$", name):
        return None
    has_role = word.endswith("message") and len(node.arguments) > 1 and _is_system(node.arguments[0])
    if has_role or role_named(name) is Role.SYSTEM or word == "from_messages":
        return Form.MESSAGE
    if (added := addition(node)) and added[1] in handovers.ADDS_TOOL and node.arguments:
        return None if isinstance(site.path[-2:][0], n.Function) else Form.ADDITION
    if handovers.OWN_SETTER.fullmatch(word) and node.arguments:
        return Form.SETTER
    gives_instructions = any(isinstance(k.key, n.String) and k.key.text == "instructions" for k in node.keywords)
    return Form.OWN_CALL if name == "super.__init__" and gives_instructions else _by_keys(node.keywords)


def _assignment(node: n.Assign, site: Site) -> Form | None:
    if node.value is None or isinstance(node.value, n.Function | n.Class | n.Import | n.Constant):
        return None
    word = _last_word(node.target)
    if handovers.OWN_NAME.fullmatch(word) or (word == "system" and not isinstance(node.target, n.Name)):
        return Form.NAME
    if (
        len(site.path) == 1
        and handovers.PROMPT_NAME.search(word)
        and isinstance(node.value, n.String | n.Interpolation)
    ):
        return Form.PERSONA
    is_list = len(site.path) == 1 and isinstance(node.value, n.ListOf | n.MapOf)
    return Form.TOOLS if is_list and handovers.OWN_TOOL_LIST.fullmatch(word) else None


def _function(node: n.Function, site: Site) -> Form | None:
    if addition(node):
        return Form.ADDITION
    word = snake_case(node.name)
    if node.marks & handovers.MAKES_PROMPT or (
        handovers.OWN_NAME.fullmatch(word) and not handovers.OWN_SETTER.match(word)
    ):
        return Form.NAME
    if handovers.PROMPT_NAME.search(word) and b"You are " in node.source:
        return Form.PERSONA
    return Form.TOOLS if node.marks & handovers.MAKES_TOOL else None


def _pair(node: n.ListOf, site: Site) -> Form | None:
    first, *rest = node.items or [node]
    is_in_list = isinstance(site.path[-2:][0], n.ListOf | n.Call) and len(site.path) > 1
    return (
        Form.MESSAGE
        if is_in_list and len(rest) == 1 and isinstance(first, n.String) and first.text == "system"
        else None
    )


_FORMS: dict[type, Callable[[Any, Site], Form | None]] = {
    n.Call: _call,
    n.MapOf: lambda node, site: _by_keys(node.entries),
    n.Assign: _assignment,
    n.Function: _function,
    n.ListOf: _pair,
}
