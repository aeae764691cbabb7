"""Keeping labels text: never a control code in a terminal, nor a formula in a spreadsheet."""

import re
from typing import Any

# Controls, line separators, marks of direction and byte order, and halves of surrogate pairs.
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff\ud800-\udfff]")
_ESCAPE = re.compile(r"\\(\\|empty|x[0-9a-f]{2}|u[0-9a-f]{4})")
_FORMULA = re.compile(r"[=+@]|-(?!\d+(\.\d+)?\Z)")


def printable(label: Any) -> str:
    """The text of a label on one line, with its control characters written as escapes."""
    return _CONTROL.sub(_escape, str(label))


def guarded(label: Any) -> str:
    """The text of a label for a file that people open. `unguarded` gives it back exactly.

    A label that would act as a formula or a control code, or lose its outer spaces, is escaped
    and put behind an apostrophe, which is how spreadsheets mark text.
    """
    text = str(label)
    if text[:1].isalnum() and text.isprintable() and text[-1] != " ":  # nearly every label
        return text
    if _is_fragile(text):
        return "'" + _escaped(text)
    return "'" + text if unguarded(text) != text else text


def unguarded(text: str) -> str:
    """The label that `guarded` wrote. Any other text stays as it is."""
    if not text.startswith("'"):
        return text
    body = text.lstrip("'")
    label = _ESCAPE.sub(_unescape, body)
    if not _is_fragile(label) or _escaped(label) != body:
        return text
    return label if len(body) == len(text) - 1 else text[1:]


def _is_fragile(text: str) -> bool:
    return bool(not text or text != text.strip() or _FORMULA.match(text) or _CONTROL.search(text))


def _escaped(text: str) -> str:
    if not text:
        return "\\empty"
    text = printable(text.replace("\\", "\\\\"))
    text = re.sub(r"\A'", _escape, text)
    return text[:-1] + _code(text[-1]) if text[-1].isspace() else text


def _escape(match: re.Match[str]) -> str:
    return _code(match[0])


def _code(character: str) -> str:
    number = ord(character)
    return f"\\x{number:02x}" if number < 256 else f"\\u{number:04x}"


def _unescape(match: re.Match[str]) -> str:
    if match[1][0] in "xu":
        return chr(int(match[1][1:], 16))
    return "" if match[1] == "empty" else "\\"
