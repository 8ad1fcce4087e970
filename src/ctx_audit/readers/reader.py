"""What a reader is."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ctx_audit.model import Context, Kind
from ctx_audit.readers.input_file import InputFile


class Reader(NamedTuple):
    name: str  # for `--input-format`
    kind: Kind
    recognises: Callable[[InputFile], bool]
    read: Callable[[InputFile], Iterable[Context]]  # raises AuditError where the file cannot be read
