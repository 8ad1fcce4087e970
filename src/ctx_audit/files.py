"""Writing files without ever leaving half of one."""

import os
import shutil
from pathlib import Path

from ctx_audit.model import AuditError


def write_atomically(path: Path, data: bytes, make_folder: bool = False) -> None:
    """An existing file keeps its permissions, and a symbolic link stays one."""
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.tmp")
    try:
        if path.exists() and not path.is_file():  # a device or a pipe, such as /dev/stdout
            path.write_bytes(data)
            return
        if make_folder:
            target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise AuditError(f"cannot be written: {error.strerror}", str(path)) from None
