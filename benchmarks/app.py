"""The app with a long transcript and a large library: `python -m benchmarks.app [PART...]`."""

import io
import shutil
import time
from contextlib import closing

import httpx
import numpy as np
from playwright.sync_api import sync_playwright

from benchmarks.suites import SCRATCH, print_table, run_parts, timed
from diarist import Diarization, Turn
from diarist.audio import read_samples
from diarist.audio.encode import encoder
from diarist.core.words import Segment, Word
from diarist.page.draft import draft_of
from diarist.web.library.drafts import Drafts
from diarist.web.library.recordings import AUDIO, PEAKS, Recordings
from tests.page.support import application
from tests.support import EXAMPLE

WORD_SECONDS = 0.36
# From the event's own time, which includes any wait for the page, until the frame after it.
WATCH_KEYS = """() => addEventListener("keydown", ({timeStamp}) => requestAnimationFrame(() =>
    setTimeout(() => (window.waits ??= []).push(performance.now() - timeStamp))), true)"""


def vocabulary():
    rng = np.random.default_rng(0)
    letters = list("abcdefghijklmnopqrstuvwxyz")
    return ["".join(rng.choice(letters, rng.integers(3, 9))) for _ in range(20_000)]


def made_up(seconds, seed, words):
    """Four speakers, in turns of 3 to 60 words that are as unequally common as real ones."""
    rng, turns, segments, now = np.random.default_rng(seed), [], [], 0.0
    while now < seconds - 25:
        ranks = (len(words) ** rng.random(rng.integers(3, 60))).astype(int) - 1
        edges = (now + WORD_SECONDS * np.arange(len(ranks) + 1)).round(3).tolist()
        said = tuple(
            Word(f" {words[rank]}", start, end, confidence=rng.uniform(0.45, 1))
            for rank, start, end in zip(ranks, edges, edges[1:], strict=False)
        )
        turns.append(Turn(edges[0], edges[-1], f"Person {seed}-{len(turns) % 4}", 0.9))
        segments.append(Segment(edges[0], edges[-1], said, turns[-1].speaker))
        now = edges[-1]
    return Diarization(turns, segments=segments, duration=seconds)


def library_of(name, results, copies=1, files=None):
    shutil.rmtree(folder := SCRATCH / name, ignore_errors=True)
    with closing(Recordings(folder)) as recordings, recordings.database.transaction():
        for result, draft in [(result, draft_of(result)) for result in results] * copies:
            with recordings.adding() as key:
                recordings.update(key, name=f"Interview {key}", state="done")
                Drafts(recordings).set_frame(key, result)
                Drafts(recordings).replace(key, draft)
                for file, content in (files or {}).items():
                    (recordings.place(key) / file).write_bytes(content)
    return folder, key


def browser_page(playwright):
    browser = playwright.chromium.launch(
        executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
    )
    return browser.new_page(viewport={"width": 1280, "height": 900})


def opening(page, url, selector):
    def load():
        page.goto(url)
        page.wait_for_selector(selector, state="attached")
        page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")

    page.goto("about:blank")
    return timed(load)[0]


def keystrokes_ms(page):
    page.locator(".paragraph p").nth(500).click()
    page.keyboard.press("Escape")
    page.evaluate(WATCH_KEYS)
    page.keyboard.type("and so we went on typing for a good while, as it played ", delay=120)
    return np.percentile(page.evaluate("window.waits"), [50, 95, 100]).tolist()


def transcript():
    """Three hours, typed into while it plays."""
    result, speech, audio = made_up(10_800, 0, vocabulary()), read_samples(EXAMPLE), io.BytesIO()
    with encoder(audio, ".webm", 16_000) as write:
        for _ in range(10_800 * 16_000 // len(speech) + 1):
            write(speech)
    files = {AUDIO: audio.getvalue(), PEAKS: np.random.default_rng(0).bytes(10_800 * 50)}
    folder, key = library_of("long-library", [result], files=files)
    with application(folder) as (_, address), sync_playwright() as playwright:
        review = SCRATCH / "long-review.html"
        review.write_bytes(httpx.get(f"{address}/library/recordings/{key}/export/page").content)
        page, rows = browser_page(playwright), []
        for name, url in ("app", f"{address}/#/recordings/{key}"), ("review page", review.as_uri()):
            seconds = max(opening(page, url, ".paragraph") for _ in range(3))
            rows.append([name, len(result.words), seconds, *keystrokes_ms(page)])
            time.sleep(1)
    keys = ["keystroke, median ms", "95th percentile", "slowest"]
    print_table(["3 hours", "words", "opening, slowest of 3, s", *keys], rows)


def library():
    """2,000 recordings of 20 minutes."""
    words = vocabulary()
    results = [made_up(1200, seed, words) for seed in range(40)]
    folder, _ = library_of("large-library", results, copies=50)
    queries = {
        "the commonest word": words[0],
        "a rare word": words[-1],
        "the start of a word": words[0][:3],
        "three common words": " ".join(words[:3]),
        "a phrase that is absent": " ".join(words[i] for i in (0, 1, 0, 2, 0, 1, 3)),
        "a person": "Person 7-2",
    }
    requests = {"listing": ("recordings", {})}
    requests |= {f"searching for {name}": ("search", {"q": q}) for name, q in queries.items()}
    with application(folder) as (_, address), httpx.Client(base_url=address) as client:

        def get(path, query):
            client.get(f"/library/{path}", params=query).raise_for_status()

        client.get("/")
        rows = [
            [name, 1000 * max(timed(get, *request)[0] for _ in range(5))]
            for name, request in requests.items()
        ]
        with sync_playwright() as playwright:
            page = browser_page(playwright)
            seconds = min(opening(page, address, "a.name") for _ in range(3))
    count = 50 * sum(len(result.words) for result in results)
    print_table([f"2,000 recordings, {count:,} words", "slowest of 5, ms"], rows)
    print_table(["loading the whole page, fastest of 3, ms"], [[1000 * seconds]])
    shutil.rmtree(folder)


if __name__ == "__main__":
    SCRATCH.mkdir(exist_ok=True)
    run_parts(transcript, library)
