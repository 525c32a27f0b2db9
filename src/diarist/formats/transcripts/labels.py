"""Tell a speaker's label at the start of a cue from an ordinary colon in speech."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence

_BRACKETED = re.compile(r"\[(.{1,80}?)\]:(?:\s+|$)")
_PLAIN = re.compile(r"([^:\uff1a!?\"\[\u3002\uff0c]{1,60})(?::(?:\s+|$)|\uff1a\s*)")
_NUMBERED = re.compile(r"(?:speaker|spk)[ _-]?(?:\d+|[a-z])", re.IGNORECASE)
_PARTICLES = {"al", "bin", "da", "de", "del", "den", "der", "di", "du", "la", "le", "van", "von"}
_MAX_NAME_WORDS = 6


def _looks_like_name(text: str) -> bool:
    words = text.split()
    common = [w for w in words if w.isalpha() and w.islower() and w not in _PARTICLES]
    return any(map(str.isalpha, text)) and (len(words) == 1 or not common)


def _candidate(text: str) -> re.Match[str] | None:
    match = _PLAIN.match(text)
    return match if match and 0 < len(match[1].split()) <= _MAX_NAME_WORDS else None


def as_label(name: str) -> str:
    """In brackets, as WhisperX has it, only if the name could pass for speech without them."""
    match = _candidate(f"{name}: ")
    return f"{name}: " if match and match[1] == name and _looks_like_name(name) else f"[{name}]: "


def find_labels(texts: Sequence[str]) -> list[tuple[str | None, int]]:
    """Each cue's speaker, and where its words begin. The whole file is the evidence."""
    bracketed = [_BRACKETED.match(text) for text in texts]
    plain = [None if sure else _candidate(t) for t, sure in zip(texts, bracketed, strict=True)]
    counts = Counter(match[1] for match in plain if match)
    likely = {name for name in counts if _looks_like_name(name)}
    recurring = {name for name, count in counts.items() if count > 1}
    labelled = sum(counts[name] for name in likely | recurring) + sum(map(bool, bracketed))
    names = {name for name in counts if _NUMBERED.fullmatch(name)}
    if labelled > max(1, len(texts) / 2):
        names |= likely | recurring
        if all(plain):  # then "john smith" is a name too, though "One thing" is still none
            names |= {name for name in counts if name[0].islower()}
    elif len(likely & recurring) > 1 and plain[0] and plain[0][1] in likely:
        names |= likely & recurring | {plain[0][1]}  # labelled only where the speaker changes
    elif len(texts) == 1 and plain[0] and not texts[0][plain[0].end() :][:1].islower():
        names |= likely
    matches = (
        sure or (maybe if maybe and maybe[1] in names else None)
        for sure, maybe in zip(bracketed, plain, strict=True)
    )
    return [
        (" ".join(match[1].split()) or None, match.end()) if match else (None, 0)
        for match in matches
    ]
