"""Have one window recognised, and mend what the recogniser invented or passed over."""

from __future__ import annotations

from diarist.core.words import Word
from diarist.models.recognition import Recogniser
from diarist.pipeline.transcribe.windows import Window
from diarist.pipeline.transcribe.words import place_words


def hear(window: Window, recogniser: Recogniser, language: str, vocabulary: str) -> list[Word]:
    return place_words(recogniser.recognise(window.read(), language, vocabulary), window)
