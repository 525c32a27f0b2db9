"""An option is declared once, as a field of a TypedDict. Everything else is made from that.

mypy and editors read the TypedDict. `public` gives a function the signature, the help and the
checks; the command and the service read `declared`.
"""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Collection, Iterable, Mapping
from difflib import get_close_matches
from functools import cache, wraps
from numbers import Integral, Real
from types import NoneType, SimpleNamespace, UnionType
from typing import (
    Annotated,
    Any,
    Literal,
    NamedTuple,
    TypeVar,
    Union,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

from diarist.core.errors import OptionError
from diarist.core.spans import MAX_SECONDS
from diarist.core.times import parse_time
from diarist.core.units import Seconds

Options = TypeVar("Options", bound=Mapping[str, Any])
Function = TypeVar("Function", bound=Callable[..., Any])

Time = float | str
"""Seconds, or text such as "90", "1:30" and "0:01:30"."""


class Option(NamedTuple):
    default: Any
    help: str
    within: range | None = None
    """For a whole number."""
    type: Any = None
    """Filled in by `declared`."""

    @property
    def is_time(self) -> bool:
        return self.type in (Time, Time | None)


@cache
def declared(kind: type) -> dict[str, Option]:
    hints = get_type_hints(kind, include_extras=True)
    return {
        name: get_args(hint)[1]._replace(type=get_args(hint)[0]) for name, hint in hints.items()
    }


def seconds(time: Time, name: str = "a time") -> Seconds:
    """
    >>> seconds(90), seconds("90"), seconds("1:30"), seconds("0:01:30")
    (90.0, 90.0, 90.0, 90.0)
    """
    try:
        value = parse_time(time) if isinstance(time, str) else float(time)
    except ValueError as error:
        raise OptionError(f"{name}: {error}") from error
    if not 0 <= value <= MAX_SECONDS:
        raise OptionError(f"{name} must be from 0 to {MAX_SECONDS:,} seconds, not {value:g}")
    return value


def picked(kind: type[Options], options: Mapping[str, Any]) -> Options:
    """Those of `options` that `kind` declares."""
    return cast(Options, {name: options[name] for name in declared(kind) if name in options})


def with_defaults(kind: type[Options], *layers: Mapping[str, Any]) -> Options:
    """Every option of `kind`, from the last layer that has it, with times in seconds."""
    given = {name: value for layer in layers for name, value in layer.items()}
    complete = {}
    for name, option in declared(kind).items():
        complete[name] = value = given.get(name, option.default)
        if value is not None and option.is_time:
            complete[name] = seconds(value, name)
        if isinstance(value, list):
            complete[name] = tuple(value)
        if value is not None and (span := option.within) and value not in span:
            raise OptionError(f"{name} must be from {span[0]} to {span[-1]}, not {value}")
    return cast(Options, complete)


def refuse(kind: type, options: Mapping[str, Any], why: str, *, unless: Iterable[str] = ()) -> None:
    """Raise if an option of `kind` is set that could not be obeyed."""
    chosen: Mapping[str, Any] = with_defaults(kind, options)
    allowed = set(unless)
    for name, option in declared(kind).items():
        if name not in allowed and chosen[name] != option.default:
            raise OptionError(f"{name} cannot be set {why}")


def members(annotation: Any) -> tuple[Any, ...]:
    """The alternatives of a union, or the one type."""
    return get_args(annotation) if get_origin(annotation) in (Union, UnionType) else (annotation,)


def _fits(value: Any, annotation: Any) -> bool:
    if len(alternatives := members(annotation)) > 1:
        return any(_fits(value, alternative) for alternative in alternatives)
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        return _fits(value, arguments[0])
    if origin is Literal:
        return isinstance(value, str) and value in arguments
    if origin in (int, float):  # NumPy's numbers are numbers, and True is not
        return not isinstance(value, bool) and isinstance(
            value, Integral if origin is int else Real
        )
    if origin is Any or not isinstance(origin, type):
        return True
    if not isinstance(value, origin):
        return False
    if arguments and issubclass(origin, Iterable) and not issubclass(origin, Mapping):
        items = value if isinstance(value, Collection) else ()  # an iterator is left unread
        return not isinstance(value, str) and all(_fits(item, arguments[0]) for item in items)
    return True


def _in_words(annotation: Any) -> str:
    words = {int: "a whole number", float: "a number", str: "text", bool: "True or False"}
    words |= {NoneType: "None", os.PathLike: "a path", Collection: "a list", Iterable: "a list"}
    found: list[str] = []
    for member in members(annotation):
        origin = get_origin(member) or member
        if origin is Literal:
            found += get_args(member)
        else:
            found.append(words.get(origin) or f"a {origin.__name__}")
    return " or ".join(found)


def expanded(function: Callable[..., Any]) -> tuple[inspect.Signature, Any]:
    """The signature with `**options: Unpack[...]` spelt out, and their declaration."""
    # What can be audio is checked when it is opened, and naming its type would import NumPy.
    written = SimpleNamespace(__annotations__={**function.__annotations__, "return": Any})
    hints = get_type_hints(written, function.__globals__, {"Source": Any}, include_extras=True)
    signature, parameters = inspect.signature(function), []
    kind: Any = object
    for parameter in signature.parameters.values():
        if parameter.kind is parameter.VAR_KEYWORD:
            kind = get_args(hints[parameter.name])[0]
            parameters += [
                inspect.Parameter(
                    name, parameter.KEYWORD_ONLY, default=o.default, annotation=o.type
                )
                for name, o in declared(kind).items()
            ]
        else:
            parameters.append(parameter.replace(annotation=hints.get(parameter.name, Any)))
    return signature.replace(parameters=parameters), kind


def public(function: Function) -> Function:
    """Show every option in `help()`, and refuse a wrong name or type with an `OptionError`."""
    signature, kind = expanded(function)
    parameters, options = signature.parameters, declared(kind)

    @wraps(function)
    def checked(*arguments: Any, **keywords: Any) -> Any:
        for name in keywords.keys() - parameters.keys():
            near = get_close_matches(name, parameters, 1)
            hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(options)}"
            raise OptionError(
                f"{name!r} is not an option here" + f"; {hint}" * bool(near or options)
            )
        for name, value in [*zip(parameters, arguments, strict=False), *keywords.items()]:
            if not _fits(value, annotation := parameters[name].annotation):
                raise OptionError(f"{name} must be {_in_words(annotation)}, not {value!r:.60}")
        with_defaults(kind, keywords)  # for its checks of range
        return function(*arguments, **keywords)

    written = inspect.signature(function).parameters  # these read better than resolved types
    shown = [written.get(name, parameter) for name, parameter in parameters.items()]
    checked.__signature__ = signature.replace(parameters=shown)  # type: ignore[attr-defined]
    if options:
        lines = "".join(f"\n{name}\n    {option.help}" for name, option in options.items())
        checked.__doc__ = f"{inspect.getdoc(function)}\n\nOther Parameters\n{'-' * 16}{lines}"
    return cast(Function, checked)
