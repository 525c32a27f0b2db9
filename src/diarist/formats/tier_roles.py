"""Which tiers of an annotated file are speakers. Others hold notes, gestures or a translation."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import NamedTuple, Self

from diarist.core.errors import FormatError, OptionError
from diarist.core.spans import Span, join_spans, length, subtract

logger = logging.getLogger(__name__)

TIERS_OF_NAMES = {"speaker", "speakers", "diarization"}
_TITLE_WORD = re.compile(r"[A-Z]?[^\W\dA-Z_]+|[A-Z]+(?![a-z])")
_NOT_A_PERSON = re.compile(
    r"(note|comment|remark|memo|observation|marker|topic|theme|code|coding|section|event|noise"
    r"|music|silence|pause|laughter|nonverbal|error|disagreement|gesture|gaze|gloss|translation"
    r"|phone|phoneme|syllable|word|tone|nota|comentario|commentaire|notiz|kommentar|anmerkung)"
    r"(e?s|en?)?"
)
_A_PERSON = re.compile(r"speaker|spk|interviewe[re]|participant|respondent|informant|moderator")


class Interval(NamedTuple):
    start: float
    end: float
    text: str


@dataclass(frozen=True)
class Tier:
    title: str
    intervals: list[Interval]
    participant: str = ""
    """ELAN can say whose a tier is."""
    describes: bool = False
    """The file itself shows that these are not turns, as of a dependent tier in ELAN."""
    coded: bool = False
    """Its texts come from a fixed vocabulary."""

    @property
    def name(self) -> str:
        return self.participant or self.title

    @property
    def stem(self) -> str:
        """ "Ana" for "Ana (2)", which holds what would overlap on her first tier."""
        return re.sub(r" \(\d+\)$", "", self.title)

    def spans(self) -> list[Span]:
        return join_spans((start, end) for start, end, _ in self.intervals)


class TierChoice:
    """The tiers that a user named. Leaving its `with` block refuses a name that no file had."""

    def __init__(self, names: str | Collection[str] | None = None) -> None:
        self._names = [names] if isinstance(names, str) else list(names or ())
        self._used: set[str] = set()
        self._seen: dict[str, None] = {}

    def __bool__(self) -> bool:
        return bool(self._names)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        if kind is None and (unused := [p for p in self._patterns() if p not in self._used]):
            there = f"there are {_listed(self._seen)}" if self._seen else "no file here has tiers"
            raise OptionError(f"no tier is called {unused[0]!r}; {there}")

    def _patterns(self) -> list[str]:
        """Commas part the names, unless they are in a tier's own."""
        titles = set(map(_folded, self._seen))
        parts = ([n] if _folded(n) in titles else n.split(",") for n in self._names)
        return [part.strip() for own in parts for part in own if part.strip()]

    def picks(self, tiers: Sequence[Tier]) -> list[bool]:
        self._seen |= dict.fromkeys(tier.title for tier in tiers)
        patterns, picked = self._patterns(), []
        for tier in tiers:
            own = {p for p in patterns if _matches(tier.title, p) or _matches(tier.stem, p)}
            if not _says_notes(tier):  # a person's gestures are not their turns
                own |= {p for p in patterns if _matches(tier.name, p)}
            self._used |= own
            picked.append(bool(own))
        if not any(picked) and any(tier.intervals for tier in tiers):
            raise FormatError(f"--tiers names none of its tiers: {_listed(t.title for t in tiers)}")
        return picked


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).strip().casefold()


def _matches(title: str, pattern: str) -> bool:
    return fnmatchcase(_folded(title), _folded(pattern).replace("[", "[[]"))


def _listed(titles: Iterable[str]) -> str:
    return ", ".join(map(repr, list(dict.fromkeys(titles))[:20]))


def _title_has(pattern: re.Pattern[str], tier: Tier) -> bool:
    return any(pattern.fullmatch(word.casefold()) for word in _TITLE_WORD.findall(tier.title))


def _says_notes(tier: Tier) -> bool:
    return tier.coded or _title_has(_NOT_A_PERSON, tier)


def _role(tier: Tier, transcribed: Collection[str]) -> bool | None:
    """Whether it is a speaker's, as far as the tier itself shows."""
    own = {tier.name.strip(), tier.stem.strip()}
    labelled = any(interval.text.strip() in own for interval in tier.intervals)
    if labelled or tier.name in transcribed or _folded(tier.title) in TIERS_OF_NAMES:
        return True
    if _says_notes(tier):
        return False
    return True if tier.participant or _title_has(_A_PERSON, tier) else None


def doubtful_tiers(tiers: Sequence[Tier], roles: Sequence[bool | None]) -> list[Tier]:
    """People mostly take turns, so a tier that lies on top of the others may well be notes.

    So may one with free text, beside tiers that hold nothing but names.
    """
    names = {tier.name for tier in tiers}
    kept = [(t, r) for t, r in zip(tiers, roles, strict=True) if r is not False and t.intervals]
    beside_labels = any(all(i.text in names for i in tier.intervals) for tier, _ in kept)
    doubtful = []
    for tier in (tier for tier, role in kept if role is None):
        others = join_spans(span for t, _ in kept if t is not tier for span in t.spans())
        texts = {interval.text.strip() for interval in tier.intervals} - names
        if length(subtract(tier.spans(), others)) < length(tier.spans()) / 2 or (
            beside_labels and any(len(text) > 1 for text in texts)
        ):
            doubtful.append(tier)
    return doubtful


def are_plainly_speakers(tiers: Sequence[Tier]) -> bool:
    roles = [_role(tier, ()) for tier in tiers]
    return False not in roles and not doubtful_tiers(tiers, roles)


def guess_speakers(tiers: Sequence[Tier], transcribed: Collection[str], name: str) -> list[bool]:
    """For each tier, whether it is a speaker's. Where that is in doubt, the file is refused."""
    roles = [_role(tier, transcribed) for tier in tiers]
    filled = [tier for tier in tiers if tier.intervals]
    notes = [t.title for t, r in zip(tiers, roles, strict=True) if r is False and t.intervals]
    advice = f"name the speakers' tiers with --tiers, out of {_listed(t.title for t in filled)}"
    if doubtful := doubtful_tiers(tiers, roles):
        titles = _listed(tier.title for tier in doubtful)
        raise FormatError(f"{titles} could be notes or speech; {advice}")
    if notes and len(notes) == len(filled):
        raise FormatError(f"no tier looks like a speaker's; {advice}")
    if notes:
        logger.warning("%s: taken for notes, not for speakers: %s", name, _listed(notes))
    return [role is not False for role in roles]
