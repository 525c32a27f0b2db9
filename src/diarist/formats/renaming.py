"""Change the speakers' names in a file, and nothing else in it.

Reading a result and writing it again would lose what we do not model, such as a subtitle's styling.
"""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from diarist.core.errors import OptionError
from diarist.core.timeline import Timeline
from diarist.formats import audacity, conversion, elan, rttm, table, textgrid
from diarist.formats.fields import naming, printable, read_text_or, spliced
from diarist.formats.json_fields import dump_document, parse_json
from diarist.formats.transcripts import prose, subtitles, whisper_cpp, word_document

NewName = Callable[[str], str]

_LINE = re.compile(r"[^\r\n]+")
_AUDACITY_LABEL = re.compile(r'\s*"?\d\S*\s+"?\d\S*\s+"?(.*?)"?\s*$')
_NAME_KEYS = {"speaker", "match", "diarizationSpeaker"}
_KEYED_BY_NAME = {"match_scores", "embeddings", "speaker_embeddings", "confidence"}


class Renaming:
    """Gives each name its new one, all at once so that two can swap, and notes whom it met."""

    def __init__(self, names: Mapping[str, str]) -> None:
        for new in names.values():
            if not new.strip() or printable(new) != new:
                raise OptionError(f"a name must be one line of text, not {new!r}")
        self._given = {old: new.strip() for old, new in names.items()}
        self._spellings = {rttm.as_field(old): old for old in names}
        self._met: dict[str, str | None] = {}

    def __call__(self, name: str) -> str:
        if name not in self._met:
            spelt = self._spellings.get(rttm.as_field(name))
            self._met[name] = name if name in self._given else spelt
        return name if (old := self._met[name]) is None else self._given[old]

    def check_all_met(self, path: Path) -> None:
        if unmet := [old for old in self._given if old not in self._met.values()]:
            there = ", ".join(list(self._met)[:30]) or "none"
            raise OptionError(f"{path}: has no speaker {unmet[0]!r}; it has {there}")


def _in_json(value: Any, new_name: NewName, key: str = "") -> Any:
    if isinstance(value, dict):
        keys = new_name if key in _KEYED_BY_NAME else str
        return {keys(name): _in_json(item, new_name, name) for name, item in value.items()}
    if isinstance(value, list):
        if key == "speakers" and all(isinstance(item, str) for item in value):
            return list(dict.fromkeys(map(new_name, value)))
        return [_in_json(item, new_name) for item in value]
    if key in _NAME_KEYS and type(value) in (str, int) and new_name(str(value)) != str(value):
        return new_name(str(value))
    return value


def _json(text: str, new_name: NewName, results: list[Timeline]) -> str:
    document = _in_json(parse_json(text), new_name)
    if not isinstance(document, dict):
        return json.dumps(document, indent=2, ensure_ascii=False) + "\n"
    (result,) = results
    if len(document.get("embeddings") or ()) < len(result.embeddings):  # two were made one
        merged = result.rename({name: new_name(name) for name in result.speakers})
        document["embeddings"] = merged.embeddings.as_lists()
    return dump_document(document)


def _in_lines(text: str, edit: Callable[[str], str]) -> str:
    return _LINE.sub(lambda line: edit(line[0]), text)


def _field(line: str, index: int, count: int, new_name: NewName) -> str:
    """A name of `count` words, among fields that spaces separate."""
    fields = list(re.finditer(r"\S+", line))[index : index + count]
    if len(fields) < count or line.lstrip().startswith((";", "#")):
        return line
    if (new := new_name(old := " ".join(field[0] for field in fields))) == old:
        return line
    return spliced(line, [(fields[0].start(), fields[-1].end(), rttm.as_field(new))])


def _rttm(text: str, new_name: NewName, results: list[Timeline]) -> str:
    names = {name for result in results for name in result.speakers}

    def edit(line: str) -> str:
        first = rttm.name_index(fields := line.split())
        counts = range(len(fields) - first, 0, -1)
        count = next((n for n in counts if " ".join(fields[first : first + n]) in names), 0)
        return _field(line, first, count, new_name) if count else line

    return _in_lines(text, edit)


def _table(text: str, new_name: NewName) -> str:
    found = table.Table(text, "speaker")
    lines = io.StringIO(text, newline="").readlines()
    first = found.header_line
    reader = csv.reader(lines[first:], delimiter=found.delimiter, skipinitialspace=True)
    column, header_line, output = found.columns["speaker"], first, lines[:first]
    for row in reader:
        own, first = "".join(lines[first : (stop := header_line + reader.line_num)]), stop
        old = table.as_typed(row[column]) if len(row) > column and row != found.header else ""
        if old and (new := new_name(old)) != old:
            row[column], ending = table.as_cell(new), own[len(own.rstrip("\r\n")) :]
            csv.writer(buffer := io.StringIO(), delimiter=found.delimiter).writerow(row)
            own = buffer.getvalue().removesuffix("\r\n") + ending
        output.append(own)
    return "".join(output)


def _labels(text: str, new_name: NewName) -> str:
    def edit(line: str) -> str:
        if not (match := _AUDACITY_LABEL.match(line)) or not match[1]:
            return line
        return spliced(line, [(*match.span(1), new_name(match[1]))])

    audacity.read(text, "")  # to say what is wrong with it
    return _in_lines(text, edit)


def _text(path: Path, text: str, new_name: NewName) -> str:
    match suffix := path.suffix.lower():
        case ".textgrid":
            return textgrid.rename(text, new_name)
        case ".eaf":
            return elan.rename(text, new_name)
        case ".srt" | ".vtt":
            return subtitles.rename(text, new_name, vtt=suffix == ".vtt")
        case ".csv" | ".tsv":
            return _table(text, new_name)
        case ".txt" if not text.lstrip().startswith("["):
            return _labels(text, new_name)
        case _:
            return prose.rename(text, new_name, suffix)


def renamed_file(path: Path, names: Mapping[str, str]) -> bytes:
    """In the file's own format and encoding, except that what was not Unicode becomes UTF-8."""
    new_name, suffix = Renaming(names), path.suffix.lower()
    if suffix == ".docx":
        content = word_document.rename(path, new_name)
        new_name.check_all_met(path)
        return content
    edited_whole = (".textgrid", ".eaf", ".srt", ".vtt", ".csv", ".tsv", ".txt", ".md", ".html")
    results = [] if suffix in edited_whole else conversion.read_file(path)
    decoders = {".textgrid": textgrid.decode, ".json": whisper_cpp.decode}
    text = read_text_or(path, decoders.get(suffix, lambda _: None))
    with naming(path):
        if suffix in edited_whole:
            text = _text(path, text, new_name)
        elif suffix == ".json":
            text = _json(text, new_name, results)
        elif suffix == ".rttm":
            text = _rttm(text, new_name, results)
        else:
            index = 2 if suffix == ".stm" else 1  # in a CTM, a channel stands for a speaker
            text = _in_lines(text, lambda line: _field(line, index, 1, new_name))
    new_name.check_all_met(path)
    with path.open("rb") as file:
        encoding = "utf-8" if suffix == ".eaf" else json.detect_encoding(file.read(4))
    if suffix == ".csv" and encoding == "utf-8" and not text.isascii():
        encoding = "utf-8-sig"  # without the mark, Excel garbles accents
    return text.encode(encoding, errors="backslashreplace")
