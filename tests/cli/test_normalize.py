import importlib.util
import itertools
import subprocess
import sys
from functools import partial

import pytest
import verbeam
from verbeam.cli.main import main
from verbeam.normalization.leaderboard import normalize_lines

HAS_NEMO = importlib.util.find_spec("nemo_text_processing") is not None
needs_nemo = pytest.mark.skipif(not HAS_NEMO, reason="needs the nemo extra")


@pytest.fixture
def normalized(tmp_path):
    def run(text, *options):
        (tmp_path / "in").write_bytes(text.encode())
        assert main(["normalize", str(tmp_path / "in"), str(tmp_path / "out"), *options]) == 0
        return (tmp_path / "out").read_bytes().decode()

    return run


def test_keys_are_kept_as_they_are(normalized):
    text = "\ufeffUtt.1 It's $5, (really)!\r\nutt2\r\n\r\n  utt3\tuh\r\nutt4 1990 - 1995 a / b"
    assert normalized(text, "--has_key") == (
        "Utt.1\tIT'S FIVE DOLLARS REALLY\nutt2\t\n\nutt3\t\n"
        "utt4\tNINETEEN NINETY TO NINETEEN NINETY FIVE A B\n"
    )


def test_curly_quotes_count_as_straight_ones(normalized):
    assert normalized("“I’m here”\n") == normalized('"I\'m here"\n') == "I'M HERE\n"


def test_case_flags(normalized):
    text = "Dr. Lee ran 5 km at 9 am\n"
    assert normalized(text, "--to_lower") == "doctor lee ran five kilometers at nine am\n"
    assert normalized(text, "--to_upper") == "DOCTOR LEE RAN FIVE KILOMETERS AT NINE AM\n"


def test_both_case_flags_write_nothing(tmp_path, capsys):
    (tmp_path / "in").write_text("5\n")
    with pytest.raises(SystemExit):
        main(["normalize", str(tmp_path / "in"), str(tmp_path / "out"), "--to_upper", "--to_lower"])
    assert "not allowed with" in capsys.readouterr().err
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize(
    ("line", "kept"),
    [
        ("Um, uh UH hMm well er", "well"),
        ("oh five oh five oh", "five oh five"),
        ("Oh, at 5:05 in 1905", "at five oh five in nineteen oh five"),
        ("class of '05", "class of oh five"),
        ("web two point oh", "web two point oh"),
        ("nine oh two one oh", "nine oh two one oh"),
        ("one oh oh five", "one oh oh five"),
        ("oh one more", "one more"),
        ("I had five. Oh, two left", "i had five two left"),
        ("go to the ER", "go to the er"),
        ("ER doctors, er, agree", "er doctors agree"),
        ("Ah, a 5 Ah battery", "a five ah battery"),
        ("Ha! Mr. Ha met Ms Oh. Oh well", "mister ha met miz oh well"),
        ("mm about five mm or 5 mm", "about five mm or five millimeters"),
        ("well, um… yes", "well yes"),
        ("UH GO ER HOME", "go home"),
        ("uh-huh see ha.com", "uh-huh see ha dot com"),
        ("twenty uh 5", "twenty five"),
        ("humble mother-in-law", "humble mother-in-law"),
    ],
)
def test_interjections(normalized, line, kept):
    assert normalized(line, "--to_lower") == f"{kept}\n"


def test_another_list_of_interjections(normalized, tmp_path):
    (tmp_path / "list").write_text("Like, well\nso\n")
    assert (
        normalized("um like SO well yes", "--interjections", str(tmp_path / "list")) == "UM YES\n"
    )


def test_progress_goes_to_standard_error(normalized, capsys):
    normalized("a\n" * 5, "--log_interval", "2")
    assert [line.split()[2] for line in capsys.readouterr().err.splitlines()] == ["2", "4"]


def test_lines_stream():
    endless = normalize_lines(itertools.repeat("5"), partial(map, verbeam.normalize))
    assert list(itertools.islice(endless, 2)) == ["FIVE", "FIVE"]


def test_pipes():
    command = [sys.executable, "-m", "verbeam", "normalize", "-", "-"]
    assert subprocess.check_output(command, input=b"4-6 hrs\n") == b"FOUR TO SIX HOURS\n"


def test_a_failure_leaves_the_old_output(tmp_path, capsys):
    (tmp_path / "in").write_bytes(b"5\n" * 10_000 + b"\xff\n")
    (tmp_path / "out").write_text("old")
    assert main(["normalize", str(tmp_path / "in"), str(tmp_path / "out")]) == 1
    assert "not UTF-8" in capsys.readouterr().err
    assert (tmp_path / "out").read_text() == "old"


def test_the_input_is_never_replaced(tmp_path, capsys):
    (tmp_path / "in").write_text("5\n")
    assert main(["normalize", str(tmp_path / "in"), str(tmp_path / "in")]) == 1
    assert "overwrite" in capsys.readouterr().err
    assert (tmp_path / "in").read_text() == "5\n"


def test_another_language_needs_nemo(capsys):
    assert main(["normalize", "-", "-", "--lang", "de"]) == 1
    assert "needs --engine nemo" in capsys.readouterr().err


@pytest.mark.skipif(HAS_NEMO, reason="the nemo extra is installed")
def test_the_missing_extra_is_named(capsys):
    assert main(["normalize", "-", "-", "--engine", "nemo"]) == 1
    assert "`nemo` extra" in capsys.readouterr().err


@needs_nemo
@pytest.mark.parametrize("jobs", ["1", "2"])
def test_nemo_gives_its_own_readings_in_order(normalized, jobs):
    text = "".join(f"u{at} uh 13000 for $5\n" for at in range(40)) + "\nlast\n"
    expected = "".join(f"u{at}\tONE THREE ZERO ZERO ZERO FOR FIVE DOLLARS\n" for at in range(40))
    assert normalized(text, "--has_key", "--engine", "nemo", "--jobs", jobs) == (
        f"{expected}\nlast\t\n"
    )


@needs_nemo
def test_nemo_in_another_language_keeps_its_words(normalized):
    assert normalized("er, 3 chats\n", "--engine", "nemo", "--lang", "fr") == "ER TROIS CHATS\n"


@needs_nemo
def test_a_language_that_nemo_lacks(tmp_path, capsys):
    options = ["--engine", "nemo", "--lang", "xx", "--cache_dir", str(tmp_path)]
    assert main(["normalize", "-", "-", *options]) == 1
    assert "'xx'" in capsys.readouterr().err
    assert not list(tmp_path.iterdir())
