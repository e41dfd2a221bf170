// Options, and the decoders that are made from them.

#include <cmath>

#include "base/text_file.h"
#include "base/unicode.h"
#include "base/utf8.h"
#include "capi/handles.h"
#include "capi/models.h"
#include "lexicon/token_file.h"

using namespace verbeam;
using namespace verbeam::capi;

namespace {

constexpr std::string_view kTextOptions[] = {"tokens", "lm", "lexicon", "backend"};

void set_lm(verbeam_options& options, std::string path) {
  options.lm = load_lm(path);
  options.lm_path = std::move(path);
}

TokenSet token_set_of(const verbeam_options& options) {
  if (const auto* listed = std::get_if<std::vector<std::string>>(&options.tokens)) {
    return {*listed, options.blank, options.separator};
  }
  const auto* path = std::get_if<std::string>(&options.tokens);
  if (!path)
    reject("the options have no tokens; set \"tokens\", or call verbeam_options_set_tokens()");
  if (unicode::lower(*path).ends_with(".json")) {
    reject(*path,
           ": only the Python API reads tokens from JSON; write them to a text file, one on ",
           "each line, or pass them to verbeam_options_set_tokens()");
  }
  const bool blank_given = options.blank != TokenChoice();
  return {parse_tokens(*path, read_text(*path), blank_given), options.blank, options.separator};
}

std::unique_ptr<verbeam_decoder> make_decoder(const verbeam_options& options) {
  auto decoder = std::make_unique<verbeam_decoder>();
  const TokenSet tokens = token_set_of(options);
  // Paths and the words of an LM may be any bytes.
  const auto warn = [&](const std::string& flaw) {
    if (!flaw.empty()) utf8::append_repaired(decoder->warnings, flaw + '\n');
  };
  if (options.lm) {
    for (const std::string& flaw : options.lm->warnings()) warn(options.lm_path + ": " + flaw);
  }
  std::shared_ptr<Spellings> lexicon;
  if (const auto& path = options.lexicon_path) {
    lexicon = std::make_shared<Spellings>(*path, tokens);
    lexicon->parse(read_text(*path));
    warn(lexicon->check());
  }
  decoder->tables = std::make_unique<SearchTables>(
      Sources{tokens, options.lm, options.lm_path, lexicon, options.separator == TokenChoice("")});
  const SearchTables& tables = *decoder->tables;
  decoder->search = std::make_shared<Decoder>(
      tables.lexicon(), settings_for(options.settings, tables, options.backend));
  const auto period = options.settings.find("frame_seconds");
  decoder->aligner = std::make_unique<Aligner>(
      *decoder->search, tables,
      period == options.settings.end() ? std::nullopt : std::optional(period->second));

  SettingValues& numbers = decoder->numbers;
  numbers = with_defaults(options.settings, tables, options.lm != nullptr);
  decoder->frame_seconds = numbers.try_emplace("frame_seconds", NAN).first->second;
  numbers["columns"] = tokens.size();
  numbers["blank"] = tokens.blank;
  numbers["separator"] = tokens.separator ? *tokens.separator : double{NAN};
  return decoder;
}

}  // namespace

verbeam_status verbeam_options_create(verbeam_options** options) {
  return guarded([&] {
    auto& made = output(options, "options");
    made = new verbeam_options;
  });
}

void verbeam_options_free(verbeam_options* options) { delete options; }

verbeam_status verbeam_options_set_text(verbeam_options* options, const char* name,
                                        const char* value) {
  return guarded([&] {
    verbeam_options& set = required(options, "options");
    const std::string_view option = required_text(name, "name");
    const std::string text = &required(value, "value");
    if (option == "tokens") {
      set.tokens = text;
    } else if (option == "lm") {
      set_lm(set, text);
    } else if (option == "lexicon") {
      set.lexicon_path = text;
    } else if (option == "backend") {
      set.backend = backend_named(text);
    } else if (option == "blank" || option == "separator") {
      (option == "blank" ? set.blank : set.separator) = text;
    } else {
      reject(in_quotes(option), " is no option that takes text; those are tokens, lm, lexicon, ",
             "blank, separator and backend, and verbeam_options_set_number() sets the others");
    }
  });
}

verbeam_status verbeam_options_set_number(verbeam_options* options, const char* name,
                                          double value) {
  return guarded([&] {
    verbeam_options& set = required(options, "options");
    const std::string_view option = required_text(name, "name");
    if (option == "blank" || option == "separator") {
      if (!(std::abs(value) <= UINT32_MAX) || value != std::floor(value)) {
        reject(option, " must be a token's index, not ", value);
      }
      (option == "blank" ? set.blank : set.separator) = static_cast<int64_t>(value);
    } else if (std::ranges::count(kTextOptions, option)) {
      reject(option, " takes text; set it with verbeam_options_set_text()");
    } else {
      check_setting(option, value, concatenate(value));
      set.settings[std::string(option)] = value;
    }
  });
}

verbeam_status verbeam_options_set_tokens(verbeam_options* options, const char* const* tokens,
                                          size_t count) {
  return guarded([&] {
    verbeam_options& set = required(options, "options");
    std::vector<std::string> listed;
    for (const char* token : required_array(tokens, count, "tokens")) {
      for_item(listed.size(), [&] { listed.emplace_back(required_text(token, "tokens")); });
    }
    set.tokens = std::move(listed);
  });
}

verbeam_status verbeam_decoder_create(const verbeam_options* options, verbeam_decoder** decoder) {
  return guarded([&] {
    auto& made = output(decoder, "decoder");
    made = make_decoder(required(options, "options")).release();
  });
}

void verbeam_decoder_free(verbeam_decoder* decoder) { delete decoder; }

verbeam_status verbeam_decoder_get_number(const verbeam_decoder* decoder, const char* name,
                                          double* value) {
  return guarded([&] {
    required(value, "value") = NAN;
    const SettingValues& numbers = required(decoder, "decoder").numbers;
    const auto found = numbers.find(required_text(name, "name"));
    if (found == numbers.end()) reject("a decoder has no number called ", in_quotes(name));
    *value = found->second;
  });
}

const char* verbeam_decoder_warnings(const verbeam_decoder* decoder) {
  return decoder ? decoder->warnings.c_str() : "";
}
