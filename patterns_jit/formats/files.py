"""Opening files: plain or gzipped, and written whole or not at all."""

import gzip
import io
import os
import shutil
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any

from patterns_jit.errors import InputError

PathLike = str | os.PathLike[str]
#: A path, or a binary stream such as standard output.
Target = PathLike | IO[bytes]

FORMATS = ("fimi", "spmf-utility", "quantities", "baskets", "table")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")


def suffix(path: Target) -> str:
    """The ending that tells a file's format, such as ``.csv`` for ``Sales.CSV.gz``."""
    if not isinstance(path, str | os.PathLike):
        return ""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def bad_line(path: PathLike, line: int, cause: str) -> InputError:
    return InputError(f"{path}, line {line}: {cause}")


@contextmanager
def open_bytes(path: PathLike) -> Iterator[Any]:
    """The bytes of a file, unpacked if it is gzipped. Decoding errors are explained."""
    try:
        with Path(path).expanduser().open("rb") as file:
            yield gzip.GzipFile(fileobj=file) if file.peek(2).startswith(b"\x1f\x8b") else file
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: the gzip data is damaged or cut short ({error})") from None
    except UnicodeError as error:
        raise InputError(
            f"{path} is not text in the expected encoding ({error}); save it as UTF-8, or name "
            "its encoding, such as encoding='cp1252' or encoding='utf-16'"
        ) from None


@contextmanager
def open_text(path: PathLike, encoding: str | None) -> Iterator[IO[str]]:
    """The text of a file, with its line ends as they are."""
    with open_bytes(path) as file:
        try:
            text = io.TextIOWrapper(file, encoding or "utf-8-sig", newline="")
        except LookupError:
            raise InputError(f"unknown encoding: {encoding!r}") from None
        with text:
            yield text


@contextmanager
def create(target: Target) -> Iterator[Any]:
    """A binary stream to write to. A file takes the place of an older one only once it is whole."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    path = Path(target).expanduser()
    with ExitStack() as stack:
        special = path.exists() and not path.is_file()  # a pipe or a device cannot be replaced
        file: Any = stack.enter_context(path.open("wb") if special else _replacing(path.resolve()))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(gzip.GzipFile("", "wb", 3, file, mtime=0))
        yield file


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    draft = path.with_name(f".{path.name[:40]}.{os.urandom(6).hex()}.part")
    if path.exists():
        path.open("ab").close()  # renaming would ignore that a file is read-only
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
