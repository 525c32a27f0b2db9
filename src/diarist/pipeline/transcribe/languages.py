"""Which language each utterance is in."""

from __future__ import annotations

from diarist.core.units import FRAME_RATE_HZ
from diarist.models.recognition import Recogniser
from diarist.pipeline.transcribe.speech import Side
from diarist.pipeline.transcribe.windows import pack


def detect_languages(sides: list[Side], recogniser: Recogniser) -> list[list[str]]:
    """For each side, the language of each of its utterances."""
    side = max(sides, key=lambda side: len(side.utterances))
    chances = recogniser.detect_language(pack(side, side.utterances, 15 * FRAME_RATE_HZ)[0].read())
    return [[max(chances, key=chances.__getitem__)] * len(side.utterances) for side in sides]
