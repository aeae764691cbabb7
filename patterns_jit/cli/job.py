"""One run of a command: its inputs, its output, and the options that are left for the task."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import patterns_jit as pj
from patterns_jit.data.escaping import printable
from patterns_jit.errors import InputError
from patterns_jit.formats.files import TABLE_SUFFIXES, Target, TextFile, suffix

if TYPE_CHECKING:
    from patterns_jit.data.database import Database
    from patterns_jit.results.itemsets import Itemsets

_READING = [
    *["format", "profits", "taxonomy", "separator", "decimal", "encoding", "skip_lines"],
    *["transaction", "item", "quantity", "profit", "utility", "keep"],
]


class Job:
    """Sorts a command's options. Those that were not given keep the library's defaults."""

    def __init__(self, options: dict[str, Any], *data: str) -> None:
        self.task = {name: value for name, value in options.items() if value not in (None, ())}
        self._reading = {name: self.task.pop(name) for name in _READING if name in self.task}
        self._positive = self.task.pop("positive", False)
        self._sensitive = self.task.pop("sensitive", None)
        self._itemsets = self.task.pop("itemset", ())
        self._output, self._format = (self.task.pop(n, None) for n in ("output", "output_format"))
        inputs = [*data, self._sensitive, *map(self._reading.get, ["profits", "taxonomy"])]
        if any(_same_file(self._output, path) for path in inputs):
            raise InputError(f"{self._output} is one of the inputs; write to another file")
        if self._output is None and self._format == "parquet" and sys.stdout.isatty():
            raise InputError("Parquet is not text; name a file with -o")
        if self._output is not None and not Path(self._output).parent.is_dir():
            raise InputError(f"there is no folder for {self._output}")
        taxonomy = self._reading.get("taxonomy")
        if taxonomy is not None and "item" in self._reading and not Path(taxonomy).exists():
            self._reading["taxonomy"] = taxonomy.split(",")
        if self._reading.get("separator") in ("\\t", "tab"):
            self._reading["separator"] = "\t"

    def read(self, path: str, **instead: Any) -> "Database":
        database = pj.read(path, **self._reading | instead)
        return database.positive() if self._positive else database

    def read_sanitized(self, path: str) -> "Database":
        """What `hide` wrote has no heading, and the audit lends it the original's lookups."""
        from patterns_jit.formats.text_reader import is_numbered_text

        source = TextFile(path, self._reading.get("encoding"))
        # A pipe cannot be looked at twice.
        if suffix(path) not in TABLE_SUFFIXES and Path(path).is_file() and is_numbered_text(source):
            return self.read(path, **dict.fromkeys(set(_READING) - {"encoding"}))
        columns = self._reading.get("taxonomy")
        groups = columns if isinstance(columns, list) else None
        return self.read(path, skip_lines=0, profits=None, taxonomy=groups)

    def sensitive(self, database: "Database") -> list[list[Any]]:
        from patterns_jit.data.labels import LooseIndex
        from patterns_jit.formats.itemset_reader import read_itemsets, typed_itemset

        if self._sensitive is None and not self._itemsets:
            raise InputError("name the sensitive itemsets, with --sensitive or --itemset")
        index = LooseIndex(database.taxonomy.labels, database.taxonomy.aliases)
        itemsets = [typed_itemset(text, index) for text in self._itemsets]
        if self._sensitive is not None:
            itemsets += read_itemsets(TextFile(self._sensitive), index)
        return itemsets

    def write_itemsets(self, batches: Iterable["Itemsets"]) -> None:
        from patterns_jit.formats.result_writers import write_itemsets

        sizes = []

        def counted() -> Iterator["Itemsets"]:
            for batch in batches:
                sizes.append(len(batch))
                yield batch

        write_itemsets(counted(), self._target(), self._format)
        self._report(f"{sum(sizes):,} itemset{'' if sum(sizes) == 1 else 's'}")

    def write_database(self, database: "Database") -> None:
        from patterns_jit.formats.writing import write_database

        write_database(database, self._target(), self._format)
        self._report("the sanitized data")

    def _target(self) -> Target:
        return sys.stdout.buffer if self._output in (None, "-") else self._output

    def _report(self, what: str) -> None:
        if self._output not in (None, "-"):
            click.echo(f"Wrote {what} to {printable(self._output)}", err=True)


def _same_file(first: str | None, second: str | None) -> bool:
    if first is None or second is None:
        return False
    paths = Path(first).expanduser(), Path(second).expanduser()
    return all(path.is_file() for path in paths) and paths[0].samefile(paths[1])
