"""An MkDocs hook that fills the API reference from the signatures and docstrings."""

import inspect
import re
from functools import cached_property

import diarist

# Those of a task that only the batch engine calls.
ENGINES_OWN = {
    "arguments",
    "dependencies",
    "dumps",
    "inputs",
    "sequence",
    "work",
    "diarized",
    "needs_voices",
}


def _signature(name, function):
    parameters = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    lines = [re.sub(r"\b(\w+\.)+(?=[A-Z])", "", str(p)) for p in parameters]
    keywords = [i for i, p in enumerate(parameters) if p.kind is p.KEYWORD_ONLY]
    if keywords:
        lines.insert(keywords[0], "*")
    return f"{name}(" + "".join(f"\n    {line}," for line in lines) + "\n" * bool(lines) + ")"


def _entry(name, function):
    return f"```text\n{_signature(name, function)}\n\n{inspect.getdoc(function) or ''}\n```\n\n"


def _members(kind):
    for name, member in inspect.getmembers_static(kind):
        hidden = name.startswith(("_", "check_")) and name != "__call__"
        if hidden or name in ENGINES_OWN:
            continue
        if isinstance(member, property | cached_property):
            yield f"### `{name}`\n\n{member.__doc__ or ''}\n\n"
        elif inspect.isfunction(member) or isinstance(member, classmethod):
            yield f"### `{name}`\n\n{_entry(name, getattr(kind, name))}"


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri != "reference.md":
        return markdown
    for name in sorted(diarist.__all__, key=str.lower):
        found = getattr(diarist, name)
        markdown += f"\n## `{name}`\n\n"
        if not inspect.isclass(found):
            markdown += _entry(name, found)
            continue
        markdown += f"{inspect.getdoc(found)}\n\n"
        if inspect.isfunction(found.__init__):
            markdown += _entry(name, found.__init__)
        markdown += "".join(_members(found))
    return markdown
