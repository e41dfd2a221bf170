import functools
import random

import pytest
from verbeam.normalization.scoring import score


def edits(reference, hypothesis, **options):
    words = score([reference], [hypothesis], **options).words
    return words.substitutions + words.insertions + words.deletions


def pairs(text):
    return [tuple(pair.strip().split("/")) for pair in text.split(",")]


SAME = """colourful/colorful, neighbours'/neighbors, unfavourable/unfavorable, centred/centered,
    organisations/organizations, realise/realize, summarising/summarizing, analysed/analyzed,
    kilometres/kilometers, manoeuvring/maneuvering, travelled/traveled, counsellor/counselor,
    defences/defenses, catalogued/cataloged, enrolment/enrollment, anaemia/anemia, foetal/fetal,
    paediatric/pediatric, oestrogen/estrogen, haemoglobin/hemoglobin, programmes/programs,
    greyish/grayish, tyres/tires, judgement/judgment, data centres/datacenters, e-mails/emails,
    health-care/healthcare, It’s/it is, he's gone/he has gone, I'm gonna/i am going to,
    all right/alright, it's not/it isn't, faeces/feces, apnoea/apnea,
    can't/cannot, we'd/we had, I don't know/i dunno, 5 colours/five colors"""
DIFFERENT = """four/for, tour/tor, hour/hor, prise/prize, advise/advize, surprised/surprized,
    raise/raize, otherwise/otherwize, filled/filed, acre/acer, he is/he has, John's/john is,
    its/it is, were/we are, well/we will, every day/everyday, may be/maybe, can/can't, poet/pet,
    cause/because"""


@pytest.mark.parametrize(("one", "other"), pairs(SAME))
def test_english_variants_are_errors_only_by_default(one, other):
    assert edits(one, other) > 0
    assert edits(one, other, equivalents="en") == edits(other, one, equivalents="en") == 0


@pytest.mark.parametrize(("one", "other"), pairs(DIFFERENT))
def test_other_words_stay_errors(one, other):
    assert edits(one, other, equivalents="en") == edits(one, other) > 0


def test_the_reference_keeps_its_words():
    said = ["health care costs", "healthcare costs", "health care costs"]
    heard = ["healthcare cost", "health care costs", "health scare costs"]
    result = score(said, heard, equivalents=[("health care", "healthcare")])
    assert result.compared == [
        (said[0], "health care cost"),
        (said[1], said[1]),
        (said[2], heard[2]),
    ]
    assert (result.words.substitutions, result.words.length) == (2, 8)


GROUPS = [("red", "old boat"), ("red", "near the river"), ("boat", "house"), ("the old", "old")]


def fewest_edits(said, heard):
    swaps = [(a.split(), b.split()) for group in GROUPS for a in group for b in group]

    @functools.cache
    def rest(i, j):
        if i == len(said) or j == len(heard):
            return len(said) - i + len(heard) - j
        ways = [rest(i + 1, j) + 1, rest(i, j + 1) + 1, rest(i + 1, j + 1) + (said[i] != heard[j])]
        for a, b in swaps:
            if said[i : i + len(a)] == a and heard[j : j + len(b)] == b:
                ways.append(rest(i + len(a), j + len(b)))
        return min(ways)

    return rest(0, 0)


def random_text(rng, forms):
    return " ".join(rng.choices([form for group in GROUPS for form in group], k=forms))


def test_short_texts_get_the_fewest_edits():
    rng = random.Random(0)
    saved = []
    for _ in range(300):
        said, heard = (" ".join(random_text(rng, 5).split()[: rng.randint(1, 5)]) for _ in "ab")
        found = edits(said, heard, equivalents=GROUPS)
        fewest = fewest_edits(said.split(), heard.split())
        assert bool(found) == bool(fewest)
        saved.append(fewest - found)
    # Reworded, a text may align in another and yet closer way.
    assert min(saved) == 0
    assert saved.count(0) > 270


def test_a_long_line_is_searched_in_pieces_and_gains_no_error():
    rng = random.Random(0)
    said, heard = random_text(rng, 1000), random_text(rng, 900)
    assert 0 < edits(said, heard, equivalents=GROUPS) < edits(said, heard)
    line = "we saw {} and then went home again "
    assert edits(line.format("red") * 500, line.format("old boat") * 500, equivalents=GROUPS) == 0


@pytest.mark.parametrize(
    "content",
    [
        "colour, color\nhealth care, healthcare",
        "\ufeff# spellings\r\n\r\nColour,Color,,\r\n,,,\r\nHealth-Care,healthcare,,\r\n",
        "colour\tcolor\t\nhealth care\thealthcare\n",
        "colour;color\nhealth care;healthcare;\n",
        "colour, color; health care, healthcare",
        '"colour","color"\n"health, care",healthcare\n1,000, a grand',
    ],
)
def test_files_as_users_save_them(tmp_path, content):
    (path := tmp_path / "same.csv").write_bytes(content.encode())
    assert edits("colour health care", "color healthcare", equivalents=path) == 0
    assert edits("colour care one", "healthcare health grand", equivalents=path) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [("a, b\ncolour color", "line 2: expected forms"), ("a, ...", "line 1: '...' must have")],
)
def test_a_bad_line_is_named(tmp_path, content, message):
    (path := tmp_path / "same.txt").write_text(content)
    with pytest.raises(ValueError, match=message):
        score(["a"], ["b"], equivalents=path)


@pytest.mark.parametrize(
    ("reference", "hypothesis", "errors", "words"),
    [
        ("Um, we, uh, left.", "we left hmm", 0, 2),
        ("25 boats", "twenty um five boats", 0, 3),
        ("Um, go to the ER.", "go to the er", 0, 4),
        ("Go to the ER.", "go to the", 1, 4),
        ("room two oh five", "oh room two five", 1, 4),
        ("Uh-huh, yes.", "uh huh um yes", 0, 3),
        ("um", "uh", 0, 0),
        ("Erm, a low hum.", "a low", 1, 3),
    ],
)
def test_fillers(reference, hypothesis, errors, words):
    assert edits(reference, hypothesis, ignore_fillers=True) == errors
    assert score([reference], [hypothesis], ignore_fillers=True).words.length == words


def test_both_in_another_language():
    options = {"ignore_fillers": ["Äh"], "equivalents": [("Straße", "Strasse")], "language": "de"}
    assert edits("Äh, um die Straße", "um die äh strasse", **options) == 0
    assert edits("um die Straße", "die strasse", **options) == 1


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"ignore_fillers": True, "language": "de"}, ValueError, "no fillers are known"),
        ({"ignore_fillers": ["you know"]}, ValueError, "one word"),
        ({"ignore_fillers": "um"}, TypeError, "list of words"),
        ({"equivalents": "en", "as_is": True}, ValueError, "as it is"),
        ({"equivalents": ["colour", "color"]}, FileNotFoundError, "no file colour"),
        ({"equivalents": [("a", 1)]}, TypeError, "group of equivalent"),
    ],
)
def test_bad_options(options, error, message):
    with pytest.raises(error, match=message):
        score(["a"], ["b"], **options)
