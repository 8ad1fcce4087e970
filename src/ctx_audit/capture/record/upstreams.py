"""Where each provider's traffic goes, and the variables that send a program's traffic here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from ctx_audit.model import AuditError


class _Provider(NamedTuple):
    host: str
    base_path: str  # what its SDKs expect at the end of a base URL
    url_variables: tuple[str, ...]
    key_variable: str


PROVIDERS = {
    "anthropic": _Provider(
        "api.anthropic.com", "", ("ANTHROPIC_BASE_URL", "ANTHROPIC_API_URL", "ANTHROPIC_API_BASE"), "ANTHROPIC_API_KEY"
    ),
    "openai": _Provider("api.openai.com", "/v1", ("OPENAI_BASE_URL", "OPENAI_API_BASE"), "OPENAI_API_KEY"),
}


def parse_upstreams(flags: Sequence[str]) -> dict[str, str]:
    """`URL` or `PROVIDER=URL`. A vendor's own host gets only that vendor's traffic, so no key goes astray."""
    upstreams: dict[str, str] = {}
    for flag in flags:
        name, _, url = flag.partition("=")
        url = url if name in PROVIDERS else flag
        try:
            address = urlsplit(url)
        except ValueError:
            address = urlsplit("")
        if address.scheme not in ("http", "https") or not address.hostname or address.query or address.username:
            raise AuditError("--forward takes a base URL without credentials, such as https://api.anthropic.com")
        vendors = [known for known, provider in PROVIDERS.items() if provider.host == address.hostname]
        upstreams |= dict.fromkeys([name] if name in PROVIDERS else vendors or PROVIDERS, url.rstrip("/"))
    return upstreams


def upstream_url(base: str, path: str) -> str:
    """SDKs differ on whether `/v1` belongs to the base or to the path; a base with a path of its own is whole."""
    rest = path.removeprefix("/v1")
    is_whole = base.endswith("/v1") or (urlsplit(base).path and not rest.startswith("/messages"))
    return base + rest if is_whole else f"{base}/v1{rest}"


def child_environment(inherited: Mapping[str, str], server_url: str, upstreams: Mapping[str, str]) -> dict[str, str]:
    environment = dict(inherited)
    for name in upstreams or PROVIDERS:
        provider = PROVIDERS[name]
        environment |= dict.fromkeys(provider.url_variables, f"{server_url}/{name}{provider.base_path}")
        if not upstreams:
            # SDKs refuse to start without a key, and a real one has no business here.
            environment[provider.key_variable] = "ctx-audit-record"
    for variable in ("NO_PROXY", "no_proxy"):
        environment[variable] = ",".join(filter(None, [inherited.get(variable), "127.0.0.1"]))
    return environment
