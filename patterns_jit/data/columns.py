"""The columns of a table by their roles, and finding them by name."""

from collections.abc import Hashable, Sequence
from typing import Any, NamedTuple

from patterns_jit.data.lookups import Lookup
from patterns_jit.errors import InputError, listing


class Columns(NamedTuple):
    """The names of the columns that a table is read by."""

    transaction: Hashable
    item: Hashable
    quantity: Hashable = None
    profit: Hashable = None
    utility: Hashable = None
    groups: Sequence[Hashable] = ()
    keep: Sequence[Hashable] = ()

    @classmethod
    def of(cls, taxonomy: Any, keep: Any = (), **roles: Any) -> tuple["Columns", Lookup]:
        """The columns that a user named, and `taxonomy` unless it is a list of columns."""
        if roles.get("transaction") is None or roles.get("item") is None:
            raise InputError("a table needs the names of two columns: transaction= and item=")
        if roles.get("profit") is not None and roles.get("utility") is not None:
            raise InputError("give profit (unit values) or utility (line totals), not both")
        keep = [keep] if isinstance(keep, str) else list(keep or ())
        groups, parents = (taxonomy, None) if isinstance(taxonomy, list | tuple) else ((), taxonomy)
        return cls(**roles, groups=groups, keep=keep), parents

    @property
    def roles(self) -> dict[str, Hashable]:
        """The name of each single column that is given."""
        single = zip(self._fields[:5], self, strict=False)
        return {role: name for role, name in single if name is not None}

    @property
    def names(self) -> list[Hashable]:
        return [*self.roles.values(), *self.groups, *self.keep]

    def among(self, names: Sequence[Hashable]) -> "Columns":
        """These columns, spelled as in `names`."""

        def spelled(name: Hashable) -> Hashable:
            return names[find_column(name, names)]

        roles: Any = {role: spelled(name) for role, name in self.roles.items()}
        groups, keep = list(map(spelled, self.groups)), list(map(spelled, self.keep))
        found = Columns(**roles, groups=groups, keep=keep)
        if repeated := {name for name in found.names if found.names.count(name) > 1}:
            raise InputError(f"a column can be named only once, but {listing(repeated)} is not")
        return found


def matching_columns(name: Hashable, names: Sequence[Hashable]) -> list[int]:
    """The positions of `name`, or else of those that differ only in letter case and spacing."""
    exact = [at for at, other in enumerate(names) if other == name]
    return exact or [at for at, other in enumerate(names) if loosely(other) == loosely(name)]


def find_column(name: Hashable, names: Sequence[Hashable], table: str = "the table") -> int:
    found = matching_columns(name, names)
    if len(found) != 1:
        problem = "more than one column" if found else "no column"
        raise InputError(f"{table} has {problem} named {name!r} among {listing(names, 30)}")
    return found[0]


def loosely(name: Hashable) -> str:
    """A column's name without its letter case and spacing."""
    return "".join(str(name).replace("_", " ").split()).casefold()
