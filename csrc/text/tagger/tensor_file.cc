#include "text/tagger/tensor_file.h"

#include <algorithm>
#include <cmath>

#include "base/json.h"
#include "base/text_file.h"
#include "emissions/emissions.h"
#include "lm/byte_reader.h"

namespace verbeam::formatting {
namespace {

struct Half {
  explicit operator float() const { return half_to_float(bits); }
  uint16_t bits;
};

template <class Stored>
void convert(const char* bytes, std::vector<float>& values) {
  for (size_t i = 0; i < values.size(); ++i) {
    values[i] = static_cast<float>(load<Stored>(bytes + i * sizeof(Stored)));
  }
}

struct NumberType {
  std::string_view name;
  size_t size;
  void (*convert)(const char* bytes, std::vector<float>& values);
};

constexpr NumberType kTypes[] = {{"F64", 8, convert<double>},
                                 {"F32", 4, convert<float>},
                                 {"F16", 2, convert<Half>},
                                 {"I8", 1, convert<int8_t>}};

const NumberType& type_of(const std::string& name, const TensorFile::Tensor& tensor) {
  const NumberType* type = std::ranges::find(kTypes, tensor.type, &NumberType::name);
  if (type == std::end(kTypes)) {
    reject(name, " has the type ", in_quotes(tensor.type), ", not F64, F32, F16 or I8");
  }
  return *type;
}

std::string shown(const Shape& shape) {
  constexpr size_t kAxesShown = 8;
  std::string text;
  for (size_t axis = 0; axis < std::min(shape.size(), kAxesShown); ++axis) {
    text.append(axis ? ", " : "") += std::to_string(shape[axis]);
  }
  return '[' + text + (shape.size() > kAxesShown ? ", ...]" : "]");
}

}  // namespace

TensorFile::TensorFile(std::string_view bytes) {
  ByteReader file(bytes);
  const Json header = Json::parse(file.take(file.read<uint64_t>()), "its header");
  std::vector<std::pair<uint64_t, uint64_t>> ranges;
  for (const auto& [name, entry] : header.object("its header")) {
    if (name == "__metadata__") continue;
    const Json::Array& offsets = entry.at("data_offsets").array("data_offsets");
    require_intact(offsets.size() == 2, "offsets");
    const uint64_t begin = offsets[0].count("an offset"), end = offsets[1].count("an offset");
    require_intact(begin <= end, "offsets");
    ranges.emplace_back(begin, end);
    Tensor& tensor = tensors_[name];
    tensor.type = entry.at("dtype").string("dtype");
    for (const Json& size : entry.at("shape").array("shape")) {
      tensor.shape.push_back(size.count("a tensor's size"));
    }
    tensor.bytes = ByteReader(file).take(end).substr(begin);
  }
  // Tensors that shared their bytes could ask for far more memory than the file has.
  std::ranges::sort(ranges);
  uint64_t covered = 0;
  for (const auto& [begin, end] : ranges) {
    require_intact(begin == covered, "offsets");
    covered = end;
  }
  require_intact(covered == file.rest().size(), "length");
}

const TensorFile::Tensor& TensorFile::tensor(const std::string& name, const Shape& shape) const {
  constexpr const char* kMisfit = "its weights do not fit its settings: ";
  const auto found = tensors_.find(name);
  if (found == tensors_.end()) reject(kMisfit, name, " is missing");
  const Tensor& tensor = found->second;
  if (tensor.shape != shape) {
    reject(kMisfit, name, " is ", shown(tensor.shape), ", not ", shown(shape));
  }
  uint64_t size = type_of(name, tensor).size;
  bool overflows = false;
  for (const uint64_t length : shape) overflows |= __builtin_mul_overflow(size, length, &size);
  if (overflows || size != tensor.bytes.size()) {
    reject("the ", tensor.bytes.size(), " bytes of ", name, " do not fit its type and shape");
  }
  if (size == 0) reject(kMisfit, name, " is empty");
  return tensor;
}

std::vector<float> TensorFile::floats(const std::string& name, const Shape& shape) const {
  const Tensor& stored = tensor(name, shape);
  const NumberType& type = type_of(name, stored);
  std::vector<float> values(stored.bytes.size() / type.size);
  type.convert(stored.bytes.data(), values);
  if (is_scaled(name)) {
    if (shape.size() != 2) reject(name, " has scales, but is no matrix");
    const std::vector<float> factors = scales(name, shape[0]);
    for (size_t i = 0; i < values.size(); ++i) values[i] *= factors[i / shape[1]];
  }
  if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) {
    reject(name, " holds values that are not finite");
  }
  return values;
}

}  // namespace verbeam::formatting
