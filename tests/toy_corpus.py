"""Small normalization corpora, spelled out by num2words rather than by our readings."""

import random

from num2words import num2words


def spelled(number, language="en"):
    return num2words(number, lang=language).replace("-", " ").replace(",", "")


def google_file(path, sentences):
    lines = ["\t".join(token) for s in sentences for token in [*s, ("<eos>", "<eos>")]]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path


def plain(text):
    return [
        ("PLAIN", word, "<self>") if word.isalpha() else ("PUNCT", word, "sil")
        for word in text.split()
    ]


def sentences(count, seed=0):
    chance = random.Random(seed)
    for _ in range(count):
        number = chance.randint(1, 99)
        yield chance.choice(
            [
                [*plain("We paid"), ("MONEY", f"${number}", f"{spelled(number)} dollars")],
                [*plain("Yes , Paris has"), ("CARDINAL", f"{number}", spelled(number))],
                plain("Where is my iPhone ?"),
            ]
        )
