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
    return results.update(fed.updates.front(), Results::share(fed));
  }

  py::object flush() {
    Updates flushed = without_gil([&] { return stream.flush(); });
    return results.update(flushed.updates.front(), Results::share(flushed));
  }

  py::object finish() {
    std::vector<Transcript> found;
    found.push_back(without_gil([&] { return stream.finish(); }));
    return results.transcript(std::move(found));
  }
};

}  // namespace verbeam::python
