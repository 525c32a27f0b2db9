from dataclasses import replace

from diarist import Diarization, Turn
from diarist.core.words import Segment, Word
from diarist.page import draft as drafts
from diarist.web.library.merging import with_turns, with_words

TURNS = Diarization([Turn(0, 4, "Ana"), Turn(5, 9, "Speaker 2")])
LINES = [Segment(t.start, t.end, (Word("heard", t.start, t.end),), t.speaker) for t in TURNS]


def lines(draft):
    segments = drafts.result_of(draft, TURNS).segments
    return sorted((segment.start, segment.speaker, segment.text) for segment in segments)


def test_a_typed_name_outlives_a_number_when_two_become_one():
    found = Diarization([Turn(3, 9, "SPEAKER_00")])
    assert [
        speaker.name for speaker in with_turns(drafts.draft_of(TURNS), found, "r").speakers
    ] == ["Ana"]


def test_words_arrive_around_what_was_typed_and_renamed_meanwhile():
    began = drafts.draft_of(TURNS)
    typed = replace(began.paragraphs[0], words=[drafts.Word("typed", 0, 4, None, True)])
    speakers = [began.speakers[0], replace(began.speakers[1], name="Bo")]
    now = replace(began, speakers=speakers, paragraphs=[typed, began.paragraphs[1]])
    merged = with_words(now, TURNS.replace(segments=LINES), began, "r")
    assert lines(merged) == [(0, "Ana", "typed"), (5, "Bo", "heard")]


def test_words_follow_turns_that_were_moved_meanwhile():
    began = drafts.draft_of(TURNS)
    now = replace(
        began, turns=[replace(turn, speaker=began.speakers[0].id) for turn in began.turns]
    )
    merged = with_words(now, TURNS.replace(segments=LINES), began, "r")
    assert lines(merged) == [(0, "Ana", "heard heard")]


def test_a_transcript_that_is_only_begun_keeps_its_words_and_its_blanks():
    long = Diarization([Turn(0, 4, "Ana"), Turn(5, 300, "Bo")])
    began = drafts.draft_of(long)
    typed = replace(began.paragraphs[0], words=[drafts.Word("typed", 0, 4, None, True)])
    merged = with_turns(replace(began, paragraphs=[typed, began.paragraphs[1]]), long, "r")
    assert [len(paragraph.words) for paragraph in merged.paragraphs] == [1, 0]
