"""Images and documents, inline or by reference."""

from hashlib import blake2b

from ctx_audit.model import Media


def media(kind: str, source: str, media_type: str = "", detail: str = "") -> Media:
    """`source` is base64, a data URL, or the address or id of a remote file."""
    digest = blake2b(source.encode(errors="replace"), digest_size=12).hexdigest()
    remote = "://" in source[:12] or source.startswith(("file-", "file_"))
    return Media(kind, digest, media_type, detail=detail, remote=remote)
