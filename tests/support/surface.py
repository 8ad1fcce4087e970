"""The public surface as flat lines, so that a later release can be checked to contain an earlier one's."""

import dataclasses
import inspect
from enum import Enum

import typer

import ctx_audit
from ctx_audit import plugin
from ctx_audit.cli.app import build_app, command_names
from ctx_audit.lint.loading import load_rules


def surface():
    yield from _commands()
    for rule in load_rules().rules.values():
        yield from (f"rule {rule.name} {option}".strip() for option in ("", *rule.options))
    for module in (ctx_audit, plugin):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))


def _commands():
    for name, command in typer.main.get_command(build_app(command_names())).commands.items():
        yield f"command {name}"
        for parameter in command.params:
            flags = [flag for flag in parameter.opts if flag.startswith("-")]
            yield from (f"command {name} {flag}" for flag in flags)
            yield from (f"command {name} {flags[0]} {choice}" for choice in getattr(parameter.type, "choices", ()))


def _described(name, value):
    yield name
    if inspect.isclass(value) and issubclass(value, Enum):
        yield from (f"{name}.{member}" for member in value.__members__)
    elif inspect.isfunction(value) or dataclasses.is_dataclass(value) or hasattr(value, "_fields"):
        for index, parameter in enumerate(inspect.signature(value).parameters.values()):
            position = "" if parameter.kind is parameter.KEYWORD_ONLY else f" at {index}"
            if not parameter.name.startswith("_"):
                yield f"{name}({parameter.name}{position})"
                yield from [f"{name}({parameter.name} is optional)"] * (parameter.default is not parameter.empty)
