import subprocess
import sys

import pytest
from support import FIXTURES

from ctx_audit.providers.tokenizers import store
from ctx_audit.providers.tokenizers.store import CountStore

ONE, TWO = b"1" * store.DIGEST_SIZE, b"2" * store.DIGEST_SIZE


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("CTX_AUDIT_CACHE_DIR", str(tmp_path / "cache"))
    return tmp_path / "cache"


def saved(counts, counter="o200k"):
    counts_store = CountStore(counter)
    for digest, tokens in counts.items():
        counts_store.put(digest, tokens)
    counts_store.save()


@pytest.mark.parametrize("model", ["gpt-5.4", "claude-sonnet-4-6", "gemini-2.5-pro"])
def test_a_second_run_loads_no_tokenizer(folder, model):
    command = [sys.executable, "-X", "importtime", "-c", "from ctx_audit.cli import main; main()"]
    command += [
        FIXTURES / "coach/before/prompt.md",
        FIXTURES / "coach/before/tools.json",
        "--model",
        model,
        "-f",
        "json",
    ]
    first, second = (subprocess.run(command, capture_output=True, text=True) for _ in range(2))
    loaded = [
        [name for name in ("regex", "tiktoken", "ctok", "splintr") if f" {name}\n" in run.stderr]
        for run in (first, second)
    ]
    assert loaded[0] and not loaded[1]
    assert first.stdout == second.stdout != ""


def test_no_damaged_byte_gives_a_wrong_count(folder):
    saved({ONE: 5, TWO: 7})
    (file,) = folder.iterdir()
    data = file.read_bytes()
    for at in range(len(data)):
        for damaged in (data[:at], data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :]):
            file.write_bytes(damaged)
            assert (CountStore("o200k").get(ONE), CountStore("o200k").get(TWO)) in [(5, None), (None, 7), (None, None)]


def test_runs_that_overlap_keep_each_others_counts(folder):
    slow = CountStore("o200k")
    slow.put(ONE, 5)
    saved({TWO: 7})
    slow.save()
    assert [CountStore("o200k").get(digest) for digest in (ONE, TWO)] == [5, 7]


def test_changed_code_does_not_reuse_counts(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "__file__", str(tmp_path / "store.py"))
    monkeypatch.setattr(store, "_code_checksum", store._code_checksum.__wrapped__)
    (tmp_path / "estimate.py").write_text("RATIO = 1")
    saved({ONE: 5})
    assert CountStore("o200k").get(ONE) == 5
    (tmp_path / "estimate.py").write_text("RATIO = 2")
    assert CountStore("o200k").get(ONE) is None


def test_another_release_of_the_library_does_not_reuse_counts(folder, tmp_path, monkeypatch):
    (tmp_path / "slicer").mkdir()
    (tmp_path / "slicer/__init__.py").touch()
    (tmp_path / "slicer-1.0.dist-info").mkdir()
    monkeypatch.syspath_prepend(tmp_path)
    counts = CountStore("sliced", "slicer")
    counts.put(ONE, 5)
    counts.save()
    assert CountStore("sliced", "slicer").get(ONE) == 5
    (tmp_path / "slicer-1.0.dist-info").rename(tmp_path / "slicer-1.1.dist-info")
    assert CountStore("sliced", "slicer").get(ONE) is None


def test_the_file_is_bounded_and_keeps_the_newest(folder, monkeypatch):
    monkeypatch.setattr(store, "_KEPT_ON_DISK", 1)
    saved({ONE: 5})
    saved({TWO: 7})
    assert [CountStore("o200k").get(digest) for digest in (ONE, TWO)] == [None, 7]


def test_a_folder_that_cannot_be_made_is_no_error(folder):
    folder.write_text("a file")
    saved({ONE: 5})
    assert CountStore("o200k").get(ONE) is None


def test_an_empty_setting_turns_it_off(project, monkeypatch):
    monkeypatch.setenv("CTX_AUDIT_CACHE_DIR", "")
    saved({ONE: 5})
    assert CountStore("o200k").get(ONE) is None
    assert not list(project.iterdir())
