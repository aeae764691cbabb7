"""The quotes of CSV text, in two places where Arrow's reader would misread in silence.

It lets a stray quote swallow the lines that follow, and it takes a quote after a space for text.
The patterns here run in RE2, so they take linear time.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

_QUOTED = '"(?:[^"]|"")*"'
# In these, a comma stands for the separator.
_BARE = r' *(?:[^ ",\n][^,\n]*)?'
_ON_ONE_LINE = rf'(?:{_BARE}| *"(?:[^"\n]|"")*"(?:[^",\n][^,\n]*)?)'
# Where a row has several lines, text after a closing quote shows that another went astray.
_WRAPPED = rf"(?:{_BARE}| *{_QUOTED})"
_ROWS = rf"\A(?:(?:{_ON_ONE_LINE},)*{_ON_ONE_LINE}\n|(?:{_WRAPPED},)*{_WRAPPED}\n)*"
_SPACED = rf'\A(?:(?:{_BARE}|{_QUOTED}(?:[^",\n][^,\n]*)?)[,\n])* +"'


def end_of_rows(text: bytes, separator: str) -> int:
    """Where the first row with an open quote starts, or else the end of these whole lines."""
    if b'"' not in text:
        return len(text)
    rest = pc.replace_substring_regex(_array(text), _with(separator, _ROWS), "")
    return len(text) - len(rest[0].as_buffer())


def without_space_before_quotes(text: bytes, separator: str) -> bytes:
    """Whole rows such as ``1, "tea, green"`` as ``1,"tea, green"``."""
    if b'"' not in text or b' "' not in text or separator == " ":  # one byte is found fastest
        return text
    if not pc.match_substring_regex(_array(text), _with(separator, _SPACED)).true_count:
        return text  # looking takes a tenth of the time of replacing
    opening = _with(separator, rf"(\A|[,\n]) *({_QUOTED})")
    return pc.replace_substring_regex(_array(text), opening, r"\1\2")[0].as_py()


def _with(separator: str, pattern: str) -> str:
    return pattern.replace(",", rf"\x{ord(separator):02x}")


def _array(text: bytes) -> pa.Array:
    buffers = [None, pa.py_buffer(np.array([0, len(text)], np.int64)), pa.py_buffer(text)]
    return pa.Array.from_buffers(pa.large_binary(), 1, buffers)
