"""Mutate samples for our parsers, with time and memory capped: `python -m tests.fuzz SECONDS`.

A parser may refuse its input. Anything else that goes wrong is a find, and is printed.
"""

import io
import random
import resource
import signal
import sys
import tempfile
import time
from pathlib import Path

import soundfile

import diarist
from diarist import Diarization, Event, Turn, formats
from diarist.audio import integrity
from diarist.formats import changes, transcripts
from diarist.results.diarization import load_all
from tests.support import EXAMPLE, RATE, hiss

TALK = Diarization([Turn(0, 20, "Zoë", 0.5, 1), Turn(15, 34, "=B")], [Event(3, 4, "music")])
INSERTS = [
    *(
        b"",
        b"-",
        b"1e999",
        b"9" * 400,
        b"NaN",
        b"null",
        b"true",
        b"[]",
        b"{}",
        b'""',
        b"\\ud800",
        b"\0",
    ),
    *(b"\xff" * 4, b'"', b"\n", b"\t", b",", b"-->", b"\xc2\xb2", b"<", b"&", b"0"),
    *(bytes([byte]) * 30_000 for byte in b" 1\"<\n',:"),
]


def use_result(path):
    for result in load_all(path):
        diarist.stats(result)
        for format in formats.WRITABLE:
            formats.dumps([result], format).encode()


def use_transcript(path):
    attributed = diarist.attribute(path, TALK)
    for format in transcripts.SUFFIXES.keys() - {"docx"}:  # which is slow
        transcripts.dumps(attributed, format)


def targets():
    words = diarist.attribute(EXAMPLE.with_suffix(".srt"), TALK)
    for format, suffix in formats.WRITABLE.items():
        yield suffix, formats.dumps([TALK], format).encode(), use_result
    for format in ("json", "srt", "vtt", "csv", "stm", "textgrid", "elan"):
        yield transcripts.SUFFIXES[format], transcripts.dumps(words, format), use_transcript
    yield ".json", (Path(__file__).parent / "samples/result-v1-words.json").read_bytes(), use_result
    for first, second in [
        (b"a<00:01.000><c> b</c>", b"a b\nc"),
        (b"[A]: <u>a</u> b", b"[A]: a <u>b</u>"),
    ]:
        cues = b"00:00.500 --> 00:02.000\n%s\n\n00:02.000 --> 00:30.000\n%s\n" % (first, second)
        yield ".vtt", b"WEBVTT\n\n" + cues, use_transcript
    apart = b'"text": "A, b.", "words": [{"word": "b", "start": 29, "end": 30}]'
    yield ".json", b"{%s}" % apart, use_transcript
    yield (
        ".json",
        b'{%s, "segments": [{"start": 0, "end": 30, "text": "A, b."}]}' % apart,
        use_transcript,
    )
    yield (
        ".json",
        b'{"identification": [{"start": 0, "end": 3, "speaker": "A", "match": "A"}]}',
        use_result,
    )
    chronological = b'"Praat chronological TextGrid text file" 0 3 1 "IntervalTier" "\xe9" 0 3\n'
    yield ".TextGrid", chronological + b'1 0 1 "a"\n', use_result
    listed = b'[{"word": "a", "start": 1, "end": 2}, {"word": "b"}]'
    timed = b'{"segments": [{"start": 0, "end": 30, "text": "a b", "words": %s}]}' % listed
    offsets = b'"offsets": {"from": 0, "to": 30000}, "text": " a"'
    yield ".json", timed, use_transcript
    yield (
        ".json",
        b'{"transcription": [{%s, "tokens": [{%s}]}]}' % (offsets, offsets),
        use_transcript,
    )
    yield ".tsv", b"start\tend\ttext\n0\t30000\ta b\n", use_transcript
    yield (
        ".ctm",
        b"a 1 * * <ALT_BEGIN>\na 1 0.5 1 one 0.9\na 1 * * <ALT>\na 1 * * <ALT_END>\na 2 30 1 two\n",
        use_transcript,
    )
    yield ".stm", b"a 1 Ana 0.5 2 <o> { one / @ }\n", use_result
    yield ".uem", b"recording 1 0.5 2\n", lambda path: diarist.score(TALK, TALK, uem=path)
    yield ".csv", b"time,strength\n1.5,3\n", changes.load
    for format in ("WAV", "RF64", "OGG", "NIST", "CAF"):
        soundfile.write(buffer := io.BytesIO(), hiss(0.005), RATE, format=format)
        yield (
            ".bin",
            buffer.getvalue(),
            lambda path: integrity.inspect(io.BytesIO(path.read_bytes())),
        )


def mutated(rng, sample):
    for _ in range(rng.randint(1, 3)):
        first, other = rng.randrange(len(sample) + 1), rng.randrange(len(sample) + 1)
        insert = rng.choice([rng.choice(INSERTS), rng.choice(INSERTS), sample[other : other + 30]])
        sample = sample[:first] + insert + sample[first + rng.choice([0, 1, 2, 4, 12]) :]
    return sample


def too_slow(*_):
    raise RuntimeError("too slow")


def main(seconds):
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30,) * 2)
    signal.signal(signal.SIGALRM, too_slow)
    rng, cases, finds, tries = random.Random(0), list(targets()), set(), 0
    folder, deadline = Path(tempfile.mkdtemp()), time.monotonic() + seconds
    while time.monotonic() < deadline:
        (suffix, sample, use), tries = rng.choice(cases), tries + 1
        (path := folder / f"{len(finds)}{suffix}").write_bytes(mutated(rng, sample))
        signal.setitimer(signal.ITIMER_REAL, 1)
        try:
            use(path)
        except diarist.DiaristError:
            pass
        except Exception as error:
            if (find := (suffix, type(error))) not in finds:
                finds.add(find)
                print(path, repr(error)[:200])
        signal.setitimer(signal.ITIMER_REAL, 0)
    print(f"{tries} tries, {len(finds)} finds")
    return bool(finds)


if __name__ == "__main__":
    sys.exit(main(float(sys.argv[1])))
