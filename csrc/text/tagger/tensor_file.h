#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace verbeam::formatting {

using Shape = std::vector<uint64_t>;

// A view of a file in the safetensors format. A tensor that is asked for must have the given shape.
class TensorFile {
 public:
  struct Tensor {
    std::string type;
    Shape shape;
    std::string_view bytes;
  };

  explicit TensorFile(std::string_view bytes);

  const Tensor& tensor(const std::string& name, const Shape& shape) const;
  // Whether the tensor "NAME.scale" holds a factor for each of its rows.
  bool is_scaled(const std::string& name) const { return tensors_.contains(name + ".scale"); }
  std::vector<float> scales(const std::string& name, uint64_t rows) const {
    return floats(name + ".scale", {rows});
  }
  // With any scales applied. They are finite.
  std::vector<float> floats(const std::string& name, const Shape& shape) const;

 private:
  std::map<std::string, Tensor> tensors_;
};

}  // namespace verbeam::formatting
