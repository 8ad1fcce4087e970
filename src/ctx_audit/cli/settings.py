"""Flags become settings."""

from collections.abc import Sequence
from typing import Any

from ctx_audit.cli.options import FailOn
from ctx_audit.model import AuditError, Severity
from ctx_audit.settings import Limit, Settings


def settings_from(
    *,
    select: Sequence[str] | None = None,
    extend_select: Sequence[str] | None = None,
    ignore: Sequence[str] | None = None,
    budgets: Sequence[str] | None = None,
    fail_on: FailOn | None = None,
    **fields: Any,
) -> Settings:
    """Every command gets its settings here. Other fields of `Settings` pass through; None means not given."""
    return Settings(
        select=_names(select),
        extend_select=_names(extend_select),
        ignore=_names(ignore),
        limits=tuple(map(_limit, budgets or ())),
        fail_on=None if fail_on is FailOn.NEVER else Severity(fail_on or FailOn.WARNING),
        **{name: value for name, value in fields.items() if value is not None},
    )


def _names(flags: Sequence[str] | None) -> tuple[str, ...]:
    return tuple(name.strip() for flag in flags or () for name in flag.split(",") if name.strip())


def _limit(flag: str) -> Limit:
    target, equals, amount = flag.rpartition("=")
    if not equals:
        raise AuditError(f"--budget takes NAME=TOKENS, such as total={flag}")
    return Limit.parse(target.strip(), amount)
