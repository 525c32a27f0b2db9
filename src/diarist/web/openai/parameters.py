"""What a client of OpenAI's may ask for. Each parameter works or is refused."""

from __future__ import annotations

import base64
import re
from typing import Any, Literal

from pydantic import Field

from diarist.core.errors import OptionError
from diarist.core.options import SpeechOptions
from diarist.models.recognition import Recogniser
from diarist.web.errors import Refusal
from diarist.web.options import RecordingFields

_OPENAI_MODEL = re.compile(r"whisper-1|gpt-[\w.-]*transcribe[\w.-]*")
_DATA_URL = re.compile(r"data:[^,]*;base64,(.*)", re.DOTALL | re.IGNORECASE)
_MAX_REFERENCES = 16
_MAX_PROMPT_CHARACTERS = 2000  # more than a recogniser can take


class Parameters(RecordingFields):
    model: str = Field("whisper-1", description="The served model, or any of OpenAI's names.")
    response_format: Literal["json", "text", "srt", "vtt", "verbose_json", "diarized_json"] = "json"
    timestamp_granularities: list[Literal["word", "segment"]] = Field([])
    language: str | None = None
    languages: list[str] = Field([])
    prompt: str = ""
    keywords: list[str] = Field([])
    known_speaker_names: list[str] = Field([], max_length=_MAX_REFERENCES)
    known_speaker_references: list[str] = Field([], description="Data URLs, one for each name.")
    stream: bool = False
    temperature: float = 0
    include: list[str] = Field([])
    chunking_strategy: Literal["auto"] = "auto"
    chunking_type: Literal["server_vad"] = Field("server_vad", alias="chunking_strategy[type]")

    def check(self) -> None:
        format, names = self.response_format, self.known_speaker_names
        faults = [
            ("temperature", self.temperature, "must be 0: words are never sampled at random"),
            ("include", self.include, "cannot be set: tokens' log probabilities are not kept"),
            (
                "languages",
                len(self._languages()) > 1,
                "takes one language; leave it out to have each speaker's detected",
            ),
            (
                "timestamp_granularities",
                "word" in self.timestamp_granularities and format != "verbose_json",
                "needs response_format=verbose_json",
            ),
            (
                "stream",
                self.stream and format not in ("json", "text", "diarized_json"),
                "needs response_format json, text or diarized_json",
            ),
            (
                "known_speaker_references",
                len(names) != len(self.known_speaker_references),
                "must have one entry for each of known_speaker_names",
            ),
            (
                "known_speaker_names",
                names and format != "diarized_json",
                "needs response_format=diarized_json",
            ),
            (
                "known_speaker_names",
                names and self._given().get("channel_names"),
                "cannot be set with channel_names",
            ),
        ]
        for name, is_fault, why in faults:
            if is_fault:
                raise Refusal(400, f"{name} {why}", name)

    def speech_options(self, recogniser: Recogniser) -> SpeechOptions:
        options = self.settings()
        options["language"] = next(iter(self._languages()), None)
        options["vocabulary"] = self._vocabulary(recogniser)
        return options

    def clips(self) -> dict[str, list[bytes]]:
        """A name that is repeated has several."""
        clips: dict[str, list[bytes]] = {}
        for name, url in zip(self.known_speaker_names, self.known_speaker_references, strict=True):
            clips.setdefault(name, []).append(_data_of(url, name))
        return clips

    def _given(self) -> dict[str, Any]:
        return self.model_dump(exclude={"stream"})  # here it does not choose audio streams

    def _languages(self) -> set[str]:
        return {code for code in (self.language, *self.languages) if code and code != "auto"}

    def _vocabulary(self, recogniser: Recogniser) -> list[str]:
        """As at OpenAI, a long prompt loses its beginning: it is often the transcript so far."""
        prompt = self.prompt[-_MAX_PROMPT_CHARACTERS:].strip()
        while prompt:
            try:
                recogniser.check_vocabulary(", ".join([prompt, *self.keywords]))
                return [prompt, *self.keywords]
            except OptionError:
                prompt = re.sub(r"^\S{0,20}\s", "", prompt[len(prompt) // 20 + 1 :])
        return self.keywords


def check_model(asked: str, served: str) -> None:
    """OpenAI's names all stand for the served model. Another model is never passed off as it."""
    if asked not in (served, served.removeprefix("whisper-")) and not _OPENAI_MODEL.fullmatch(
        asked
    ):
        why = f"this service has {served}, which `diarist serve --model` chooses"
        raise Refusal(404, f"there is no model {asked!r:.60}: {why}", "model", "model_not_found")


def _data_of(url: str, name: str) -> bytes:
    try:
        if match := _DATA_URL.fullmatch(url):
            return base64.b64decode("".join(match[1].split()), validate=True)
    except ValueError:
        pass
    raise Refusal(
        400,
        f"the reference for {name!r:.60} must be a data URL, as in data:audio/wav;base64,...",
        "known_speaker_references",
    )
