"""Reading a database from a file of any format."""

from typing import Any

from patterns_jit.data.database import Database
from patterns_jit.formats.text_reader import read_text


def read(path: Any, *, format: Any = None, profits: Any = None, taxonomy: Any = None) -> Database:
    return read_text(path, format, None, profits, taxonomy)
