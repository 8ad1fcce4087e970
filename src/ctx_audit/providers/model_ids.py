"""The many spellings of a model's id."""

import re
from typing import NamedTuple

_FINE_TUNE = re.compile(r"^ft:([^:]+):.*")
_HOST = re.compile(r"^.*/|^[a-z_-]+:(?=[a-z].*\d)")
_VENDOR = re.compile(r"^(?:[a-z-]+\.)+(?=[a-z])|^[a-z-]+-(?=claude-|gemini-)")
_RELEASE = re.compile(
    r"(?:\[\w+\]|@.*|(?<!^claude)-v\d+(?::\w+)*|-\d:\d|:\w+|-latest|-preview|-exp|-20\d{6}|-(?:20\d\d-)?\d\d-\d\d|-\d\d-20\d\d|-00\d)$"
)
_CLAUDE_LINES = "opus|sonnet|haiku|fable|mythos"
_CLAUDE_VERSION_FIRST = re.compile(rf"^claude-(\d(?:-\d+)?)-({_CLAUDE_LINES})")
_GPT_WITHOUT_DOT = re.compile(r"^gpt-([3-9])-?(\d)\b")  # as deployments on Azure are named
_LINEAGES = (
    ("claude", re.compile(r"claude(?:-(?P<variant>[a-z]{2,}))?(?:-v?(?P<version>\d+(?:-\d\d?\b)?))?(?:-.+)?")),
    ("gpt", re.compile(r"gpt-(?P<version>\d(?:\.\d+)?)(?!\d)-?(?P<variant>.*)")),
    ("o", re.compile(r"o(?P<version>\d)(?:-(?P<variant>.*))?")),
    ("gemini", re.compile(r"gemini(?:-(?P<version>\d+(?:\.\d+)?))?(?:-(?P<variant>.*))?")),
)


class Lineage(NamedTuple):
    """Where a model stands among its relatives: `gemini`, (2, 5), `flash-lite`."""

    family: str = ""
    version: tuple[int, ...] = ()
    variant: str = ""


def plain_id(name: str) -> str:
    """The id without its gateway, region, vendor, date or release stage."""
    name = _FINE_TUNE.sub(r"\1", "-".join(name[-200:].lower().split()))
    name = _VENDOR.sub("", _HOST.sub("", name))
    while (shorter := _RELEASE.sub("", name)) != name:
        name = shorter
    if re.match(rf"(?:{_CLAUDE_LINES})\b", name):
        name = f"claude-{name}"
    if name.startswith("claude-"):
        return _CLAUDE_VERSION_FIRST.sub(r"claude-\2-\1", name.replace(".", "-")).removesuffix("-0")
    name = _GPT_WITHOUT_DOT.sub(r"gpt-\1.\2", name)
    return re.sub(r"^(gemini-[3-9]|gpt-\d)\.0\b", r"\1", name)


def lineage(model_id: str) -> Lineage:
    for family, pattern in _LINEAGES:
        if match := pattern.fullmatch(model_id):
            version = tuple(int(number) for number in re.findall(r"\d+", match["version"] or ""))
            return Lineage(family, version, match["variant"] or "")
    return Lineage()


def claude_api_id(name: str, model_id: str) -> str:
    """The id that Anthropic's own API knows: as written there, else the plain one."""
    is_native = re.fullmatch(r"claude-[a-z0-9-]+", name) and not re.search(r"-v\d+$", name)
    return name if is_native else model_id
