"""Answers `contenders.Pyctcdecode` in JSON lines, from pyctcdecode's own environment."""

import json
import sys

import numpy as np
from pyctcdecode import build_ctcdecoder


class Worker:
    def build(self, labels, lm, alpha, beta):
        self.decoder = build_ctcdecoder(labels, lm, alpha=alpha, beta=beta)

    def load(self, path, ids):
        with np.load(path) as stored:
            self.emissions = [stored[key].astype(np.float32) for key in ids]

    def decode(self, **settings):
        return [self.decoder.decode(matrix, **settings) for matrix in self.emissions]


if __name__ == "__main__":
    worker = Worker()
    for line in sys.stdin:
        request, keywords = json.loads(line)
        print(json.dumps(getattr(worker, request)(**keywords)), flush=True)
