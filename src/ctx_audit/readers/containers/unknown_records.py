"""Tells the user what a reader did not understand."""

from collections import Counter

from ctx_audit.model import Context

_NAMES_SHOWN = 5
_LONGEST_NAME = 40


def noting_unknown(contexts: list[Context], unknown: Counter[str]) -> list[Context]:
    """The same contexts, the first with a notice of the record types that were passed over."""
    if contexts and unknown:
        total = unknown.total()
        names = [f"{name[:_LONGEST_NAME] or 'untyped'} ({count})" for name, count in unknown.most_common(_NAMES_SHOWN)]
        listed = ", ".join(names + ["..."] * (len(unknown) > _NAMES_SHOWN))
        contexts[0].notices.append(f"passed over {total:,} record{'s' * (total > 1)} of unknown type: {listed}")
    return contexts
