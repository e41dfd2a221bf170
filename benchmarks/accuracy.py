"""Measures that need to know which words were wrong."""

import numpy as np
from rapidfuzz.distance import Levenshtein


def biased_error_rates(references, hypotheses, lists):
    """WER on listed words and on the rest. An insertion counts against the inserted word."""
    errors, words = {True: 0, False: 0}, {True: 0, False: 0}
    for reference, hypothesis, listed in zip(references, hypotheses, map(set, lists), strict=True):
        said, heard = reference.split(), hypothesis.split()
        for word in said:
            words[word in listed] += 1
        for edit in Levenshtein.editops(said, heard):
            word = heard[edit.dest_pos] if edit.tag == "insert" else said[edit.src_pos]
            errors[word in listed] += 1
    return {
        "b_wer": round(100 * errors[True] / words[True], 2),
        "u_wer": round(100 * errors[False] / words[False], 2),
    }


def confidence_figures(references, transcripts):
    """How well confidence ranks right words over wrong ones, and how well it is calibrated."""
    confidence, right = [], []
    for reference, transcript in zip(references, transcripts, strict=True):
        edits = Levenshtein.editops(reference.split(), [word.text for word in transcript.words])
        wrong = {edit.dest_pos for edit in edits if edit.tag != "delete"}
        confidence += [word.confidence for word in transcript.words]
        right += [position not in wrong for position in range(len(transcript.words))]
    confidence, right = np.array(confidence), np.array(right)
    lead = confidence[right][:, None] - confidence[~right]
    return {
        "auroc": round(float((np.sign(lead).mean() + 1) / 2), 3),
        "mean_confidence": round(float(confidence.mean()), 3),
        "share_right": round(float(right.mean()), 3),
    }
