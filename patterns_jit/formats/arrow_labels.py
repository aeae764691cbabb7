"""Labels from texts that Arrow holds. Only those that need care are looked at in Python."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.labels import PLAIN_INTEGER
from patterns_jit.data.rows import read_only
from patterns_jit.formats.lines import texts


def mended(cells: pa.Array, plain: str, mend: Callable[[str], str]) -> pa.Array:
    """`cells`, with `mend` applied to those that the pattern `plain` does not match."""
    cells = cells.cast(pa.large_string())
    odd = pc.invert(pc.match_substring_regex(cells, rf"\A(?:{plain})\z"))
    return pc.replace_with_mask(cells, odd, texts(map(mend, cells.filter(odd).to_pylist())))


def typed(cells: pa.Array) -> pa.Array:
    """Integers if all the texts are plainly written so, and else the texts."""
    whole = pc.match_substring_regex(cells, rf"\A(?:{PLAIN_INTEGER.pattern})\z")
    return cells if whole.false_count else cells.cast(pa.int64())


def in_order(labels: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, sorted, and the position among them of each, or -1 for a null."""
    coded = labels.dictionary_encode(null_encoding="encode")
    order = pc.sort_indices(coded.dictionary)[: len(coded.dictionary) - bool(labels.null_count)]
    positions = np.full(len(coded.dictionary), -1, np.int32)
    positions[_array(order)] = np.arange(len(order))
    kind = np.int64 if labels.type == pa.int64() else object
    distinct = np.array(coded.dictionary.take(order).to_pylist(), kind)
    return read_only(distinct), positions[_array(coded.indices)]


def _array(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)  # `to_numpy` takes the time to import pandas
