"""Whisper, run by CTranslate2."""

from __future__ import annotations

import codecs
import math
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from diarist.core.errors import ModelError, OptionError
from diarist.core.units import SAMPLE_RATE_HZ, Floats, Seconds
from diarist.core.words import Word, split_words
from diarist.features.whisper_mel import HOP_SAMPLES, whisper_mel
from diarist.models.recognition.languages import NAMES
from diarist.models.recognition.tokens import Tokens

_WINDOW_SECONDS = 30
_STEP_SECONDS = 0.02
_MAX_TOKENS = 448
_MAX_VOCABULARY_TOKENS = 219
_BEAM = 2
_TAIL_SECONDS = 2
_MIN_INPUT_SECONDS = 10
_TIMESTAMPS = False


class Whisper:
    window_seconds: Seconds = _WINDOW_SECONDS - 1

    def __init__(
        self, folder: Path, name: str, identity: str, gpu: int | None, threads: int
    ) -> None:
        import ctranslate2  # type: ignore[import-untyped,unused-ignore]

        self.name, self.identity = name, identity
        try:
            self._tokens = Tokens(folder)
            self._model = ctranslate2.models.Whisper(
                str(folder),
                "cpu" if gpu is None else "cuda",
                device_index=gpu or 0,
                compute_type="int8" if gpu is None else "auto",
                inter_threads=threads,
                intra_threads=1,
            )
        except (OSError, RuntimeError, ValueError, MemoryError) as error:
            raise ModelError(f"{folder}: cannot be loaded as Whisper: {error}") from error
        known = [code for code in NAMES if f"<|{code}|>" in self._tokens.ids]
        self.languages: Collection[str] = known if self._model.is_multilingual else ["en"]

    def detect_language(self, samples: Floats) -> dict[str, float]:
        if not self._model.is_multilingual:
            return {"en": 1.0}
        found = self._model.detect_language(self._encode(samples))[0]
        return {token.strip("<|>"): probability for token, probability in found}

    def check_vocabulary(self, vocabulary: str) -> None:
        self._hints(vocabulary)

    def recognise(self, samples: Floats, language: str, vocabulary: str = "") -> list[Word]:
        special, encoded = self._tokens.special, self._encode(samples)
        task = [special("startoftranscript")]
        if self._model.is_multilingual:
            task += special(language), special("transcribe")
        prompt = [*self._hints(vocabulary), *task] + [special("notimestamps")] * (not _TIMESTAMPS)
        most = 16 + int(14 * len(samples) / SAMPLE_RATE_HZ)
        result = self._model.generate(
            encoded,
            [prompt],
            beam_size=_BEAM,
            max_length=min(_MAX_TOKENS, max(2 * most, most + len(prompt))),
        )[0]
        tokens = [token for token in result.sequences_ids[0] if token < special("endoftext")]
        if not tokens:
            return []
        aligned = self._model.align(encoded, task, [tokens], max(16, len(samples) // HOP_SAMPLES))[
            0
        ]
        indices, steps = np.transpose(aligned.alignments)
        edges = steps[np.searchsorted(indices, np.arange(len(tokens) + 1))] * _STEP_SECONDS
        return self._words(tokens, edges.tolist(), aligned.text_token_probs)

    def _encode(self, samples: Floats) -> Any:
        from ctranslate2 import StorageView

        wanted = math.ceil(len(samples) / SAMPLE_RATE_HZ + _TAIL_SECONDS)
        seconds = min(max(wanted, _MIN_INPUT_SECONDS), _WINDOW_SECONDS)
        padded = np.pad(samples, (0, seconds * SAMPLE_RATE_HZ - len(samples)))
        mel = whisper_mel(padded, self._model.n_mels)[None]
        return self._model.encode(StorageView.from_array(mel))

    def _hints(self, vocabulary: str) -> list[int]:
        """The vocabulary, as if it had been said just before."""
        if not (text := " ".join(vocabulary.split())):
            return []
        tokens = self._tokens.encode(f" {text[: 16 * _MAX_VOCABULARY_TOKENS]}")
        if len(tokens) > _MAX_VOCABULARY_TOKENS:
            raise OptionError("the vocabulary is too long")
        return [self._tokens.special("startofprev"), *tokens]

    def _words(self, tokens: list[int], edges: list[Seconds], chances: list[float]) -> list[Word]:
        """A token can be part of a character, or hold several words."""
        decoder = codecs.getincrementaldecoder("utf-8")("ignore")
        text, first = "", 0
        letters: list[tuple[Seconds, Seconds, float]] = []
        for index, token in enumerate(tokens):
            if new := decoder.decode(self._tokens.bytes_of(token)):
                times = np.linspace(edges[first], edges[index + 1], len(new) + 1).tolist()
                letters += [(times[i], times[i + 1], chances[first]) for i in range(len(new))]
                text, first = text + new, index + 1
        words, at = [], 0
        for word in split_words(text):
            own = letters[at : at + len(word.text)]
            # Punctuation takes the pause beside it, and its probability says nothing of the word.
            spoken = [x for x, c in zip(own, word.text, strict=True) if c.isalnum()] or own
            confidence = round(sum(chance for _, _, chance in spoken) / len(spoken), 3)
            words.append(Word(word.text, own[0][0], spoken[-1][1], confidence=confidence))
            at += len(word.text)
        return words
