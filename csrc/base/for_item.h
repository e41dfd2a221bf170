#pragma once

#include "base/error.h"

namespace verbeam {

// Runs `task`, and names the item in the message of any rejection.
template <class Task>
void for_item(size_t item, Task task) {
  try {
    task();
  } catch (const std::invalid_argument& error) {
    reject("item ", item, ": ", error.what());
  }
}

}  // namespace verbeam
