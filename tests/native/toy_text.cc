#include "tests/native/toy_text.h"

#include <algorithm>

#include "base/fields.h"

namespace verbeam::testing {
namespace {

using namespace formatting;

const std::vector<std::string> kClasses{"PLAIN",   "CARDINAL", "DATE",       "MONEY",   "MEASURE",
                                        "DECIMAL", "TIME",     "ELECTRONIC", "ORDINAL", "LETTERS"};

class ScriptedNetwork : public Network {
 public:
  explicit ScriptedNetwork(const std::vector<ScriptRow>& script) {
    for (const ScriptRow& row : script) {
      Decision decision = kept();
      for (size_t rank = 0; rank < row.tags.size(); ++rank) {
        decision.tags[rank] = static_cast<int16_t>(labels.size());
        if (rank > 0) decision.tag_costs[rank - 1] = static_cast<int16_t>(100 * rank);
        labels.emplace_back(row.tags[rank]);
      }
      decision.classes[0] = row.semiotic_class, decision.classes[1] = row.second_class;
      decision.cases[0] = row.letter_case, decision.cases[1] = (row.letter_case + 1) % kCaseCount;
      for (int mark = 0; mark < kHeadMarks; ++mark) {
        decision.mark_costs[mark] = mark == row.mark ? 0 : 500;
      }
      rows_.emplace_back(row.word, decision);
    }
  }

  void run(std::span<const Window> windows, int) const override {
    for (const Window& window : windows) {
      auto next = rows_.begin();
      for (size_t i = 0; i < window.words.size(); ++i) {
        const auto row = std::find_if(next, rows_.end(), [&](const auto& candidate) {
          return candidate.first == window.words[i];
        });
        window.decisions[i] = row == rows_.end() ? kept() : row->second;
        if (row != rows_.end()) next = row + 1;
      }
    }
  }

  std::vector<std::string> labels{"<SELF>"};

 private:
  static Decision kept() {
    const float keep[] = {0}, marks[] = {0, -2, -2, -2};
    return decide({keep, {}, keep, marks, marks});
  }

  std::vector<std::pair<std::string, Decision>> rows_;
};

}  // namespace

std::vector<ScriptRow> parse_script(std::string_view text) {
  std::vector<ScriptRow> script;
  while (!text.empty()) {
    std::string_view line = pop_field(text, '\n');
    const std::string_view word = pop_field(line, '\t'), digits = pop_field(line, '\t');
    const auto number = [&](size_t at, size_t count) -> uint8_t {
      return at < digits.size() ? static_cast<uint8_t>(digits[at] - '0') % count : 0;
    };
    ScriptRow row{word,
                  number(0, kClasses.size()),
                  number(1, kClasses.size()),
                  number(2, kCaseCount),
                  number(3, kHeadMarks),
                  {}};
    while (!line.empty() && row.tags.size() < kTagChoices)
      row.tags.push_back(pop_field(line, '\t'));
    if (row.tags.empty()) row.tags.push_back("<SELF>");
    script.push_back(std::move(row));
  }
  return script;
}

std::string spoken_text(const std::vector<ScriptRow>& script) {
  std::string text;
  for (const ScriptRow& row : script) (text += &row == script.data() ? "" : " ") += row.word;
  return text;
}

std::shared_ptr<const Formatter> scripted_formatter(const std::vector<ScriptRow>& script,
                                                    FormatterOptions options) {
  const auto network = std::make_shared<ScriptedNetwork>(script);
  const Heads heads{{"tags", network->labels},
                    {"classes", kClasses},
                    {"marks", {"", ",", ".", "?"}},
                    {"cases", {"lower", "capital", "upper", "mixed"}}};
  options.model = [&] {
    return Tagger{"en", heads, {"iPhone", "McCoy"}, [&](const Heads&) { return network; }};
  };
  return assemble(options).formatter;
}

}  // namespace verbeam::testing
