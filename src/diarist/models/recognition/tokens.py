"""Whisper's byte-pair tokens, from the vocabulary that every CTranslate2 folder has.

Many folders have no tokenizer.json. None is needed, since a token's id is also its merge rank.
"""

from __future__ import annotations

import json
import re
from itertools import pairwise
from pathlib import Path

_PIECE = re.compile(r"'(?:[stmd]|re|ve|ll)| ?[^\W\d_]+| ?\d+| ?(?:[^\s\w]|_)+|\s")
# The vocabulary spells a visible Latin-1 byte as itself, and the others as U+0100 onwards.
_HIDDEN_BYTES = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
_TO_LATIN1 = dict(enumerate(_HIDDEN_BYTES, 0x100))
_FROM_LATIN1 = {byte: letter for letter, byte in _TO_LATIN1.items()}


class Tokens:
    def __init__(self, folder: Path) -> None:
        if (path := folder / "vocabulary.json").exists():
            self._spellings: list[str] = json.loads(path.read_bytes())
        else:
            self._spellings = path.with_suffix(".txt").read_text("utf-8").split("\n")
        self.ids = {spelling: index for index, spelling in enumerate(self._spellings)}

    def special(self, name: str) -> int:
        return self.ids[f"<|{name}|>"]

    def bytes_of(self, token: int) -> bytes:
        return self._spellings[token].translate(_TO_LATIN1).encode("latin-1")

    def encode(self, text: str) -> list[int]:
        """Text never becomes a special token, whatever it spells."""
        return [token for piece in _PIECE.findall(text) for token in self._merged(piece)]

    def _merged(self, piece: str) -> list[int]:
        parts = list(piece.encode(errors="replace").decode("latin-1").translate(_FROM_LATIN1))
        while pairs := [
            (self.ids[a + b], i) for i, (a, b) in enumerate(pairwise(parts)) if a + b in self.ids
        ]:
            _, at = min(pairs)
            parts[at : at + 2] = [parts[at] + parts[at + 1]]
        return [self.ids[part] for part in parts]
