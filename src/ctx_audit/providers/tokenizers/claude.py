"""Claude's tokenizer as ctok reconstructs it, made fast by pricing each distinct word once.

ctok marks a text's word boundaries and case, then finds the fewest vocabulary pieces that tile it. No piece spans
whitespace and other text, or runs past the end of a word, so words can be priced apart. The tests hold this equal to
`ctok.token_count`.
"""

import json
import re
from collections.abc import Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

_WHITESPACE = re.compile("([ \t\n\u3000]+)")
_LETTER_THEN_SIGN = re.compile(r"(?<=[a-zA-Z])(?=[!-/:-@\[-`{-~])")
_KEPT_WORDS = 200_000
_LONGEST_KEPT = 200
_LONGEST_TILED = 4096  # an unbroken run is cut here, which may add a token each time
_LONGEST_PIECE_WITH_TEXT = 20  # longer pieces are rules and indentation


class _Word(NamedTuple):
    tokens: int
    opens: bool  # it starts with a start-of-word marker
    closes: bool  # it ends with an end-of-word marker


class WordCounter:
    """ctok's count for a text, less the frame of the message around it."""

    def __init__(self, version: str) -> None:
        from ctok import constants, engine, main
        from ctok.normalize import nfc, stream_norm

        family = main.FAMILIES[main._family(version)]
        document = json.loads(Path(main.__file__).with_name("data").joinpath(family.pieces).read_bytes())
        meta, groups = document["meta"] | dict(family.meta), document["tokens"]
        byte_pieces = groups.pop("bytes_fallback")
        pieces = _parsed(piece for group in groups.values() for piece in group)
        self._vocabulary: frozenset[str] = engine.build_vocab(pieces, groups)
        self._long_starts = {piece[:_LONGEST_PIECE_WITH_TEXT] for piece in pieces if piece[_LONGEST_PIECE_WITH_TEXT:]}
        self._longest = max(map(len, pieces))
        self._bytes = engine.ByteFloor(
            byte_pieces, {piece for piece in pieces if len(piece) == 1} - constants.MARKER_GLYPHS
        )
        self._literals: dict[str, str] = constants.ESCAPED_MARKER_LITERALS
        self._markers: frozenset[str] = constants.MARKER_GLYPHS
        self._start, self._end = constants.BOW_G, constants.EOW_G
        self._case = constants.SHIFT_G + constants.CAPS_G
        self._normalise, self._mark = nfc, stream_norm
        self._fold_quotes = meta["fold_quotes"]
        self._at_start = SimpleNamespace(allcaps_min=meta["allcaps_min"], frame_bow=meta.get("frame_bow", True))
        self._inside = SimpleNamespace(allcaps_min=meta["allcaps_min"], frame_bow=False)
        self._words: dict[tuple[str, bool, bool], _Word] = {}
        self._tilings: dict[str, int] = {}

    def __call__(self, text: str) -> int:
        if len(self._words) + len(self._tilings) > _KEPT_WORDS:
            self._words.clear()
            self._tilings.clear()
        normal = self._normalise(text, fold_quotes=self._fold_quotes)
        body = normal.rstrip("\n")
        # The frame ends in two newlines, and one token can span them and the text's own.
        tokens = self._tile("\n" * (len(normal) - len(body) + 2)) - 1
        parts = _WHITESPACE.split(body)  # a word, a gap, a word...; the outer words may be empty
        first = 0 if parts[0] or len(parts) == 1 else 2
        head = "".join(parts[: first + 1])
        gaps, words = [*parts[first + 1 :: 2], ""], parts[first + 2 :: 2]
        spaced = bool(head) and _is_one_space(gaps[0])
        marked = self._mark(head + " " * spaced, self._at_start, raw_head_space=text.startswith(" "))
        marked = marked[:-1] if spaced else marked
        tokens += self._tile_marked(marked)
        closed = marked.endswith(self._end)
        known = self._words
        for gap, word, next_gap in zip(gaps, words, gaps[1:], strict=False):
            key = (word, gap[-1] == " ", next_gap == " " or _is_one_space(next_gap))
            cost, opens, closes = known.get(key) or self._word(*key)
            # A lone space between two markers is not written.
            tokens += cost if closed and opens and gap == " " else cost + self._tile(gap)
            closed = closes
        return tokens

    def _word(self, word: str, space_before: bool, space_after: bool) -> _Word:
        if priced := self._words.get((word, space_before, space_after)):
            return priced
        if len(parts := _LETTER_THEN_SIGN.split(word)) > 1:  # code and minified JSON repeat in parts, not in words
            first, last = self._word(parts[0], space_before, False), self._word(parts[-1], False, space_after)
            inner = sum([self._word(part, False, False).tokens for part in parts[1:-1]])
            priced = _Word(first.tokens + inner + last.tokens, first.opens, last.closes)
        else:
            marked = self._mark(" " * space_before + word + " " * space_after, self._inside).strip(" ")
            opens = marked.lstrip(self._case).startswith(self._start)
            priced = _Word(self._tile_marked(marked), opens, marked.endswith(self._end))
        if len(word) <= _LONGEST_KEPT:
            self._words[word, space_before, space_after] = priced
        return priced

    def _tile_marked(self, marked: str) -> int:
        *closed, rest = marked.split(self._end)
        return sum([self._tile(part + self._end) for part in closed]) + self._tile(rest)

    def _tile(self, marked: str) -> int:
        """The fewest pieces that spell it; a character without a piece costs its bytes."""
        vocabulary = self._vocabulary
        if marked in vocabulary:
            return 1
        if (tokens := self._tilings.get(marked)) is not None:
            return tokens
        if len(marked) > _LONGEST_TILED:
            return sum(self._tile(marked[at : at + _LONGEST_TILED]) for at in range(0, len(marked), _LONGEST_TILED))
        size = len(marked)
        best = [0] * (size + 1)  # for the rest, from each position
        for start in range(size - 1, -1, -1):
            fewest = best[start + 1] + (1 if marked[start] in vocabulary else self._floor(marked[start]))
            is_long = marked[start : start + _LONGEST_PIECE_WITH_TEXT] in self._long_starts
            for end in range(
                start + 2, min(size, start + (self._longest if is_long else _LONGEST_PIECE_WITH_TEXT)) + 1
            ):
                if best[end] + 1 < fewest and marked[start:end] in vocabulary:
                    fewest = best[end] + 1
            best[start] = fewest
        self._tilings[marked] = best[0]
        return best[0]

    def _floor(self, character: str) -> int:
        return 1 if character in self._markers else int(self._bytes.cost_char(self._literals.get(character, character)))


def _is_one_space(gap: str) -> bool:
    return gap[:1] == " " and gap[1:2] != " "


def _parsed(pieces: Iterable[str]) -> list[str]:
    """Pieces in ctok's inner form. Its own parser takes ten times as long."""
    from ctok.constants import ATOM_TO_GLYPH
    from ctok.notation import parse_marked

    joined = "\0".join(pieces)
    for atom, glyph in ATOM_TO_GLYPH.items():
        joined = joined.replace(atom, glyph)
    return [parse_marked(piece) if "⟨" in piece else piece for piece in joined.split("\0")]
