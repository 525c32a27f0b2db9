from hypothesis import given
from hypothesis import strategies as st

from diarist import Diarization, Turn
from diarist.core.words import Segment, Word
from diarist.page.draft import draft_of, result_of


def saying(*segments):
    return Diarization([Turn(0, 60, "A")], segments=segments)


def test_a_recogniser_s_pieces_are_cut_as_typed_text_is():
    pieces = [("A", 0, 1, 0.9), (" well", 1, 2, 0.8), ("-known", 2, 3, 0.3), (" 你好", 4, 6, 0.7)]
    words = tuple(Word(text, a, b, confidence=score) for text, a, b, score in pieces)
    [paragraph] = draft_of(saying(Segment(0, 6, words, "A"))).paragraphs
    assert [(w.text, w.start, w.end, w.score) for w in paragraph.words] == [
        ("A", 0, 1, 0.9),
        (" well-known", 1, 3, 0.3),
        (" 你", 4, 5, 0.7),
        ("好", 5, 6, 0.7),
    ]


def test_lines_make_one_paragraph_until_a_long_pause():
    lines = (Segment(t, t + 1, (Word("Yes."),), "A") for t in (0, 2, 9))
    texts = ["".join(w.text for w in p.words) for p in draft_of(saying(*lines)).paragraphs]
    assert texts == ["Yes. Yes.", "Yes."]


def test_with_no_words_each_turn_can_be_typed_into():
    draft = draft_of(result := Diarization([Turn(0, 1, "A"), Turn(2, 3, "B")]))
    assert [(p.start, p.words) for p in draft.paragraphs] == [(0, []), (2, [])]
    assert result_of(draft, result) == result


@given(st.lists(st.lists(st.text("ab 好。\n\x07", max_size=4), min_size=1, max_size=4), max_size=4))
def test_no_letter_is_lost_on_the_way_there_and_back(lines):
    result = saying(*(Segment(i, i + 1, tuple(map(Word, w)), "A") for i, w in enumerate(lines)))
    back = result_of(draft_of(result), result).words
    assert [c for w in back for c in w.text if c != " "] == [
        c for line in lines for c in "".join(line) if c in "ab好。"
    ]
    assert all(0 <= word.start <= word.end <= len(lines) for word in back)
