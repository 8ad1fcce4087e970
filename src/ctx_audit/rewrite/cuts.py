"""What can be cut from a request, oldest first."""

from collections.abc import Iterable, Iterator, Sequence
from hashlib import blake2b
from pathlib import Path

from ctx_audit.lint.history.filler import is_filler, is_question
from ctx_audit.model import Api, Block, Put, Remove, Role, Text
from ctx_audit.rewrite.draft import Cut
from ctx_audit.rewrite.request import Message, Request
from ctx_audit.rewrite.results import is_all_text, replacement, without_boilerplate

# A stand-in for a shorter result would save nothing.
_SHORTEST_WORTH_REPLACING = 160
_SMALLEST_TO_OFFLOAD = 2000
_PREVIEW = 200


def results_in(turns: Iterable[Sequence[Message]]) -> list[Block]:
    return [result for turn in turns for message in turn for result in message.results]


def removal(request: Request, messages: list[Message]) -> Cut:
    return [Remove(message.origin) for message in request.removable(messages)]


def filler(request: Request, turns: Sequence[list[Message]]) -> Iterator[Cut]:
    """Turns in which neither side says anything. An "ok" that answers a question is consent."""
    answers_question = False
    for turn in turns:
        blocks = [block for message in turn for block in message.blocks]
        if not answers_question and all(isinstance(block.content, Text) and is_filler(block.text) for block in blocks):
            yield removal(request, turn)
        answers_question = bool(blocks) and is_question(blocks[-1].text)


def repeats(request: Request, old: Sequence[Block]) -> dict[Block, Cut]:
    """The last copy stays, since older turns are the first to be dropped."""
    last_copy = {result.text: result for result in results_in(request.turns) if is_all_text(result)}
    return {
        result: [replacement(request.document, result, "[the same as a later result]")]
        for result in old
        if is_all_text(result) and len(result.text) > _SHORTEST_WORTH_REPLACING and last_copy[result.text] is not result
    }


def boilerplate(request: Request, old: Sequence[Block]) -> Iterator[Cut]:
    # Gemini's results are objects, not text: there is no layout to take out.
    for result in filter(is_all_text, old if request.call.api is not Api.GEMINI else ()):
        if len(lean := without_boilerplate(result.text)) < len(result.text):
            yield [replacement(request.document, result, lean)]


def offloads(request: Request, results: Sequence[Block], folder: Path) -> dict[Block, tuple[Path, Cut]]:
    found: dict[Block, tuple[Path, Cut]] = {}
    for result in filter(is_all_text, results):
        if len(text := result.text) >= _SMALLEST_TO_OFFLOAD:
            path = folder / f"result-{blake2b(text.encode(errors='replace'), digest_size=6).hexdigest()}.txt"
            reference = f"[{len(text):,} characters, saved in {path.as_posix()}] {text[:_PREVIEW]}..."
            found[result] = path, [replacement(request.document, result, reference)]
    return found


def clearings(request: Request, results: Sequence[Block]) -> Iterator[Cut]:
    for result in results:
        if len(result.text) > _SHORTEST_WORTH_REPLACING or not is_all_text(result):
            yield [replacement(request.document, result, "[cleared to save space; call the tool again if needed]")]


def summary(request: Request, evicted: Sequence[Message], text: str) -> Cut:
    """Puts a summary where the evicted messages began."""
    stand_ins = [request.said(Role.USER, f"<conversation_summary>\n{text}\n</conversation_summary>")]
    if request.call.api in (Api.BEDROCK, Api.GEMINI):  # their roles alternate
        stand_ins.append(request.said(Role.ASSISTANT, "Noted."))
    if len(evicted) < len(stand_ins):
        return [Remove(message.origin) for message in evicted]
    puts = [Put(message.origin, stand_in) for message, stand_in in zip(evicted, stand_ins, strict=False)]
    return [*puts, *(Remove(message.origin) for message in evicted[len(puts) :])]
