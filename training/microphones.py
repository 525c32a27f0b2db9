"""Conversations on several channels, in the ways that recorders and lines lay them out.

Each layout takes a random generator and a `Cast`, and gives [channel, sample] with the reference.
"""

from dataclasses import dataclass

import numpy as np

from diarist.core.records import Turn
from diarist.core.units import SAMPLE_RATE_HZ, seconds_to_samples
from diarist.results.diarization import Diarization
from training import augment
from training.compose import cut_turns
from training.corpus import Corpus


@dataclass(frozen=True)
class Cast:
    rng: np.random.Generator
    corpus: Corpus
    seconds: float = 50

    def tracks(self, *stints, mean_turn_seconds=3.0):
        """One clean track a person, who takes turns during a stint: two shares of the length."""
        rng, stints = self.rng, np.array(stints) * self.seconds
        people = rng.choice(len(self.corpus.voices), len(stints), replace=False)
        queues = [
            cut_turns(rng, self.corpus.voices[i].samples, mean_turn_seconds, self.seconds)
            for i in people
        ]
        tracks = np.zeros((len(stints), seconds_to_samples(self.seconds + 1)), np.float32)
        turns, time, last = [], 0.6, None
        while time < self.seconds - 1:
            present = [i for i, (a, b) in enumerate(stints) if a <= time < b and queues[i]]
            if not (others := [i for i in present if i != last]):
                time, last = time + 0.8, None
                continue
            last = augment.pick(rng, others)
            speech = queues[last].pop(0)[: seconds_to_samples(self.seconds - time)]
            speech = augment.at_level(speech, rng.normal(-26, 2))
            tracks[last, seconds_to_samples(time) :][: len(speech)] += speech
            turns.append(Turn(time, time + len(speech) / SAMPLE_RATE_HZ, str(people[last])))
            time = max(time + 0.5, turns[-1].end + rng.normal(0.3, 0.4))
        return tracks, turns

    def people(self, count):
        return self.tracks(*[(0, 1)] * count)

    def noise(self, like, below_db):
        hiss = [augment.coloured_noise(self.rng, like.shape[-1]) for _ in np.atleast_2d(like)]
        return np.squeeze([augment.at_level(h, -26 - self.rng.uniform(*below_db)) for h in hiss])

    def gain(self, low_db, high_db):
        return 10 ** (self.rng.uniform(low_db, high_db) / 20)

    def delayed(self, samples, low_ms, high_ms):
        lag = seconds_to_samples(self.rng.uniform(low_ms, high_ms) / 1000)
        return np.pad(samples, (lag, 0))[: len(samples)]

    def in_room(self, samples):
        response = augment.room_response(self.rng, self.corpus.rooms)
        return augment.reverberate(samples, response / np.linalg.norm(response))

    def line(self, sides):
        """Two sides of a call, each with its own noise and some echo of the other."""
        echoes = [
            augment.microphone(self.rng, self.delayed(side, 20, 500)) * self.gain(-45, -14)
            for side in sides[::-1]
        ]
        heard = np.array(sides) + echoes + self.noise(np.array(sides), (18, 45))
        return [augment.telephone(self.rng, side * self.gain(-10, 4)) for side in heard]


def duplicated(cast):
    tracks, turns = cast.people(3)
    mix = tracks.sum(axis=0) + cast.noise(tracks[0], (25, 40))
    return [mix, mix * cast.gain(-12, 0) + cast.noise(mix, (5, 50))], turns


def delayed_copy(cast):
    (first, second), turns = duplicated(cast)
    return [cast.delayed(first, 30, 500), second][:: augment.pick(cast.rng, [1, -1])], turns


def polarity_flips(cast):
    (first, second), turns = duplicated(cast)
    flipped = np.arange(len(first)) > cast.rng.uniform(0.1, 0.9) * len(first)
    return [first, np.where(flipped, -second, second)], turns


def one_talker_inverted(cast):
    tracks, turns = cast.people(3)
    return [[1, 1, 1], [1, -1, 1]] @ tracks + cast.noise(tracks[:2], (30, 45)), turns


def copy_drops_out(cast):
    (first, second), turns = duplicated(cast)
    first[round(cast.rng.uniform(0.2, 0.8) * len(first)) :] = 0
    return [first, second], turns


def room_pair(cast):
    tracks, turns = cast.people(3)
    heard = [
        sum(cast.delayed(cast.in_room(track), 0, 3) * cast.gain(-4, 4) for track in tracks)
        for _ in range(2)
    ]
    return heard + cast.noise(tracks[:2], (18, 35)), turns


def wide_music(cast):
    """Speech in the centre, after and over music that differs between the channels."""
    tracks, turns = cast.tracks((0.3, 1), (0.3, 1))
    music = augment.excerpt(cast.rng, augment.pick(cast.rng, cast.corpus.music), tracks.shape[1])
    ducked = np.where(np.arange(len(music)) < 0.29 * len(music), 1, 0.1)
    beds = [augment.at_level(cast.in_room(music), -26) * ducked for _ in range(2)]
    return tracks.sum(axis=0) + beds, turns


def panned(cast):
    """A host in the centre, and a guest on each channel alone."""
    tracks, turns = cast.people(3)
    return [[0.7, 1, 0], [0.7, 0, 1]] @ tracks + cast.noise(tracks[:2], (30, 45)), turns


def call(cast):
    tracks, turns = cast.people(2)
    return cast.line(tracks), turns


def call_with_changing_voice(cast):
    """The caller moves from the handset to a loudspeaker, and is still one person."""
    (agent, caller), turns = cast.people(2)
    moved = np.arange(len(caller)) > cast.rng.uniform(0.3, 0.7) * len(caller)
    far = augment.microphone(cast.rng, cast.in_room(caller), spread_db=6)
    return cast.line([agent, np.where(moved, far, caller)]), turns


def transfer(cast):
    when = cast.rng.uniform(0.35, 0.65)
    (caller, first, second), turns = cast.tracks((0, 1), (0, when), (when, 1))
    return cast.line([caller, first + second]), turns


def two_on_one_side(cast):
    (alone, first, second), turns = cast.people(3)
    return cast.line([alone, first + second]), turns


def sides_swap(cast):
    tracks, turns = cast.people(2)
    swapped = np.arange(tracks.shape[1]) > cast.rng.uniform(0.3, 0.7) * tracks.shape[1]
    return np.where(swapped, tracks[::-1], tracks) + cast.noise(tracks, (30, 45)), turns


def noisy_side(cast):
    tracks, turns = cast.people(2)
    noise = augment.excerpt(cast.rng, augment.pick(cast.rng, cast.corpus.noise), tracks.shape[1])
    noisy = tracks[1] + augment.at_level(noise, -26 - cast.rng.uniform(4, 14))
    return [tracks[0] + cast.noise(noisy, (45, 55)), noisy], turns


def quiet_side(cast):
    tracks, turns = cast.people(2)
    return (tracks + cast.noise(tracks, (30, 45))) * [[1], [cast.gain(-40, -20)]], turns


def talk_over_a_track(cast):
    """One talks all the time, and the other now and then or always; half the cases have bleed."""
    tracks, turns = cast.tracks((0, 1), (0, 1))
    steady, own_turns = cast.tracks((0, 1), mean_turn_seconds=40)
    if cast.rng.random() < 0.5:
        tracks, turns = cast.tracks((0, 1), mean_turn_seconds=40)
    speaker = next(t.speaker for t in turns if tracks[0, seconds_to_samples(t.start + 0.2)])
    turns = [Turn(t.start, t.end, "over") for t in turns if t.speaker == speaker] + own_turns
    sides = np.array([tracks[0], steady[0]])
    bleed = cast.gain(-30, -15) * cast.rng.integers(2)
    return sides + bleed * sides[::-1] + cast.noise(sides, (35, 50)), turns


def microphone_each(cast):
    tracks, turns = cast.people(cast.rng.integers(3, 5))
    heard = [
        own
        + sum(
            cast.delayed(cast.in_room(other), 2, 12) * cast.gain(-24, -11)
            for other in np.delete(tracks, index, axis=0)
        )
        for index, own in enumerate(tracks)
    ]
    gains = [[cast.gain(-10, 4)] for _ in tracks]
    return (heard + cast.noise(tracks, (28, 45))) * gains, turns


def mix_and_own_tracks(cast):
    """The third person may have no track but the mix."""
    tracks, turns = cast.people(3)
    mix = cast.delayed(sum(track * cast.gain(-4, 4) for track in tracks), 0, 60)
    channels = np.array([mix, *tracks[: cast.rng.integers(2, 4)]])
    return cast.rng.permutation(channels + cast.noise(channels, (35, 50))), turns


LAYOUTS = (
    duplicated,
    delayed_copy,
    polarity_flips,
    one_talker_inverted,
    copy_drops_out,
    room_pair,
    wide_music,
    panned,
    call,
    call_with_changing_voice,
    transfer,
    two_on_one_side,
    sides_swap,
    noisy_side,
    quiet_side,
    talk_over_a_track,
    microphone_each,
    mix_and_own_tracks,
)


def record(layout, corpus, seed):
    """The samples as [channel, sample], and the reference."""
    channels, turns = layout(Cast(np.random.default_rng([seed, LAYOUTS.index(layout)]), corpus))
    return np.array(channels, np.float32), Diarization(turns, name="audio")
