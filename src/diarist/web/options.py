"""The service's spelling of the options that Python declares: a query's or a form's fields."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any, Literal, Self, get_args, get_origin

from pydantic import BaseModel, Field, create_model

from diarist import formats
from diarist.core.declarations import Option, declared, members, with_defaults
from diarist.core.options import LanguageOptions, RecordingOptions, SpeechOptions, check_together
from diarist.formats import transcripts
from diarist.web.errors import Refusal

if TYPE_CHECKING:
    TurnFormat = str
    AnyFormat = str
else:
    TurnFormat = Literal[*formats.WRITABLE]
    AnyFormat = Literal[*formats.WRITABLE, *transcripts.SUFFIXES]


class Fields(BaseModel, extra="forbid", validate_default=True):
    @classmethod
    def parse(cls, pairs: Iterable[tuple[str, str]]) -> Self:
        """A list repeats its name, with or without `[]`. An empty field is one left unset."""
        values: dict[str, Any] = {}
        for key, text in pairs:
            field = cls.model_fields.get(name := key.removesuffix("[]"))
            if field and (item := _item_type(field.annotation)):
                parts = [text] if item is str else text.split(",")
                values.setdefault(name, []).extend(filter(None, map(str.strip, parts)))
            elif (text or not field) and values.setdefault(name, text) != text:
                raise Refusal(422, f"{name!r:.60} is given twice, with different values", name)
        for name, value in values.items():  # text is the option's own to split, as from Python
            is_single = isinstance(value, list) and len(value) == 1
            if is_single and str in members(cls.model_fields[name].annotation):
                values[name] = value[0]
        return cls.model_validate(values)

    def settings(self) -> SpeechOptions:
        """Complete, and checked against each other."""
        options = with_defaults(SpeechOptions, self._given())
        check_together(options)
        return options

    def _given(self) -> dict[str, Any]:
        return self.model_dump()


def _item_type(annotation: Any) -> Any:
    lists = (kind for kind in members(annotation) if get_origin(kind) in (Collection, list))
    return next((get_args(kind)[0] for kind in lists), None)


def _as_field(option: Option) -> tuple[Any, Any]:
    kind, default, span = option.type, option.default, option.within
    if item := _item_type(kind):
        kinds = (list[item] if get_origin(k) is Collection else k for k in members(kind))  # type: ignore[valid-type]
        kind = reduce(or_, kinds)
        default = None if default is None else list(default)
    least, most = (span[0], span[-1]) if span else (None, None)
    return kind, Field(default, description=option.help, ge=least, le=most)


def fields_of(kind: type, without: Collection[str] = ()) -> type[Fields]:
    fields: dict[str, Any] = {
        name: _as_field(option) for name, option in declared(kind).items() if name not in without
    }
    return create_model(kind.__name__, __base__=Fields, **fields)


if TYPE_CHECKING:

    class RecordingFields(Fields): ...

    class LanguageFields(Fields): ...

else:
    RecordingFields, LanguageFields = fields_of(RecordingOptions), fields_of(LanguageOptions)


class UploadOptions(RecordingFields):
    name: str = Field("", max_length=200, description="The recording's name in the result.")


class RequestOptions(UploadOptions):
    format: TurnFormat = "json"


class JobOptions(UploadOptions, LanguageFields):
    transcribe: bool = Field(False, description="Also write down the words.")
    review: bool = Field(False, description="Also make the review page, which holds the audio.")


def upload_schema(kind: type[Fields], *, form_only: bool = False) -> dict[str, Any]:
    """The OpenAPI description of an operation that takes a recording and these options."""
    binary = {"type": "string", "format": "binary"}
    fields = kind.model_json_schema()["properties"]
    form = {"type": "object", "required": ["file"], "properties": {"file": binary, **fields}}
    content = {"multipart/form-data": {"schema": form}}
    if form_only:
        return {"requestBody": {"required": True, "content": content}}
    content["application/octet-stream"] = {"schema": dict(binary)}
    return {
        "parameters": [{"name": name, "in": "query", "schema": s} for name, s in fields.items()],
        "requestBody": {"required": True, "content": content},
    }
