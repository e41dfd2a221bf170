"""The sweep of all that takes text or words, from Python and from C."""

import functools
import itertools

import c_library
import jiwer
import pytest
import sweep_inputs
import verbeam
from c_loops import bound, counted
from sweep import features, run
from verbeam import speakers
from verbeam.formatting.subtitles import to_ctm, to_srt, to_webvtt
from verbeam.normalization.scoring import score
from verbeam.training.ngram import build_lm
from verbeam.training.punctuated_text import punctuated_sentences

LIVE_WORDS = 500
HOUSE_STYLE = {
    "dictation": True,
    "fillers": False,
    "replacements": sweep_inputs.REPLACEMENTS,
    "locale": "en-GB",
}


@pytest.fixture(scope="module")
def punctuation_lm(data, tmp_path_factory):
    path = tmp_path_factory.mktemp("sweep") / "marks.lm"
    with (data / "text" / "train" / "earnings22.txt").open(encoding="utf-8") as lines:
        build_lm(punctuated_sentences(itertools.islice(lines, 2000)), path)
    return verbeam.LanguageModel(path)


class Writing:
    def __init__(self, texts, lm):
        self._texts, self._lm = texts, lm
        self._timed = [verbeam.Transcript.from_words(sweep_inputs.timed(t)) for t in texts]

    @functools.cached_property
    def _calls(self):
        return [verbeam.Transcript.from_words(sweep_inputs.timed(t, "AB")) for t in self._texts]

    def _each(self, call, *columns):
        return lambda: [*map(call, *columns)]

    def _misheard(self):
        return sweep_inputs.misheard(self._texts)

    def _live(self, formatter, read=lambda stream: None):
        def feed(transcript):
            stream = formatter.stream()
            return [
                (stream.feed([word]), read(stream)) for word in transcript.words
            ], stream.finish()

        return self._each(feed, self._timed)

    def _in_c(self, loop, transcripts, *more, **options):
        items = [c_library.words_of(transcript.words) for transcript in transcripts]
        return bound(loop, c_library.Formatter(threads=1, **options), *counted(items), *more)

    def _searcher(self):
        return verbeam.Formatter(itn=False, punctuation_lm=self._lm, threads=1)

    def normalize(self):
        return self._each(verbeam.normalize, self._texts)

    def score(self):
        return functools.partial(score, self._texts, self._misheard())

    def score_equivalents(self):
        options = {"equivalents": "en", "ignore_fillers": True}
        return functools.partial(score, self._texts, self._misheard(), **options)

    def score_peer(self):
        return functools.partial(jiwer.wer, self._texts, self._misheard())

    def tagger(self):
        return self._each(verbeam.Formatter(threads=1).format, self._texts)

    def tagger_batch(self):
        return functools.partial(verbeam.Formatter(threads=1).format_batch, self._timed)

    def tagger_c(self):
        return self._in_c("formatted", self._timed)

    def house_style(self):
        return self._each(verbeam.Formatter(threads=1, **HOUSE_STYLE).format, self._texts)

    def house_style_c(self):
        return self._in_c("formatted", self._timed, **HOUSE_STYLE)

    def speakers(self):
        formatter = verbeam.Formatter(threads=1)
        return self._each(lambda call: speakers.turns(formatter.format(call)), self._calls)

    def speakers_c(self):
        longest = max((call.words for call in self._calls), key=len)
        names = c_library.strings([word.speaker for word in longest])
        return self._in_c("formatted_turns", self._calls, names)

    def hyper_string(self):
        return self._each(self._searcher().format, self._texts)

    def live(self):
        return self._live(self._searcher())

    def live_tagger(self):
        return self._live(verbeam.Formatter(threads=1), lambda stream: stream.tentative)

    def live_tagger_c(self):
        return self._in_c("formatted_live", self._timed)

    def live_house_style(self):
        formatter = verbeam.Formatter(threads=1, **HOUSE_STYLE)
        return self._live(formatter, lambda stream: stream.tentative)

    def subtitles(self):
        return self._each(lambda timed: (to_srt(timed), to_ctm(timed, "call")), self._timed)

    def subtitles_speakers(self):
        return self._each(lambda call: (to_srt(call), to_ctm(call, "call")), self._calls)

    def subtitles_tight_limits(self):
        limits = {"line_length": 12, "max_duration": 2, "reading_speed": 5}
        return self._each(functools.partial(to_webvtt, **limits), self._timed)

    def subtitles_loose_limits(self):
        limits = {"line_length": 500, "min_duration": 20, "max_duration": 60}
        return self._each(functools.partial(to_webvtt, **limits), self._timed)


@pytest.mark.parametrize("feature", features(Writing))
@pytest.mark.parametrize("name", sweep_inputs.TEXTS)
def test_writing(benchmark, data, punctuation_lm, name, feature):
    texts = sweep_inputs.texts(data, name)
    if feature.startswith(("live_tagger", "live_house")):
        # Each word costs whole passes of the tagger.
        texts = [" ".join(text.split()[:LIVE_WORDS]) for text in texts[:LIVE_WORDS]]
    work = getattr(Writing(texts, punctuation_lm), feature)()
    run(benchmark, f"text, {name}", work, sum(len(text.split()) for text in texts), "word")
