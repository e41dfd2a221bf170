#include "search/settings.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text_file.h"
#include "base/thread_pool.h"
#include "search/setting_specs.h"

namespace verbeam {
namespace {

// To three decimals, so that a default reads as it is written in the docs.
double rounded(double value) {
  char digits[32];
  char* end = std::to_chars(digits, std::end(digits), value, std::chars_format::fixed, 3).ptr;
  return number_in({digits, end}).value();
}

}  // namespace

void check_setting(std::string_view name, double value, std::string_view shown) {
  const SettingSpec* range = std::ranges::find(kSettingSpecs, name, &SettingSpec::name);
  if (range == std::end(kSettingSpecs)) {
    std::string names;
    for (const SettingSpec& other : kSettingSpecs)
      names.append(names.empty() ? "" : ", ") += other.name;
    reject(in_quotes(name), " is not a setting; there are ", names);
  }
  const bool within = range->low <= value && value <= range->high;
  const bool whole = value == std::floor(value);
  switch (range->kind) {
    case SettingSpec::kFlag:
      if (!within || !whole) reject(name, " must be true or false, not ", shown);
      break;
    case SettingSpec::kPositive:
      if (!(value > 0) || std::isinf(value))
        reject(name, " must be a positive number, not ", shown);
      break;
    case SettingSpec::kCount:
      if (within && whole) break;
      reject(name, " must be a whole number from ", static_cast<int>(range->low), " to ",
             static_cast<int>(range->high), ", not ", shown);
    case SettingSpec::kNumber:
      if (within || (name == "unk_score" && value == -INFINITY)) break;
      reject(name, " must be a number from ", range->low, " to ", range->high, ", not ", shown);
  }
}

SettingValues with_defaults(SettingValues values, const SearchTables& tables, bool has_lm) {
  const auto fill = [&](const char* name, double usual) {
    return values.try_emplace(name, usual).first->second;
  };
  // A model of pieces has learned more of the language, and needs less help.
  const bool pieces = tables.scheme() != Scheme::kCharacters;
  const bool token_lm = tables.lexicon()->lm_scores_tokens();
  const double lm_weight = fill("lm_weight", pieces ? 0.4 : token_lm ? 1.0 : 1.35);
  const double word_score = fill("word_score", has_lm && (pieces || token_lm) ? 0.5 : 0);
  const double unk_score = fill("unk_score", rounded(word_score - 2 * lm_weight));
  const bool closed = fill("open_vocabulary", true) == 0 || unk_score == -INFINITY;
  const bool log_add = fill("log_add", false) != 0;
  values["open_vocabulary"] = !closed;
  if (closed) values["unk_score"] = -INFINITY;
  // The margins cover what the LM can overturn. Paths through a closed vocabulary can dead-end,
  // and sums need the weak paths too.
  const double spare = closed ? 7 : log_add ? 2 : 0;
  fill("beam_threshold", rounded(5 + 3 * lm_weight + spare));
  fill("token_threshold", rounded(3.25 + 1.5 * lm_weight + spare));
  fill("beam_size", 32);
  fill("beam_size_token", 32);
  fill("sil_score", 0);
  fill("threads", available_cores());
  return values;
}

Settings settings_for(const SettingValues& given, const SearchTables& tables, Backend backend) {
  const SettingValues values = with_defaults(given, tables, tables.lexicon()->lm());
  const auto count = [&](const char* name) { return static_cast<uint32_t>(values.at(name)); };
  const auto number = [&](const char* name) { return static_cast<float>(values.at(name)); };
  return {
      .beam_size = count("beam_size"),
      .beam_size_token = count("beam_size_token"),
      .beam_threshold = number("beam_threshold"),
      .token_threshold = number("token_threshold"),
      .lm_weight = number("lm_weight"),
      .word_score = number("word_score"),
      .unk_score = number("unk_score"),
      .sil_score = number("sil_score"),
      .log_add = count("log_add") != 0,
      .open_vocabulary = count("open_vocabulary") != 0,
      .default_thresholds = !given.contains("beam_threshold") && !given.contains("token_threshold"),
      .threads = static_cast<int>(count("threads")),
      .backend = backend};
}

Backend backend_named(std::string_view name) {
  if (name == "auto") return Backend::kAuto;
  if (name == "cpu") return Backend::kCpu;
  if (name == "cuda") return Backend::kCuda;
  reject("backend must be 'auto', 'cpu', 'cuda' or, in Python, 'flashlight', not ",
         in_quotes(name));
}

}  // namespace verbeam
