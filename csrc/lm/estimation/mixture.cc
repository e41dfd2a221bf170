#include "lm/estimation/mixture.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/interrupt.h"
#include "base/unicode.h"
#include "lm/estimation/listing.h"

namespace verbeam {
namespace {

// So that a model keeps its words usable, however little the fitting text needs it.
constexpr double kLeastWeight = 1e-3;
// Less than this is rounding error, in a sum of probabilities.
constexpr double kNothing = 1e-12;

// A few words such as "[noise]" do not count against it.
bool is_in_capitals(const LanguageModel& model) {
  size_t capitals = 0, others = 0;
  for (WordId id = 0; id < model.view().word_count; ++id) {
    const std::string_view word = model.word(id);
    if (model.is_marker(id)) continue;
    if (unicode::upper(word) != word) {
      ++others;
    } else if (unicode::lower(word) != word) {
      ++capitals;
    }
  }
  return capitals > 10 * others;
}

double from_log10(double log10) { return std::exp(log10 * std::log(10.0)); }

float to_log10(double number) {
  return std::clamp(static_cast<float>(std::log10(number)), -kMaxLog10, kMaxLog10);
}

// Expectation-maximization. `likelihoods` has a row for each word and a column for each model.
std::vector<double> likeliest_weights(std::span<const double> likelihoods, size_t models) {
  constexpr int kMostRounds = 1000;
  std::vector<double> weights(models, 1.0 / models);
  double change = 1;
  for (int round = 0; round < kMostRounds && change > 1e-6; ++round) {
    check_interrupt();
    std::vector<double> shares(models);
    for (auto row = likelihoods.begin(); row != likelihoods.end(); row += models) {
      const double scale = 1 / std::inner_product(weights.begin(), weights.end(), row, 0.0);
      for (size_t i = 0; i < models; ++i) shares[i] += weights[i] * row[i] * scale;
    }
    const double words = likelihoods.size() / models;
    for (double& share : shares) share = std::max(share, kLeastWeight * words);
    const double total = std::reduce(shares.begin(), shares.end());
    change = 0;
    for (size_t i = 0; i < models; ++i) {
      change = std::max(change, std::abs(shares[i] / total - weights[i]));
      weights[i] = shares[i] / total;
    }
  }
  return weights;
}

// For each context, the sums over its n-grams of their own probabilities and of their suffixes'.
struct ContextSums {
  std::vector<double> own, lower;

  ContextSums(const NgramSet& ngrams, size_t n, std::span<const double> probabilities,
              std::span<const double> shorter)
      : own(ngrams.size(n - 1)), lower(own) {
    for (size_t index = 0; const NgramSet::Node& node : ngrams.level(n)) {
      own[node.context] += probabilities[index++];
      lower[node.context] += shorter[node.suffix];
    }
  }
};

}  // namespace

bool Mixture::Component::predicts(WordId mixed_id) const {
  return own_ids[mixed_id] != kNoWord && mixed_id != Corpus::kBegin &&
         (mixed_id != kUnknownWord || predicts_unknown);
}

Mixture::Mixture(std::vector<std::shared_ptr<const LanguageModel>> models) {
  if (models.empty()) reject("there are no models to mix");
  uint32_t order = 1;
  for (auto& model : models) {
    order = std::max(order, model->view().order);
    components_.push_back({std::move(model), {}, {}});
  }
  join_vocabularies();
  ngrams_ = NgramSet(vocabulary_.size(), order);
  std::ranges::max_element(components_, {}, [](const Component& component) {
    const LmView& view = component.model->view();
    const bool has_unknown = view.unigrams[kUnknownWord].probability > -99;
    return std::pair(has_unknown, view.word_count);
  })->predicts_unknown = true;
}

void Mixture::join_vocabularies() {
  vocabulary_.add(kBeginText);
  vocabulary_.add(kEndText);
  std::vector<bool> capitals;
  for (const Component& component : components_) {
    capitals.push_back(is_in_capitals(*component.model));
  }
  const bool all_in_capitals = std::ranges::all_of(capitals, std::identity());
  for (size_t i = 0; i < components_.size(); ++i) {
    auto& [model, mixed_ids, own_ids, _] = components_[i];
    for (WordId id = 0; id < model->view().word_count; ++id) {
      std::string word(model->word(id));
      if (capitals[i] && !all_in_capitals) {
        // No two words of one model may become one.
        std::string lower = unicode::lower(word);
        const WordId taken = vocabulary_.find(lower);
        const bool is_free = taken >= own_ids.size() || own_ids[taken] == kNoWord;
        if (is_free && model->find(lower) == kUnknownWord) word = std::move(lower);
      }
      const WordId mixed_id = mixed_ids.emplace_back(vocabulary_.add(word));
      own_ids.resize(vocabulary_.size(), kNoWord);
      own_ids[mixed_id] = std::min(own_ids[mixed_id], id);
    }
  }
  for (Component& component : components_) component.own_ids.resize(vocabulary_.size(), kNoWord);
}

std::vector<double> Mixture::fit(const Corpus& text) const {
  std::vector<WordId> mixed_ids;
  for (WordId id = 0; id < text.vocabulary.size(); ++id) {
    const std::string_view word = text.vocabulary.words()[id];
    WordId found = vocabulary_.find(word);
    if (found == kNoWord) found = vocabulary_.find(unicode::lower(word));
    if (found == kNoWord) found = vocabulary_.find(unicode::upper(word));
    mixed_ids.push_back(found == kNoWord ? kUnknownWord : found);
  }
  size_t words = 0, known = 0;
  for (const WordId id : text.tokens) {
    words += id >= Corpus::kFirstWord;
    known += mixed_ids[id] >= Corpus::kFirstWord;
  }
  if (words == 0) reject("the text to fit the weights on has no words");
  if (2 * known < words) {
    reject("the models know only ", known, " of the ", words, " words in the text to fit the ",
           "weights on; write it as they write");
  }
  std::vector<double> likelihoods;
  std::vector<std::vector<WordId>> histories(components_.size());
  InterruptPacer pacer;
  for (const WordId token : text.tokens) {
    pacer.count(components_.size());
    const WordId word = mixed_ids[token];
    for (size_t i = 0; i < components_.size(); ++i) {
      const Component& component = components_[i];
      const LmView& view = component.model->view();
      std::vector<WordId>& history = histories[i];
      const WordId own = component.own_ids[word];
      if (word == Corpus::kBegin) {
        history.clear();
      } else if (word != kUnknownWord) {
        const auto length = std::min<size_t>(history.size(), view.order - 1);
        const WordsBefore before{history.data() + history.size()};
        likelihoods.push_back(own == kNoWord ? 0
                                             : from_log10(view.score(before, length, own).log10));
      }
      history.push_back(own);
      if (own == kNoWord) history.clear();
    }
  }
  return likeliest_weights(likelihoods, components_.size());
}

void Mixture::add_ngrams(size_t model, const ByteSource& file, int threads) {
  const Component& component = components_.at(model);
  std::vector<WordId> mixed;
  InterruptPacer pacer;
  list_ngrams(*component.model, file, threads, [&](std::span<const WordId> ngram) {
    pacer.count(ngram.size());
    mixed.clear();
    if (ngram.size() > ngrams_.order() || std::ranges::max(ngram) >= component.mixed_ids.size()) {
      reject("the file has changed since it was loaded");
    }
    for (const WordId id : ngram) mixed.push_back(component.mixed_ids[id]);
    ngrams_.add(mixed);
  });
}

void Mixture::add_probabilities(const Component& component, double weight,
                                Probabilities& mixed) const {
  const LmView& view = component.model->view();
  // For each n-gram of one order. The key of one with a word that the model lacks is kFreeKey.
  struct Order {
    std::vector<uint64_t> keys;
    std::vector<double> probabilities, backoffs;
  };
  Order shorter{{0}, {0}, {0}};
  // What the model's probabilities sum to after each context of the order before.
  std::vector<double> shorter_totals{0};
  InterruptPacer pacer;
  for (size_t n = 1; n <= ngrams_.order(); ++n) {
    const auto nodes = ngrams_.level(n);
    Order order;
    for (const NgramSet::Node& node : nodes) {
      const WordId first = component.own_ids[node.first];
      const uint64_t suffix = shorter.keys[node.suffix];
      const bool is_absent = n > view.order || first == kNoWord || suffix == kFreeKey;
      order.keys.push_back(is_absent ? kFreeKey : n == 1 ? first : extend_key(suffix, first));
    }
    for (size_t index = 0; index < nodes.size(); ++index) {
      constexpr size_t kAhead = 16;
      pacer.count();
      if (n > 1 && index + kAhead < nodes.size() && order.keys[index + kAhead] != kFreeKey) {
        prefetch(view.home(n, order.keys[index + kAhead]));
      }
      const NgramSet::Node& node = nodes[index];
      const uint64_t key = order.keys[index];
      Weights weights{};
      const bool is_listed = key != kFreeKey && (n == 1 || view.find(n, key, weights));
      if (is_listed && n == 1) weights = view.unigrams[key];
      const double probability =
          is_listed ? from_log10(weights.probability)
                    : shorter.backoffs[node.context] * shorter.probabilities[node.suffix];
      order.probabilities.push_back(component.predicts(node.last) ? probability : 0);
      order.backoffs.push_back(is_listed && n < view.order ? from_log10(weights.backoff) : 1);
    }
    auto [totals, lower] = ContextSums(ngrams_, n, order.probabilities, shorter.probabilities);
    for (size_t context = 0; n > 1 && context < totals.size(); ++context) {
      const double rest = shorter_totals[ngrams_.level(n - 1)[context].suffix] - lower[context];
      totals[context] += shorter.backoffs[context] * std::max(rest, 0.0);
    }
    for (size_t index = 0; index < nodes.size(); ++index) {
      const double probability = order.probabilities[index];
      if (probability > 0) mixed[n][index] += weight * probability / totals[nodes[index].context];
    }
    shorter = std::move(order);
    shorter_totals = std::move(totals);
  }
}

NgramTree Mixture::mix(std::span<const double> weights) {
  if (weights.size() != components_.size()) reject("there must be one weight for each model");
  ngrams_.sort();
  Probabilities mixed;
  for (size_t n = 0; n <= ngrams_.order(); ++n) mixed.emplace_back(ngrams_.size(n));
  for (size_t i = 0; i < weights.size(); ++i) add_probabilities(components_[i], weights[i], mixed);

  NgramTree tree{vocabulary_, std::vector<NgramTree::Level>(ngrams_.order())};
  for (size_t n = 1; n <= ngrams_.order(); ++n) {
    check_interrupt();
    NgramTree::Level& level = tree.levels[n - 1];
    for (size_t index = 0; const NgramSet::Node& node : ngrams_.level(n)) {
      level.words.push_back(node.last);
      level.weights.push_back({std::min(to_log10(mixed[n][index++]), 0.0f), 0});
    }
    if (n == 1) continue;
    NgramTree::Level& contexts = tree.levels[n - 2];
    auto& first_child = contexts.first_child;
    first_child.resize(contexts.size() + 1);
    for (const NgramSet::Node& node : ngrams_.level(n)) ++first_child[node.context + 1];
    std::partial_sum(first_child.begin(), first_child.end(), first_child.begin());
    const auto [own, lower] = ContextSums(ngrams_, n, mixed[n], mixed[n - 1]);
    for (size_t context = 0; context < contexts.size(); ++context) {
      if (1 - lower[context] < kNothing) continue;
      contexts.weights[context].backoff =
          to_log10(std::max(1 - own[context], kNothing) / (1 - lower[context]));
    }
  }
  tree.levels[0].weights[Corpus::kBegin].probability = 0;  // as lmplz writes it
  return tree;
}

}  // namespace verbeam
