"""The scanner of the FIMI, quantities and SPMF utility formats.

A text ends in a line feed, which stops every loop here, so none checks for the end.
"""

from typing import NamedTuple

import numpy as np

from patterns_jit.engine.jit import inlined, kernel

FIMI, QUANTITIES, UTILITIES = range(3)
OK, STRAY, NO_QUANTITY, NO_UTILITIES, BAD_NUMBER, UNEVEN = range(6)

_TAB, _LF, _CR, _SPACE, _COLON, _ZERO = b"\t\n\r :0"
_PLUS, _MINUS, _POINT, _LOWER_E, _UPPER_E = b"+-.eE"
_HASH, _PERCENT, _AT = b"#%@"
_MOST_DIGITS = 18
_FULL = 10 ** (_MOST_DIGITS - 1)
_LARGEST = 1e18
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


class Scratch(NamedTuple):
    """What a scan fills. Each array has room for one entry for every two bytes of text."""

    #: A hash table of label codes plus one. Its size is a power of two; it starts as zeros.
    slots: np.ndarray
    #: By label code: a plain integer's value, or a negative hash; and where the label first is.
    keys: np.ndarray
    starts: np.ndarray
    #: By cell: its label's code, and its number, ``digits * 10**powers``.
    codes: np.ndarray
    digits: np.ndarray
    powers: np.ndarray
    #: By row: its number of cells, and its time field.
    lengths: np.ndarray
    times: np.ndarray


@inlined
def _byte(text: np.ndarray, at: int) -> int:
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@inlined
def _in_label(byte: int) -> bool:
    return byte > _SPACE and byte != _COLON


@inlined
def _ends_line(byte: int) -> bool:
    return (byte == _LF) | (byte == _CR)


@inlined
def _skip_blanks(text: np.ndarray, at: int) -> int:
    while _byte(text, at) == _SPACE or _byte(text, at) == _TAB:
        at += 1
    return at


@inlined
def _label(text: np.ndarray, start: int) -> tuple[int, int]:
    """The key of the label at `start`, and its end."""
    at, key = start, 0
    while 0 <= _byte(text, at) - _ZERO <= 9:
        key = key * 10 + _byte(text, at) - _ZERO
        at += 1
    padded = _byte(text, start) == _ZERO and at > start + 1
    if padded or at - start > _MOST_DIGITS or _in_label(_byte(text, at)):
        while _in_label(_byte(text, at)):
            key = key * 1_000_003 + _byte(text, at)
            at += 1
        key |= -(2**63)
    return key, at


@inlined
def _same_label(text: np.ndarray, first: int, second: int) -> bool:
    while _in_label(_byte(text, first)) and _byte(text, first) == _byte(text, second):
        first, second = first + 1, second + 1
    return not (_in_label(_byte(text, first)) or _in_label(_byte(text, second)))


@inlined
def _code(text: np.ndarray, start: int, key: int, n_labels: int, out: Scratch) -> int:
    """The code of a label. One that is new gets the code `n_labels`."""
    mask = np.uint64(len(out.slots) - 1)
    slot = (np.uint64(key) * _GOLDEN >> np.uint64(36)) & mask
    while out.slots[slot]:
        code = np.uint64(out.slots[slot] - 1)
        if out.keys[code] == key and (key >= 0 or _same_label(text, out.starts[code], start)):
            return np.int64(code)  # type: ignore[return-value]
        slot = (slot + np.uint64(1)) & mask
    out.slots[slot], out.keys[n_labels], out.starts[n_labels] = n_labels + 1, key, start
    return n_labels


@inlined
def _number(text: np.ndarray, at: int) -> tuple[int, int, int]:
    """The digits and the power of ten of the number at `at`, and its end, or -1 if it is none."""
    sign = -1 if _byte(text, at) == _MINUS else 1
    at += sign < 0 or _byte(text, at) == _PLUS
    digits = power = n_digits = fraction = 0
    while True:
        byte = _byte(text, at)
        if 0 <= byte - _ZERO <= 9:
            n_digits += 1
            if digits < _FULL:
                digits, power = digits * 10 + byte - _ZERO, power - fraction
            else:
                power += 1 - fraction
        elif byte == _POINT and not fraction:
            fraction = 1
        else:
            break
        at += 1
    if (byte == _LOWER_E) | (byte == _UPPER_E):
        direction = -1 if _byte(text, at + 1) == _MINUS else 1
        at = start = at + 1 + (direction < 0 or _byte(text, at + 1) == _PLUS)
        while _byte(text, at) == _ZERO:
            at += 1
        exponent, at = _label(text, at)
        power += direction * exponent if exponent >= 0 and at > start else 999
    fits = -290 < power <= 0 or (power > 0 and digits * 10.0**power < _LARGEST)
    valid = n_digits > 0 and fits and not _in_label(_byte(text, at))
    return sign * digits, power, at if valid else -1


@inlined
def _utilities(text: np.ndarray, at: int, cell: int, stop: int, out: Scratch) -> tuple[int, int]:
    """Read ``:total:utilities`` into the cells up to `stop`. Gives a status and a position."""
    if _byte(text, at) != _COLON:
        return NO_UTILITIES, at
    total = cell - 1  # stands for the total, which is read and not kept
    for target in range(total, stop):
        at = _skip_blanks(text, at + (target <= cell))
        if not _in_label(_byte(text, at)):
            return UNEVEN, at
        digits, power, end = _number(text, at)
        if end < 0:
            return BAD_NUMBER, at
        at = _skip_blanks(text, end)
        if target > total:
            out.digits[target], out.powers[target] = digits, power
        elif _byte(text, at) != _COLON:
            return NO_UTILITIES, at
    return UNEVEN if _in_label(_byte(text, at)) else OK, at


@kernel
def scan(text: np.ndarray, layout: int, out: Scratch) -> tuple[int, int, int, int, int, int, int]:
    """Scan up to the end or the first fault. Blank lines and comments give no row.

    Returns a status, the position reached, and the numbers of lines, rows, cells, labels and times.
    """
    # A literal 0 would compile the callees twice.
    at = n_lines = n_rows = n_cells = n_labels = n_times = len(text[:0])
    status = OK
    while at < len(text):
        at = _skip_blanks(text, at)
        byte = _byte(text, at)
        if (byte == _HASH) | (byte == _PERCENT) | (byte == _AT):
            while not _ends_line(_byte(text, at)):
                at += 1
        first = n_cells
        while _in_label(_byte(text, at)):
            key, end = _label(text, at)
            code = _code(text, at, key, n_labels, out)
            n_labels += code == n_labels
            out.codes[np.uint64(n_cells)] = code
            if layout == QUANTITIES:
                if _byte(text, end) != _COLON:
                    return NO_QUANTITY, at, n_lines, 0, 0, 0, 0
                at = end + 1
                out.digits[n_cells], out.powers[n_cells], end = _number(text, at)
                if end < 0:
                    return BAD_NUMBER, at, n_lines, 0, 0, 0, 0
            n_cells += 1
            at = _skip_blanks(text, end)
        if n_cells > first:
            out.lengths[n_rows] = n_cells - first
            n_rows += 1
            if layout == UTILITIES:
                status, at = _utilities(text, at, first, n_cells, out)
                if status == OK and _byte(text, at) == _COLON:
                    at = _skip_blanks(text, at + 1)
                    out.times[n_times], end = _label(text, at)
                    if end == at or out.times[n_times] < 0:
                        return BAD_NUMBER, at, n_lines, 0, 0, 0, 0
                    n_times += 1
                    at = _skip_blanks(text, end)
        if status != OK or not _ends_line(_byte(text, at)):
            return max(status, STRAY), at, n_lines, 0, 0, 0, 0
        at += 2 if _byte(text, at) == _CR and _byte(text, at + 1) == _LF else 1
        n_lines += 1
    return OK, at, n_lines, n_rows, n_cells, n_labels, n_times


@kernel
def copy_labels(text: np.ndarray, starts: np.ndarray, out: np.ndarray) -> int:
    """Copy the labels at `starts`, each followed by a space. Gives the bytes written."""
    filled = 0
    for at in starts:
        while _in_label(_byte(text, at)):
            out[filled] = text[at]
            at, filled = at + 1, filled + 1
        out[filled] = _SPACE
        filled += 1
    return filled
