#include "text/format/assembly.h"

#include <algorithm>

#include "base/error.h"
#include "base/text_file.h"
#include "base/thread_pool.h"

namespace verbeam::formatting {
namespace {

// Sums of bonuses must stay finite.
constexpr double kHighestBonus = 100, kLowestBonus = -1e4;

HyperStringSettings search_settings(const FormatterOptions& options) {
  if (!options.mark_bonuses.empty() && !options.punctuation_lm) {
    reject("mark bonuses tune the search under a punctuation LM; name one");
  }
  if (!(options.beam > 0)) reject("beam must be more than 0, not ", options.beam);
  HyperStringSettings settings{{}, static_cast<float>(options.beam)};
  std::ranges::copy(kUsualBonuses, settings.bonuses.begin());
  for (const auto& [mark, bonus] : options.mark_bonuses) {
    const size_t at = mark.size() == 1 ? kSearchMarks.find(mark) : mark.npos;
    if (at == mark.npos) reject(in_quotes(mark), " takes no bonus: the marks are , . ? : ;");
    if (!(bonus <= kHighestBonus)) {
      reject("the bonus for ", in_quotes(mark), " must be at most ", kHighestBonus, ", not ",
             bonus);
    }
    settings.bonuses[at] = static_cast<float>(std::max(bonus, kLowestBonus));
  }
  return settings;
}

Tagger opened(const std::function<Tagger()>& open) {
  Tagger tagger = open();
  check_heads(tagger.heads);
  return tagger;
}

// The language whose grammar checks the tagger's values, if any.
const text::Language* checker_of(const Tagger& tagger, bool check) {
  return check ? text::find_language(tagger.language) : nullptr;
}

// The heads that its numbers come from; none if it can write none.
std::vector<std::string> number_heads(const Tagger& tagger, bool check) {
  if (checker_of(tagger, check) && tagger.heads.contains("spans")) return {"spans"};
  if (tagger.heads.contains("tags")) return {"tags", "classes"};
  return {};
}

// The mark and case heads are small, and the choice of a written form may read them too.
std::shared_ptr<const Network> network_of(const Tagger& tagger, std::vector<std::string> names) {
  if (!tagger.load_network) {
    reject("only the Python API runs a tagger whose encoder is not \"compact\"");
  }
  names.insert(names.end(), {"marks", "cases"});
  Heads wanted = tagger.heads;
  std::erase_if(wanted, [&](const auto& head) { return !std::ranges::count(names, head.first); });
  return tagger.load_network(wanted);
}

bool reads_context(const HouseStyle& style) { return style.dictation || !style.fillers; }

void use_for_numbers(const Tagger& tagger, bool check, Formatter& formatter, std::string& warning) {
  const auto labels = [&](const char* head) {
    return tagger.heads.contains(head) ? tagger.heads.at(head) : std::vector<std::string>();
  };
  formatter.language = text::find_language(tagger.language);
  formatter.network = network_of(tagger, number_heads(tagger, check));
  formatter.rewriter.emplace(Labels{labels("tags"), labels("spans"), labels("classes")},
                             checker_of(tagger, check));
  if (check && !formatter.language) {
    warning = "there is no grammar for the tagger's language, " + in_quotes(tagger.language) +
              ", so the values that it writes are unchecked";
  }
}

void use_taggers(const FormatterOptions& options, Formatter& formatter, std::string& warning) {
  const Tagger tagger = opened(options.model);
  formatter.language = text::find_language(tagger.language);
  const bool writes_numbers = options.itn && !number_heads(tagger, options.check).empty();
  if (writes_numbers) {
    use_for_numbers(tagger, options.check, formatter, warning);
  } else if (options.itn && options.numbers_model) {
    use_for_numbers(opened(options.numbers_model), options.check, formatter, warning);
  }
  std::shared_ptr<const Network> own = writes_numbers ? formatter.network : nullptr;
  if (reads_context(options.style) && tagger.heads.contains("marks")) {
    if (!own) own = network_of(tagger, {});
    formatter.context.marks = own;
  }
  if (options.punctuation_lm) return;
  formatter.punctuation &= tagger.heads.contains("marks");
  formatter.casing &= tagger.heads.contains("cases");
  if (!formatter.punctuation && !formatter.casing) return;
  formatter.heads.emplace(tagger.mixed_case);
  if (writes_numbers) return;
  (formatter.network ? formatter.marks_network : formatter.network) =
      own ? own : network_of(tagger, {});
}

void use_style(const HouseStyle& style, Formatter& formatter) {
  if (!style.replacements.empty()) formatter.replacements.emplace(style.replacements);
  if (!formatter.language) {
    if (!reads_context(style) && style.locale == text::kDefaultLocale) return;
    reject("dictation, dropping fillers and locales are for English, and the tagger is not");
  }
  formatter.conventions = &formatter.language->conventions(style.locale);
  if (formatter.conventions->differs_from_grammar() && formatter.rewriter &&
      !formatter.rewriter->uses_grammar()) {
    reject("the locale ", style.locale, " rewrites the grammar's forms, so it needs the check on");
  }
  if (reads_context(style)) formatter.context.lm = style.words_lm();
  formatter.drops_fillers = !style.fillers;
  if (!style.dictation) return;
  formatter.commands.emplace();
  size_t number = 0;
  for (const Command& command : formatter.conventions->commands())
    formatter.commands->add(Passage(command.spoken, {}, 0, nullptr).words, number++);
}

}  // namespace

AssembledFormatter assemble(const FormatterOptions& options) {
  const int threads = options.threads.value_or(available_cores());
  if (threads < 1) reject("threads must be 1 or more, not ", threads);
  const HyperStringSettings settings = search_settings(options);

  const auto formatter = std::make_shared<Formatter>();
  formatter->punctuation = options.punctuation;
  formatter->casing = options.casing;
  // With no tagger to name a language, marks still keep out of English numbers.
  formatter->language = text::find_language(text::kDefaultLanguage);
  const bool marks_or_case = options.punctuation || options.casing;
  std::string warning;
  if (options.itn || reads_context(options.style) || (marks_or_case && !options.punctuation_lm)) {
    use_taggers(options, *formatter, warning);
  }
  if (marks_or_case && options.punctuation_lm) {
    formatter->hyper_string.emplace(options.punctuation_lm, settings);
  }
  use_style(options.style, *formatter);
  return {formatter, threads, std::move(warning)};
}

}  // namespace verbeam::formatting
