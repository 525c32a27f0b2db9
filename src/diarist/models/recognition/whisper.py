"""Whisper, run by CTranslate2."""

from __future__ import annotations

import codecs
import math
import os
import unicodedata
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from diarist.core.errors import ModelError, OptionError
from diarist.core.units import SAMPLE_RATE_HZ, Floats, Seconds
from diarist.core.words import Word, split_words
from diarist.features.whisper_mel import HOP_SAMPLES, whisper_mel
from diarist.models.recognition.languages import NAMES
from diarist.models.recognition.tokens import Tokens

_INPUT_SECONDS = 30
_STEP_SECONDS = 0.02
_CONTEXT_TOKENS = 448
_MAX_VOCABULARY_TOKENS = 219  # the prompt's half of the context, less its five special tokens
_MAX_TOKENS_A_SECOND = 25  # ends a loop early; scripts that are spelt byte by byte come near it
_BEAM = 5  # a step costs little more than with two, since reading the weights takes most of it
# Silence need not fill the input, if enough of it follows the speech to say that it has ended.
_TAIL_SECONDS = 2
_MIN_INPUT_SECONDS = 10
_MIN_ALIGNED_FRAMES = 16  # the alignment's median filter needs them


class Whisper:
    window_seconds: Seconds = _INPUT_SECONDS - 1

    def __init__(
        self,
        folder: Path,
        name: str,
        identity: str,
        gpu: int | None,
        threads: int,
        *,
        trim: bool = False,
    ) -> None:
        """With `trim`, the input is little longer than the speech, which saves time."""
        # Or each layer's attention weights get fresh pages, which adds half to the encoder's time.
        os.environ.setdefault("CT2_CPU_ALLOCATOR_CACHE_MB", "160")
        import ctranslate2

        self.name, self.identity = name, identity
        self._device = "cpu" if gpu is None else "cuda"
        self._min_input_seconds = _MIN_INPUT_SECONDS if trim else _INPUT_SECONDS
        try:
            self._tokens = Tokens(folder)
            self._model = ctranslate2.models.Whisper(
                str(folder),
                self._device,
                device_index=gpu or 0,
                compute_type="int8" if gpu is None else "auto",
                inter_threads=threads,
                intra_threads=1,  # so the sums, and the words, are the same for any count
            )
        except (MemoryError, OSError, RuntimeError, TypeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(
                f"{folder}: cannot be loaded on {self._device} as CTranslate2's Whisper: {cause}"
            ) from error
        known = [code for code in NAMES if f"<|{code}|>" in self._tokens.ids]
        self.languages: Collection[str] = known if self._model.is_multilingual else ["en"]

    def detect_language(self, samples: Floats) -> dict[str, float]:
        if not self._model.is_multilingual:
            return {"en": 1.0}
        with self._failures():
            found = self._model.detect_language(self._encode(samples))[0]
        return {token.strip("<|>"): chance for token, chance in found}

    def check_vocabulary(self, vocabulary: str) -> None:
        self._hints(vocabulary)

    def recognise(self, samples: Floats, language: str, vocabulary: str = "") -> list[Word]:
        special = self._tokens.special
        task = [special("startoftranscript")]
        if self._model.is_multilingual:
            task += special(language), special("transcribe")
        prompt = [*self._hints(vocabulary), *task, special("notimestamps")]
        most = math.ceil(_MAX_TOKENS_A_SECOND * (len(samples) / SAMPLE_RATE_HZ + 1))
        # CTranslate2 writes at most half of `max_length`, and counts the prompt towards it.
        length = min(most + max(most, len(prompt)), _CONTEXT_TOKENS)
        with self._failures():
            encoded = self._encode(samples)
            result = self._model.generate(encoded, [prompt], beam_size=_BEAM, max_length=length)
            tokens = [token for token in result[0].sequences_ids[0] if token < special("endoftext")]
            if not tokens:
                return []
            frames = max(len(samples) // HOP_SAMPLES, _MIN_ALIGNED_FRAMES)
            aligned = self._model.align(encoded, task, [tokens], frames)[0]
        indices, steps = np.transpose(aligned.alignments)
        edges = steps[np.searchsorted(indices, np.arange(len(tokens) + 1))] * _STEP_SECONDS
        pieces = [self._tokens.bytes_of(token) for token in tokens]
        return join_tokens(pieces, edges.tolist(), aligned.text_token_probs)

    @contextmanager
    def _failures(self) -> Iterator[None]:
        """Such as a GPU that is full, or whose libraries are missing."""
        try:
            yield
        except (OSError, RuntimeError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f"{self.name}: cannot run on {self._device}: {cause}") from error

    def _encode(self, samples: Floats) -> Any:
        from ctranslate2 import StorageView

        wanted = math.ceil(len(samples) / SAMPLE_RATE_HZ + _TAIL_SECONDS)
        seconds = min(max(wanted, self._min_input_seconds), _INPUT_SECONDS)
        padded = np.pad(samples, (0, seconds * SAMPLE_RATE_HZ - len(samples)))
        mel = whisper_mel(padded, self._model.n_mels)[None]
        return self._model.encode(StorageView.from_array(mel))

    def _hints(self, vocabulary: str) -> list[int]:
        """The vocabulary, as if it had been said just before."""
        if not (text := " ".join(vocabulary.split())):
            return []
        tokens = self._tokens.encode(f" {text[: 16 * _MAX_VOCABULARY_TOKENS]}")
        if len(tokens) > _MAX_VOCABULARY_TOKENS or len(text) > 16 * _MAX_VOCABULARY_TOKENS:
            fits = b"".join(map(self._tokens.bytes_of, tokens[:_MAX_VOCABULARY_TOKENS]))
            raise OptionError(
                f"the vocabulary is too long: Whisper can take its first"
                f" {len(fits.decode(errors='ignore')) - 1:,} of {len(text):,} characters"
            )
        return [self._tokens.special("startofprev"), *tokens]


class _Letter(NamedTuple):
    text: str
    start: Seconds
    end: Seconds
    chance: float


def join_tokens(tokens: list[bytes], edges: list[Seconds], chances: list[float]) -> list[Word]:
    """A token can be part of a character, or hold several words. Each lies between two edges."""
    decoder, first = codecs.getincrementaldecoder("utf-8")("ignore"), 0
    letters: list[_Letter] = []
    for stop, token in enumerate(tokens, 1):
        if text := decoder.decode(token):
            spans = pairwise(np.linspace(edges[first], edges[stop], len(text) + 1).tolist())
            chance = math.prod(chances[first:stop])
            letters += (_Letter(c, *span, chance) for c, span in zip(text, spans, strict=True))
            first = stop
    words: list[Word] = []
    opening, remaining = "", iter(letters)
    for piece in split_words("".join(letter.text for letter in letters)):
        own = list(islice(remaining, len(piece.text)))
        # Punctuation takes the pause beside it, and its probability says nothing of the word.
        if spoken := [x for x in own if unicodedata.category(x.text)[0] in "LMN"]:
            confidence = round(sum(letter.chance for letter in spoken) / len(spoken), 3)
            words.append(
                Word(opening + piece.text, own[0].start, spoken[-1].end, confidence=confidence)
            )
            opening = ""
        elif words:
            words[-1] = replace(words[-1], text=words[-1].text + piece.text)
        else:
            opening += piece.text
    return words
