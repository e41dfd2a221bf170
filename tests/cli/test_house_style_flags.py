from verbeam.cli.main import main


def test_each_flag_sets_its_option(tmp_path):
    source, target, spellings = (tmp_path / name for name in ("in.txt", "out.txt", "names.csv"))
    source.write_text("um ask door dash comma by may third full stop new line thanks\n")
    spellings.write_text("door dash,DoorDash\n")
    flags = ["--dictation", "--no-fillers", "--replacements", str(spellings), "--locale", "en-GB"]
    assert main(["format", str(source), str(target), *flags]) == 0
    assert target.read_text() == "Ask DoorDash, by 3 May.\nThanks\n"


def test_a_dictated_line_break_stays_in_its_kaldi_record(tmp_path, capsys):
    source = tmp_path / "text"
    source.write_text(
        "utt-1 dear ann comma new paragraph thanks period new line\nutt-2 yes period\n"
    )
    assert main(["format", "--manifest", str(source), "--dictation"]) == 0
    assert capsys.readouterr().out == "utt-1 Dear Ann, Thanks.\nutt-2 Yes.\n"


def test_the_replacements_are_not_overwritten(tmp_path, capsys):
    source, spellings = tmp_path / "in.txt", tmp_path / "names.csv"
    source.write_text("hello\n")
    spellings.write_text("a,b\n")
    assert main(["format", str(source), str(spellings), "--replacements", str(spellings)]) != 0
    assert "overwrite" in capsys.readouterr().err
    assert spellings.read_text() == "a,b\n"


def test_an_unknown_locale_is_named(tmp_path, capsys):
    (tmp_path / "in.txt").write_text("hello\n")
    assert main(["format", str(tmp_path / "in.txt"), "--locale", "fr-FR"]) != 0
    assert "'fr-FR'" in capsys.readouterr().err
