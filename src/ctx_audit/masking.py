"""Keeps keys and tokens out of reports, which end up in CI logs."""

import re

MASKING_MARGIN = 400  # around an excerpt, so that a key that it would cut in two is masked as a whole first

_SECRET = re.compile(
    r"\b(?:sk|pk|rk)[-_](?P<key>[\w-]{16,})"
    r"|\b(?:gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|hf_|AIza|AKIA|ASIA|eyJ)(?P<token>[\w.-]{16,})"
    r"|(?i:bearer\s{1,4}|(?:api[_-]?key|secret|token|password)\\?[\"']?\s{0,4}[:=]\s{0,4}\\?[\"']?)"
    r"(?P<value>(?=[\w.+/=-]{0,200}\d)[\w.+/=-]{12,})"
    r"|://[^\s:/@]{1,100}:(?P<password>[^\s/@]{3,200})(?=@)"
)


def masked(text: str) -> str:
    """The same length, so that columns still hold."""
    return _SECRET.sub(_mask, text)


def _mask(found: re.Match[str]) -> str:
    start = found.start(found.lastgroup or 0) - found.start()
    return found[0][:start] + "*" * (len(found[0]) - start)
