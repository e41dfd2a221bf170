#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "capi/status.h"
#include "scorer/boost_list.h"
#include "search/align/aligner.h"
#include "search/ctc/stream.h"
#include "search/settings.h"

// What the opaque types of verbeam.h hold.

struct verbeam_options {
  std::variant<std::monostate, std::string, std::vector<std::string>> tokens;  // a path or a list
  verbeam::TokenChoice blank, separator;
  std::shared_ptr<const verbeam::LanguageModel> lm;
  std::string lm_path;
  std::optional<std::string> lexicon_path;
  verbeam::SettingValues settings;
  verbeam::Backend backend = verbeam::Backend::kAuto;
};

struct verbeam_decoder {
  std::unique_ptr<const verbeam::SearchTables> tables;
  std::shared_ptr<const verbeam::Decoder> search;
  std::unique_ptr<const verbeam::Aligner> aligner;
  verbeam::SettingValues numbers;
  double frame_seconds;  // NaN if unknown
  std::string warnings;
};

struct verbeam_boost {
  std::shared_ptr<const verbeam::Decoder> search;
  verbeam::BoostList list;
  std::vector<const char*> unspellable;
};

namespace verbeam::capi {

// Null for null. Rejects a boost that was compiled for another decoder.
const std::shared_ptr<Boost>& boost_for(const verbeam_decoder& decoder, const verbeam_boost* boost);

}  // namespace verbeam::capi
