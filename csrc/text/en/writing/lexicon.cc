#include "text/en/writing/lexicon.h"

#include <algorithm>
#include <forward_list>

#include "base/unicode.h"
#include "lm/vocabulary.h"
#include "text/en/readings/english.h"

namespace verbeam::formatting::en {
namespace {

using enum Sense::Flag;

// The symbols that are written. Their names come from the tables that reading uses.
constexpr std::string_view kUnitSymbols =
    "% km m cm mm µm nm mi ft yd ha kg g mg mcg ng lb oz L mL dL µL cc ms µs ns mph mpg rpm "
    "bpm fps Hz kHz MHz GHz THz °C °F W kW MW mW GW Wh kWh MWh GWh TWh hp V kV mV kVA mA Ah mAh "
    "Ω kΩ µF nF pF kJ MJ GJ kcal eV keV MeV GeV kN Nm hPa kPa MPa GPa psi mmHg dB mmol mSv kB MB "
    "GB TB PB kbps Mbps Gbps Mb Gb px MP dpi ppm";
// These are also said letter by letter.
constexpr std::string_view kSpelledSymbols =
    "km cm mm kg mg mcg mL cc ms mph kph mpg rpm bpm fps kHz MHz GHz kW kWh psi dB kB MB GB TB "
    "kbps Mbps Gbps dpi ppm mAh";
constexpr std::string_view kCurrencySigns = "$ € £ ¥ ₹";
// With these the symbol would claim more than was said, or lose the speaker's word.
constexpr std::string_view kLooseNames[] = {"degree", "degrees", "buck",    "bucks",
                                            "quid",   "yuan",    "meg",     "megs",
                                            "gig",    "gigs",    "calorie", "calories"};

constexpr std::pair<Sense::Flag, std::string_view> kWords[] = {
    {kPronoun, "me us him her them you it i we he she they"},
    {kFiller, "um uh er erm uhm ah"},
    {kSpan,
     "second minute hour day week month year mile foot inch yard ounce gallon liter litre ton "
     "tonne pound degree point unit page pack bit piece cent amp acre calorie gig"},
    {kSpans,
     "seconds minutes hours days weeks months years miles feet inches yards ounces gallons tons "
     "tonnes degrees points units calories"},
    {kMinorCoin, "cent cents pence penny p paise"},
    {kTelephone, "call called calling dial dialed dialled ring phone telephone mobile cell fax"},
    {kPostcode, "zip zipcode postcode postal"},
    {kAccount, "number numbers account code social ssn"},
    {kSecret, "pin passcode password cvv cvc digits"},
    {kStage, "day week month year dose step cycle visit item line option"},
    {kSoftware, "ubuntu python perl php kernel"},
    {kDose, "puff tablet capsule pill drop spray patch"},
    {kDoses, "puffs tablets capsules pills drops sprays patches"},
    {kHowOften, "daily nightly once twice every each as at by before after orally"},
    {kContainers,
     "bags barrels bills bottles boxes buckets cans cartons coins containers jars jugs notes pails "
     "sacks stamps tins tubs"},
    {kTrade,
     "account afford balance bet bill borrow borrowed bought budget buy cash charge charged "
     "charges cheque "
     "cost costs credit debt deposit discount donate donated earn earned earns fare fee fees fined "
     "invoice lend lent loan money mortgage note notes owe owed owes paid pay paying payment pays "
     "pension "
     "price priced refund refunded rent salary sell sold spend spent sterling tax transfer voucher "
     "wage wages withdraw worth"},
    {kCard, "card visa mastercard amex"},
    {kOpensForm, "minus negative plus point double triple treble the dot love nil covid"},
    {kAbbreviation, "mr mrs ms dr prof st jr sr vs etc inc"},
    {kLooseScale, "lakh lakhs crore crores"},
};

constexpr std::pair<Sense::Flag, uint32_t> kRoles[] = {
    {kMonth, text::kMonth},
    {kDomain, text::kDomain},
    {kFunctionWord, text::kFunctionWord},
    {kStreet, text::kStreet},
    {kNumbered, text::kNumbered},
    {kRegnal, text::kRegnalName},
    {kLabel, text::kPairsCue | text::kCodeCue},
};

void list_names(const text::Node* node, std::vector<std::string_view>& names) {
  if (!node) return;
  if (!node->left) names.push_back(node->text);
  list_names(node->left, names);
  list_names(node->right, names);
}

class Lexicon {
 public:
  Lexicon() {
    for (const auto& [flag, words] : kWords) {
      for (const std::string_view word : unicode::words_in(words)) at(word).flags |= flag;
    }
    at("double").repeats = 2;
    at("triple").repeats = at("treble").repeats = 3;
    for (char letter = 'a'; letter <= 'z'; ++letter) at({&letter, 1}).flags |= kLetter;
    text::for_each_number_word([&](std::string_view word, NumberWord n) { at(word).number = n; });
    tables().for_each([&](std::string_view word, const text::Entries& entries) {
      for (const auto& [flag, roles] : kRoles) {
        if (entries.roles & roles) at(word).flags |= flag;
      }
    });
    add_symbols(kUnitSymbols, text::kUnit | text::kAttachedUnit);
    add_symbols(kCurrencySigns, text::kCurrency);
    for (const std::string_view symbol : unicode::words_in(kSpelledSymbols)) {
      UnitName spelled{{}, symbol};
      for (const char c : symbol) spelled.words.push_back(kAlphabet.substr((c | 32) - 'a', 1));
      add(std::move(spelled));
      if (symbol != "ms") add({{keep(unicode::lower(symbol))}, symbol});
    }
  }

  const Sense& find(std::string_view key) const {
    const WordId id = words_.find(key);
    return senses_[id == kNoWord ? kUnknownWord : id];
  }

 private:
  static constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz";

  static const text::Tables& tables() { return text::english().tables(); }

  std::string_view keep(std::string text) { return store_.emplace_front(std::move(text)); }

  Sense& at(std::string_view word) {
    const WordId id = words_.add(word);
    senses_.resize(words_.size());
    return senses_[id];
  }

  void add(UnitName name) {
    std::vector<UnitName>& units = at(name.words[0]).units;
    const auto longer = [&](const UnitName& other) {
      return other.words.size() >= name.words.size();
    };
    units.insert(std::ranges::partition_point(units, longer), std::move(name));
  }

  void add_symbols(std::string_view symbols, uint32_t roles) {
    for (const std::string_view symbol : unicode::words_in(symbols)) {
      const text::Entries* entries = tables().find(unicode::lower(symbol));
      if (!entries) continue;
      for (const text::Entry& row : entries->rows) {
        if (row.written == symbol && (row.role & roles)) add_names(row, symbol);
      }
    }
  }

  void add_names(const text::Entry& row, std::string_view symbol) {
    std::vector<std::string_view> names;
    list_names(row.plural.node(), names);
    const size_t plurals = names.size();
    list_names(row.spoken.node(), names);
    for (size_t i = 0; i < names.size(); ++i) {
      const bool repeated = std::count(names.begin(), names.begin() + i, names[i]) > 0;
      // A second name of several words is often another unit's: "feet per second" for "fps".
      const bool another_unit = i % plurals > 0 && names[i].find(" per ") != names[i].npos;
      if (repeated || another_unit || std::ranges::count(kLooseNames, names[i])) continue;
      add({unicode::words_in(keep(unicode::lower(names[i]))), symbol, row.role == text::kCurrency,
           i >= plurals});
    }
  }

  Vocabulary words_;
  std::vector<Sense> senses_{1};
  std::forward_list<std::string> store_;
};

}  // namespace

const Sense& sense_of(std::string_view key) {
  static const Lexicon* lexicon = new Lexicon;
  return lexicon->find(key);
}

}  // namespace verbeam::formatting::en
