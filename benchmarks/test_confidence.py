"""Word confidence, and what reading words costs over reading the text."""

import pytest
from accuracy import confidence_figures
from speech_sets import MODELS, load_speech


@pytest.mark.parametrize("read", ["text", "words"])
@pytest.mark.parametrize("corpus", ["librispeech", "earnings"])
@pytest.mark.parametrize("model", MODELS)
def test_confidence(benchmark, contender, data, model, corpus, read):
    speech = load_speech(data, model, corpus)
    decoder = contender("verbeam", speech).decoder
    benchmark.group = f"confidence: {model}, {corpus}"
    benchmark.pedantic(
        lambda: [getattr(decoder.decode(matrix), read) for matrix in speech.emissions], rounds=9
    )
    if read == "words":
        transcripts = decoder.decode_batch(speech.emissions)
        benchmark.extra_info.update(confidence_figures(speech.references, transcripts))
