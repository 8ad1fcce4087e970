"""Where Markdown's code fences open and close."""

import re

# For a pattern compiled with MULTILINE. A line with a second fence is inline code.
FENCE = r"^[ \t]*+(?P<fence>```|~~~)(?![^\n]*```)(?P<language>[\w+#-]++[ \t]*+$)?"
_FENCE = re.compile(FENCE, re.MULTILINE)


def fence_on(line: str) -> re.Match[str] | None:
    return _FENCE.match(line)


def open_after(found: re.Match[str], fence: str) -> str:
    """The fence that is open behind a match of FENCE, given the one that was open ahead of it; empty if none.

    A fence that names a language closes nothing, so one forgotten fence does not turn the rest of a text inside out.
    """
    return "" if fence == found["fence"] and not found["language"] else fence or found["fence"]


def in_code(text: str, at: int) -> bool:
    fence = ""
    for found in _FENCE.finditer(text, 0, at):
        fence = open_after(found, fence)
    return bool(fence)
