#pragma once

#include <cmath>
#include <string_view>

namespace verbeam {

struct SettingSpec {
  enum Kind { kCount, kNumber, kPositive, kFlag };

  std::string_view name;
  Kind kind;
  double low = 0, high = 1;
  bool steers_search = true;  // or else it cannot change a text, and no settings file holds it
};

// The list of the settings, from which the C and Python interfaces take theirs.
inline constexpr SettingSpec kSettingSpecs[] = {
    {"beam_size", SettingSpec::kCount, 1, 100'000},
    {"beam_size_token", SettingSpec::kCount, 1, 1'000'000},
    {"beam_threshold", SettingSpec::kNumber, 0, INFINITY},
    {"token_threshold", SettingSpec::kNumber, 0, INFINITY},
    {"lm_weight", SettingSpec::kNumber, 0, 20},
    {"word_score", SettingSpec::kNumber, -100, 100},
    {"unk_score", SettingSpec::kNumber, -100, 100},
    {"sil_score", SettingSpec::kNumber, -100, 100},
    {"log_add", SettingSpec::kFlag},
    {"open_vocabulary", SettingSpec::kFlag},
    {"threads", SettingSpec::kCount, 1, 1024, false},
    {"frame_seconds", SettingSpec::kPositive, 0, INFINITY, false},
};

}  // namespace verbeam
