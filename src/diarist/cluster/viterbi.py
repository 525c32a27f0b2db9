"""The cheapest sequence of states under additive distortions and transition costs."""

from __future__ import annotations

import numpy as np

from diarist.compiled import Loop
from diarist.units import Floats, Ints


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
    if np.isscalar(transitions):
        transitions = transitions * (1 - np.eye(states))
    costs = np.array(transitions, np.float64, order="C")
    totals = np.zeros((frames + 1, states))
    np.cumsum(distortions + costs.diagonal(), axis=0, out=totals[1:])
    costs -= costs.diagonal()[None]  # a stay's first frame is entered, not stayed in
    weights = np.ones(frames) if switch_weights is None else np.array(switch_weights, np.float64)
    return _search.for_steps(frames * states * (states + 2))(totals, costs, weights, min_frames)


@Loop
def _search(totals: Floats, costs: Floats, weights: Floats, min_frames: int) -> Ints:
    """best[t, s] is the least cost of the first t frames, ending a long enough stay in s."""
    frames, states = totals.shape[0] - 1, totals.shape[1]
    best = np.full((frames + 1, states), np.inf)
    came_from = np.full((frames + 1, states), -1, np.int16)
    best[min_frames] = totals[min_frames]
    for t in range(min_frames + 1, frames + 1):
        entry = t - min_frames
        for state in range(states):
            least = best[t - 1, state] + totals[t, state] - totals[t - 1, state]
            stay = totals[t, state] - totals[entry, state]
            for other in range(states):
                if other != state:
                    cost = best[entry, other] + costs[other, state] * weights[entry] + stay
                    if cost < least:
                        least = cost
                        came_from[t, state] = other
            best[t, state] = least
    path = np.empty(frames, np.int64)
    t, state = frames, int(np.argmin(best[frames]))
    while t > 0:
        other = came_from[t, state]
        step = 1 if other < 0 else min_frames
        path[t - step : t] = state
        t, state = t - step, state if other < 0 else int(other)
    return path
