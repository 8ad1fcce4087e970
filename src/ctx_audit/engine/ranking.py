"""Orders a run's findings and gives each its fingerprint."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from hashlib import blake2b
from pathlib import PurePath

from ctx_audit.model import Finding


def ranked(findings: Iterable[Finding]) -> list[Finding]:
    """The gravest and then the costliest first. A fault in a file that several contexts use is listed once."""
    distinct: dict[object, Finding] = {}
    for finding in sorted(findings, key=_standing):
        places = tuple(location.origin for location in finding.locations[:1])
        distinct.setdefault((finding.rule, places or finding.context, finding.key or finding.message), finding)
    seen: Counter[str] = Counter()
    fingerprinted = []
    for finding in sorted(distinct.values(), key=_file_order):
        identity = _identity(finding)
        digest = blake2b(f"{identity}\0{seen[identity]}".encode(errors="replace"), digest_size=16).hexdigest()
        fingerprinted.append(replace(finding, fingerprint=digest))
        seen[identity] += 1
    return sorted(fingerprinted, key=_standing)


def _standing(finding: Finding) -> tuple[int, float, int]:
    return -finding.severity.rank, -(finding.cost or 0), -finding.tokens


def _file_order(finding: Finding) -> list[tuple[str, int, int]]:
    return [(at.origin.path, at.place.line or 0, at.place.column or 0) for at in finding.locations[:1]]


def _identity(finding: Finding) -> str:
    path = PurePath(os.path.relpath(finding.locations[0].origin.path)).as_posix() if finding.locations else ""
    return "\0".join((finding.rule, path, finding.key or re.sub(r"[\d,.]+", "#", finding.message)))
