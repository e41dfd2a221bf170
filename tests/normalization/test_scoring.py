import random

import jiwer
import pytest
from verbeam.normalization import is_reading, read_spans
from verbeam.normalization.kaldi import read_kaldi
from verbeam.normalization.scoring import Errors, score, word_error_rate

WORDS = "we they saw took red old boat house river and then near under slowly again home".split()  # noqa: SIM905


def garbled(words, rng):
    heard = []
    for word in words:
        roll = rng.random()
        heard += [word] if roll > 0.2 else [word, *rng.sample(WORDS, 1)][: rng.randrange(3)][::-1]
    return [rng.choice(WORDS) if rng.random() < 0.05 else word for word in heard]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("one point seven liters", "1.7 liters"),
        ("s o 2 levels", "SO2 levels"),
        ("april ninth nineteen twelve", "April 9, 1912"),
        ("the 31st at 9:00 AM", "the thirty first at nine am"),
        ("in 2021", "IN TWO THOUSAND AND TWENTY-ONE"),
        ("$1.5 million", "$1,500,000"),
        ("$5", "5 dollars"),
        ("2 1/2", "2.5"),
        ("1/2/2024", "January 2nd, 2024"),
        ("555-1212", "555 1212"),
        ("the U.S. and the f b i", "the US and the fbi"),
        ("Mr. Smith’s café", "mister smith's CAFE\u0301"),
        ("ourdailynews.com", "our daily news dot com"),
        ("ΟΔΟΣ ΣΑΣ", "οδος σας"),
        ("14:00 or 15:30", "2 pm or 3:30 pm"),
        ("US$5 at 5°C", "$5 at 5°"),
        ("US$5", "USD 5"),
        ("25 bps", "25 bp"),
        ("80 kph", "80 km/h"),
        ("$5 to $10", "five to ten dollars"),
        ("$5 to $10", "$5-10"),
        ("5% or 6%", "5 or 6%"),
        ("$15,000 to $20,000", "fifteen to twenty thousand dollars"),
        ("$5 million to $10 million", "$5 to $10 million"),
        ("500,000", "half a million"),
        ("$250K", "a quarter of a million dollars"),
        ("1 1/2 hours", "an hour and a half"),
        ("2.5 km", "two kilometers and a half"),
        ("50¢", "$0.50"),
        ("1.50 kg", "1.5 kg"),
        ("20 MB", "20 mb"),
        ("5'", "5 ft"),
        ("5'11\"", "five eleven"),
        ("12/25", "twelve twenty five"),
        ("3/5", "3 out of 5"),
        ("120/80", "120 over 80"),
        ("version 2.0", "version two"),
        ("20 first responders", "twenty first responders"),
        ("今天，天气很好。", "今天天气很好"),
        ("今天 天气，OK。", "今天天气ok"),
    ],
)
def test_formatting_is_not_punished(one, other):
    for result in score([one], [other]), score([other], [one]):
        assert (result.wer, result.cer) == (0, 0)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("one euro", "one"),
        ("€1", "one"),
        ("1.7", "17"),
        ("1.7", "one seven"),
        ("-5", "5"),
        ("5%", "5"),
        ("347", "3:47"),
        ("$3.50", "350"),
        ("2021", "20 21"),
        ("25", "20 5"),
        ("12", "1 2"),
        ("1/2/2024", "2/1/2024"),
        ("£5", "5 lbs"),
        ("5 mg", "5 g"),
        ("5°C", "5°F"),
        ("US$40", "C$40"),
        ("A$3.50", "C$3.50"),
        ("20 MXN", "20 ARS"),
        ("1e-5", "1e5"),
        (">5 mg", "5 mg"),
        ("BMI>30", "BMI 30"),
        ("14:00", "2 am"),
        ("I agree", "one agree"),
        ("hello.", "hello dot"),
        ("20 mW", "20 MW"),
        ("20 mW", "twenty MW"),
        ("20 MB", "20 Mb"),
        ("Use 5 Nm", "Use 5 nm"),
        ("8 MB/s", "8 Mb/s"),
        ("5'", '5"'),
        ("5'", "5"),
        ("10-20", "10:20"),
        ("10-20", "10/20"),
        ("2:08:31", "2 08 31"),
        ("version 1.10", "version 1.1"),
        ("Python 3.10", "python 3.1"),
        ("20 5", "twenty five"),
        ("twenty 5", "twenty five"),
        ("20 five", "twenty five"),
        ("20 2nd", "twenty second"),
        ("2000 and 56", "two thousand and fifty six"),
        ("$15,000 to $20,000", "15 to $20,000"),
        ("€5 to $10", "five to ten dollars"),
        ("5,000,000", "half a million"),
        ("2 1/2 hours", "an hour and a half"),
    ],
)
def test_a_wrong_value_is_never_right(one, other):
    for padding in "", " ".join(WORDS) + " ":
        for reference, hypothesis in (one, other), (other, one):
            result = score(
                [f"{padding}{reference} {padding}"], [f"{padding}{hypothesis} {padding}"]
            )
            assert result.wer > 0
            assert result.cer > 0


def test_a_number_in_two_pieces_is_wrong_unless_it_was_said_so():
    assert score(["twenty five"], ["20 5"]).words == Errors(1, 0, 0, 2)
    assert score(["20 5"], ["twenty five"]).words == Errors(1, 0, 0, 2)
    assert score(["twenty, five"], ["20 5"]).wer == 0


def test_scoring_and_is_reading_agree():
    rng = random.Random(2)
    shapes = "{} {} {}, {}th ${} {}% {}mW {}MW {}' {}.5 {}:20 {}/20 {}-20 {},000 to and".split()  # noqa: SIM905

    def written():
        count = rng.randint(1, 3)
        return " ".join(
            shape.format(rng.choice([5, 10, 20, 100])) for shape in rng.choices(shapes, k=count)
        )

    texts = sorted({written() for _ in range(3000)})
    # Texts with the same digits are the likeliest to be mixed up.
    texts.sort(key=lambda text: "".join(filter(str.isdigit, text)))
    verdicts = []
    for seed, text in enumerate(texts):
        source = texts[max(seed - rng.randrange(3), 0)]
        spoken = " ".join(span.spoken for span in read_spans(source, 0.3, seed) if span.spoken)
        verdicts.append(is_reading(text, spoken))
        assert (score([text], [spoken]).wer == 0) == verdicts[-1], (text, spoken)
    assert 0.2 < sum(verdicts) / len(verdicts) < 0.8


def test_unspaced_text_is_scored_by_its_characters():
    result = score(["今天，天气很好。"], ["今天天汽 很好"])
    assert result.words == result.characters == Errors(1, 0, 0, 6)
    assert score(["สวัสดี, ครับ"], ["สวัสดีครับ"]).cer == 0
    assert score(["今天 很好"], ["今天很好"], as_is=True).characters == Errors(0, 0, 1, 5)


def test_no_english_enters_another_language():
    result = score(["Son 25 €, el 3 de mayo."], ["son 26 € el 3 de mayo"], language="es")
    assert result.compared == [("son 25 € el 3 de mayo", "son 26 € el 3 de mayo")]
    for one, other in ("25", "twenty five"), ("1,5", "1 5"), ("-5", "5"), ("5%", "5"):
        assert score([one], [other], language="es").wer > 0
    assert score(["25"], ["twenty five"], language="en-GB").wer == 0
    with pytest.raises(ValueError, match="a tag such as"):
        score(["a"], ["a"], language="English")


def test_one_wrong_word_of_a_number_is_one_error():
    assert score(["in 2021"], ["in 2022"]).words == Errors(1, 0, 0, 4)
    assert score(["in 2021"], ["in two thousand twenty two"]).words == Errors(1, 0, 0, 5)


def test_vowel_signs_stay_in_their_words():
    result = score(["किताब पानी।"], ["किताब पान"])
    assert result.words == Errors(1, 0, 0, 2)
    assert result.characters == Errors(0, 0, 1, 10)


def test_as_is_counts_formatting():
    assert score(["It cost $5."], ["it cost five dollars"], as_is=True).words == Errors(2, 1, 0, 3)


@pytest.mark.parametrize("as_is", [False, True])
def test_plain_words_score_as_in_jiwer(as_is):
    rng = random.Random(0)
    said = [rng.choices(WORDS, k=rng.choice([1, 5, 20, 300])) for _ in range(200)]
    references = [" ".join(words) for words in said]
    hypotheses = [" ".join(garbled(words, rng)) for words in said]
    result = score(references, hypotheses, as_is=as_is)
    assert result.wer == pytest.approx(100 * jiwer.wer(references, hypotheses))
    assert result.cer == pytest.approx(100 * jiwer.cer(references, hypotheses))
    assert result.wer == word_error_rate(references, hypotheses)
    grown = sum(len(text.split()) for text in hypotheses) - result.words.length
    assert result.words.insertions - result.words.deletions == grown


def test_three_hours_on_one_line():
    rng = random.Random(1)
    shapes = ["{},", "${},", "{} kg,", "{}%,", "room {},", "May 3, {},"]
    written = " ".join(
        f"{' '.join(rng.choices(WORDS, k=rng.randint(1, 15)))} "
        + rng.choice(shapes).format(rng.randrange(1000, 2100))
        for _ in range(2500)
    )
    spoken = " ".join(span.spoken for span in read_spans(written, variety=0.5)).split()
    assert len(spoken) > 27_000
    assert score([written], [" ".join(spoken)]).wer == 0
    swaps = [at for at in range(0, len(spoken), 20) if spoken[at] in WORDS and spoken[at] != "and"]
    for at in swaps:
        spoken[at] = "zebra"
    assert score([written], [" ".join(spoken)]).words == Errors(len(swaps), 0, 0, len(spoken))


def test_an_empty_side():
    assert score(["", "it cost $5"], ["uh", ""]).words == Errors(0, 1, 4, 4)
    assert score([""], [""]).wer == score(["?"], [""]).cer == word_error_rate([], []) == 0
    with pytest.raises(ValueError, match="no words"):
        word_error_rate([""], ["a"])


def test_bad_arguments_are_named():
    with pytest.raises(ValueError, match="2 references but 1 hypotheses"):
        score(["a", "b"], ["a"])
    with pytest.raises(TypeError, match="not one str"):
        word_error_rate("a b", "a c")


def test_kaldi_text(tmp_path):
    path = tmp_path / "text"
    path.write_bytes(b"\xef\xbb\xbfa1\tone two \r\n\r\n b2\r\n")
    assert read_kaldi(path) == {"a1": "one two", "b2": ""}
    path.write_text("a1 x\nb2 y\na1 z\n")
    with pytest.raises(ValueError, match="line 3: the id 'a1' is repeated"):
        read_kaldi(path)
