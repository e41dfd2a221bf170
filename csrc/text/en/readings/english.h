#pragma once

#include "text/en/readings/tables.h"
#include "text/readings/normalizer.h"

namespace verbeam::text {

class EnglishNormalizer final : public Normalizer {
 public:
  explicit EnglishNormalizer(const std::vector<std::string>& tables) : tables_(tables) {}

  const Tables& tables() const { return tables_; }

  std::unique_ptr<SpanFinder> finder(const Tokens& tokens, SpanFinder::Mode mode) const override;
  bool splits_a_number(std::string_view spoken, size_t at, bool numeral) const override;
  std::span<const std::string_view> interjections() const override;
  bool says_an_amount(const Tokens& tokens, int at) const override;

 private:
  Tables tables_;
};

// With the word lists in tables/. It is built on first use, and lasts as long as the process.
const EnglishNormalizer& english();

}  // namespace verbeam::text
