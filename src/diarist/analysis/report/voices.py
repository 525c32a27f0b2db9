"""Which speakers of different calls have the same voice."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from diarist.core.units import Floats, Ints
from diarist.results.diarization import Diarization

VOICE_MODELS = ("campplus", "builtin")
"""Other models' cosines may have another scale, so their voices are not compared."""

_SAME_VOICE = 0.78  # on real calls the most alike strangers reach a cosine of 0.76
_BLOCK_VOICES = 2000


def recurring_voices(results: Sequence[Diarization]) -> list[dict[str, int]]:
    """For each call, a number for each speaker whose voice is also heard elsewhere."""
    numbered: list[dict[str, int]] = [{} for _ in results]
    kinds = Counter(kind for result in results if (kind := _kind_of(result)))
    if not kinds:
        return numbered
    import numpy as np

    kind = max(kinds, key=kinds.__getitem__)
    places = [(i, s) for i, r in enumerate(results) if _kind_of(r) == kind for s in r.embeddings]
    vectors = np.stack([results[index].embeddings[speaker] for index, speaker in places])
    for (index, speaker), voice in zip(places, _cluster(vectors, _SAME_VOICE), strict=True):
        if voice >= 0:
            numbered[index][speaker] = int(voice)
    return numbered


def _kind_of(result: Diarization) -> tuple[str, int] | None:
    """The model of the embeddings, and their length."""
    model = next((name for name in result.models if name in VOICE_MODELS), None)
    vector = next(iter(result.embeddings.values()), None)
    return (model, len(vector)) if model and vector is not None else None


def _cluster(vectors: Floats, threshold: float) -> Ints:
    """Groups are found in blocks, to stay linear, and then each voice joins the nearest or -1."""
    import numpy as np

    from diarist.cluster.agglomerative import average_linkage
    from diarist.cluster.kmeans import group_sums

    shuffle = np.random.default_rng(0).permutation  # folders are often by agent or by day
    totals = np.column_stack([np.ones(len(vectors), np.float32), vectors])
    before = 0
    while len(totals) != before:
        before, totals = len(totals), shuffle(totals)
        totals = group_sums(totals, average_linkage(totals[:, 1:] / totals[:, :1], threshold))
        if not len(totals := totals[totals[:, 0] > 1]):
            return np.full(len(vectors), -1)
    means = totals[:, 1:] / totals[:, :1]
    blocks = np.array_split(vectors, len(vectors) // _BLOCK_VOICES + 1)
    products = (block @ means.T for block in blocks)
    return np.concatenate(
        [np.where(p.max(axis=1) > threshold, p.argmax(axis=1), -1) for p in products]
    )
