"""Labels of items and groups: their order, and finding them from what a user typed."""

import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, repeat
from numbers import Real
from typing import Any

import numpy as np

from patterns_jit.data.rows import Rows, read_only
from patterns_jit.errors import InputError, listing

#: A longer run of digits is a label of text.
MOST_DIGITS = 18

_MOST_LABELS_TO_COMPARE = 20_000
_SCALARS = np.number, np.str_, np.bool_
PLAIN_INTEGER = re.compile(rf"0|-?[1-9][0-9]{{0,{MOST_DIGITS - 1}}}")
_NO_INTEGER = re.compile(rf" (?!(?:{PLAIN_INTEGER.pattern})(?: |\Z))")


@dataclass(frozen=True)
class Pairs:
    """A mapping from labels that is only gone through, and so needs no hash table."""

    keys: list[Any]
    values: list[Any]

    @classmethod
    def of(cls, mapping: Mapping[Any, Any]) -> "Pairs":
        return cls(list(mapping), list(mapping.values()))


def plain(label: Any) -> Hashable:
    """A NumPy scalar as the Python value that it stands for."""
    return label.item() if isinstance(label, _SCALARS) else label


def is_missing(label: Any) -> bool:
    """Whether `label` is None, or a marker such as NaN that does not equal itself."""
    return label is None or plain(label == label) is not True


def label_array(labels: Iterable[Hashable]) -> np.ndarray:
    """Labels as a read-only array: int64 where all are such integers, and objects otherwise."""
    values = list(labels)
    if not (types := set(map(type, values))) <= {int, str}:
        values = list(map(plain, values))
        types = set(map(type, values))
    if types <= {int}:
        with suppress(OverflowError):
            return read_only(np.array(values, np.int64))
    return read_only(np.fromiter(values, object, len(values)))


def typed_label(text: str) -> Hashable:
    return int(text) if PLAIN_INTEGER.fullmatch(text) else text


def typed_labels(texts: list[str]) -> list[Any]:
    """`typed_label` of each. One search settles it where all are integers, but for a header."""
    rest = " ".join(["", *texts[1:]])
    if rest and rest.count(" ") == len(texts) - 1 and not _NO_INTEGER.search(rest):
        return [typed_label(texts[0]), *map(int, texts[1:])]
    return list(map(typed_label, texts))


def sort_key(label: Hashable) -> tuple[int, Any]:
    """Orders labels of mixed types: numbers, then text, then the rest."""
    if isinstance(label, str):
        return 1, label
    return (0, label) if isinstance(label, Real) else (2, repr(label))


def in_label_order(labels: Sequence[Hashable]) -> tuple[np.ndarray, np.ndarray]:
    """Distinct labels, sorted, and the new position of each."""
    alike = set(map(type, labels)) in ({int}, {str})
    keys: Sequence[Any] = labels if alike else list(map(sort_key, labels))
    order = np.array(sorted(range(len(labels)), key=keys.__getitem__), np.intp)
    positions = np.empty(len(labels), np.int32)
    positions[order] = np.arange(len(labels))
    return read_only(label_array(labels)[order]), positions


def check_distinct(labels: np.ndarray) -> None:
    if len(set(values := labels.tolist())) < len(values):
        repeated = [label for label, times in Counter(values).items() if times > 1]
        raise InputError(f"each item needs its own label, but these repeat: {listing(repeated)}")


def check_distinct_texts(labels: np.ndarray) -> None:
    """Refuse labels such as 7 and "7", which a file would turn into one."""
    if labels.dtype == object and set(map(type, labels.tolist())) != {str}:
        check_distinct(np.array(list(map(str, labels)), object))


class LabelIndex:
    """Finds the positions of labels.

    A label always means itself. Failing that, it may be the text of one label (``"7"`` for 7, and
    the reverse), or one of the `aliases`: shorter names for positions.
    """

    def __init__(
        self, labels: np.ndarray, aliases: Mapping[str, Sequence[int]] | None = None
    ) -> None:
        self.labels = labels
        self._aliases = aliases or {}

    def _text(self, label: Any) -> str:
        return str(label)

    def _are_plain(self, labels: list[Any]) -> bool:
        """Whether all are text that `_text` leaves as it is. One look at them together tells."""
        try:
            return self._text(whole := " ".join(labels)) == whole
        except TypeError:
            return False

    @cached_property
    def _all_plain(self) -> bool:
        return self._are_plain(self.labels.tolist())

    @cached_property
    def _exact(self) -> dict[Hashable, int]:
        return dict(zip(self.labels.tolist(), range(len(self.labels)), strict=True))

    @cached_property
    def _by_text(self) -> dict[str, tuple[int, ...]]:
        """The aliases, and the labels that `find` cannot look up from their text."""
        found: dict[str, tuple[int, ...]] = {}
        for alias, positions in self._aliases.items():
            text = self._text(alias)
            found[text] = (*found.get(text, ()), *positions)
        if self._all_plain:
            return found
        for label, position in self._exact.items():
            short = type(label) is int and abs(label) < 10**MOST_DIGITS
            if not short and (text := self._text(label)) != label:
                found[text] = (*found.get(text, ()), position)
        return found

    def find(self, label: Any) -> int:
        """The position of `label`, or -1."""
        try:
            if (position := self._exact.get(label)) is not None:
                return position
        except TypeError:
            raise InputError(f"{label!r} cannot be a label") from None
        text = self._text(label)
        candidates = {self._exact[key] for key in (text, typed_label(text)) if key in self._exact}
        candidates.update(self._by_text.get(text, ()))
        if len(candidates) > 1:
            names = listing(self.labels[sorted(candidates)].tolist())
            raise InputError(f"the label {label!r} is ambiguous; it may mean {names}")
        return candidates.pop() if candidates else -1

    def positions(self, labels: Sequence[Any], *, strict: bool = True) -> np.ndarray:
        """The position of each label. An unknown one is an error, or -1 where not `strict`."""
        try:
            positions = np.fromiter(map(self._exact.get, labels, repeat(-1)), np.int32, len(labels))
        except TypeError:  # `find` names the one that cannot be a label
            positions = np.full(len(labels), -1, np.int32)
        if missed := np.flatnonzero(positions < 0).tolist():
            settled = self._literal_type([labels[at] for at in missed])
            for at in missed:
                if type(labels[at]) is not settled:
                    positions[at] = self.find(labels[at])
        if strict and (positions < 0).any():
            raise self._unknown([labels[at] for at in np.flatnonzero(positions < 0).tolist()])
        return positions

    def _literal_type(self, labels: list[Any]) -> type | None:
        """The type of those among the labels that can only mean themselves."""
        if self._aliases:
            return None
        if self.labels.dtype != object:
            return int
        return str if self._all_plain and self._are_plain(labels) else None

    def itemset(self, labels: Any, *, strict: bool = True) -> np.ndarray:
        """The sorted positions of one label, or of a collection of labels."""
        single = isinstance(labels, str | bytes) or not isinstance(labels, Iterable)
        return np.unique(self.positions([labels] if single else list(labels), strict=strict))

    def itemsets(self, itemsets: Any, *, strict: bool = True) -> Rows:
        """`Itemsets`, or collections of labels, as rows of distinct positions.

        Lists keep their order. Unknown labels are an error, or -1 where not `strict`.
        """
        if isinstance(rows := getattr(itemsets, "rows", None), Rows):
            if np.array_equal(itemsets.items, self.labels[: len(itemsets.items)]):
                return rows
            positions = self.positions(itemsets.items.tolist(), strict=False)
            entries = positions[rows.indices]
            if strict and entries.min(initial=0) < 0:
                raise self._unknown(itemsets.items[np.unique(rows.indices[entries < 0])].tolist())
            return Rows(rows.indptr, entries)
        members = [_members(itemset) for itemset in _members(itemsets)]
        if not all(members):
            raise InputError("an itemset must have at least one item")
        entries = self.positions([label for labels in members for label in labels], strict=strict)
        rows = Rows.from_lengths([len(labels) for labels in members], entries)
        first = np.zeros(len(entries), bool)
        keys = rows.owners() * (len(self.labels) + 1) + entries + 1
        first[np.unique(keys, return_index=True)[1]] = True
        return rows.keep(first)

    def _unknown(self, labels: list[Any]) -> InputError:
        from difflib import get_close_matches

        few = len(self.labels) <= _MOST_LABELS_TO_COMPARE
        texts = map(str, chain(self._aliases, self._exact)) if few else ()
        close = get_close_matches(str(labels[0]), texts, n=1, cutoff=0.8)
        hint = f"; did you mean {close[0]!r}?" if close else ""
        return InputError(f"unknown label: {listing(dict.fromkeys(map(plain, labels)))}{hint}")


class LooseIndex(LabelIndex):
    """For labels from another file, where spacing and the encoding of accents may differ."""

    def _text(self, label: Any) -> str:
        return unicodedata.normalize("NFC", " ".join(str(label).split()))


def _members(collection: Any) -> Sequence[Any]:
    if type(collection) in (list, tuple):
        return collection
    # A string is iterable too, and a frame iterates over its column names.
    scalar = isinstance(collection, str | bytes) or not isinstance(collection, Iterable)
    if scalar or hasattr(collection, "columns"):
        got = repr(collection) if scalar else "a frame"
        raise InputError(f"itemsets are lists of lists of labels, like [['a', 'b']]; got {got}")
    return list(collection)
