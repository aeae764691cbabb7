"""Labels from texts that Arrow holds. Only those that need care are looked at in Python."""

from collections.abc import Callable
from unicodedata import is_normalized

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from patterns_jit.data.labels import PLAIN_INTEGER
from patterns_jit.data.rows import read_only
from patterns_jit.errors import InputError
from patterns_jit.formats.delimited import one_spelling
from patterns_jit.formats.lines import texts, unpacked

# No outer space, and no apostrophe first.
_PLAIN_CELL = r"[^'\pZ\p{Cc}](?:.*[^\pZ\p{Cc}])?"
_PLAIN_ASCII = "[!-&(-~](?:[ -~]*[!-~])?"


def mended(cells: pa.Array, plain: str, mend: Callable[[str], str]) -> pa.Array:
    """`cells`, with `mend` applied to those that the pattern `plain` does not match."""
    cells = cells.cast(pa.large_string())
    odd = pc.invert(pc.match_substring_regex(cells, rf"\A(?:{plain})\z"))
    if not odd.true_count:
        return cells
    try:
        return pc.replace_with_mask(cells, odd, texts(map(mend, cells.filter(odd).to_pylist())))
    except UnicodeEncodeError as error:
        raise InputError(f"the label {error.object!r} is not valid Unicode") from None


def typed(cells: pa.Array) -> pa.Array:
    """Integers if all the texts are plainly written so, and else the texts."""
    for some in cells[:1], cells:  # the first mostly settles it
        if pc.match_substring_regex(some, rf"\A(?:{PLAIN_INTEGER.pattern})\z").false_count:
            return cells
    return cells.cast(pa.int64())


def labels_in(cells: pa.Array) -> pa.Array:
    """The label in each cell of a CSV file, or null where it is blank."""
    if (labels := typed(cells)).type == pa.int64():  # ids are many, and mostly plain integers
        return labels
    one_encoding = is_normalized("NFC", str(unpacked(cells)[1], "utf-8"))
    labels = mended(cells, _PLAIN_CELL if one_encoding else _PLAIN_ASCII, one_spelling())
    return typed(pc.if_else(is_blank(cells), pa.nulls(len(cells), labels.type), labels))


def is_blank(cells: pa.Array) -> pa.Array:
    empty = pc.invert(pc.binary_length(cells).cast(pa.bool_()))
    return pc.or_(pc.utf8_is_space(cells), empty)


def united(parts: list[pa.DictionaryArray]) -> tuple[np.ndarray, pa.Array]:
    """The position of each cell of all parts among the distinct cells, and those, as they come."""
    chunks = pa.chunked_array(parts).unify_dictionaries().chunks
    return np.concatenate([as_numpy(chunk.indices) for chunk in chunks]), chunks[0].dictionary


def in_order(labels: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels, sorted, and the position among them of each, or -1 for a null."""
    coded = labels.dictionary_encode(null_encoding="encode")
    order = pc.sort_indices(coded.dictionary)[: len(coded.dictionary) - bool(labels.null_count)]
    positions = np.full(len(coded.dictionary), -1, np.int32)
    positions[as_numpy(order)] = np.arange(len(order))
    kind = np.int64 if labels.type == pa.int64() else object
    distinct = np.array(coded.dictionary.take(order).to_pylist(), kind)
    return read_only(distinct), positions[as_numpy(coded.indices)]


def as_numpy(numbers: pa.Array) -> np.ndarray:
    return np.from_dlpack(numbers)  # `to_numpy` takes the time to import pandas
