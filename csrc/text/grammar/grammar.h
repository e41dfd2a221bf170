#pragma once

namespace verbeam::formatting {

class Grammar {
 public:
  virtual ~Grammar() = default;
};

}  // namespace verbeam::formatting
