#pragma once

#include <string>
#include <vector>

#include "text/format/passage.h"
#include "text/grammar/grammar.h"
#include "text/tagger/tags.h"

namespace verbeam::formatting {

// The labels of the heads that choose written forms. A head that the model lacks has none.
struct Labels {
  std::vector<std::string> tags, spans, classes;
};

// What a tagger has against each way to write a word, in nats. A model with a spans head is asked
// for shapes. Any other is asked for the candidates' fragments and classes.
class Evidence {
 public:
  Evidence(const Labels& labels, const Grammar& grammar);

  float against_keeping(const Decision& decision) const;
  float against(const Candidate& candidate, std::span<const PassageWord> words,
                std::span<const HeardWord> heard) const;

 private:
  struct SpanLabel {
    uint32_t shapes;  // a bit for each that it stands for
    bool opens;
  };

  float span_cost(const Decision& decision, Shape shape, bool opens) const;
  float cost_as_any_number(const Decision& decision, bool may_keep) const;
  float tag_cost(const Decision& decision, const Tag& tag, Shape shape) const;

  const Grammar* grammar_;
  std::vector<SpanLabel> spans_;
  std::vector<Tag> tags_;
  std::vector<uint32_t> class_shapes_;
};

}  // namespace verbeam::formatting
