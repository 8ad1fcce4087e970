"""OpenAI's tokenizers, from the vocabularies that ship in the package."""

import hashlib
import re
import zlib
from binascii import a2b_base64, b2a_base64
from collections.abc import Callable
from functools import cache, cached_property
from itertools import count, pairwise
from pathlib import Path

from ctx_audit.model import AuditError
from ctx_audit.providers.tokenizers.chunks import chunks, without_surrogates

_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_UPPER, _LOWER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]", r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
# The patterns and hashes are part of each encoding's definition, as tiktoken publishes it.
_PATTERNS = {
    "o200k": rf"[^\r\n\p{{L}}\p{{N}}]?{_UPPER}*{_LOWER}+{_CONTRACTION}"
    rf"|[^\r\n\p{{L}}\p{{N}}]?{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+",
    "cl100k": r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s",
}
_SHA256 = {
    "o200k": "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
    "cl100k": "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
}
# No piece runs from other text into a space, so the stretches between such places can be counted apart.
_STRETCH = re.compile(r"\s*+\S++(?:[^\S ]\s*+\S*+)*+|\s++")
# Building tiktoken's encoder takes about as long as this much work in Python. The unit is a character of a known word.
_LITTLE_WORK = 4_000_000
_WORK_TO_SPLIT, _WORK_TO_MERGE = 5, 30  # a character, a byte
_SHORT_PIECE = 200
_NO_RANK = 1 << 30


class BytePairCounter:
    """Counts the first texts of a run itself, and hands over to tiktoken once there is enough to repay its start."""

    def __init__(self, name: str) -> None:
        path = Path(__file__).with_name("vocabularies") / f"{name}_base.tiktoken.gz"
        try:
            data = zlib.decompress(path.read_bytes(), wbits=31)
        except (OSError, zlib.error):
            data = b""
        if hashlib.sha256(data).hexdigest() != _SHA256[name]:
            raise AuditError("this vocabulary is damaged or missing; reinstall ctx-audit", str(path))
        self._name = name
        self._base64_tokens = data.split()[::2]  # in order of rank
        self._work = 0
        self._stretch, self._piece = cache(self._count_stretch), cache(self._merge)

    def __call__(self, text: str) -> int:
        text = without_surrogates(text)
        self._work += len(text)
        if self._work > _LITTLE_WORK:
            return self._with_tiktoken(text)
        return sum(map(self._stretch, _STRETCH.findall(text)))

    def _count_stretch(self, text: str) -> int:
        self._work += _WORK_TO_SPLIT * len(text)
        if self._work <= _LITTLE_WORK and max(map(len, pieces := self._split(text))) <= _SHORT_PIECE:
            return sum(map(self._piece, pieces))
        return self._with_tiktoken(text)

    def _with_tiktoken(self, text: str) -> int:
        return sum(len(self._encode(chunk)) for chunk in chunks(text))

    def _merge(self, piece: str) -> int:
        data = piece.encode()
        if self._rank(data) != _NO_RANK:
            return 1
        self._work += _WORK_TO_MERGE * len(data)
        parts = [data[at : at + 1] for at in range(len(data))]
        ranks = [self._rank(left + right) for left, right in pairwise(parts)]
        while ranks and (best := min(ranks)) != _NO_RANK:
            at = ranks.index(best)
            parts[at] += parts.pop(at + 1)
            del ranks[at]
            for pair in range(max(at - 1, 0), min(at + 1, len(ranks))):
                ranks[pair] = self._rank(parts[pair] + parts[pair + 1])
        return len(parts)

    def _rank(self, token: bytes) -> int:
        return self._ranks.get(b2a_base64(token, newline=False), _NO_RANK)

    @cached_property
    def _ranks(self) -> dict[bytes, int]:
        return dict(zip(self._base64_tokens, count()))

    @cached_property
    def _split(self) -> Callable[[str], list[str]]:
        import regex

        split: Callable[[str], list[str]] = regex.compile(_PATTERNS[self._name]).findall
        return split

    @cached_property
    def _encode(self) -> Callable[[str], list[int]]:
        import tiktoken

        ranks = dict(zip(map(a2b_base64, self._base64_tokens), count()))
        encoding = tiktoken.Encoding(
            self._name, pat_str=_PATTERNS[self._name], mergeable_ranks=ranks, special_tokens={}
        )
        return encoding.encode_ordinary
