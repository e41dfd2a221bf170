// A formatter's options, and the formatters that are made from them.

#include "base/text_file.h"
#include "base/utf8.h"
#include "capi/formatter.h"
#include "capi/models.h"
#include "capi/status.h"
#include "search/settings.h"

using namespace verbeam;
using namespace verbeam::capi;
using formatting::FormatterOptions;

struct verbeam_formatter_options {
  std::string model = "en";
  FormatterOptions rest;
  std::string lm_warnings;
};

namespace {

formatting::Tagger open_tagger(const std::string& model) {
  if (model == "en-large") reject("only the Python API runs \"en-large\"");
  return formatting::read_tagger(model == "en" ? embedded_path("tagger-en", "a tagger's folder")
                                               : model);
}

void set_punctuation_lm(verbeam_formatter_options& options, std::string path) {
  const auto lm = load_lm(path);
  std::string warnings;
  for (const std::string& flaw : lm->warnings()) {
    utf8::append_repaired(warnings, path + ": " + flaw + '\n');
  }
  options.rest.punctuation_lm = lm;
  options.lm_warnings = std::move(warnings);
}

void set_number(FormatterOptions& options, std::string_view name, double value) {
  const std::pair<std::string_view, bool*> flags[] = {{"itn", &options.itn},
                                                      {"punctuation", &options.punctuation},
                                                      {"casing", &options.casing},
                                                      {"check", &options.check},
                                                      {"dictation", &options.style.dictation},
                                                      {"fillers", &options.style.fillers}};
  for (const auto& [flag, field] : flags) {
    if (name != flag) continue;
    if (value != 0 && value != 1) reject(name, " must be 0 or 1, not ", value);
    *field = value != 0;
    return;
  }
  if (name == "beam") {
    options.beam = value;
  } else if (name == "threads") {
    check_setting(name, value, concatenate(value));
    options.threads = static_cast<int>(value);
  } else {
    reject(in_quotes(name), " is no option of a formatter that takes a number; those are itn, ",
           "punctuation, casing, check, dictation, fillers, threads and beam");
  }
}

}  // namespace

verbeam_status verbeam_formatter_options_create(verbeam_formatter_options** options) {
  return guarded([&] {
    auto& made = output(options, "options");
    made = new verbeam_formatter_options;
  });
}

void verbeam_formatter_options_free(verbeam_formatter_options* options) { delete options; }

verbeam_status verbeam_formatter_options_set_text(verbeam_formatter_options* options,
                                                  const char* name, const char* value) {
  return guarded([&] {
    verbeam_formatter_options& set = required(options, "options");
    const std::string_view option = required_text(name, "name");
    const std::string text = &required(value, "value");
    if (option == "model") {
      set.model = text;
    } else if (option == "punctuation_lm") {
      set_punctuation_lm(set, text);
    } else if (option == "locale") {
      set.rest.style.locale = text;
    } else if (option == "replacements") {
      std::ranges::move(formatting::read_replacements(text),
                        std::back_inserter(set.rest.style.replacements));
    } else {
      reject(in_quotes(option), " is no option of a formatter that takes text; those are model, ",
             "punctuation_lm, locale and replacements");
    }
  });
}

verbeam_status verbeam_formatter_options_set_number(verbeam_formatter_options* options,
                                                    const char* name, double value) {
  return guarded(
      [&] { set_number(required(options, "options").rest, required_text(name, "name"), value); });
}

verbeam_status verbeam_formatter_options_set_bonus(verbeam_formatter_options* options,
                                                   const char* mark, double bonus) {
  return guarded([&] {
    FormatterOptions& set = required(options, "options").rest;
    set.mark_bonuses[std::string(required_text(mark, "mark"))] = bonus;
  });
}

verbeam_status verbeam_formatter_options_add_replacement(verbeam_formatter_options* options,
                                                         const char* spoken, const char* written) {
  return guarded([&] {
    required(options, "options")
        .rest.style.replacements.emplace_back(required_text(spoken, "spoken"),
                                              required_text(written, "written"));
  });
}

verbeam_status verbeam_formatter_create(const verbeam_formatter_options* options,
                                        verbeam_formatter** formatter) {
  return guarded([&] {
    auto& made = output(formatter, "formatter");
    verbeam_formatter_options chosen = options ? *options : verbeam_formatter_options();
    chosen.rest.model = [&] { return open_tagger(chosen.model); };
    chosen.rest.style.words_lm = [] {
      return LanguageModel::load(embedded_path("lm-en.packed", "neither dictation nor fillers"));
    };
    const auto [assembled, threads, warning] = assemble(chosen.rest);
    const std::string warnings = chosen.lm_warnings + (warning.empty() ? "" : warning + '\n');
    made = new verbeam_formatter{assembled, threads, warnings};
  });
}

void verbeam_formatter_free(verbeam_formatter* formatter) { delete formatter; }

const char* verbeam_formatter_warnings(const verbeam_formatter* formatter) {
  return formatter ? formatter->warnings.c_str() : "";
}
