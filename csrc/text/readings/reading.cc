#include "text/readings/reading.h"

#include <algorithm>
#include <utility>

#include "text/readings/tokens.h"

namespace verbeam::text {
namespace {

thread_local Arena* current_arena = nullptr;
constexpr size_t kBlockBytes = 65536;
constexpr Node kSilence{.type = Node::kWords};

}  // namespace

Arena::Use::Use(Arena& arena) : outer_(std::exchange(current_arena, &arena)) {}

Arena::Use::~Use() { current_arena = outer_; }

void* Arena::allocate(size_t bytes) {
  Arena& arena = *current_arena;
  bytes = (bytes + 7) & ~size_t{7};
  if (bytes > arena.room_) {
    arena.room_ = std::max(bytes, kBlockBytes);
    arena.next_ = arena.blocks_.emplace_back(new std::byte[arena.room_]).get();
  }
  arena.room_ -= bytes;
  return std::exchange(arena.next_, arena.next_ + bytes);
}

std::string_view Arena::keep(std::string_view text) {
  char* copy = static_cast<char*>(allocate(text.size()));
  std::ranges::copy(text, copy);
  return {copy, text.size()};
}

void Arena::clear() {
  next_ = first_block_;
  room_ = sizeof(first_block_);
  blocks_.clear();
}

Reading silence() { return Reading(&kSilence); }

Reading operator+(Reading first, Reading second) {
  if (!first || !second) return {};
  if (first.node() == &kSilence) return second;
  if (second.node() == &kSilence) return first;
  return Reading(Node{.type = Node::kSequence, .left = first.node(), .right = second.node()});
}

Reading operator|(Reading usual, Reading other) {
  if (!usual || !other) return usual ? usual : other;
  return Reading(Node{.type = Node::kChoice, .left = usual.node(), .right = other.node()});
}

Reading rare(Reading reading) {
  return reading ? Reading(Node{.type = Node::kRare, .left = reading.node()}) : reading;
}

Reading valued(Value value, Reading reading) {
  if (!reading) return {};
  return Reading(Node{.type = Node::kValued,
                      .value_type = value.type,
                      .left = reading.node(),
                      .number = value.number});
}

Reading sequence(std::span<const Reading> parts) {
  if (parts.size() < 2) return parts.empty() ? silence() : parts[0];
  const size_t half = parts.size() / 2;
  return sequence(parts.first(half)) + sequence(parts.subspan(half));
}

Reading plain_word(std::string_view word) {
  return Reading(Node{.type = Node::kPlain, .text = word});
}

Reading breakable_word(std::string_view word) {
  return Reading(Node{.type = Node::kLetters, .text = word});
}

Reading spelled(std::string_view word) {
  std::string letters;
  for (const char& letter : word) append_words(letters, {&letter, 1});
  return Arena::keep(letters);
}

Reading inflected(Reading reading, std::string (*inflect)(std::string_view)) {
  if (!reading || reading.node() == &kSilence) return reading;
  Node node = *reading.node();
  const auto descend = [&](const Node*& child) {
    child = inflected(Reading(child), inflect).node();
  };
  if (!node.left) {
    const size_t last = node.text.rfind(' ') + 1;
    node.text =
        Arena::keep(std::string(node.text.substr(0, last)) + inflect(node.text.substr(last)));
  }
  if (node.left && node.type != Node::kSequence) descend(node.left);
  if (node.right) descend(node.right);
  return Reading(node);
}

void append_words(std::string& text, std::string_view words) {
  if (!text.empty() && !words.empty()) text += ' ';
  text += words;
}

void append_usual(std::string& text, Reading reading) {
  const Node& node = *reading.node();
  if (!node.left) return append_words(text, node.text);
  append_usual(text, Reading(node.left));
  if (node.type == Node::kSequence) append_usual(text, Reading(node.right));
}

}  // namespace verbeam::text
