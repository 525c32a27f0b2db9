"""A transcript as a Word document, with styles that restyle every name or time at once."""

from __future__ import annotations

import io
import unicodedata
import zipfile
from collections.abc import Callable
from pathlib import Path

from diarist.core.errors import FormatError, require_extra
from diarist.core.timed_text import TimedText
from diarist.formats.transcripts.prose import (
    PAGE_PARAGRAPH_LETTERS,
    heading,
    paragraphs,
    renamed_summary,
)


def check_available() -> None:
    require_extra("docx", "transcribe")


def write(transcript: TimedText) -> bytes:
    check_available()
    from docx import Document
    from docx.enum.style import WD_STYLE_TYPE
    from docx.oxml import OxmlElement
    from docx.shared import Pt, RGBColor

    document = Document()
    title, summary = heading(transcript)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    speaker = document.styles.add_style("Speaker", WD_STYLE_TYPE.PARAGRAPH)
    speaker.base_style, speaker.font.bold = document.styles["Normal"], True
    speaker.paragraph_format.keep_with_next, speaker.paragraph_format.space_after = True, Pt(0)
    time = document.styles.add_style("Time", WD_STYLE_TYPE.CHARACTER)
    time.font.color.rgb, time.font.size = RGBColor(0x59, 0x59, 0x59), Pt(9)
    time.font.bold = True  # in a character style this switches the paragraph's bold off
    document.add_heading(title, 0)
    document.add_paragraph(summary)
    # Appending searches the whole body each time, and setting a style by name all the styles.
    end = document.add_paragraph()
    for paragraph in paragraphs(transcript, PAGE_PARAGRAPH_LETTERS):
        label = end.insert_paragraph_before(paragraph.speaker and f"{paragraph.speaker}  ")
        label._p.style = speaker.style_id
        label.add_run(paragraph.time)._r.style = time.style_id
        text = end.insert_paragraph_before(paragraph.text)
        if _runs_right_to_left(paragraph.text):
            text._p.get_or_add_pPr().append(OxmlElement("w:bidi"))
            text.runs[0].font.rtl = True
    document.element.body.remove(end._p)
    document.save(buffer := io.BytesIO())
    return _without_dates(buffer)


def rename(path: Path, new_name: Callable[[str], str]) -> bytes:
    """In the paragraphs of the style Speaker, and in the summary above the first of them."""
    check_available()
    from docx import Document
    from docx.opc.exceptions import OpcError

    try:
        document = Document(str(path))
    except (OpcError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise FormatError(f"{path}: is missing, or is not a Word document") from error
    names: dict[str, str] = {}
    every = document.paragraphs
    for paragraph in (p for p in every if p._p.style == "Speaker"):
        runs = [run for run in paragraph.runs if run._r.style != "Time"]
        if old := "".join(run.text for run in runs).strip():
            for run in runs:  # Word cuts text into runs wherever it was edited
                run.text = ""
            runs[0].text = f"{names.setdefault(old, new_name(old))}  "
    for paragraph in every[1:2]:
        if (summary := renamed_summary(paragraph.text, names)) != paragraph.text:
            paragraph.text = summary
    document.save(buffer := io.BytesIO())
    return _without_dates(buffer)


def _runs_right_to_left(text: str) -> bool:
    directions = (d for d in map(unicodedata.bidirectional, text) if d in ("L", "R", "AL"))
    return next(directions, "L") != "L"


def _without_dates(archive: io.BytesIO) -> bytes:
    """So that the same transcript gives the same bytes."""
    with zipfile.ZipFile(archive) as dated, zipfile.ZipFile(buffer := io.BytesIO(), "w") as plain:
        for name in dated.namelist():
            plain.writestr(zipfile.ZipInfo(name), dated.read(name), zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
