"""Running a command, and ending it well: one line for an error, and at once for Ctrl-C."""

import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any

import click

from patterns_jit import __version__
from patterns_jit.cli.commands import COMMANDS
from patterns_jit.data.escaping import printable
from patterns_jit.errors import InputError, TooManyResults

_INTERRUPTED = 130
# Quoted text is the user's own, and stays as it is.
_KEYWORD = re.compile(
    r"""(?<!\w)(?:'[^']*'|"[^"]*")|(?<![^\s(])([a-z]+(?:_[a-z]+)*)(=|\b(?![./]\w))"""
)
_POSITIVE = re.compile(r"(?:\w+\.)?positive\(\)")


class _Program(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda text, *_, **__: _say(f"Warning: {text}")
                result = super().invoke(ctx)
            sys.stdout.flush()
        except KeyboardInterrupt:
            os._exit(_INTERRUPTED)  # drafts are removed by now; a thread may still be compiling
        except BrokenPipeError:  # the reader has seen enough
            os._exit(0)
        except (InputError, TooManyResults) as error:
            _say(f"Error: {self._with_options(str(error), ctx)}")
        except OSError as error:
            _say(
                f"Error: {error.filename}: {error.strerror}"
                if error.filename
                else f"Error: {error}"
            )
        except MemoryError:
            _say("Error: out of memory")
        else:
            return result
        ctx.exit(1)

    def _with_options(self, message: str, ctx: click.Context) -> str:
        """A message of the library, with its keywords spelled as this command's options."""
        command = self.commands[ctx.invoked_subcommand or ""]
        options = {name for parameter in command.params for name in parameter.opts}

        def spelled(match: re.Match[str]) -> str:
            option = f"--{match[1]}".replace("_", "-")
            if option not in options or not (match[2] or "_" in match[1]):
                return match[0]
            has_value = match[2] and message[match.end() : match.end() + 1] not in " ,;"
            return f"{option} " if has_value else option

        return _POSITIVE.sub("--positive", _KEYWORD.sub(spelled, message))


def _say(line: str) -> None:
    click.echo(printable(line), err=True)


@click.group(
    cls=_Program, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"]}
)
@click.version_option(__version__, prog_name="patterns-jit")
def program() -> None:
    """Summarise, sample and hide itemsets in large, dense data.

    Start with `patterns-jit demo`, or with `patterns-jit info FILE` on your own data.
    """


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line, and exit."""
    program(arguments, prog_name="patterns-jit")
