// Tells a model's format by its first bytes, and hands it to that format's reader.
#include <algorithm>
#include <cstdlib>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include "base/error.h"
#include "base/interrupt.h"
#include "base/mapped_file.h"
#include "lm/arpa_reader.h"
#include "lm/compiled_file.h"
#include "lm/kenlm_file.h"
#include "lm/language_model.h"
#include "lm/packed_file.h"

namespace verbeam {
namespace {

using BinaryReader = ModelData (*)(std::string_view bytes);

constexpr size_t kMagicBytes = 16;
constexpr size_t kBlockBytes = 1 << 20;

BinaryReader binary_reader_for(std::string_view start) {
  if (start.starts_with(kCompiledMagic)) return read_compiled;
  if (start.starts_with(kPackedMagic)) return read_packed;
  if (start.starts_with(kKenlmMagic)) return read_kenlm;
  return nullptr;
}

// Reads `size` bytes, or all that there are.
std::string read_up_to(const ByteSource& source, size_t size) {
  std::string bytes(size, '\0');
  size_t filled = 0;
  while (filled < size) {
    const size_t count = source(bytes.data() + filled, size - filled);
    if (count == 0) break;
    filled += count;
  }
  bytes.resize(filled);
  return bytes;
}

// Gives `start`, and then what `rest` gives.
ByteSource joined(std::string_view start, ByteSource rest) {
  return [start, rest](char* buffer, size_t size) mutable -> size_t {
    if (start.empty()) return rest ? rest(buffer, size) : 0;
    const size_t count = start.copy(buffer, size);
    start.remove_prefix(count);
    return count;
  };
}

ModelData read_binary(std::string_view bytes, std::shared_ptr<const void> owner) {
  ModelData data = binary_reader_for(bytes)(bytes);
  if (!data.owner) data.owner = std::move(owner);
  return data;
}

ModelData read_stream(const ByteSource& source) {
  const std::string start = read_up_to(source, kMagicBytes);
  if (!binary_reader_for(start)) return read_arpa(joined(start, source));
  auto bytes = std::make_shared<std::vector<char>>(start.begin(), start.end());
  for (std::string block; !(block = read_up_to(source, kBlockBytes)).empty();) {
    check_interrupt();
    bytes->insert(bytes->end(), block.begin(), block.end());
  }
  return read_binary({bytes->data(), bytes->size()}, bytes);
}

ModelData read_file(const std::string& path) {
  InputFile file(path);
  const ByteSource source = [&](char* buffer, size_t size) { return file.read(buffer, size); };
  if (!file.is_regular()) return read_stream(source);
  const std::string start = read_up_to(source, kMagicBytes);
  if (!binary_reader_for(start)) return read_arpa(joined(start, source), file.size());
  // A copy, because a mapped file changes under its reader when it is written to, and the search
  // trusts what was checked here.
  const auto copy = std::make_shared<Mapping>(std::max(file.size(), start.size()));
  size_t size = start.copy(copy->data(), start.size());
  while (const size_t count =
             file.read(copy->data() + size, std::min(kBlockBytes, copy->bytes().size() - size))) {
    check_interrupt();
    size += count;
  }
  return read_binary(copy->bytes().substr(0, size), copy);
}

template <class Read>
std::shared_ptr<LanguageModel> naming_errors(const std::string& name, Read read) {
  try {
    auto model = std::make_shared<LanguageModel>(read());
#ifdef __GLIBC__
    malloc_trim(0);  // or the process keeps the megabytes that reading has freed
#endif
    return model;
  } catch (const std::invalid_argument& error) {
    reject(name, ": ", error.what());
  } catch (const std::bad_alloc&) {
    reject(name, ": the model that its header describes does not fit in memory");
  }
}

}  // namespace

std::shared_ptr<LanguageModel> LanguageModel::load(const std::string& path) {
  return naming_errors(path, [&] { return read_file(path); });
}

std::shared_ptr<LanguageModel> LanguageModel::parse(const std::string& name,
                                                    std::string_view bytes) {
  return naming_errors(name, [&] {
    return binary_reader_for(bytes) ? read_binary(bytes, nullptr)
                                    : read_arpa(joined(bytes, nullptr), bytes.size());
  });
}

std::shared_ptr<LanguageModel> LanguageModel::read(const std::string& name,
                                                   const ByteSource& source) {
  return naming_errors(name, [&] { return read_stream(source); });
}

}  // namespace verbeam
