"""Fixes that take sentences out of a prompt."""

from collections.abc import Iterable

from ctx_audit.lint.text.briefs import Brief
from ctx_audit.lint.text.patterns import pattern
from ctx_audit.lint.text.sentences import Sentence
from ctx_audit.lint.text.stances import Stance
from ctx_audit.model import HOLE, Block, Context, Fix, Kind, Remove
from ctx_audit.providers.settings import tool_choice

_LINE_OPENING = pattern(r"[ \t]*(?:[-*+\u2022>] |\d{1,3}[.)] |#{1,6} )?[ \t]*")
_LINE_ENDING = pattern(r"[ \t\r]*(?:\n|\Z)")
_REFERS_BACK = pattern(r"\b(?:call|use|invoke|run) it\b|\b(?:this|that) tool\b|^it (?:is|must|should)\b")
_HEADING_ABOVE = pattern(rf"(?<=\n)(#{{1,6}}) [^\n{HOLE}]*\n\s*(?:[-*+\u2022>] |\d{{1,3}}[.)] )?\Z")
_HEADING_BELOW = pattern(r"\s*(?:\Z|(?<=\n)(#{1,6}) )")
_SPACES = pattern(r"[ \t]*")


def without_sentences(context: Context, sentences: Iterable[Sentence]) -> tuple[Remove, ...] | None:
    """None where the text is not ours to rewrite, or where a sentence holds a run-time value."""
    if context.kind not in (Kind.PROMPT, Kind.TOOLS, Kind.REQUEST):
        return None
    stretches: list[tuple[Block, int, int]] = []
    for sentence in sorted(set(sentences), key=lambda sentence: (sentence.block.origin.path, _place(sentence))):
        block, start = sentence.block, sentence.start
        if stretches and stretches[-1][0] is block and _adjoins(block.text[stretches[-1][2] : start]):
            start = stretches.pop()[1]
        stretches.append((block, start, sentence.end))
    edits = []
    for block, start, end in stretches:
        start, end = _with_margins(block.text, _with_bare_heading(block.text, start, end), end)
        origin = block.origin_at(start, end - start)
        if origin.length != end - start or end - start == len(block.text):
            return None
        edits.append(Remove(origin))
    return tuple(edits)


def without_tool(context: Context, brief: Brief, name: str) -> Fix | None:
    """Drops a tool and the sentences about it. None where that would leave an order to call it."""
    about = []
    for mention in brief.prompt.by_tool.get(name, []):
        if brief.prompt.tools_in(mention.sentence) == {name}:
            about.append(mention.sentence)
            following = mention.sentence.following
            if following and not brief.prompt.tools_in(following) and _REFERS_BACK.search(following.plain):
                about.append(following)
        elif brief.prompt.stance(mention) not in (Stance.FORBID, Stance.LIMIT):
            return None
    named_by_others = any(at.sentence.tool is not at.tool for at in brief.descriptions.by_tool.get(name, []))
    edits = without_sentences(context, about)
    if edits is None or named_by_others or tool_choice(brief.call.settings).name == name:
        return None
    summary = f"drop {name}" + (" and what the prompt says about it" if edits else "")
    return Fix(summary, (Remove(brief.toolset.blocks[name].origin), *edits))


def _place(sentence: Sentence) -> tuple[str, int]:
    return sentence.block.origin.pointer or "", sentence.start


def _adjoins(gap: str) -> bool:
    return all(_LINE_OPENING.fullmatch(line.rstrip("\r")) for line in gap.split("\n"))


def _with_bare_heading(text: str, start: int, end: int) -> int:
    """The start of the heading above, if its section holds nothing else."""
    above = _HEADING_ABOVE.search(text, max(start - 300, 0), start)
    below = _HEADING_BELOW.match(text, end)
    if above and below and len(below[1] or "") <= len(above[1]):
        return above.start()
    return start


def _with_margins(text: str, start: int, end: int) -> tuple[int, int]:
    """Whole lines go with their bullet and line break, and a paragraph with its blank line."""
    line_start = text.rfind("\n", 0, start) + 1
    ending = _LINE_ENDING.match(text, end)
    if not ending:
        return start, _SPACES.match(text, end).end()  # type: ignore[union-attr]
    if not _LINE_OPENING.fullmatch(text, line_start, start):
        return line_start + len(text[line_start:start].rstrip()), end
    blank_after = _LINE_ENDING.match(text, ending.end())
    blank_before = line_start == 0 or text.endswith(("\n\n", "\n\r\n"), 0, line_start)
    return line_start, blank_after.end() if blank_after and blank_before else ending.end()
