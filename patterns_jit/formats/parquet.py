"""Opening a Parquet file."""

from collections.abc import Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.parquet as pq

from patterns_jit.errors import InputError
from patterns_jit.formats.files import TextFile


@contextmanager
def parquet_file(source: TextFile) -> Iterator[pq.ParquetFile]:
    with source.open_bytes() as file:
        try:
            yield pq.ParquetFile(file)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source} cannot be read as Parquet: {error}") from None
