"""The output formats. Each is a module here with `render(audit, view) -> str`, imported only when it is used."""

from enum import StrEnum
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ctx_audit.engine.results import Audit
    from ctx_audit.report.view import View


class Format(StrEnum):
    TERMINAL = "terminal"
    JSON = "json"


def render(audit: "Audit", view: "View", format: Format) -> str:
    return str(import_module(f"ctx_audit.report.{format}").render(audit, view))
