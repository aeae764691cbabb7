"""Reading a text in blocks of whole lines, on all cores, so that little of it is held at a time."""

import threading
from collections.abc import Callable, Iterator
from itertools import chain, count, islice
from typing import IO, TypeVar

from patterns_jit.engine.runner import Runner
from patterns_jit.errors import InputError
from patterns_jit.formats.files import TextFile

Text = TypeVar("Text")
Parsed = TypeVar("Parsed")

MAX_LINE_CHARACTERS = 2**26

_FEW_BLOCKS = 2


def whole_lines(text: IO[str], size: int, source: TextFile) -> Iterator[bytes]:
    """UTF-8 blocks of `size` characters and the rest of their line. Each ends in a line feed."""
    while block := text.read(size):
        if len(rest := text.readline(MAX_LINE_CHARACTERS + 1)) > MAX_LINE_CHARACTERS:
            raise InputError(
                f"{source} has a line longer than the limit of {MAX_LINE_CHARACTERS:,} characters"
            )
        ended = (rest or block).endswith("\n")
        yield "".join([block, rest, "" if ended else "\n"]).encode()


def parsed(
    texts: Iterator[Text], parser: Callable[[], Callable[[Text], Parsed]]
) -> Iterator[Parsed]:
    """Each text in order, by a parser that each thread makes. The earliest fault is raised."""
    head = list(islice(texts, _FEW_BLOCKS + 1))
    untaken, positions, turn = chain(head, texts), count(), threading.Lock()
    done: dict[int, Parsed | InputError] = {}
    failed = threading.Event()

    def work(_: int) -> Iterator[None]:
        parse = parser()
        while not failed.is_set():
            try:
                with turn:  # one thread unpacks and decodes while the others parse
                    position = next(positions)
                    if (text := next(untaken, None)) is None:
                        return
                done[position] = parse(text)
            except InputError as error:
                done[position] = error
                failed.set()
            yield None

    if len(head) > _FEW_BLOCKS:
        runner = Runner(progress=False)
        list(runner.run(lambda: work, range(runner.cores), label="reading"))
    else:  # starting a thread would take as long as the work
        list(work(0))
    for position in sorted(done):
        if isinstance(result := done.pop(position), InputError):
            raise result
        yield result
