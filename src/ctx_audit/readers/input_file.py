"""A file as readers see it: text, or a stream of JSON records."""

import io
import json
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from itertools import islice
from pathlib import PurePath
from typing import Any, Literal, TextIO

from ctx_audit.model import AuditError, Origin, Problem
from ctx_audit.readers.documents import load_json, load_yaml

_SAMPLE_RECORDS = 20
_JSON_SUFFIXES = {".json", ".har", ".traj"}
_JSONL_SUFFIXES = {".jsonl", ".ndjson"}
_YAML_SUFFIXES = {".yaml", ".yml"}


class InputFile:
    """One input. `data` stands in for the file's bytes where there is no file, as on standard input."""

    def __init__(self, path: str, data: bytes | None = None) -> None:
        self.path = path
        self.data = data
        self.suffix = PurePath(path).suffix.lower()
        self.stem = PurePath(path).name.lstrip(".").split(".")[0]
        self.problems: list[Problem] = []  # records that were passed over

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        try:
            with open(self.path, "rb") if self.data is None else io.BytesIO(self.data) as stream:
                yield io.TextIOWrapper(stream, encoding="utf-8-sig")
        except UnicodeDecodeError:
            raise AuditError("not UTF-8 text: it is binary, or saved in another encoding", self.path) from None
        except OSError as error:
            raise AuditError(f"cannot be read: {error.strerror or error}", self.path) from None

    @cached_property
    def text(self) -> str:
        """The whole text, without a BOM and with plain line feeds. Offsets in origins count in this."""
        with self.open() as stream:
            text = stream.read()
        if "\0" in text:
            raise AuditError("not UTF-8 text: it is binary, or saved in another encoding", self.path)
        return text

    @cached_property
    def syntax(self) -> Literal["json", "jsonl", "yaml", "text"]:
        lines = [line.strip() for _, line in islice(self._lines(), 2)]
        if not lines:
            raise AuditError("the file is empty", self.path)
        if self.suffix in _YAML_SUFFIXES:
            return "yaml"
        opens_json = lines[0][0] in "{["
        if opens_json and (len(lines) > 1 or self.suffix in _JSONL_SUFFIXES) and _is_json(lines[0]):
            return "jsonl" if len(lines) == 1 or lines[1][0] in "{[" or self.suffix in _JSONL_SUFFIXES else "text"
        if self.suffix in _JSONL_SUFFIXES:
            return "json" if lines[0] in ("{", "[") else "jsonl"
        if self.suffix in _JSON_SUFFIXES or (opens_json and _is_json(self.text)):
            return "json"
        return "text"

    @cached_property
    def document(self) -> Any:
        """The value of a JSON or YAML file, and the first record of a JSONL file. None for text."""
        if self.syntax == "jsonl":
            return self.sample[0]
        if self.syntax == "text":
            return None
        return (load_json if self.syntax == "json" else load_yaml)(self.text, self.path)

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

    def rows(self) -> Iterator[tuple[Origin, Any]]:
        """Like `records`, but a document that is a list gives its elements."""
        for origin, record in self.records():
            if isinstance(record, list) and self.syntax != "jsonl":
                yield from ((origin.below(f"/{index}"), row) for index, row in enumerate(record))
            else:
                yield origin, record

    @cached_property
    def first_rows(self) -> list[Any]:
        is_list = self.syntax != "jsonl" and isinstance(self.document, list)
        return list(self.document[:_SAMPLE_RECORDS]) if is_list else self.sample

    def _records(self, problems: list[Problem]) -> Iterator[tuple[Origin, Any]]:
        if self.syntax in ("json", "yaml"):
            yield Origin(self.path, pointer=""), self.document
        elif self.syntax == "jsonl":
            for number, line in self._lines():
                try:
                    record = load_json(line, self.path, number)
                except AuditError as error:
                    # A last line without its line feed belongs to a log that is still being written.
                    problems.append(Problem(self.path, error.problem.message, number, fatal=line.endswith("\n")))
                else:
                    yield Origin(self.path, number, ""), record

    def _lines(self) -> Iterator[tuple[int, str]]:
        with self.open() as stream:
            yield from ((number, line) for number, line in enumerate(stream, 1) if not line.isspace())


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except ValueError:
        return False
    return True
