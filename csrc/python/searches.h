#pragma once

#include <vector>

#include "base/error.h"
#include "biasing/boost.h"
#include "python/arrays.h"
#include "python/results.h"
#include "python/signals.h"

// What the bindings of the CTC search and of the transducer search have in common.
namespace verbeam::python {

inline const Boost* boost_in(py::handle boost) {
  return boost.is_none() ? nullptr : boost.cast<const Boost*>();
}

// `boosts` is None, one for all, or a list with one or None for each item.
template <class Utterance>
std::vector<Utterance> with_boosts(const std::vector<Emissions>& items, py::handle boosts) {
  const bool each = PyList_Check(boosts.ptr());
  if (each && py::len(boosts) != items.size()) {
    reject("there are ", items.size(), " items but ", py::len(boosts), " boost lists");
  }
  const Boost* shared = each ? nullptr : boost_in(boosts);
  std::vector<Utterance> utterances;
  utterances.reserve(items.size());
  for (size_t item = 0; item < items.size(); ++item) {
    utterances.push_back(
        {items[item], each ? boost_in(PyList_GET_ITEM(boosts.ptr(), item)) : shared});
  }
  return utterances;
}

template <class Stream>
struct StreamWithResults {
  Stream stream;
  Results results;

  py::object feed(py::handle chunk) {
    Borrower borrower;
    const Emissions emissions = borrower.matrix(chunk);
    Updates fed = without_gil([&] { return stream.feed(emissions); });
    return results.first_update(fed);
  }

  py::object flush() {
    Updates flushed = without_gil([&] { return stream.flush(); });
    return results.first_update(flushed);
  }

  py::object finish() {
    const Transcript whole = without_gil([&] { return stream.finish(); });
    return results.transcript({&whole, 1});
  }

  // Adds the updates of the streams that come next among `streams`, after those in `list`.
  static void add_updates(Updates& fed, std::span<StreamWithResults* const> streams,
                          py::list& list) {
    if (fed.updates.empty()) return;
    auto next = streams.begin() + list.size();
    const py::object first = (*next)->results.first_update(fed);
    list.append(first);
    for (const Update& update : std::span(fed.updates).subspan(1)) {
      list.append((*++next)->results.later_update(update, first));
    }
  }
};

}  // namespace verbeam::python
