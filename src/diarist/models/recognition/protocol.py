"""What the pipeline needs of a speech recogniser."""

from __future__ import annotations

from collections.abc import Collection
from typing import Protocol

from diarist.core.units import Floats, Seconds
from diarist.core.words import Word


class Recogniser(Protocol):
    """Decodes one window of 16 kHz speech at a time. Any number of threads may call it at once."""

    name: str
    identity: str
    """Differs between any two recognisers that could give different words."""
    languages: Collection[str]
    """The codes of the languages that it knows."""
    window_seconds: Seconds
    """The most that it can take at once."""

    def detect_language(self, samples: Floats) -> dict[str, float]:
        """The probability of each language."""

    def recognise(self, samples: Floats, language: str, vocabulary: str = "") -> list[Word]:
        """Words in order, each with its confidence and with times from the first sample."""

    def check_vocabulary(self, vocabulary: str) -> None:
        """Raises `OptionError` if it cannot take all of these names and terms."""
