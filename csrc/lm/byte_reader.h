#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/error.h"

namespace verbeam {

static_assert(std::endian::native == std::endian::little, "binary models are little-endian");

// Reads at any alignment.
template <class T>
T load(const char* bytes) {
  T value;
  memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
std::string_view bytes_of(const T* items, size_t count = 1) {
  return {reinterpret_cast<const char*>(items), count * sizeof(T)};
}

inline void require_intact(bool holds, const char* part) {
  if (!holds) reject("the file is corrupt in its ", part);
}

// Walks a binary file and rejects it rather than pass its end.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : all_(bytes), rest_(bytes) {}

  std::string_view take(uint64_t count, size_t item_bytes = 1) {
    if (count > rest_.size() / item_bytes) {
      reject("the file is cut short or corrupt: its header claims more than its ", all_.size(),
             " bytes");
    }
    const std::string_view taken = rest_.substr(0, count * item_bytes);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  template <class T>
  T read() {
    return load<T>(take(sizeof(T)).data());
  }

  void expect_version(uint32_t known) {
    if (const auto version = read<uint32_t>(); version != known) {
      reject("the file has version ", version, ", and this verbeam reads version ", known);
    }
  }

  // Takes the padding up to a multiple of a power of two.
  std::string_view align(size_t multiple) { return take(-position() % multiple); }
  size_t position() const { return all_.size() - rest_.size(); }
  std::string_view rest() const { return rest_; }

 private:
  std::string_view all_, rest_;
};

}  // namespace verbeam
