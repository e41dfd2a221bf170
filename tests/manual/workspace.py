"""The files, names and programs that the docs' examples take for granted."""

import gzip
import json
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import toy_corpus
import verbeam
from synthetic import LETTERS, SENTENCES, log_softmax, spoken, write_lm
from verbeam.decoding.emission_files import EmissionHeader, write_emissions

ROOT = Path(__file__).parents[2]
RECORDING = ROOT / "examples" / "tickets.flac"
RECORDED = "we paid nova grid one hundred twenty three dollars for the tickets on may third"
# What `emissions` say.
SPEECH = "we paid one hundred twenty three dollars for the tickets on may third"
PROSE = [
    "We paid $12 for lunch. Was it good? Yes, it was.",
    "On May 3, the train to Paris left at 7 pm, and 250 people were on it.",
    "Sales rose 5% in 2021. We met at noon, and then we went home.",
]
# The docs' training runs take from minutes to hours.
COMMAND = """#!/bin/sh
[ "$1" = tagger ] && for word; do
  shift
  case "$last $word" in "--words "* | *" --words") ;; *) set -- "$@" "$word" ;; esac
  last=$word
done
case "$1 $2" in
  "tagger pairs") set -- "$@" --invented 50 ;;
  "tagger train") set -- "$@" --words 1000 ;;
  "tagger all") set -- "$@" --words 1000 --invented 50 ;;
esac
exec python -m verbeam "$@"
"""


def write_programs(folder):
    """`python` and `verbeam` as these tests have them, whatever is installed."""
    python = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} "$@"\n'
    for name, script in {"python": python, "verbeam": COMMAND}.items():
        (folder / name).write_text(script)
        (folder / name).chmod(0o755)


def write_files(folder):
    sentences = [SPEECH, *SENTENCES]
    words = sorted({*" ".join(sentences).split()})
    vocabulary = {token: index for index, token in enumerate(LETTERS)}
    arpa = write_lm(folder / "lm.arpa", sentences).read_text()
    texts = {
        "tokens.txt": "\n".join(LETTERS),
        "vocab.json": json.dumps(vocabulary),
        "tokenizer.json": json.dumps({"model": {"type": "BPE", "vocab": vocabulary, "merges": []}}),
        "lexicon.txt": "\n".join(f"{word}\t{' '.join(word)} |" for word in words),
        "commands.txt": "left\nright\nstop",
        "calls.arpa 4gram.arpa": arpa,
        "contacts.txt names.txt": "Nova Grid\nNguyen\t1\twin",
        "spoken.txt": "\n".join(sentences),
        "dev.text": f"a {SPEECH}\nb {SPEECH}",
        "articles.txt mail.txt notes.txt reports.txt test.txt": "\n".join(PROSE * 20),
    }
    for names, text in texts.items():
        for name in names.split():
            (folder / name).write_text(text + "\n", encoding="utf-8")
    (folder / "4gram.arpa.gz").write_bytes(gzip.compress(arpa.encode()))
    verbeam.LanguageModel(folder / "lm.arpa").save(folder / "lm.bin")
    for name in "google.tsv", "pairs.tsv", "test.tsv":
        toy_corpus.google_file(folder / name, toy_corpus.sentences(60))

    frames = _emissions()
    np.savez(folder / "logits.npz", a=frames)
    header = EmissionHeader(tuple(LETTERS), blank=0, separator=1, frame_seconds=0.02)
    for name in "emissions.npz", "test.npz":
        write_emissions(folder / name, header, [("a", [frames]), ("b", [frames])])
    shutil.copytree(ROOT / "examples", folder / "examples")
    # FFmpeg goes by the content.
    for name in "calls/a.wav", "calls/b.wav", "dev/a.flac", "dev/b.flac":
        (folder / name).parent.mkdir(exist_ok=True)
        shutil.copy(RECORDING, folder / name)


def names():
    frames = _emissions()
    decoder = verbeam.Decoder("tokens.txt", "lm.arpa", frame_seconds=0.02)
    # NeMo puts the blank after the tokens, and both it and pyctcdecode write a space.
    vocabulary = [" ", *LETTERS[2:]]
    return {
        "verbeam": verbeam,
        "decoder": decoder,
        "emissions": frames,
        "encoded": frames,
        "batch": np.stack([frames] * 3),
        "lengths": np.array([len(frames), 14, 0]),
        "chunks": np.array_split(frames, 3),
        "texts": SENTENCES,
        "show": print,
        "labels": ["", *vocabulary],
        "logits": frames,
        "vocabulary": vocabulary,
        "log_probs": np.roll(frames, -1, axis=1)[None],
    }


def _emissions():
    return log_softmax(spoken(SPEECH))
