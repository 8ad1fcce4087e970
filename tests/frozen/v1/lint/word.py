from ctx_audit.plugin import Finding, Location, rule


@rule("team/word")
def word(context, facts, *, word="TODO"):
    """A word that must not reach the model."""
    for block in facts.largest_call.system:
        if word in block.text:
            place = Location(block.origin_at(block.text.index(word), len(word)))
            yield Finding(f"{word} is sent", "remove it", [place], tokens=facts.tokens(word), key=word)
