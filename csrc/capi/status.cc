#include "capi/status.h"

#include <new>

#include "base/mapped_file.h"
#include "base/text_file.h"
#include "base/utf8.h"
#include "cuda/runtime.h"
#include "search/align/aligner.h"

namespace verbeam::capi {
namespace {

constexpr const char* kNoMemory = "out of memory";

thread_local std::string kept_message;
thread_local const char* last_error = "";

verbeam_status fail(verbeam_status status, const char* message) noexcept {
  last_error = kNoMemory;
  try {
    kept_message.clear();
    utf8::append_repaired(kept_message, message);
    last_error = kept_message.c_str();
  } catch (const std::bad_alloc&) {
  }
  return status;
}

}  // namespace

verbeam_status current_failure() noexcept {
  try {
    throw;
  } catch (const ScriptMismatch& error) {
    return fail(VERBEAM_MISMATCH, error.what());
  } catch (const std::invalid_argument& error) {
    return fail(VERBEAM_INVALID, error.what());
  } catch (const FileError& error) {
    return fail(VERBEAM_FILE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return fail(VERBEAM_OUT_OF_MEMORY, kNoMemory);
  } catch (const cuda::OutOfMemory& error) {
    return fail(VERBEAM_OUT_OF_MEMORY, error.what());
  } catch (const std::exception& error) {
    return fail(VERBEAM_FAILURE, error.what());
  } catch (...) {
    return fail(VERBEAM_FAILURE, "an unknown failure");
  }
}

std::string_view required_text(const char* text, const char* name) {
  const std::string_view checked = &required(text, name);
  if (!utf8::is_valid(checked)) reject("`", name, "` is not UTF-8: ", in_quotes(checked));
  return checked;
}

}  // namespace verbeam::capi

const char* verbeam_last_error() { return verbeam::capi::last_error; }
