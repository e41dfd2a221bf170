"""A plain reading of ARPA files, and the fixtures that the tests share."""

import lzma
import random
from pathlib import Path

FIXTURES = Path(__file__).parent / "fixtures"
CORPUS = (FIXTURES / "corpus.txt").read_text(encoding="utf-8").splitlines()

BIGRAMS = """\\data\\
ngram 1=5
ngram 2=3

\\1-grams:
-2\t<unk>\t0
-99\t<s>\t-0.5
-1\t</s>\t0
-0.5\tgo\t-0.25
-0.75\thome\t-0.125

\\2-grams:
-0.25\t<s> go
-0.125\tgo home
-0.0625\thome </s>

\\end\\
"""


def read_table(path):
    """{n-gram: (log10 probability, back-off)}"""
    content = Path(path).read_bytes()
    text = (lzma.decompress(content) if str(path).endswith(".xz") else content).decode()
    rows = [line.split("\t") for line in text.split("\n") if "\t" in line]
    return {tuple(r[1].split(" ")): (float(r[0]), float(r[2]) if r[2:] else 0.0) for r in rows}


def write_table(table, path):
    sections = [[k for k in table if len(k) == n + 1] for n in range(max(map(len, table)))]
    lines = ["\\data\\", *(f"ngram {n}={len(keys)}" for n, keys in enumerate(sections, 1))]
    for n, keys in enumerate(sections, 1):
        lines += ["", f"\\{n}-grams:"]
        lines += [f"{table[k][0]}\t{' '.join(k)}\t{table[k][1]}" for k in keys]
    path.write_text("\n".join([*lines, "", "\\end\\", ""]), encoding="utf-8")
    return path


def backed_off(table, ngram):
    if ngram in table:
        return table[ngram][0]
    return table.get(ngram[:-1], (0, 0))[1] + backed_off(table, ngram[1:])


def reference_score(table, sentence):
    words = ("<s>", *(w if (w,) in table else "<unk>" for w in sentence.split()), "</s>")
    return sum(backed_off(table, words[:end]) for end in range(2, len(words) + 1))


def sentences():
    """Seen, spliced and shuffled, some with an unknown word."""
    generator = random.Random(1)
    result = ["", *CORPUS]
    for line in CORPUS:
        words, other = line.split(), generator.choice(CORPUS).split()
        result.append(" ".join(words[:3] + other[2:]))
        result.append(" ".join(generator.sample([*words, "quillofar"], len(words))))
    return result
