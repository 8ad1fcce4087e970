"""A file as readers see it: text, or a stream of JSON records."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import PurePath
from typing import IO, Any, TextIO

from ctx_audit.model import AuditError, Origin, Problem
from ctx_audit.readers import limits
from ctx_audit.readers.compression import GZIP_MAGIC, gunzipped
from ctx_audit.readers.documents import check_nesting, load_json, load_yaml, without_comments
from ctx_audit.readers.placed import Placed
from ctx_audit.readers.syntax import Syntax, allows_comments, syntax_of

_SAMPLE_RECORDS = 20
_MOST_PROBLEMS = 10
_BOM = "\ufeff"
_NOT_TEXT = "not UTF-8 text: it is binary, or saved in another encoding"
_TOO_LARGE = f"more than {limits.DOCUMENT_CHARACTERS // limits.MEGABYTE:,} MB in one piece; split it into JSONL records"


class InputFile:
    """One input. `data` stands in for the file's bytes where there is no file, as on standard input."""

    def __init__(self, path: str, data: bytes | None = None) -> None:
        self.path = path
        self.data = data
        self.suffix = PurePath(path.lower().removesuffix(".gz")).suffix
        self.stem = PurePath(path).name.lstrip(".").split(".")[0]
        self.problems: list[Problem] = []  # records that were passed over

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with self._open_bytes() as stream:
            yield io.TextIOWrapper(stream, encoding="utf-8-sig")

    @cached_property
    def text(self) -> str:
        """The whole text, without a BOM and with plain line feeds. Offsets in origins count in this."""
        pieces: list[str] = []
        with self.open() as stream:
            for piece in iter(partial(stream.read, limits.MEGABYTE), ""):
                if "\0" in piece:
                    raise AuditError(_NOT_TEXT, self.path)
                if len(pieces) * limits.MEGABYTE >= limits.DOCUMENT_CHARACTERS:
                    raise AuditError(_TOO_LARGE, self.path)
                pieces.append(piece)
        return "".join(pieces)

    @cached_property
    def syntax(self) -> Syntax:
        lines = [line.decode(errors="replace").lstrip(_BOM).strip() for _, line in islice(self.lines(), 3)]
        if not any(lines):
            raise AuditError("the file is empty", self.path)
        if "\0" in lines[0][:100]:
            raise AuditError(_NOT_TEXT, self.path)
        return syntax_of(self.suffix, list(filter(None, lines)), lambda: self.text)

    @cached_property
    def document(self) -> Any:
        """The value of a JSON or YAML file, and the first record of a JSONL file. None for text."""
        if self.syntax == "jsonl":
            return self.sample[0]
        if self.syntax == "text":
            return None
        if self.syntax == "yaml":
            return load_yaml(self.text, self.path)
        document = load_json(without_comments(self.text) if allows_comments(self.path) else self.text, self.path)
        check_nesting(document, self.path)
        return document

    @cached_property
    def sample(self) -> list[Any]:
        """The first records, to recognise a format by."""
        problems: list[Problem] = []
        records = [record for _, record in islice(self._records(problems), _SAMPLE_RECORDS)]
        if problems and not records:
            raise AuditError(problems[0].message, self.path, problems[0].line)
        return records

    def records(self) -> Iterator[tuple[Origin, Any]]:
        """Each line of a JSONL file, streamed; a JSON or YAML document is one record."""
        self.problems = []
        return self._records(self.problems)

    def rows(self) -> Iterator[Placed]:
        """Like `records`, but a record that is a list gives its elements."""
        for origin, record in self.records():
            if isinstance(record, list):
                yield from Placed(record, origin).elements()
            else:
                yield Placed(record, origin)

    @property
    def root(self) -> Placed:
        """`document`, with its place."""
        return Placed(self.document, Origin(self.path, 1 if self.syntax == "jsonl" else None, ""))

    @cached_property
    def first_rows(self) -> list[Placed]:
        """The first rows, to recognise a format by. Their origins name the file only."""
        rows = (row for record in self.sample for row in (record if isinstance(record, list) else [record]))
        return [Placed(row, Origin(self.path)) for row in islice(rows, _SAMPLE_RECORDS)]

    def has_row(self, test: Callable[[Placed], object]) -> bool:
        return any(map(test, self.first_rows))

    def lines(self) -> Iterator[tuple[int, bytes]]:
        """The lines that are not blank, numbered. They are bytes, so that a bad one spoils no other."""
        with self._open_bytes() as stream:
            for number, line in enumerate(iter(partial(stream.readline, limits.DOCUMENT_CHARACTERS + 1), b""), 1):
                if len(line) > limits.DOCUMENT_CHARACTERS:
                    raise AuditError(_TOO_LARGE, self.path, number)
                if not line.isspace():
                    yield number, line

    @contextmanager
    def _open_bytes(self) -> Iterator[IO[bytes]]:
        try:
            with open(self.path, "rb", limits.MEGABYTE) if self.data is None else io.BytesIO(self.data) as source:
                if not source.seekable():  # a pipe can be read only once
                    self.data = source.read()
                stream = source if self.data is None else io.BytesIO(self.data)
                is_packed = stream.read(len(GZIP_MAGIC)) == GZIP_MAGIC
                stream.seek(0)
                yield gunzipped(stream) if is_packed else stream
        except UnicodeDecodeError:
            raise AuditError(_NOT_TEXT, self.path) from None
        except OSError as error:
            raise AuditError(f"cannot be read: {error.strerror or error}", self.path) from None

    def _records(self, problems: list[Problem]) -> Iterator[tuple[Origin, Any]]:
        if self.syntax in ("json", "yaml"):
            yield Origin(self.path, pointer=""), self.document
        if self.syntax != "jsonl":
            return
        broken = 0
        try:
            for number, line in self._joined_lines():
                try:
                    if text := line.decode().lstrip(_BOM):
                        yield Origin(self.path, number, ""), load_json(text, self.path, number)
                except (AuditError, UnicodeDecodeError) as error:
                    broken += 1
                    if broken <= _MOST_PROBLEMS and line.decode(errors="replace").strip(f"{_BOM} \r\n"):
                        problem = (
                            error.problem if isinstance(error, AuditError) else Problem(self.path, _NOT_TEXT, number)
                        )
                        # A last line without its line feed belongs to a log that is still being written.
                        problems.append(Problem(self.path, problem.message, problem.line, fatal=line.endswith(b"\n")))
        except AuditError as error:
            problems.append(error.problem)
        if broken > _MOST_PROBLEMS:
            problems.append(Problem(self.path, f"{broken - _MOST_PROBLEMS:,} more lines are not valid JSON"))

    def _joined_lines(self) -> Iterator[tuple[int, bytes]]:
        """One record at a time, also where each is spread over lines as `jq` and console exporters print them."""
        spread: list[bytes] = []
        first = 0
        for number, line in self.lines():
            if not spread and (len(line) > 6 or line.decode(errors="replace").strip(f"{_BOM}\r\n") != "{"):
                yield number, line
            elif spread and line.startswith(b"}"):
                yield first, b"".join([*spread, line])
                spread = []
            elif spread and line.startswith(b"{"):  # the record before was cut after its first character
                yield first, b"".join(spread)
                yield number, line
                spread = []
            else:
                first = first if spread else number
                spread.append(line)
        if spread:
            yield first, b"".join(spread).rstrip()
