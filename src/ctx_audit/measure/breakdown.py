"""A budget's items, summed by section, tool, message or file."""

from collections import Counter

from ctx_audit.measure.budget import Budget, Item
from ctx_audit.model import Component
from ctx_audit.settings import By


def breakdown(budget: Budget, by: By) -> dict[str, int]:
    """Rows that add up to the total. What has no section, tool, message or file stays under its component."""
    if by is By.COMPONENT:
        return {str(component): tokens for component, tokens in budget.components.items()}
    title = _lone_title(budget) if by is By.SECTION else ""
    rows: Counter[str] = Counter()
    for item in budget.items:
        rows[_row_of(item, by, title) or f"({item.component})"] += item.tokens
    return {name: tokens for name, tokens in rows.items() if tokens}


def _row_of(item: Item, by: By, title: str) -> str:
    if by is By.SECTION:
        return next((label for label in item.sections if label != title), title) if item.sections else ""
    if by is By.TOOL:
        use = {Component.TOOLS: "", Component.TOOL_RESULTS: " results"}.get(item.component, " calls")
        return item.tool and item.tool + use
    if by is By.MESSAGE:
        return item.message
    return item.origin.path if item.origin else ""


def _lone_title(budget: Budget) -> str:
    """A title or tag around the whole prompt says nothing, so the sections inside it are the rows."""
    outermost = {item.sections[0] for item in budget.items if item.sections and not item.message}
    return outermost.pop() if len(outermost) == 1 else ""
