// The table of a GPU back end, on either vendor's API.
#include "table.h"

#include <cinttypes>

#include "driver.h"
#include "last_error.h"
#include "modules.h"

namespace ga::gpu {
namespace {

// Both vendors number the default stream 0, and the thread's own GA_STREAM_PER_THREAD.
// 1 is the default stream's other name, which some of HIP's functions take for an address.
Stream as_stream(ga_stream stream) { return reinterpret_cast<Stream>(stream == 1 ? 0 : stream); }
Event as_event(ga_event event) { return reinterpret_cast<Event>(event); }
Function as_function(ga_function function) { return reinterpret_cast<Function>(function); }
Replay as_replay(ga_graph graph) { return reinterpret_cast<Replay>(graph); }
Pointer as_pointer(const void* address) { return Pointer(address); }

template <class Entry, class... Arguments>
int call(int device, Entry function, Arguments... arguments) {
  return in_context(device, [&] { return check(function(arguments...)); });
}

template <class Entry, class Handle>
int query(int device, Entry function, Handle handle) {
  return in_context(device, [&] {
    const Result result = function(handle);
    if (result != not_ready) return check(result);
    vendor::forget_error();
    return int{GA_NOT_READY};
  });
}

// Destructors also run in a forked child, after a fault and after the driver has shut down. There
// is nothing to release then, and nothing wrong.
template <class Action>
int release(int device, Action action) {
  if (is_lost() || vendor::has_shut_down()) return GA_OK;
  const int status = in_context(device, [&] { return check(action()); });
  return is_lost() ? GA_OK : status;  // the fault is kept for a call that can raise it
}

int device_count(int* count) {
  *count = driver.devices;
  return is_lost() ? report_unusable(0) : GA_OK;
}

int device_properties(int device, ga_device_properties* properties) {
  if (!is_usable(device)) return report_unusable(device);
  *properties = {};
  const Result result = vendor::read_properties(device, properties);
  properties->launch_cost = int64_t{properties->processors} << 18;
  return check(result);
}

int device_synchronize(int device) { return call(device, driver.device_synchronize); }

int memory_info(int device, size_t* free_bytes, size_t* total_bytes) {
  return call(device, driver.memory_info, free_bytes, total_bytes);
}

int memory_allocate(int device, size_t bytes, void** address) {
  *address = nullptr;
  return in_context(device, [&] {
    Pointer pointer{};
    Result result = bytes ? driver.memory_allocate(&pointer, bytes) : success;
    // The size is the only value that can be wrong, so it is absurdly large.
    if (result == invalid_value) result = out_of_memory;
    if (result) return report(result, " for %zu bytes on device %d", bytes, device);
    *address = reinterpret_cast<void*>(pointer);
    return int{GA_OK};
  });
}

// Both kinds of free usually wait by themselves, but the driver does not promise it.
int memory_free(int device, void* address) {
  if (!address) return GA_OK;
  return release(device, [&] {
    const Result result = driver.device_synchronize();
    return result ? result : driver.memory_free(as_pointer(address));
  });
}

int pinned_allocate(int device, size_t bytes, void** address) {
  *address = nullptr;
  return in_context(device, [&] {
    Result result = bytes ? driver.pinned_allocate(address, bytes, pinned_flags) : success;
    if (result == invalid_value) result = out_of_memory;
    return result ? report(result, " for %zu bytes of pinned memory", bytes) : GA_OK;
  });
}

int pinned_free(int device, void* address) {
  if (!address) return GA_OK;
  return release(device, [&] {
    const Result result = driver.device_synchronize();
    return result ? result : driver.pinned_free(address);
  });
}

int is_pinned(int device, const void* address, int* pinned) {
  bool answer = false;
  const int status = call(device, vendor::is_pinned, address, &answer);
  *pinned = answer;
  return status;
}

int copy_to_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.copy_to_device, as_pointer(to), from, bytes, as_stream(stream));
}

int copy_to_host(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.copy_to_host, to, as_pointer(from), bytes, as_stream(stream));
}

int copy_on_device(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, vendor::copy_on_device, to, from, bytes, as_stream(stream));
}

int fill_bytes(int device, void* to, int value, size_t bytes, ga_stream stream) {
  if (!bytes) return GA_OK;
  return call(device, driver.fill_bytes, as_pointer(to), static_cast<unsigned char>(value),
              bytes, as_stream(stream));
}

int stream_create(int device, int non_blocking, int priority, ga_stream* stream) {
  return call(device, driver.stream_create, reinterpret_cast<Stream*>(stream),
              non_blocking ? stream_non_blocking : 0, priority);
}

int stream_destroy(int device, ga_stream stream) {
  if (stream <= GA_STREAM_PER_THREAD) {
    return fail(GA_FAILED, "a default stream cannot be destroyed");
  }
  return release(device, [&] { return driver.stream_destroy(as_stream(stream)); });
}

int stream_synchronize(int device, ga_stream stream) {
  return call(device, driver.stream_synchronize, as_stream(stream));
}

int stream_query(int device, ga_stream stream) {
  return query(device, driver.stream_query, as_stream(stream));
}

int stream_wait_event(int device, ga_stream stream, ga_event event) {
  return call(device, driver.stream_wait_event, as_stream(stream), as_event(event), 0u);
}

static_assert(GA_EVENT_BLOCKING == event_blocking && GA_EVENT_NO_TIMING == event_no_timing);

int event_create(int device, unsigned flags, ga_event* event) {
  return call(device, driver.event_create, reinterpret_cast<Event*>(event), flags);
}

int event_destroy(int device, ga_event event) {
  return release(device, [&] { return driver.event_destroy(as_event(event)); });
}

int event_record(int device, ga_event event, ga_stream stream) {
  return call(device, driver.event_record, as_event(event), as_stream(stream));
}

int event_synchronize(int device, ga_event event) {
  return call(device, driver.event_synchronize, as_event(event));
}

int event_query(int device, ga_event event) {
  return query(device, driver.event_query, as_event(event));
}

int event_elapsed(int device, ga_event start, ga_event end, float* milliseconds) {
  return in_context(device, [&] {
    const Result result = driver.event_elapsed(milliseconds, as_event(start), as_event(end));
    if (result) vendor::forget_error();
    if (result == invalid_handle) {
      return fail(GA_FAILED,
                  "an event that was never recorded, or was created without timing, "
                  "has no time");
    }
    if (result == not_ready) {
      return fail(GA_NOT_READY, "an event has not happened yet: synchronise it first");
    }
    return check(result);
  });
}

int function_attribute(int device, ga_function function, int attribute, int* value) {
  return call(device, driver.function_attribute, value, Attribute(attribute),
              as_function(function));
}

int function_set_attribute(int device, ga_function function, int attribute, int value) {
  return in_context(device,
                    [&] { return vendor::set_attribute(as_function(function), attribute, value); });
}

int function_parameter(int device, ga_function function, int index, size_t* bytes) {
  return in_context(device,
                    [&] { return vendor::parameter_size(as_function(function), index, bytes); });
}

__attribute__((cold)) int report_launch(Result result, const ga_launch& launch) {
  const uint32_t *grid = launch.grid, *block = launch.block;
  char subject[256];
  std::snprintf(subject, sizeof subject,
                " for grid (%u, %u, %u), block (%u, %u, %u), %u bytes of "
                "shared memory and %zu bytes of arguments",
                grid[0], grid[1], grid[2], block[0], block[1], block[2], launch.shared_bytes,
                launch.argument_bytes);
  if (vendor::may_be_refusal(result)) return report_harmless(result, subject);
  return report(result, "%s", subject);
}

int launch(int device, ga_function function, const ga_launch* launch, ga_stream stream) {
  return in_context(device, [&] {
    size_t bytes = launch->argument_bytes;
    void* packed[] = {launch_buffer, const_cast<void*>(launch->arguments), launch_size, &bytes,
                      launch_end};
    const uint32_t *grid = launch->grid, *block = launch->block;
    if (const uint64_t threads = uint64_t{grid[0]} * block[0]; threads > most_threads) {
      return fail(GA_FAILED,
                  "%" PRIu64 " threads are more than one launch can have on this GPU, which is "
                  "%" PRIu64 ": work on the array in parts",
                  threads, most_threads);
    }
    auto start = [&](auto entry, auto... rest) {
      return entry(as_function(function), grid[0], grid[1], grid[2], block[0], block[1], block[2],
                   launch->shared_bytes, as_stream(stream), launch->separate, rest...);
    };
    const Result result = launch->cooperative
                              ? start(driver.launch_cooperative)
                              : start(driver.launch, bytes && !launch->separate ? packed : nullptr);
    if (result == success) return int{GA_OK};
    return report_launch(result, *launch);
  });
}

// Relaxed, so that the pool can still grow.
int capture_begin(int device, ga_stream stream) {
  return call(device, driver.capture_begin, as_stream(stream), capture_relaxed);
}

int capture_end(int device, ga_stream stream, ga_graph* graph) {
  return in_context(device, [&] {
    Graph captured = nullptr;
    Result result = driver.capture_end(as_stream(stream), &captured);
    Replay* const replay = reinterpret_cast<Replay*>(graph);
    if (!result) result = driver.graph_instantiate(replay, captured, nullptr, nullptr, 0);
    if (captured) driver.graph_destroy(captured);
    return check(result);
  });
}

int graph_launch(int device, ga_graph graph, ga_stream stream) {
  return call(device, driver.graph_launch, as_replay(graph), as_stream(stream));
}

int graph_destroy(int device, ga_graph graph) {
  return release(device, [&] { return driver.replay_destroy(as_replay(graph)); });
}

int run_on_device(int device, void (*action)(void*), void* data) {
  return in_context(device, [&] {
    action(data);
    return int{GA_OK};
  });
}

constexpr ga_backend fill_table() {
  ga_backend filled{};
  filled.abi = GA_BACKEND_ABI;
  filled.flags = table_flags | GA_STAGES_PAGEABLE;
  // clang-format off
#define GA_FILL(name) filled.name = name;
  GA_FILL(last_error) GA_FILL(device_count) GA_FILL(device_properties) GA_FILL(device_synchronize)
  GA_FILL(memory_info) GA_FILL(memory_allocate) GA_FILL(memory_free)
  GA_FILL(pinned_allocate) GA_FILL(pinned_free) GA_FILL(is_pinned)
  GA_FILL(copy_to_device) GA_FILL(copy_to_host) GA_FILL(copy_on_device) GA_FILL(fill_bytes)
  GA_FILL(stream_create) GA_FILL(stream_destroy) GA_FILL(stream_synchronize) GA_FILL(stream_query)
  GA_FILL(stream_wait_event) GA_FILL(event_create) GA_FILL(event_destroy) GA_FILL(event_record)
  GA_FILL(event_synchronize) GA_FILL(event_query) GA_FILL(event_elapsed)
  GA_FILL(module_open) GA_FILL(module_load) GA_FILL(module_function) GA_FILL(module_global)
  GA_FILL(function_attribute) GA_FILL(function_set_attribute) GA_FILL(function_parameter)
  GA_FILL(launch)
  GA_FILL(capture_begin) GA_FILL(capture_end) GA_FILL(graph_launch) GA_FILL(graph_destroy)
  GA_FILL(run_on_device)
#undef GA_FILL
      // clang-format on
      return filled;
}

}  // namespace

const ga_backend table = fill_table();

}  // namespace ga::gpu
