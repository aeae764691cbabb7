"""Opening files: plain or gzipped, and written whole or not at all."""

import codecs
import io
import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from isal import igzip, isal_zlib

from patterns_jit.errors import InputError

PathLike = str | os.PathLike[str]
#: A path, or a binary stream such as standard output.
Target = PathLike | IO[bytes]

FORMATS = ("fimi", "spmf-utility", "quantities", "baskets", "table")
READ_FORMATS = (*FORMATS, "categorical")
RESULT_FORMATS = ("csv", "jsonl", "parquet", "spmf")
TABLE_SUFFIXES = (".csv", ".tsv", ".parquet")

_WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".ods")


def suffix(path: Target) -> str:
    """The ending that tells a file's format, such as ``.csv`` for ``Sales.CSV.gz``."""
    if not isinstance(path, str | os.PathLike):
        return ""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def _refuse_workbook(path: PathLike) -> None:
    if suffix(path) in _WORKBOOKS:
        raise InputError(f"{path} names a workbook, which is not read or written; use CSV")


@dataclass(frozen=True)
class TextFile:
    """A file to read, with what the user said about its text."""

    path: PathLike
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    skip_lines: int | None = None

    @classmethod
    def of(cls, path: PathLike) -> "TextFile":
        return path if isinstance(path, cls) else cls(path)

    def __str__(self) -> str:
        return os.fspath(self.path)

    __fspath__ = __str__

    def fault(self, line: int, cause: str) -> InputError:
        return InputError(f"{self}, line {line}: {cause}")

    @contextmanager
    def open_bytes(self) -> Iterator[Any]:
        """The bytes, unpacked if they are gzipped. Errors in decoding them are explained."""
        _refuse_workbook(self)
        try:
            with Path(self.path).expanduser().open("rb") as file:
                yield igzip.open(file) if file.peek(2).startswith(b"\x1f\x8b") else file
        except (EOFError, isal_zlib.error, igzip.BadGzipFile) as error:  # type: ignore[misc]
            raise InputError(f"{self}: the gzip data is damaged or cut short ({error})") from None
        except UnicodeError:
            raise InputError(
                f"{self} is not {self.encoding or 'UTF-8'} text; if it is text, name its "
                "encoding, such as encoding='cp1252' or encoding='utf-16'"
            ) from None

    @contextmanager
    def open(self, newline: str | None = None) -> Iterator[IO[str]]:
        """The text. By default, every kind of line end becomes a line feed."""
        with self.open_bytes() as file:
            try:
                utf8 = codecs.lookup(self.encoding or "utf-8").name == "utf-8"
                encoding = "utf-8-sig" if utf8 else self.encoding
                text = io.TextIOWrapper(file, encoding, newline=newline)
            except LookupError:
                raise InputError(f"unknown encoding: {self.encoding!r}") from None
            with text:
                yield text


@contextmanager
def create(target: Target) -> Iterator[Any]:
    """A binary stream to write to. A file takes the place of an older one only once it is whole."""
    if not isinstance(target, str | os.PathLike):
        yield target
        return
    _refuse_workbook(target)
    path = Path(target).expanduser()
    with ExitStack() as stack:
        special = path.exists() and not path.is_file()  # a pipe or a device cannot be replaced
        file: Any = stack.enter_context(path.open("wb") if special else _replacing(path.resolve()))
        if path.suffix.lower() == ".gz":
            file = stack.enter_context(igzip.IGzipFile("", "wb", fileobj=file, mtime=0))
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
