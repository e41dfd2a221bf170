import json
from html.parser import HTMLParser

import pytest
from verbeam.cli.main import main


@pytest.fixture
def run(tmp_path, capsys):
    def run(reference, hypothesis, *options):
        (tmp_path / "ref").write_bytes(reference.encode())
        (tmp_path / "hyp").write_bytes(hypothesis.encode())
        status = main(["score", str(tmp_path / "ref"), str(tmp_path / "hyp"), *options])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def figures(run):
    def figures(*arguments):
        status, output, _ = run(*arguments, "--json")
        assert status == 0
        return json.loads(output)

    return figures


def test_kaldi_text_is_paired_by_id(figures):
    found = figures(
        "u1 It cost $5.\nu2 red old boat\n", "\ufeffu2\tbed boat\r\n\r\nu1 it cost five dollars"
    )
    assert found["wer"] == pytest.approx(100 * 2 / 7)
    assert [found[name] for name in ("substitutions", "insertions", "deletions")] == [1, 0, 1]
    assert (found["words"], found["characters"], found["utterances"]) == (7, 32, 2)
    assert found["cer"] == pytest.approx(100 * 5 / 32)


def test_the_summary(run):
    assert run("red old boat\n", "red boat\n")[1].splitlines()[0] == (
        "WER 33.33%  0 substituted, 0 inserted, 1 deleted, of 3 words"
    )


def test_as_is(figures):
    assert figures("it cost $5\n", "it cost five\n", "--as-is")["substitutions"] == 1


@pytest.mark.parametrize(
    ("reference", "hypothesis", "layout"),
    [
        ("the cat sat\nwe left\n", "the cat sit\nwe left\n", "lines"),
        ("SO2 levels\n", "s o 2 levels\n", "lines"),
        ("2021 was good\n", "2021 is good\n", "lines"),
        ("a cat\nI ran\n", "a cat\nI run\n", "lines"),
        ("1 cat\n$2 each\n3 dogs\n", "one cat\ntwo dollars each\nthree dogs\n", "lines"),
        ("it won (2019)\nwell (laughs)\n", "it won\nwell\n", "lines"),
        ("utt1 hello\n", "utt1 yellow\n", "kaldi"),
        ("1 red\n2 old\n", "1 red\n2 cold\n", "kaldi"),
        ("a red\nb old\n", "a red\nb cold\n", "kaldi"),
        ("first red\nsecond old\n", "second old\nfirst red\n", "kaldi"),
        ("first\tred\nsecond\told\n", "first\tred\nsecond\told\n", "kaldi"),
    ],
)
def test_the_format_is_recognized(figures, reference, hypothesis, layout):
    assert figures(reference, hypothesis)["format"] == layout


def json_lines(*rows):
    return "".join(f"{json.dumps(row)}\n" for row in rows)


SAID = {
    "jsonl": json_lines({"id": "u1", "text": "red boat"}, {"id": "u2", "text": "$5"}),
    "trn": ";; a comment\nred boat (u1)\n$5 (u2)\n",
    "kaldi": "u1 red boat\nu2 $5\n",
}
HEARD = {
    "jsonl": json_lines(
        {"id": "u2", "text": "$5", "pred_text": "five dollars"},
        {"id": "u1", "text": "red boat", "pred_text": "bed boat"},
    ),
    "trn": "five dollars (u2)\n\nbed boat (u1)\n",
    "kaldi": "u2 five dollars\nu1 bed boat\n",
    "lines": "bed boat\nfive dollars\n",
}


@pytest.mark.parametrize(
    ("said", "heard"), [(a, b) for a in SAID for b in HEARD if (a, b) != ("kaldi", "lines")]
)
def test_only_the_words_of_any_two_formats_are_scored(figures, said, heard):
    found = figures(SAID[said], HEARD[heard])
    assert (found["format"], found["words"], found["wer"]) == (said, 4, 25)


def test_manifests_without_ids_pair_by_their_audio(figures):
    rows = [{"audio_filepath": "a.wav", "offset": at, "text": f"red {at}"} for at in (0, 5)]
    heard = [row | {"id": f"a-{row['offset']}", "pred_text": row["text"]} for row in rows]
    assert figures(json_lines(*rows), json_lines(*reversed(heard)))["wer"] == 0


def test_empty_files_have_no_errors(figures, run):
    assert figures("", "")["wer"] == figures("u1\n", "u1\n")["cer"] == 0
    assert run("", "", "--html", "-")[0] == 0


def test_the_language_can_be_given(figures):
    assert figures("son 25 euros\n", "son 26 euros\n", "--lang", "es")["words"] == 3


def test_the_format_can_be_given(figures):
    assert figures("one red\n", "one bed\n", "--format", "kaldi")["wer"] == 100
    assert figures("b2 red\n", "b2 bed\n", "--format", "lines")["words"] == 3


def test_an_empty_line_is_an_utterance_except_at_the_end(figures):
    assert figures("red\nold\nboat\n\n\n", "red\n\nboat\n")["deletions"] == 1


@pytest.mark.parametrize(
    ("reference", "hypothesis", "message"),
    [
        ("u1 a\nu2 b\n", "u1 a\n", "hyp lacks the id u2"),
        ("u1 a\n", "u1 a\nu2 b\nu3 c\n", "ref lacks 2 ids: u2, u3"),
        ("u1 red\n", "u2 red\n", "hyp lacks the id u1"),
        ("u1 a\nu2 b\n", "", "hyp lacks 2 ids"),
        ("u1 a\nu2 b\n", "u1 a\nu2 b\nu1 c\n", "hyp, line 3: the id 'u1' is repeated"),
        ("red\nold\n", "red\n", "has 2 lines but"),
        ("u1 red\nu2 old\nu3 boat\n", "red\nold\nboat\n", "start with ids such as u1"),
        ("\n", "red\n", "has no words"),
        ('{"text": "a"}\n{"txt": "b"}\n', "a\nb\n", 'line 2: there is no string under "text"'),
        ("a\nb\n", '{"pred_text": "a"}\n{"text": "b"}\n', 'no string under "pred_text"'),
        ('{"text": "a"}\n{"text"\n', "a\nb\n", "line 2: not JSON"),
        ("u1 a\nu2 b\nu3 c\n", '{"text": "a"}\n' * 3, 'needs an "id"'),
        ("a (u1)\nb (u1)\n", "a (u1)\n", "line 2: the id 'u1' is repeated"),
        ("{ a / b } (u1)\n", "a (u1)\n", "alternatives"),
    ],
)
def test_files_that_do_not_pair_are_refused(run, reference, hypothesis, message):
    status, output, error = run(reference, hypothesis)
    assert (status, output) == (1, "")
    assert message in error


def test_missing_ids_may_be_allowed_and_are_still_reported(run):
    _, output, error = run("u1 red\nu2 old boat\n", "u1 red\nu9 x\n", "--allow-missing", "--json")
    found = json.loads(output)
    assert (found["deletions"], found["missing_ids"], found["extra_ids"]) == (2, ["u2"], ["u9"])
    assert "no hypothesis for the id u2" in error


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.texts = [], {}
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)

    def handle_data(self, data):
        self.texts.setdefault(self.tags[-1] if self.tags else "", []).append(data.strip())


def test_the_report_shows_errors_and_keeps_text_as_text(run, tmp_path):
    reference = "<i>1 red boat\nu2 fine\nu3 red <script>$x</script> red\n"
    hypothesis = "<i>1 bed boat\nu2 fine\nu3 bed bed\n"
    report = tmp_path / "report.html"
    assert run(reference, hypothesis, "--format", "kaldi", "--as-is", "--html", str(report))[0] == 0
    page = Page(report.read_text(encoding="utf-8"))
    assert not {"script", "i"} & set(page.tags)
    assert list(filter(None, page.texts["h3"])) == ["u3", "<i>1"]
    assert sorted(filter(None, page.texts["del"])) == ["<script>$x</script>", "red", "red", "red"]
    assert page.texts["bdi"][:3] == ["red", "→", "bed"]


def test_the_report_never_replaces_an_input(run, tmp_path):
    assert run("red\n", "bed\n", "--html", str(tmp_path / "ref"))[0] == 1
    assert (tmp_path / "ref").read_text() == "red\n"


def test_the_report_may_go_to_standard_output(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, output, errors = run("red\n", "bed\n", "--html", "-")
    assert status == 0
    assert Page(output).texts["bdi"][0] == "red"
    assert errors.startswith("WER 100.00%")
    assert not (tmp_path / "-").exists()


def test_fillers_and_equivalents(run, figures, tmp_path):
    texts = "um the grey Nova Grid van\n", "the gray well novagrid van\n"
    (terms := tmp_path / "terms").write_text("Nova Grid, NovaGrid\n")
    (fillers := tmp_path / "fillers").write_text("um, well\n")
    same = "--equivalents", "en", "--equivalents", str(terms)
    assert figures(*texts, "--ignore-fillers", *same)["wer"] == 20
    assert figures(*texts, "--fillers", str(fillers), *same)["wer"] == 0
    assert "fillers ignored; equivalents from en" in run(*texts, "--ignore-fillers", *same)[1]
    status, _, error = run(*texts, *same, "--html", str(terms))
    assert status != 0
    assert "would overwrite" in error


def test_a_file_of_fillers_hides_only_its_own_words(run, figures, tmp_path):
    texts = "um well you know our client\n", "you know client\n"
    (fillers := tmp_path / "fillers").write_text("# our fillers\nwell\n")
    assert figures(*texts, "--fillers", str(fillers))["deletions"] == 2
    assert figures(*texts, "--fillers", str(fillers), "--ignore-fillers")["deletions"] == 1
    fillers.write_text("well\nyou know\n")
    status, _, error = run(*texts, "--fillers", str(fillers))
    assert status == 1
    assert "one word, not 'you know'" in error
