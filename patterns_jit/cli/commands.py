"""The commands. The library loads only once one runs, so that help is quick."""

from typing import Any

import click

import patterns_jit as pj
from patterns_jit.cli import options
from patterns_jit.cli.job import Job
from patterns_jit.errors import InputError

_BY_COUNT = {"min_support", "min_count"}
_BY_UTILITY = {"min_share", "min_utility", "levels", "same_depth"}
_NOT_FOR = {
    "frequent": _BY_UTILITY,
    "closed": _BY_UTILITY,
    "maximal": _BY_UTILITY | {"top_k"},
    "high-utility": _BY_COUNT,
}

_data = click.argument("data", type=options.FILE)


@click.command()
def demo() -> None:
    """Run all three tasks on generated data."""
    from patterns_jit.cli.demo import story

    for line in story():
        click.echo(line)


@click.command()
@_data
@options.reading
def info(data: str, **given: Any) -> None:
    """Describe DATA: its size, density, levels and anything odd."""
    click.echo(repr(Job(given, data).read(data)))


@click.command()
@_data
@click.option(
    "--kind",
    type=click.Choice(list(_NOT_FOR)),
    metavar="KIND",
    help=f"{', '.join(_NOT_FOR)}.  [default: frequent, or high-utility by such a threshold]",
)
@options.count_threshold
@options.utility_threshold
@click.option("--top-k", type=int, help="The best so many, in place of a threshold.")
@options.limits
@click.option("--levels", type=options.levels, help="The levels to mine by utility, as `1,2`.")
@click.option("--same-depth", is_flag=True, default=None, help="Only members of equal depth.")
@options.writing_itemsets
@options.reading
@options.running
def mine(data: str, kind: str | None, **given: Any) -> None:
    """Find frequent, closed, maximal or high-utility itemsets."""
    job = Job(given, data)
    kind = kind or ("high-utility" if job.task.keys() & _BY_UTILITY else "frequent")
    if misplaced := sorted(job.task.keys() & _NOT_FOR[kind]):
        raise InputError(f"--{misplaced[0].replace('_', '-')} does not apply to {kind} itemsets")
    miner, database = kind.replace("-", "_"), job.read(data)
    # A result that may yet be refused is not begun.
    if kind == "maximal" or job.task.keys() & {"top_k", "max_results"}:
        job.write_itemsets([getattr(pj, miner)(database, **job.task)])
    else:
        job.write_itemsets(getattr(pj, f"iter_{miner}")(database, **job.task))


@click.command()
@_data
@options.count_threshold
@click.option("--delta", type=float, help="The tolerance, from 0 to 1.  [default: 0.05]")
@click.option("--method", metavar="NAME", help="exact, cfi2tcfi or minetcfi.  [default: exact]")
@options.limits
@options.writing_itemsets
@options.reading
@options.running
def summarize(data: str, **given: Any) -> None:
    """Summarise the frequent itemsets by the tolerance-closed ones.

    Saved as Parquet, the summary opens whole with pj.load, and answers queries without the data.
    """
    job = Job(given, data)
    job.write_itemsets([pj.summarize(job.read(data), **job.task)])


@click.command()
@_data
@click.option("-n", "--n", type=int, required=True, help="The number of draws.")
@click.option(
    "--max-length", metavar="INTEGER|none", required=True, help="The most items in a draw."
)
@options.min_length
@options.containing
@click.option(
    "--measure",
    metavar="NAME",
    help="average_utility, utility, frequency or area.  [default: average_utility]",
)
@click.option("--level", type=int, help="Draw the groups of this level of the taxonomy.")
@click.option("--seed", type=int, help="The same seed gives the same draws.")
@options.writing_itemsets
@options.reading
@options.running
def sample(data: str, n: int, max_length: str, **given: Any) -> None:
    """Draw itemsets in proportion to their average utility."""
    if not max_length.isdecimal() and max_length.lower() != "none":
        raise InputError(f"max_length must be a whole number or none, not {max_length!r}")
    job, most = Job(given, data), int(max_length) if max_length.isdecimal() else None
    job.write_itemsets([pj.sample(job.read(data), n, max_length=most, **job.task)])


@click.command()
@_data
@options.secrets
@click.option(
    "--method",
    metavar="NAME",
    help="least-damage, mlhprotector or fmlhprotector.  [default: least-damage]",
)
@click.option("--margin", type=float, help="Hide this fraction below the threshold.  [default: 0]")
@click.option(
    "--keep-items/--no-keep-items",
    default=None,
    help="Whether every cell must stay.  [default: only for fmlhprotector]",
)
@options.writing_data
@click.option(
    "--keep", metavar="COLUMN", multiple=True, help="Another column to write back; repeatable."
)
@options.reading
@options.running
def hide(data: str, **given: Any) -> None:
    """Lower quantities until sensitive itemsets cannot be mined."""
    job = Job(given, data)
    database = job.read(data)
    hidden = pj.hide(database, job.sensitive(database), **job.task)
    click.echo(repr(hidden), err=True)
    job.write_database(hidden.database)


@click.command()
@click.argument("original", type=options.FILE)
@click.argument("sanitized", type=options.FILE)
@options.secrets
@options.reading
@options.running
def audit(original: str, sanitized: str, **given: Any) -> None:
    """Measure what SANITIZED hides of ORIGINAL, and at what cost."""
    job = Job(given, original, sanitized)
    before, after = job.read(original), job.read_sanitized(sanitized)
    click.echo(repr(pj.audit(before, after, job.sensitive(before), **job.task)))


COMMANDS = [demo, info, mine, summarize, sample, hide, audit]
