#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "text/tagger/decisions.h"

namespace verbeam::formatting {

// Each head's labels, by its name: "tags", "spans", "classes", "marks" or "cases".
using Heads = std::map<std::string, std::vector<std::string>>;

// A trained model, whose weights are read only if a formatter needs them.
struct Tagger {
  std::string language;
  Heads heads;
  std::vector<std::string> mixed_case;
  // Gives a network that computes these of its heads. Empty if only Python can run the encoder.
  std::function<std::shared_ptr<const Network>(const Heads& wanted)> load_network;
};

// Rejects labels that a Decision cannot hold, and marks or cases other than those it stands for.
void check_heads(const Heads& heads);

// Opens a folder as formatting/model_folder.py writes it.
Tagger read_tagger(const std::string& folder);

// The contents of tagger.json, vocab.txt and model.safetensors.
struct CompactFiles {
  std::string_view settings, vocabulary, weights;
};

// What a folder of these files would load. It keeps no pointer to them.
std::shared_ptr<const Network> load_compact_network(const CompactFiles& files, const Heads& wanted);

}  // namespace verbeam::formatting
