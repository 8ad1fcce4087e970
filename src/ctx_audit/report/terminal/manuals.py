"""The list of rules, and their manuals."""

import json
import re
from collections.abc import Sequence

from ctx_audit.lint.rule import Rule
from ctx_audit.report.terminal.page import Page


def render_list(rules: Sequence[Rule]) -> str:
    page = Page()
    column = max(len(rule.name) for rule in rules) + 2
    for rule in rules:
        opt_in = "" if rule.default else " (runs only when selected)"
        page.wrapped((rule.name.ljust(column), "bold"), rule.summary, (opt_in, "dim"), hang=column)
    page.gap()
    page.line(("`ctx-audit explain RULE` prints a manual.", "dim"))
    return page.text()


def render_manuals(rules: Sequence[Rule]) -> str:
    page = Page()
    for rule in rules:
        page.gap()
        page.line((rule.name, "bold"), ("" if rule.default else "  (runs only when selected)", "dim"))
        for paragraph in rule.manual.split("\n\n"):
            page.gap()
            _write_paragraph(page, paragraph)
        if rule.options:
            page.gap()
            page.line(("Defaults", "bold"))
            page.table(((name, json.dumps(default)) for name, default in rule.options.items()), "ll")
    return page.text()


def _write_paragraph(page: Page, paragraph: str) -> None:
    """Prose and list items flow to the page's width; indented examples stay as they are."""
    for part in re.split(r"\n(?=- |    )", paragraph):
        if part.startswith("    "):
            for line in part.splitlines():
                page.line((line, "cyan"))
        else:
            page.wrapped(" ".join(part.split()), hang=2 if part.startswith("- ") else 0)
