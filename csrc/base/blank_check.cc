#include "base/blank_check.h"

#include "base/error.h"

namespace verbeam {

void BlankCheck::add(uint32_t token, uint32_t held, uint32_t frames) {
  frames_ += frames;
  blank_frames_ += frames - held;
  if (token != 0) return;
  first_frames_ += held;
  ++first_runs_;
}

void BlankCheck::add(const BlankCheck& other) {
  frames_ += other.frames_;
  blank_frames_ += other.blank_frames_;
  first_frames_ += other.first_frames_;
  first_runs_ += other.first_runs_;
}

void BlankCheck::verify() const {
  // A blank holds a good share of any speech, in many runs. The last letter wins a frame at times.
  constexpr uint64_t kFewestFrames = 12, kFewestRuns = 3;
  if (first_frames_ < kFewestFrames || first_runs_ < kFewestRuns || 5 * first_frames_ < frames_ ||
      5 * blank_frames_ > first_frames_) {
    return;
  }
  reject("no token is named as the blank, so it was taken to be the last column, but that wins ",
         blank_frames_, " of ", frames_, " frames and the first column wins ", first_frames_,
         "; if the list lacks a leading blank, put <blank> before its first token, and otherwise ",
         "name the blank with `blank=`");
}

}  // namespace verbeam
