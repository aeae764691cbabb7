"""Write reference.md from the docstrings of the public names: python docs/make_reference.py."""

import inspect
import re
import textwrap
from functools import cached_property
from pathlib import Path

import patterns_jit as pj

PAGE = Path(__file__).with_name("reference.md")
INTRODUCTION = """# Reference

Every public name, as `pj.name` after `import patterns_jit as pj`. The examples run as tests.
`python docs/make_reference.py` writes this page from the docstrings."""

_SECTION = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
_FIELD = re.compile(r"^(\S.*)((?:\n(?: +.*)?$)*)", re.MULTILINE)


def page():
    names = sorted(pj.__all__, key=str.lower)
    entries = [(name, getattr(pj, name)) for name in names]
    for module in "datasets", "plot":
        home = getattr(pj, module)
        entries += [(f"{module}.{name}", getattr(home, name)) for name in home.__all__]
    parts = [INTRODUCTION]
    for name, value in entries:
        parts += entry("##", name, value)
        for member in members(value):
            parts += entry("###", f"{name}.{member}", getattr(value, member))
    return "\n\n".join(parts) + "\n"


def members(value):
    """A class's own documented methods and properties, but for those marked as private."""
    for name in vars(value) if inspect.isclass(value) else ():
        member = getattr(value, name)
        defined = callable(member) or isinstance(member, property | cached_property)
        text = inspect.getdoc(member)
        if defined and text and not name.startswith("_") and ":meta private:" not in text:
            yield name


def entry(marks, name, value):
    text, *sections = _SECTION.split(inspect.getdoc(value))
    parts = [f"{marks} {name}"]
    # Users only call the classes that document their parameters.
    if inspect.isfunction(value) or inspect.ismethod(value) or "Parameters" in sections:
        parts.append(code(call(name.rpartition(".")[2], value), "python"))
    parts.append(prose(text))
    for title, body in zip(sections[::2], sections[1::2], strict=True):
        if title == "Examples":
            parts.append(code(body.strip(), "pycon"))
        elif title == "Notes":
            parts.append(prose(body))
        else:
            fields = "\n".join(field(*found) for found in _FIELD.findall(body))
            parts.append(f"{title}:\n\n{fields}")
    return parts


def call(name, function):
    """The signature without annotations, and without defaults that only mark an absence."""
    parameters = [
        p.replace(annotation=p.empty, default=p.empty if type(p.default) is object else p.default)
        for p in inspect.signature(function).parameters.values()
        if p.name != "self"
    ]
    return textwrap.fill(f"{name}{inspect.Signature(parameters)}", 100, subsequent_indent="    ")


def field(head, description):
    names, _, kind = head.partition(" : ")
    line = f"- `{names}`" + (f" ({kind})" if kind else "")
    return prose(f"{line}: {' '.join(description.split())}" if description.strip() else line)


def prose(text):
    return text.strip().replace("``", "`")


def code(text, language):
    return f"```{language}\n{text}\n```"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
