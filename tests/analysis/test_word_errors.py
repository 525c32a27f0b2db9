import random

import pytest
from meeteval.wer.wer.cp import cp_word_error_rate

from diarist.analysis.word_errors import WordScore, normalize, score_words
from diarist.formats import stm


def talk(*lines):
    rows = (f"a 1 {who} {at} {at + 1} {text}\n" for at, (who, text) in enumerate(lines))
    return stm.read("".join(rows), "a")[0]


def test_a_word_given_to_the_wrong_speaker_counts_only_in_cpwer():
    said = talk(("Ana", "<o,f0,female> shall we { begin / start }"), ("Ben", "yes please"))
    found = score_words(said, talk(("x", "Shall we begin? Yes,"), ("y", "[music] please.")))
    assert found == WordScore(5, cp_deletions=1, cp_insertions=1)
    assert (found.wer, found.cpwer, (found + WordScore(5)).cpwer) == (0, 40, 20)
    assert score_words(said, talk(), uem=[(1, 2)]) == WordScore(2, deletions=2, cp_deletions=2)
    assert score_words(talk(), talk()) == WordScore()


@pytest.mark.parametrize("seed", range(20))
def test_cpwer_is_meetevals(seed):
    rng = random.Random(seed)
    sides = [
        {
            str(i): " ".join(rng.choices("bcd", k=rng.randint(1, 9)))
            for i in range(rng.randint(1, 5))
        }
        for _ in "ab"
    ]
    found = score_words(*(talk(*side.items()) for side in sides))
    assert found.cpwer == pytest.approx(100 * cp_word_error_rate(*sides).error_rate)


def test_a_crowd_is_scored():
    crowd = [(f"s{i}", "b" * (i + 1)) for i in range(22)]
    assert score_words(talk(*crowd), talk(*reversed(crowd))).cpwer == 0


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("uh zero seven eight seven", "0-7-8-7."),
        ("one hundred and thirty five dollars", "$135"),
        ("i do not like the colour", "I don\u2019t like the color!"),
        ("größe für čas", "GRÖSSE, fu\u0308r »Čas«"),
        ("你 好 吗", "你好吗\uff1f"),
    ],
)
def test_how_it_is_written_does_not_count(said, written):
    assert score_words(talk(("a", said)), talk(("a", written))).wer == 0


def test_other_languages_keep_their_words_and_vowel_signs():
    assert normalize("Um, नमस्ते!", english=False) == ["um", "नमस्ते"]
