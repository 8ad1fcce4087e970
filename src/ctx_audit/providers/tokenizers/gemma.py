"""Gemini's tokenizer, from the extra `gemini`."""

from collections.abc import Callable

from ctx_audit.providers.tokenizers.chunks import chunks, without_surrogates


def load() -> Callable[[str], int]:
    from splintr import Tokenizer

    # Gemma 4 differs from Gemma 3 in its control tokens only, and takes five times as long to load.
    encode = Tokenizer.from_pretrained("gemma3").encode
    return lambda text: sum(len(encode(chunk)) for chunk in chunks(without_surrogates(text)))
