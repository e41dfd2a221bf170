"""From written text and normalization corpora to a trained tagger."""
