"""Normalizes lists of texts in JSON lines, from nemo_text_processing's own environment."""

import json
import sys
from pathlib import Path

from nemo_text_processing.text_normalization.normalize import Normalizer

if __name__ == "__main__":
    grammars = Path.home() / ".cache" / "verbeam" / "nemo-benchmark"
    normalizer = Normalizer(input_case="cased", cache_dir=str(grammars))
    for line in sys.stdin:
        print(json.dumps([normalizer.normalize(text) for text in json.loads(line)]), flush=True)
