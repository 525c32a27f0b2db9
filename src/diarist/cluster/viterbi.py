"""The cheapest sequence of states under additive distortions and transition costs.

The recursion is sequential, but it soon forgets how it began. So chunks of the sequence are run
side by side, each again from its predecessor's latest end, until no beginning changes. That is
exact, usually takes two or three rounds, and lets NumPy work on many frames at once.
"""

from __future__ import annotations

import numpy as np

from diarist.core.units import Floats, Ints

_CHUNK_FRAMES = 64
_UNREACHABLE = 1e15


def viterbi(
    distortions: Floats,
    transitions: Floats | float,
    *,
    switch_weights: Floats | None = None,
    min_frames: int = 1,
) -> Ints:
    """The state of each frame, for `distortions` [frame, state].

    `transitions` is the cost of each step [from, to], or one cost for every change of state.
    A change into frame t is multiplied by `switch_weights[t]`. Every stay lasts at least
    `min_frames`, as if each state were a chain of that many tied states.
    """
    frames, states = distortions.shape
    if frames < 2 * min_frames or states == 1:
        return np.full(frames, distortions.sum(axis=0).argmin())
    switches = np.array(transitions, float, ndmin=2)
    if switches.size > 1:  # charge every frame for staying, and a change for the difference
        distortions = distortions + switches.diagonal()
        switches = switches - switches.diagonal()
        np.fill_diagonal(switches, _UNREACHABLE)
    weights = np.ones(frames) if switch_weights is None else np.maximum(switch_weights, 1e-6)
    trellis = _Trellis(distortions, switches, weights, min_frames)
    trellis.fill()
    return trellis.best_path()


class _Trellis:
    """Arrays are [step, state, chunk]. `best` is the least cost of ending a long enough stay."""

    def __init__(
        self, distortions: Floats, switches: Floats, weights: Floats, shortest: int
    ) -> None:
        self._frames, states = distortions.shape
        self._switches, self._weights, self._shortest = switches, weights, shortest
        self._length = max(_CHUNK_FRAMES, 6 * shortest)
        chunks = -(-self._frames // self._length)

        def by_chunk(values: Floats, delay: int = 0) -> Floats:
            padded = np.zeros((chunks * self._length + delay, values.shape[1]))
            padded[delay : delay + len(values)] = values
            return (
                padded[: chunks * self._length]
                .reshape(chunks, self._length, -1)
                .transpose(1, 2, 0)
                .copy()
            )

        self._staying = self._entering = by_chunk(distortions)
        if shortest > 1:  # entering pays for the whole of a shortest stay at once
            self._entering = sum(
                (by_chunk(distortions, delay) for delay in range(1, shortest)), self._staying
            )
        self._entry_weights = by_chunk(weights[:, None], shortest - 1) + 1e-9
        # Each chunk begins with the last `shortest` steps of the one before.
        self._best = np.zeros((shortest + self._length, states, chunks))
        self._entered = np.zeros((self._length, states, chunks), bool)

    def fill(self) -> None:
        shortest, best = self._shortest, self._best
        self._entering = self._entering.copy()
        self._entering[: 2 * shortest - 1, :, 0] = _UNREACHABLE  # the first stay is long enough too
        stale = np.arange(best.shape[2])
        while len(stale):
            self._run(stale)
            stale = stale[stale + 1 < best.shape[2]]
            ends = best[-shortest:, :, stale] - best[-1][:, stale].min(axis=0)
            changed = abs(ends - best[:shortest, :, stale + 1]).max(axis=(0, 1), initial=0) > 1e-7
            stale = stale[changed] + 1
            best[:shortest, :, stale] = ends[:, :, changed]

    def _run(self, chunks: Ints) -> None:
        arrays = (self._best, self._entered, self._staying, self._entering, self._entry_weights)
        best, entered, staying, entering, weights = (array.take(chunks, axis=2) for array in arrays)
        switches, shortest = self._switches[:, :, None], self._shortest
        for step in range(self._length):
            if switches.size == 1:
                arriving = best[step].min(axis=0) + switches[0] * weights[step] + entering[step]
            else:
                arriving = (best[step][:, None] + switches * weights[step]).min(axis=0) + entering[
                    step
                ]
            remaining = best[step + shortest - 1] + staying[step]
            np.less(arriving, remaining, out=entered[step])
            np.minimum(arriving, remaining, out=best[step + shortest])
        self._best[:, :, chunks], self._entered[:, :, chunks] = best, entered

    def best_path(self) -> Ints:
        def costs_at(frame: int) -> Floats:
            chunk, step = divmod(frame, self._length)
            return self._best[self._shortest + step, :, chunk]

        entries = [np.flatnonzero(state.T) for state in self._entered.swapaxes(0, 1)]
        path = np.empty(self._frames, int)
        last, state = self._frames - 1, int(costs_at(self._frames - 1).argmin())
        while count := entries[state].searchsorted(last, "right"):
            first = entries[state][count - 1] - self._shortest + 1
            path[first : last + 1], last = state, first - 1
            into = self._switches[:, state] if self._switches.size > 1 else 0
            state = int(np.argmin(costs_at(last) + into * self._weights[first]))
        path[: last + 1] = state
        return path
