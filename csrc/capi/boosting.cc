#include "base/text_file.h"
#include "base/unicode.h"
#include "capi/handles.h"

using namespace verbeam;
using namespace verbeam::capi;

namespace {

verbeam_boost* compile(const verbeam_decoder& decoder, std::span<const Phrase> phrases) {
  std::unique_ptr<verbeam_boost> boost(
      new verbeam_boost{decoder.search, {decoder.search->scorer(), *decoder.tables, phrases}, {}});
  for (const std::string& text : boost->list.unspellable)
    boost->unspellable.push_back(text.c_str());
  boost->unspellable.push_back(nullptr);
  return boost.release();
}

}  // namespace

const std::shared_ptr<Boost>& capi::boost_for(const verbeam_decoder& decoder,
                                              const verbeam_boost* boost) {
  static const std::shared_ptr<Boost> kNone;
  if (!boost) return kNone;
  if (boost->search != decoder.search) reject("the boost was compiled for another decoder");
  return boost->list.boost;
}

verbeam_status verbeam_boost_create(const verbeam_decoder* decoder, const char* const* phrases,
                                    const double* weights, const char* const* spoken, size_t count,
                                    verbeam_boost** boost) {
  return guarded([&] {
    auto& made = output(boost, "boost");
    std::vector<Phrase> listed;
    for (const char* phrase : required_array(phrases, count, "phrases")) {
      const size_t item = listed.size();
      for_item(item, [&] {
        listed.push_back({required_text(phrase, "phrases"), weights ? weights[item] : 1,
                          spoken && spoken[item] ? required_text(spoken[item], "spoken") : ""});
      });
    }
    made = compile(required(decoder, "decoder"), listed);
  });
}

verbeam_status verbeam_boost_read(const verbeam_decoder* decoder, const char* path,
                                  verbeam_boost** boost) {
  return guarded([&] {
    auto& made = output(boost, "boost");
    if (unicode::lower(&required(path, "path")).ends_with(".csv")) {
      reject(path,
             ": only the Python API reads CSV; save the list as text with tabs between cells");
    }
    const std::string text = read_text(path);
    made = compile(required(decoder, "decoder"), parse_phrases(path, text));
  });
}

void verbeam_boost_free(verbeam_boost* boost) { delete boost; }

const char* const* verbeam_boost_unspellable(const verbeam_boost* boost) {
  static const char* const kNone = nullptr;
  return boost ? boost->unspellable.data() : &kNone;
}
