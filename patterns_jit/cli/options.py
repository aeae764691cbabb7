"""The options that commands share. They mirror the library's keywords."""

from collections.abc import Callable
from typing import Any

import click

from patterns_jit.formats.files import FORMATS, READ_FORMATS, RESULT_FORMATS

Decorator = Callable[[Any], Any]

FILE = click.Path(exists=True, dir_okay=False)


def together(*decorators: Decorator) -> Decorator:
    def decorate(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def amount(text: str) -> int | float:
    """An integer keeps all its digits."""
    return int(text) if text.isdecimal() else float(text)


def levels(text: str) -> list[int]:
    return [int(level) for level in text.split(",")]


def _column(role: str, meaning: str) -> Decorator:
    return click.option(f"--{role}", metavar="COLUMN", help=f"A table's column of {meaning}.")


reading = together(
    click.option(
        "--format",
        type=click.Choice(READ_FORMATS),
        metavar="FORMAT",
        help=f"The data's format, where it is not clear: {', '.join(READ_FORMATS)}.",
    ),
    click.option("--profits", type=FILE, help="A file of `item, profit` lines."),
    click.option(
        "--taxonomy",
        metavar="FILE|COLUMNS",
        help="A file of `child, parent` lines, or a table's columns of groups as `narrow,broad`.",
    ),
    _column("transaction", "transaction ids"),
    _column("item", "labels"),
    _column("quantity", "quantities"),
    _column("profit", "unit values"),
    _column("utility", "line totals"),
    click.option("--separator", metavar="CHAR", help="The separator of a CSV file, if in doubt."),
    click.option("--decimal", metavar="CHAR", help="The decimal mark of CSV files.  [default: .]"),
    click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: utf-8]"),
    click.option("--skip-lines", type=int, help="The lines of a heading above CSV baskets."),
    click.option("--positive", is_flag=True, default=None, help="Leave out negative cells."),
)

running = together(
    click.option("--threads", type=int, help="The number of threads.  [default: all cores]"),
    click.option(
        "--progress/--no-progress",
        default=None,
        help="Show progress on standard error.  [default: for long work in a terminal]",
    ),
)

count_threshold = together(
    click.option("--min-support", type=float, help="The least fraction of the transactions."),
    click.option("--min-count", type=int, help="The least number of transactions."),
)

utility_threshold = together(
    click.option("--min-share", type=float, help="The least fraction of the total utility."),
    click.option("--min-utility", type=amount, help="The least utility."),
)

min_length = click.option("--min-length", type=int, help="The fewest items in an itemset.")
containing = click.option(
    "--containing", metavar="LABEL", multiple=True, help="An item that all must hold; repeatable."
)
limits = together(
    min_length,
    click.option("--max-length", type=int, help="The most items in an itemset."),
    containing,
    click.option("--max-results", type=int, help="Fail if there are more itemsets than this."),
)

secrets = together(
    click.option(
        "--sensitive",
        type=FILE,
        help="A file of sensitive itemsets: one that `mine` wrote, or one itemset on each line.",
    ),
    click.option(
        "--itemset", metavar="LABELS", multiple=True, help="One, as `tea, milk`; repeatable."
    ),
    utility_threshold,
    click.option(
        "--supersets/--no-supersets",
        default=None,
        help="Whether itemsets that contain a sensitive one are sensitive too.  [default: yes]",
    ),
)


def _writing(formats: tuple[str, ...], default: str) -> Decorator:
    return together(
        click.option(
            "-o",
            "--output",
            type=click.Path(dir_okay=False, readable=False),
            help="The file to write.  [default: standard output]",
        ),
        click.option(
            "--output-format",
            type=click.Choice(formats),
            metavar="FORMAT",
            help=f"{', '.join(formats)}.  [default: by the file's name, or else {default}]",
        ),
    )


writing_itemsets = _writing(RESULT_FORMATS, "csv")
writing_data = _writing(FORMATS, "as it was read")
