#include "base/json.h"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "base/error.h"
#include "base/text_file.h"
#include "base/utf8.h"

namespace verbeam {

class Json::Parser {
 public:
  Parser(std::string_view text, std::string_view name) : text_(text), rest_(text), name_(name) {}

  Json document() {
    Json json = value(0);
    if (!rest_.empty()) fail("more follows the value");
    return json;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    const auto line = 1 + std::count(text_.data(), rest_.data(), '\n');
    reject(name_, " is not valid JSON: ", cause, " (at line ", line, ")");
  }

  bool take(std::string_view start) {
    if (!rest_.starts_with(start)) return false;
    rest_.remove_prefix(start.size());
    return true;
  }

  void expect(std::string_view start) {
    if (!take(start)) fail(concatenate("expected ", in_quotes(start)));
  }

  // Says whether there were any.
  bool take_all_of(std::string_view characters) {
    const size_t size = std::min(rest_.find_first_not_of(characters), rest_.size());
    rest_.remove_prefix(size);
    return size > 0;
  }

  void skip_space() { take_all_of(" \t\n\r"); }
  bool take_digits() { return take_all_of("0123456789"); }

  // With the white space around it.
  Json value(size_t depth) {
    if (depth > kMaxDepth) fail(concatenate("it is nested more than ", kMaxDepth, " deep"));
    skip_space();
    Json json;
    if (take("{")) {
      json.value_ = object(depth);
    } else if (take("[")) {
      Array items;
      list("]", [&] { items.push_back(value(depth + 1)); });
      json.value_ = std::move(items);
    } else if (rest_.starts_with('"')) {
      json.value_ = string();
    } else if (take("true")) {
      json.value_ = true;
    } else if (take("false")) {
      json.value_ = false;
    } else if (!take("null")) {
      json.value_ = number();
    }
    skip_space();
    return json;
  }

  template <class ReadItem>
  void list(std::string_view closing, ReadItem read_item) {
    skip_space();
    if (take(closing)) return;
    do {
      read_item();
    } while (take(","));
    expect(closing);
  }

  Object object(size_t depth) {
    Object members;
    list("}", [&] {
      skip_space();
      std::string key = string();
      skip_space();
      expect(":");
      members.push_back({std::move(key), value(depth + 1)});
    });
    std::ranges::sort(members, {}, &Member::key);
    const auto twice = std::ranges::adjacent_find(members, {}, &Member::key);
    if (twice != members.end()) fail("an object has two of " + in_quotes(twice->key));
    return members;
  }

  double number() {
    if (take("NaN")) return NAN;
    const char* begin = rest_.data();
    const bool negative = take("-");
    if (take("Infinity")) return negative ? -INFINITY : INFINITY;
    if (!take("0") && !take_digits()) fail("expected a value");
    if (take(".") && !take_digits()) fail("expected a digit");
    if (take("e") || take("E")) {
      if (!take("+")) take("-");
      if (!take_digits()) fail("expected a digit");
    }
    const std::optional<double> found = number_in({begin, rest_.data()});
    if (!found) fail("a number is out of range");
    return *found;
  }

  std::string string() {
    expect("\"");
    std::string text;
    while (!take("\"")) {
      if (rest_.empty() || static_cast<uint8_t>(rest_[0]) < ' ') fail("a string is not closed");
      if (take("\\")) {
        utf8::append(text, escaped());
      } else {
        text += rest_[0];
        rest_.remove_prefix(1);
      }
    }
    return text;
  }

  char32_t escaped() {
    constexpr std::string_view kLetters = "\"\\/bfnrt", kMeanings = "\"\\/\b\f\n\r\t";
    for (size_t at = 0; at < kLetters.size(); ++at) {
      if (take(kLetters.substr(at, 1))) return kMeanings[at];
    }
    if (!take("u")) fail("a string has an unknown escape");
    const char32_t unit = code_unit();
    if (unit < 0xD800 || unit > 0xDFFF) return unit;
    const char32_t low = unit < 0xDC00 && take("\\u") ? code_unit() : 0;
    if (low < 0xDC00 || low > 0xDFFF) fail("a string has half a character");
    return 0x10000 + ((unit - 0xD800) << 10) + (low - 0xDC00);
  }

  char32_t code_unit() {
    const std::string_view digits = rest_.substr(0, 4);
    uint16_t unit = 0;
    const char* end = std::from_chars(digits.data(), digits.data() + digits.size(), unit, 16).ptr;
    if (end - digits.data() != 4) fail("expected four hexadecimal digits");
    rest_.remove_prefix(4);
    return unit;
  }

  std::string_view text_, rest_, name_;
};

Json Json::parse(std::string_view text, std::string_view name) {
  if (text.size() > kMaxBytes) reject(name, " is longer than the limit of ", kMaxBytes, " bytes");
  if (!utf8::is_valid(text)) reject(name, " is not UTF-8 text");
  return Parser(text, name).document();
}

const std::string& Json::string(std::string_view name) const {
  if (const auto* text = std::get_if<std::string>(&value_)) return *text;
  reject(name, " must be a string");
}

uint64_t Json::count(std::string_view name) const {
  const double* number = std::get_if<double>(&value_);
  if (!number || !(*number >= 0 && *number <= 0x1p53) || *number != std::floor(*number)) {
    reject(name, " must be a whole number from 0 to 2^53");
  }
  return static_cast<uint64_t>(*number);
}

const Json::Array& Json::array(std::string_view name) const {
  if (const auto* items = std::get_if<Array>(&value_)) return *items;
  reject(name, " must be a list");
}

const Json::Object& Json::object(std::string_view name) const {
  if (const auto* members = std::get_if<Object>(&value_)) return *members;
  reject(name, " must be an object");
}

const Json* Json::find(std::string_view key) const {
  const auto* members = std::get_if<Object>(&value_);
  if (!members) return nullptr;
  const auto found = std::ranges::lower_bound(*members, key, std::less(), &Member::key);
  return found != members->end() && found->key == key ? &found->value : nullptr;
}

const Json& Json::at(std::string_view key) const {
  if (const Json* found = find(key)) return *found;
  reject(in_quotes(key), " is missing");
}

}  // namespace verbeam
