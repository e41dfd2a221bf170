"""Dictation, fillers, replacements and locales, with the embedded models."""

import json
import pickle
import random
import re
from functools import cache

import pytest
from scripted_tagger import scripted
from verbeam import Formatter, Transcript, Word

SPELLINGS = {
    "cooper netties": "Kubernetes",
    "n p m": "npm",
    "gonna": "going to",
    "acme inc": "Acme, Inc.",
    "three m": "3M",
    "yahoo": "Yahoo!",
    "door dash": "DoorDash",
    "door dash pass": "DashPass",
}


@cache
def styled(**options):
    return Formatter(**options)


@cache
def with_all_options():
    return Formatter(dictation=True, fillers=False, replacements=SPELLINGS, locale="en-GB")


def words_of(text):
    return re.findall(r"[\w']+", text.lower())


def timed(text, speaker=None):
    words = enumerate(text.split())
    return [Word(word, at * 0.3, at * 0.3 + 0.25, speaker=speaker) for at, word in words]


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("hello comma how are you question mark", "Hello, how are you?"),
        ("thank you full stop new paragraph see you soon", "Thank you.\n\nSee you soon"),
        ("buy these colon new line eggs new line milk", "Buy these:\nEggs\nMilk"),
        ("it rained semicolon we left exclamation mark", "It rained; we left!"),
        ("the word open quote free close quote is odd", 'The word "free" is odd'),
        ("he said quote never unquote and left", 'He said "never" and left'),
        ("the fee open paren ten dollars close paren is due", "The fee ($10) is due"),
        ("a well hyphen known author", "A well-known author"),
        ("we waited period iphone sales rose period", "We waited. iPhone sales rose."),
        ("we paid two thousand comma three hundred came", "We paid 2,000, 300 came"),
        ("call five five five dash one two one two period", "Call 555-1212."),
        ("Hello. Comma. How are you? Question mark.", "Hello, how are you?"),
        ("Thanks, period. New paragraph. See you soon.", "Thanks.\n\nSee you soon."),
        ("see open paren one close paren open paren a close paren", "See (1) (a)"),
        ("may third comma twenty twenty", "May 3, 2020"),
        ("it has been a busy month period", "It has been a busy month."),
        ("period", "."),
        ("", ""),
    ],
)
def test_dictated_marks(spoken, written):
    assert styled(dictation=True, punctuation=False).format(spoken) == written


@pytest.mark.parametrize(
    "spoken",
    [
        "the trial period ends next week",
        "we are still in the trial period",
        "she was diagnosed with colon cancer",
        "we are launching a new line of products",
        "can i get a quote",
        "the car came to a full stop at the lights",
        "you forgot a comma in the title",
        "a stray comma broke the build",
        "there should be no comma here",
        "in that period nobody complained",
        "after the cooling off period the contract is binding",
        "she is on her period",
        "that period was the happiest of her life",
        "carcinoma of colon",
        "we saw the descending colon and the caecum",
        "add a dash of salt",
        "he is the quote unquote expert",
    ],
)
def test_command_words_that_are_meant_as_words(spoken):
    assert styled(dictation=True).format(spoken) == styled().format(spoken)


def test_a_word_and_then_its_command():
    written = styled(dictation=True).format("what is the grace period question mark")
    assert written == "What is the grace period?"
    assert styled(dictation=True).format("it is a long period period") == "It is a long period."


def test_period_is_only_a_word_in_britain():
    assert with_all_options().format("we agreed period").endswith("period.")


def test_brackets_follow_the_locale():
    spoken = "ask him open bracket politely close bracket"
    assert "[politely]" in styled(dictation=True).format(spoken)
    assert "(politely)" in with_all_options().format(spoken)


@pytest.mark.parametrize(
    ("given", "written"),
    [
        ("um i i think the the plan uh works", "i think the plan works"),
        ("in the in the morning", "in the morning"),
        ("th- the end", "the end"),
        ("Um, we should, uh, go.", "We should go."),
        ("I-I left, um.", "I left."),
        ('He said, "Um, no, uh."', 'He said, "No."'),
        ("Yes. Um. Fine.", "Yes. Fine."),
        ("I was (um) late.", "I was late."),
        ("it is - um - late", "it is - late"),
        ("yes\num no", "yes\nno"),
        ("It was 5, um, 6 people.", "It was 5, 6 people."),
        ("so you you can go", "so you can go"),
        ("i i i think so", "i think so"),
        ("ummm", ""),
    ],
)
def test_disfluencies_go_and_marks_are_mended(given, written):
    bare = styled(fillers=False, itn=False, punctuation=False, casing=False)
    assert bare.format(given) == written


@pytest.mark.parametrize(
    "spoken",
    [
        "call five five five one two one two",
        "that was in twenty twenty",
        "she had had enough",
        "it was very very cold",
        "i know that that is true",
        "he gave her her keys",
        "over and over and over",
        "two a a batteries",
        "i warned you you would be late",
        "i tried it it did not work",
        "so do i i love that place",
        "the ward he was on on monday",
        "stage i i i cancer",
        "exhibit a a letter from the bank",
        "she has a a a of five centimetres",
        "Mr Um was seen today.",
        "uh huh that is right",
        "to err is human",
        "Take him to the ER.",
        "It is a 5 Ah battery.",
    ],
)
def test_repeats_and_words_that_are_meant(spoken):
    assert styled(fillers=False).format(spoken) == styled().format(spoken)


@pytest.mark.parametrize(
    ("spoken", "numbers"),
    [
        ("it was two hundred uh fifty dollars", ["250"]),
        ("it was fifteen uh fifty dollars", ["15", "50"]),
        ("give two point five er six milligrams", ["2", "5", "6"]),
        ("give fifty er five milligrams", ["50", "5"]),
        ("up twenty uh thirty percent", ["20", "30"]),
        ("call five five five um one two one two", ["555", "1212"]),
    ],
)
def test_a_filler_joins_only_the_parts_of_one_number(spoken, numbers):
    assert re.findall(r"\d+", styled(fillers=False).format(spoken)) == numbers


def test_a_filler_between_small_numbers_is_read_as_if_it_were_kept():
    chance = random.Random(2)
    numbers = ["one", "five", "nineteen", "twenty", "forty two", "two point five", "twenty twenty"]
    texts = [
        f"give {chance.choice(numbers)} {chance.choice(['um', 'er'])} {chance.choice(numbers)} mg"
        for _ in range(100)
    ]
    assert styled(fillers=False).format_batch(texts) == styled().format_batch(texts)


def test_a_replacement_gets_no_abbreviations_dot():
    formatter = Formatter(replacements={"doctor": "Dr"})
    assert formatter.format("doctor patel saw her") == "Dr Patel saw her."


@pytest.mark.parametrize(
    ("spoken", "written"),
    [
        ("n p m is slow", "npm is slow."),
        ("gonna use Cooper-Netties", "Going to use Kubernetes."),
        ("call acme inc", "Call Acme, Inc."),
        ("i use yahoo", "I use Yahoo!"),
        ("door dash's door dash pass is new", "DoorDash's DashPass is new."),
        ("i like door um dash full stop", "I like DoorDash."),
        ("I LIKE COOPER NETTIES", "I like Kubernetes."),
        ("Ask Cooper. Netties is out.", "Ask Cooper. Netties is out."),
    ],
)
def test_replacements(spoken, written):
    assert with_all_options().format(spoken) == written


def test_a_replacement_does_not_cut_a_number():
    assert re.findall(r"\d+", with_all_options().format("three m sold twenty three m g")) == [
        "3",
        "23",
    ]


def test_no_model_recases_a_replacement():
    script = {"cases": "npm=upper", "tags": "npm=_5_", "language": "xx", "check": False}
    formatter = scripted(**script, replacements={"n p m": "npm"}, punctuation=False)
    assert formatter.format("use n p m") == "Use npm"


@pytest.mark.parametrize(
    "content",
    [
        "door dash\tDoorDash\nacme inc\tAcme, Inc.\n",
        "\ufeffSpoken\tWritten\r\n\r\n# ours\r\nDoor Dash \t\tDoorDash\t\r\nacme inc\tAcme, Inc.",
        'from,to\rdoor dash,DoorDash,\r,,\r"acme inc","Acme, Inc."\r',
        'written,spoken,notes\nDoorDash,door dash,a client\n"Acme, Inc.",acme inc,\n',
        "door dash;DoorDash\nacme inc;Acme, Inc.\ndoor dash;DoorDash\n",
        "door dash => DoorDash\nacme inc  ->  Acme, Inc.\n",
        "door dash = DoorDash\nacme inc: Acme, Inc.\n",
        "door dash    DoorDash\nacme inc     Acme, Inc.\n",
        json.dumps({"door dash": "DoorDash", "acme inc": "Acme, Inc."}, indent=1),
    ],
)
def test_files_as_users_save_them(tmp_path, content):
    path = tmp_path / "spellings.txt"
    path.write_bytes(content.encode())
    formatter = Formatter(itn=False, punctuation=False, casing=False, replacements=path)
    path.unlink()
    for own in (formatter, pickle.loads(pickle.dumps(formatter))):
        assert (
            own.format("spoken from door dash to acme inc") == "spoken from DoorDash to Acme, Inc."
        )


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a\tb\ndoor dash DoorDash\n", "line 2.*needs a tab"),
        (b"acme inc,Acme, Inc.\n", "line 1.*more than two cells"),
        (b"acme,\n", "has no spelling"),
        (b'acme,"Acme\n', "does not close"),
        (b"acme\tA\nAcme\tB\n", "spellings.txt.*two replacements"),
        (b'{"acme": 1}', "acme"),
        (b'["acme"]', "spellings.txt"),
        ("acme\tA\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, content, cause):
    (tmp_path / "spellings.txt").write_bytes(content)
    with pytest.raises(ValueError, match=cause):
        Formatter(replacements=tmp_path / "spellings.txt")


@pytest.mark.parametrize(
    ("options", "error", "cause"),
    [
        ({"locale": "en-AU"}, ValueError, "'en-AU'.*en-US and en-GB"),
        ({"locale": None}, TypeError, "locale"),
        ({"locale": "en-GB", "check": False}, ValueError, "check"),
        ({"replacements": {"a": " "}}, ValueError, "empty"),
        ({"replacements": {"?": "a"}}, ValueError, "no spoken words"),
        ({"replacements": {"a " * 49: "a"}}, ValueError, "48 words"),
        ({"replacements": {"a": 1}}, TypeError, "str to a str"),
        ({"replacements": ["a"]}, TypeError, "mapping or a path"),
        ({"replacements": "absent.tsv"}, FileNotFoundError, "absent.tsv"),
    ],
)
def test_bad_options(options, error, cause):
    with pytest.raises(error, match=cause):
        Formatter(**options)


def test_another_language_has_no_dictation():
    with pytest.raises(ValueError, match="English"):
        scripted(language="xx", check=False, dictation=True)


@pytest.mark.parametrize(
    ("spoken", "form"),
    [
        ("we met on may third twenty ten", "on 3 May 2010."),
        ("we met on may the third twenty ten", "on 3 May 2010."),
        ("the year ended thirty first december twenty nineteen", "ended 31 December 2019."),
        ("it runs from may third to fifth", "from 3 to 5 May."),
        ("it runs from the third to the fifth of may", "from 3 to 5 May."),
        ("we close on the third and fourth of may", "on 3 and 4 May."),
        ("we meet at seven oh five p m", "at 7:05pm."),
        ("call four one five five five five oh one three two", "415 555 0132."),
        ("call oh two oh seven nine four six oh oh one eight", "020 7946 0018."),
        ("may the fourth be with you", "May the"),
    ],
)
def test_british_forms(spoken, form):
    assert form in styled(locale="en_gb").format(spoken)


def test_the_locale_changes_no_digit():
    chance = random.Random(0)
    words = "on at call may june of to oh one five twelve twenty thirty twenty-first hundred pm"
    texts = [" ".join(chance.choices(words.split(), k=chance.randint(2, 12))) for _ in range(400)]
    american, british = styled().format_batch(texts), styled(locale="en-GB").format_batch(texts)
    assert american != british
    for one, other in zip(american, british, strict=True):
        assert re.sub(r"\D", "", one) == re.sub(r"\D", "", other)


def test_times_and_speakers_are_kept():
    spoken = timed("um hello comma the the order from door dash is due may third full stop", "A")
    words = with_all_options().format(Transcript.from_words(spoken)).words
    assert [word.text for word in words][:5] == ["Hello,", "the", "order", "from", "DoorDash"]
    places = [(1, 2), (4, 4), (5, 5), (6, 6), (7, 8), (9, 9), (10, 10), (11, 11), (12, 14)]
    assert [(w.start, w.end) for w in words] == [
        (spoken[a].start, spoken[b].end) for a, b in places
    ]
    assert {word.speaker for word in words} == {"A"}
    assert [(word.text, word.kind) for word in words[-2:]] == [("3", "date"), ("May.", "date")]


def test_live_text_has_the_words_and_dictated_marks_of_the_whole():
    spoken = (
        "we looked at the numbers again last night and um the the trial period ends soon full stop "
        "can you ask door dash about the door dash pass question mark in the in the meantime she "
        "said quote we will wait for the new offer unquote and left exclamation mark"
    )
    live = with_all_options().stream()
    given = [word for said in timed(spoken) for word in live.feed([said])] + live.finish()
    text = " ".join(word.text for word in given)
    assert words_of(text) == words_of(with_all_options().format(spoken))
    for part in ("soon. Can", "DashPass? In", '"', 'offer"', "left!"):
        assert part in text


def test_any_words_give_ordered_times_and_one_result_in_a_batch():
    chance = random.Random(1)
    words = (
        "um Uh, the the i comma period. new line paragraph open close quote unquote paren dash "
        'hyphen door pass acme inc may third twenty five - "so" Inc. (um) … apostrophe s é'
    )
    texts = [" ".join(chance.choices(words.split(), k=chance.randint(1, 14))) for _ in range(300)]
    formatter = with_all_options()
    assert formatter.format_batch(texts) == [formatter.format(text) for text in texts]
    for text in texts:
        written = formatter.format(Transcript.from_words(timed(text)))
        assert written.text.split() == [word.text for word in written.words]
        assert [word.start for word in written.words] == sorted(w.start for w in written.words)
        live = formatter.stream()
        given = [word for said in timed(text) for word in live.feed([said])] + live.finish()
        assert all(word.start <= word.end for word in given)


def test_live_words_carry_line_breaks():
    live = with_all_options().stream()
    spoken = "thank you full stop new paragraph see you exclamation mark"
    given = [word for said in timed(spoken) for word in live.feed([said])] + live.finish()
    assert [word.text for word in given] == ["Thank", "you.", "\n\nSee", "you!"]
