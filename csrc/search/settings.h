#pragma once

#include <map>
#include <string>
#include <string_view>

#include "cuda/platform.h"
#include "lexicon/search_tables.h"

namespace verbeam {

// Where the search runs. Emissions on a GPU are pruned there, if it can be used.
enum class Backend : uint8_t { kAuto, kCpu, kCuda };

// docs/decoding.md gives the meanings.
struct Settings {
  uint32_t beam_size;
  uint32_t beam_size_token;
  float beam_threshold, token_threshold;
  float lm_weight, word_score, unk_score, sil_score;
  bool log_add;
  bool open_vocabulary;
  bool default_thresholds;  // neither was given, so a search may fit them to its task
  int threads;
  Backend backend = Backend::kAuto;
  cuda::Platform platform = cuda::Platform::kGpu;
};

// By the names in docs/decoding.md. A flag is 0 or 1.
using SettingValues = std::map<std::string, double, std::less<>>;

// Rejects an unknown name, and a value out of range, which the message gives as `shown`.
void check_setting(std::string_view name, double value, std::string_view shown);

// Adds to checked values the defaults that suit the tables. `has_lm` may be true of an LM that
// they do not hold.
SettingValues with_defaults(SettingValues given, const SearchTables& tables, bool has_lm);

Settings settings_for(const SettingValues& given, const SearchTables& tables, Backend backend);

Backend backend_named(std::string_view name);

}  // namespace verbeam
