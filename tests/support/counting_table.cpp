// Wraps any back end's table, to count what has been made and not yet destroyed.
#include <atomic>

#include "backend.h"

namespace {

ga_backend inner, table;
std::atomic<long> counts[4];

template <auto entry, int kind, int change, class... Arguments>
int counted(Arguments... arguments) {
  const int status = (inner.*entry)(arguments...);
  if (status == GA_OK) counts[kind] += change;
  return status;
}

}  // namespace

// Streams, events, device allocations and pinned allocations, in that order.
extern "C" long count_of(int kind) { return counts[kind]; }

extern "C" const ga_backend* counting_table(const ga_backend* wrapped) {
  table = inner = *wrapped;
#define COUNT(kind, make, destroy)                  \
  table.make = counted<&ga_backend::make, kind, 1>; \
  table.destroy = counted<&ga_backend::destroy, kind, -1>;
  COUNT(0, stream_create, stream_destroy)
  COUNT(1, event_create, event_destroy)
  COUNT(2, memory_allocate, memory_free)
  COUNT(3, pinned_allocate, pinned_free)
  return &table;
}
