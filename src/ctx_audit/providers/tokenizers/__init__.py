"""Counting bare text."""

from collections.abc import Callable
from functools import cache, lru_cache


@cache
def counter_for(tokenizer: str) -> Callable[[str], int]:
    from ctx_audit.providers.tokenizers import openai

    return lru_cache(maxsize=65536)(openai.load(tokenizer if tokenizer == "cl100k" else "o200k"))
