#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace verbeam {

// A JSON value. Asking for a type that it does not have is rejected, as a fault of `name`.
class Json {
 public:
  struct Member;
  using Array = std::vector<Json>;
  using Object = std::vector<Member>;  // sorted by key

  static constexpr size_t kMaxBytes = 16 << 20, kMaxDepth = 64;

  // Takes RFC 8259 with no key twice in an object, and the NaN and Infinity that Python writes.
  // Errors name the text as `name`.
  static Json parse(std::string_view text, std::string_view name);

  const std::string& string(std::string_view name) const;
  // A whole number from 0 to 2^53.
  uint64_t count(std::string_view name) const;
  const Array& array(std::string_view name) const;
  const Object& object(std::string_view name) const;

  // Null if this is no object with that key.
  const Json* find(std::string_view key) const;
  const Json& at(std::string_view key) const;

 private:
  class Parser;

  std::variant<std::monostate, bool, double, std::string, Array, Object> value_;
};

struct Json::Member {
  std::string key;
  Json value;
};

}  // namespace verbeam
