"""ELAN's annotation format, version 3.0."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from html import escape
from itertools import groupby
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, ParseError, tostring

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from diarist.core.errors import FormatError
from diarist.core.timeline import Timeline
from diarist.formats.tier_roles import Interval, Tier, TierChoice
from diarist.formats.tiers import from_tiers, renamed_tiers, to_tiers

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The date is required. A fixed one gives the same bytes for the same result.
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="diarist" DATE="1970-01-01T00:00:00+00:00" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">{media}
    <PROPERTY NAME="lastUsedAnnotationId">{count}</PROPERTY>
  </HEADER>
  <TIME_ORDER>"""
_TAIL = """  <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="turns" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>
"""
_MIME_TYPES = {".wav": "audio/x-wav", ".mp4": "video/mp4", ".mov": "video/quicktime"}
_MIME_TYPES |= dict.fromkeys((".mpg", ".mpeg"), "video/mpeg")
_MIME_TYPES |= dict.fromkeys((".avi", ".m4v", ".mkv", ".webm", ".wmv"), "video/*")


def _escaped(text: str) -> str:
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


def _media_descriptor(media: Path, folder: Path | None) -> str:
    """ELAN tries the absolute address, and then the one relative to the file's `folder`."""
    media = Path(os.path.abspath(media))
    address = unquote(media.as_uri())  # ELAN escapes nothing in these
    relative = media.name
    if folder and folder.absolute().anchor == media.anchor:
        relative = Path(os.path.relpath(media, folder)).as_posix()
    relative = relative if relative.startswith("../") else f"./{relative}"
    kind = _MIME_TYPES.get(media.suffix.lower(), "audio/*")
    return (
        f'\n    <MEDIA_DESCRIPTOR MEDIA_URL="{_escaped(address)}" MIME_TYPE="{kind}"'
        f' RELATIVE_MEDIA_URL="{_escaped(relative)}"/>'
    )


def write(result: Timeline, folder: Path | None = None) -> str:
    """`folder` is where the file will lie."""
    media = _media_descriptor(result.media, folder) if result.media else ""
    tiers = to_tiers(result)
    times = [round(time * 1000) for tier in tiers for i in tier.intervals for time in i[:2]]
    order = sorted(range(len(times)), key=times.__getitem__)
    slot_of = {index: slot for slot, index in enumerate(order, 1)}
    lines = [_HEAD.format(count=len(times) // 2, media=media)]
    lines += (
        f'    <TIME_SLOT TIME_SLOT_ID="ts{slot_of[i]}" TIME_VALUE="{times[i]}"/>' for i in order
    )
    lines.append("  </TIME_ORDER>")
    count = 0
    for tier in tiers:
        lines.append(f'  <TIER LINGUISTIC_TYPE_REF="turns" TIER_ID="{_escaped(tier.title)}">')
        for interval in tier.intervals:
            lines.append(
                f'    <ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="a{count + 1}"'
                f' TIME_SLOT_REF1="ts{slot_of[2 * count]}"'
                f' TIME_SLOT_REF2="ts{slot_of[2 * count + 1]}">'
                f"<ANNOTATION_VALUE>{_escaped(interval.text)}</ANNOTATION_VALUE>"
                "</ALIGNABLE_ANNOTATION></ANNOTATION>"
            )
            count += 1
        lines.append("  </TIER>")
    return _NOT_XML.sub("\ufffd", "\n".join([*lines, _TAIL]))


def _document(text: str) -> Element:
    try:
        document: Element = fromstring(text.lstrip())
    except ParseError as error:
        raise FormatError(f"not well-formed XML: {error}") from error
    except DefusedXmlException as error:
        raise FormatError("it declares XML entities, which are not expanded") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise FormatError("not an ELAN annotation document")
    return document


def _tiers(document: Element) -> list[Tier]:
    slots = {
        slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in document.iter("TIME_SLOT")
    }
    by_id = {a.get("ANNOTATION_ID"): a for a in document.iterfind("TIER/ANNOTATION/*")}
    coded = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in document.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
    }
    depth = len(document.findall("TIER"))

    def times(annotation: Element) -> list[float | None]:
        for _ in range(depth):  # one that refers to another has its times
            if (parent := by_id.get(annotation.get("ANNOTATION_REF", ""))) is None:
                break
            annotation = parent
        texts = (slots.get(annotation.get(f"TIME_SLOT_REF{n}"), "") for n in (1, 2))
        return [int(text) / 1000 if text.isdecimal() and len(text) < 11 else None for text in texts]

    def turn(annotation: Element) -> Interval:
        start, end = times(annotation)
        if start is None or end is None or start > end:
            raise FormatError(
                f"annotation {annotation.get('ANNOTATION_ID')}: it has no usable times"
            )
        return Interval(start, end, annotation.findtext("ANNOTATION_VALUE", ""))

    def descriptions(annotations: list[Element]) -> list[Interval]:
        """Those that divide a stretch without times of their own are made one."""
        parts, texts, opened = [], [], 0.0
        for annotation in annotations:
            start, end = times(annotation)
            opened = opened if start is None else start
            texts.append(annotation.findtext("ANNOTATION_VALUE", ""))
            if end is not None:
                parts.append(Interval(opened, max(opened, end), " ".join(texts)))
                texts = []
        groups = groupby(parts, lambda part: (part.start, part.end))
        return [Interval(*span, " ".join(part.text for part in own)) for span, own in groups]

    tiers = []
    for tier in document.iter("TIER"):
        annotations, dependent = tier.findall("ANNOTATION/*"), bool(tier.get("PARENT_REF"))
        tiers.append(
            Tier(
                tier.get("TIER_ID", ""),
                descriptions(annotations) if dependent else list(map(turn, annotations)),
                tier.get("PARTICIPANT", "").strip(),
                describes=dependent,
                coded=tier.get("LINGUISTIC_TYPE_REF") in coded,
            )
        )
    return tiers


def _media(document: Element, folder: Path | None) -> Path | None:
    """The first that is linked: by its relative address if the project has been moved."""
    for link in document.iter("MEDIA_DESCRIPTOR"):
        if folder and os.path.isfile(near := folder / link.get("RELATIVE_MEDIA_URL", "")):
            return near
        if (address := link.get("MEDIA_URL", "")).startswith("file:"):
            return Path(re.sub(r"^file:(//)?(/(?=[A-Za-z]:))?", "", address))
    return None


def read(
    text: str, name: str, choice: TierChoice | None = None, folder: Path | None = None
) -> list[Timeline]:
    document = _document(text)
    return [from_tiers(_tiers(document), name, choice).replace(media=_media(document, folder))]


def rename(text: str, new_name: Callable[[str], str]) -> str:
    document = _document(text)
    elements, ids = list(document.iter("TIER")), dict[str, str]()
    taken: set[str] = set()
    for element, tier in zip(elements, renamed_tiers(_tiers(document), new_name), strict=True):
        title = tier.title
        while title in taken:  # two speakers were made one, and an id must be unique
            title += "_"
        if tier.participant or title != tier.title:
            element.set("PARTICIPANT", tier.name)
        taken.add(title)
        ids[element.get("TIER_ID", "")] = title
        annotations = [] if tier.describes else element.findall("ANNOTATION/*")
        for annotation, interval in zip(annotations, tier.intervals, strict=False):
            for value in annotation.iter("ANNOTATION_VALUE"):
                value.text = interval.text
    for element in elements:
        for key in element.attrib.keys() & {"TIER_ID", "PARENT_REF"}:
            element.set(key, ids.get(element.attrib[key], element.attrib[key]))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'
