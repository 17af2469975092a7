// Wraps any back end's table, to refuse one chosen call of each kind that a transfer makes.
#include <atomic>

#include "backend.h"

namespace {

ga_backend inner, table;
std::atomic<int> countdowns[4];

template <auto entry, int kind, class... Arguments>
int refusing(Arguments... arguments) {
  if (countdowns[kind] > 0 && --countdowns[kind] == 0) return GA_FAILED;
  return (inner.*entry)(arguments...);
}

}  // namespace

// The kinds are copies, records of events, queries of events, and waits for streams. `nth` counts
// from 1, and 0 refuses none.
extern "C" void refuse(int kind, int nth) { countdowns[kind] = nth; }

extern "C" const ga_backend* failing_table(const ga_backend* wrapped) {
  table = inner = *wrapped;
  table.copy_to_device = refusing<&ga_backend::copy_to_device, 0>;
  table.copy_to_host = refusing<&ga_backend::copy_to_host, 0>;
  table.event_record = refusing<&ga_backend::event_record, 1>;
  table.event_query = refusing<&ga_backend::event_query, 2>;
  table.stream_synchronize = refusing<&ga_backend::stream_synchronize, 3>;
  return &table;
}
