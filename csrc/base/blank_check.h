#pragma once

#include <cstdint>

namespace verbeam {

// Where no token is named as the blank, the last column is taken for it. A list that has lost its
// leading blank fits the emissions just as well, and only what the columns do tells them apart.
class BlankCheck {
 public:
  // A token that is held for some frames, and the frames until the next. The rest are blank.
  void add(uint32_t token, uint32_t held, uint32_t frames);
  void add(const BlankCheck& other);
  // Rejects frames in which the first column acts as the blank, and the supposed one does not.
  void verify() const;

  bool operator==(const BlankCheck&) const = default;

 private:
  uint64_t frames_ = 0, blank_frames_ = 0, first_frames_ = 0, first_runs_ = 0;
};

}  // namespace verbeam
