#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace verbeam::text {

// Owns every Reading that its thread makes while it is the newest arena in use. This lets the
// rules read like a grammar, and frees a text's readings in one step.
class Arena {
 public:
  class Use {
   public:
    explicit Use(Arena& arena);
    Use(const Use&) = delete;
    ~Use();

   private:
    Arena* outer_;
  };

  Arena() {}
  Arena(const Arena&) = delete;
  static void* allocate(size_t bytes);
  static std::string_view keep(std::string_view text);
  // Frees all that it owns.
  void clear();

 private:
  alignas(8) std::byte first_block_[16384];
  std::byte* next_ = first_block_;
  size_t room_ = sizeof(first_block_);
  std::vector<std::unique_ptr<std::byte[]>> blocks_;
};

// What some words stand for. It tells apart spans that sound alike: "347" and "3:47".
struct Value {
  enum Type : uint8_t { kNone, kNumber, kClockTime, kDate, kRange, kUnitName, kCurrencyName };

  Type type = kNone;
  double number = 0;

  bool operator==(const Value&) const = default;
};

struct Node {
  enum Type : uint8_t {
    kWords,    // `text`: words parted by single spaces, or none.
    kPlain,    // `text`: one word, which may also be spelled.
    kLetters,  // `text`: one word, which may be broken anywhere ("our daily news").
    kSequence,
    kChoice,  // `left` is the more usual.
    kRare,
    kValued,  // The words of `left` stand for `value()`.
  };

  Value value() const { return {value_type, number}; }

  Type type;
  Value::Type value_type = Value::kNone;
  const Node* left = nullptr;
  const Node* right = nullptr;
  std::string_view text = {};
  double number = 0;
};

// The ways to say something, as an expression: `a + b` is one after the other and `a | b` is
// either, `a` being more usual. Its size follows the text, however many readings it stands for.
// An empty Reading has no way at all: it drops out of a choice and voids a sequence.
class Reading {
 public:
  Reading() = default;
  // The words are not copied.
  Reading(std::string_view words) : Reading(Node{.type = Node::kWords, .text = words}) {}
  Reading(const char* words) : Reading(std::string_view(words)) {}
  explicit Reading(const Node& node) : node_(new (Arena::allocate(sizeof(Node))) Node(node)) {}
  explicit Reading(const Node* node) : node_(node) {}

  explicit operator bool() const { return node_ != nullptr; }
  const Node* node() const { return node_; }

 private:
  const Node* node_ = nullptr;
};

Reading operator+(Reading first, Reading second);
Reading operator|(Reading usual, Reading other);
inline Reading& operator+=(Reading& first, Reading second) { return first = first + second; }
inline Reading& operator|=(Reading& usual, Reading other) { return usual = usual | other; }

Reading silence();
inline Reading say(std::string_view words) { return words; }
inline Reading when(bool condition, Reading reading) { return condition ? reading : Reading(); }
// Usually left out.
inline Reading maybe(Reading reading) { return silence() | reading; }
// Valid, but listed last and seldom sampled.
Reading rare(Reading reading);
// Says what the words stand for. The outermost value holds.
Reading valued(Value value, Reading reading);
inline Reading valued(double number, Reading reading) {
  return valued(Value{Value::kNumber, number}, reading);
}
// All of `parts` in turn. The expression is balanced, so a long one needs no deep recursion.
Reading sequence(std::span<const Reading> parts);
Reading plain_word(std::string_view word);
Reading breakable_word(std::string_view word);
// Letter by letter. The word is ASCII.
Reading spelled(std::string_view word);
// With the last word of each reading changed.
Reading inflected(Reading reading, std::string (*inflect)(std::string_view word));

// Adds words to a text, with a space if both have any.
void append_words(std::string& text, std::string_view words);
void append_usual(std::string& text, Reading reading);

// Calls `visit` with each word of a text that has single spaces.
template <class Visit>
void for_each_word(std::string_view words, Visit&& visit) {
  for (size_t at = 0; at < words.size();) {
    const size_t end = std::min(words.find(' ', at), words.size());
    visit(words.substr(at, end - at));
    at = end + 1;
  }
}

}  // namespace verbeam::text
