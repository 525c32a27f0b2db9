"""ELAN's annotation format, version 3.0."""

from __future__ import annotations

import re
from html import escape
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from diarist.core.errors import FormatError
from diarist.core.timeline import Timeline
from diarist.formats.tiers import Interval, Tier, from_tiers, to_tiers

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
# The date is required. A fixed one gives the same bytes for the same result.
_HEAD = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="diarist" DATE="1970-01-01T00:00:00+00:00" FORMAT="3.0" VERSION="3.0"
    xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
    xsi:noNamespaceSchemaLocation="http://www.mpi.nl/tools/elan/EAFv3.0.xsd">
  <HEADER MEDIA_FILE="" TIME_UNITS="milliseconds">
    <PROPERTY NAME="lastUsedAnnotationId">{count}</PROPERTY>
  </HEADER>
  <TIME_ORDER>"""
_TAIL = """  <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="turns" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>
"""


def _escaped(text: str) -> str:
    return escape(text).replace("\n", "&#10;").replace("\r", "&#13;").replace("\t", "&#9;")


def write(result: Timeline) -> str:
    tiers = to_tiers(result)
    times = [round(time * 1000) for tier in tiers for i in tier.intervals for time in i[:2]]
    order = sorted(range(len(times)), key=times.__getitem__)
    slot_of = {index: slot for slot, index in enumerate(order, 1)}
    lines = [_HEAD.format(count=len(times) // 2)]
    lines += (
        f'    <TIME_SLOT TIME_SLOT_ID="ts{slot_of[i]}" TIME_VALUE="{times[i]}"/>' for i in order
    )
    lines.append("  </TIME_ORDER>")
    count = 0
    for tier in tiers:
        lines.append(f'  <TIER LINGUISTIC_TYPE_REF="turns" TIER_ID="{_escaped(tier.name)}">')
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


def read(text: str, name: str) -> list[Timeline]:
    try:
        document = fromstring(text.lstrip())
    except ParseError as error:
        raise FormatError(f"not well-formed XML: {error}") from error
    except DefusedXmlException as error:
        raise FormatError("it declares XML entities, which are not expanded") from error
    if document.tag != "ANNOTATION_DOCUMENT":
        raise FormatError("not an ELAN annotation document")
    slots = {
        slot.get("TIME_SLOT_ID"): slot.get("TIME_VALUE", "") for slot in document.iter("TIME_SLOT")
    }

    def interval(annotation: Element) -> Interval:
        start, end = (
            slots.get(annotation.get(ref), "") for ref in ("TIME_SLOT_REF1", "TIME_SLOT_REF2")
        )
        if not all(time.isdecimal() and len(time) < 12 for time in (start, end)) or int(
            start
        ) > int(end):
            raise FormatError(
                f"annotation {annotation.get('ANNOTATION_ID')}: it has no usable times"
            )
        return Interval(
            int(start) / 1000, int(end) / 1000, annotation.findtext("ANNOTATION_VALUE", "")
        )

    tiers = (
        Tier(
            tier.get("PARTICIPANT") or tier.get("TIER_ID", ""),
            [interval(annotation) for annotation in tier.iter("ALIGNABLE_ANNOTATION")],
        )
        for tier in document.iter("TIER")
        if not tier.get("PARENT_REF")  # a dependent tier only describes its parent's turns
    )
    return [from_tiers(tiers, name)]
