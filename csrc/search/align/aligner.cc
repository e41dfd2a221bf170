#include "search/align/aligner.h"

#include <algorithm>
#include <numeric>

#include "base/thread_pool.h"
#include "base/utf8.h"
#include "emissions/fetch.h"
#include "search/align/chain.h"
#include "search/align/sharing.h"
#include "search/align/words.h"
#include "search/ctc/decoder.h"

namespace verbeam {
namespace {

using namespace align;

constexpr size_t kMaxTextBytes = size_t{1} << 28;

// What a kind of model is like. The reaches are measured against a synthesiser's word times.
struct ModelTraits {
  Departures departures;
  Reach reach;
  double usual_frame_seconds;
};
constexpr ModelTraits kOfCharacters{{13, 1.25f, 14, 2}, {0.06, 0.08, 0, false}, 0.02};
// A piece may be a whole word, and then it costs only one token to force it where it is not said.
constexpr ModelTraits kOfPieces{{7.5f, 1, 13, 2}, {0.08, 0, 0.05, true}, 0.08};

// A path through other speech also meets some words, and in a long text some phrases, but they lie
// scattered. So the letters that are found count only once they have paid for the gap before them.
bool is_borne_out(const Manuscript& script, const Speech& speech, std::span<const Place> places,
                  size_t written) {
  constexpr Score kNearly = -3 * kNat;
  constexpr float kPassage = 100;
  const float possible = std::min(written, speech.letters.size());
  float needed = std::min(possible / 5, kPassage + possible / 20), debt = 0;
  Match last{};
  for (uint32_t unit = 0; unit < script.size(); ++unit) {
    const Place& place = places[unit];
    if (!place.timed() || place.weakest_margin <= kNearly) continue;
    const Match found{speech.heard[speech.first_from(place.start_frame)].letters_begin,
                      script.units[unit].letters_begin,
                      static_cast<uint32_t>(script.letters_of(unit, unit + 1).size())};
    // An excerpt has to start somewhere.
    debt = std::max(debt, letters_to_cross(last, found) * (last.length ? 1 : 0.5f));
    const float paid = std::min<float>(debt, found.length);
    debt -= paid;
    needed -= found.length - paid;
    if (needed < 0) return true;
    last = found;
  }
  return false;
}

std::optional<std::string> mismatch_in(const Manuscript& script, const Speech& speech,
                                       std::span<const Place> places) {
  size_t written = 0, strange_words = 0, numbers = 0;
  for (uint32_t unit = 0; unit < script.size(); ++unit) {
    if (script.units[unit].kind == Unit::kUnspellable) {
      ++(script.units[unit].has_digits ? numbers : strange_words);
    } else if (!script.units[unit].is_note || places[unit].timed()) {
      written += script.letters_of(unit, unit + 1).size();
    }
  }
  if (written + strange_words + numbers == 0) return {};
  if (speech.letters.empty()) {
    return concatenate("there is no speech in the ", speech.emissions.frames,
                       " frames, so the text cannot be aligned");
  }
  if (written + strange_words == 0 || is_borne_out(script, speech, places, written)) return {};
  if (written == 0) return "the tokens can spell no word of the text; is it for another recording?";
  return concatenate("the text is not what is said: too few of its ", written,
                     " letters are found together among the ", speech.letters.size(),
                     " that are heard; is it for another recording?");
}

}  // namespace

Aligner::Aligner(const Decoder& decoder, const SearchTables& tables,
                 std::optional<double> frame_seconds)
    : decoder_(decoder), tables_(tables), frame_seconds_(frame_seconds) {}

Aligner::~Aligner() = default;

Aligner::Recording Aligner::on_host(const Recording& recording, std::vector<char>& storage) const {
  decoder_.check_shape(recording.emissions, {});
  if (recording.emissions.device == kHost) return recording;
  return {fetch(decoder_.device_for(recording.emissions), recording.emissions, storage),
          recording.text};
}

Transcript Aligner::align_on_host(const Recording& recording) const {
  const std::string_view text = utf8::without_byte_order_mark(recording.text);
  if (text.size() > kMaxTextBytes) {
    reject("a text of ", text.size(), " bytes is past the limit of ", kMaxTextBytes);
  }
  std::call_once(speller_made_, [this] { speller_ = std::make_unique<Speller>(tables_); });
  const text::Language* language = decoder_.scorer().language();
  const text::Normalizer& normalizer =
      language ? language->normalizer() : text::literal_normalizer();
  const Speech speech(recording.emissions, *speller_);
  const Manuscript script(text, *speller_, normalizer);
  const ModelTraits& traits = tables_.scheme() == Scheme::kCharacters ? kOfCharacters : kOfPieces;
  Placement placement = place_units({script, *speller_, normalizer}, speech, traits.departures);
  if (const auto mismatch = mismatch_in(script, speech, placement.places)) {
    // Nothing fits if the blank is in the wrong column, and decoding tells that.
    if (tables_.lexicon()->blank_is_guess()) decoder_.decode({recording.emissions}, 1);
    throw ScriptMismatch(*mismatch);
  }
  share_leftovers(script, speech, placement.places);
  return {.text = std::string(text),
          .words = words_of(script, speech, placement.places, traits.reach,
                            frame_seconds_.value_or(traits.usual_frame_seconds)),
          .tokens = std::move(placement.tokens),
          .score = to_nats(speech.best_total() + placement.score),
          .blank_check = {}};
}

Transcript Aligner::align(const Recording& recording) const {
  std::vector<char> storage;
  return align_on_host(on_host(recording, storage));
}

std::vector<Aligner::Result> Aligner::align_batch(std::span<const Recording> recordings) const {
  // Copies are made on this thread, since a stream's handle may mean another stream on another.
  std::vector<std::vector<char>> storage(recordings.size());
  std::vector<Recording> copies;
  size_t frames = 0;
  for (size_t item = 0; item < recordings.size(); ++item) {
    for_item(item, [&] { copies.push_back(on_host(recordings[item], storage[item])); });
    frames += recordings[item].emissions.frames;
  }
  // The longest go first, so that no thread is left with one at the end.
  std::vector<size_t> order(recordings.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{},
                           [&](size_t item) { return recordings[item].emissions.frames; });
  std::vector<Result> results(recordings.size());
  parallel_for(recordings.size(), decoder_.threads_for(frames), [&](size_t turn) {
    const size_t item = order[turn];
    for_item(item, [&] {
      try {
        results[item] = align_on_host(copies[item]);
      } catch (const ScriptMismatch& mismatch) {
        results[item] = mismatch;
      }
    });
  });
  return results;
}

}  // namespace verbeam
