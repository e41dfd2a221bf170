import pytest
import verbeam
from synthetic import LETTERS, SENTENCES, write_lm


@pytest.fixture(params=["cpu"])
def backend(request):
    return request.param


@pytest.fixture
def decoder(backend):
    """Builds a decoder on each back end in turn."""

    def build(tokens=LETTERS, *arguments, **keywords):
        return verbeam.Decoder(tokens, *arguments, backend=backend, **keywords)

    return build


@pytest.fixture(scope="session")
def word_lm(tmp_path_factory):
    return write_lm(tmp_path_factory.mktemp("lm") / "words.arpa", SENTENCES)
