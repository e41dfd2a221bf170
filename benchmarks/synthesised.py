"""Speech with known word times, from the flite synthesiser."""

import subprocess

import soundfile

VOICES = ["slt", "rms", "awb", "kal16"]


def _flite(voice, text, *options):
    command = ["flite", "-voice", voice, *options, "-t", text]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()


def speak(voice, text, path):
    """The samples at 16 kHz and each word's (start, end) in seconds.

    Flite times phones, so each word takes as many as it has when it is said alone. The times are
    None if those do not add up.
    """
    counts = [len(_flite(voice, word, "-ps", "-o", "none")) - 2 for word in text.split()]
    phones, start = [], 0.0
    for item in _flite(voice, text, "-psdur", "-o", str(path)):
        name, end = item.split(":")
        if name != "pau":
            phones.append((start, float(end)))
        start = float(end)
    samples, _ = soundfile.read(path, dtype="float32")
    if sum(counts) != len(phones):
        return samples, None
    times, at = [], 0
    for count in counts:
        times.append((phones[at][0], phones[at + count - 1][1]))
        at += count
    return samples, times
