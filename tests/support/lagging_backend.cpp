// Two pretend devices on top of the CPU back end. They keep CUDA's ordering rules, but run queued
// work only when something waits for it, so a missing wait gives a wrong answer every time.
// With LAGGING_LIKE_HIP set, an event may not be used once its stream is gone.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "backend.h"

namespace {

constexpr int devices = 2;
constexpr size_t capacity = size_t{1} << 30;

struct Queue;
struct Point {
  Queue* queue = nullptr;
  size_t count = 0;
};
struct Task {
  std::vector<Point> after;
  std::function<void()> run;
};
struct Queue {
  int device;
  bool blocking;
  std::deque<Task> tasks;
  size_t done = 0;
  bool gone = false;
  std::vector<std::function<void()>>* capture = nullptr;
  Point end() { return {this, done + tasks.size()}; }
};

ga_backend cpu, table;
std::mutex mutex;
std::deque<Queue> queues{{0, true, {}}, {1, true, {}}};  // the null streams come first
std::map<ga_stream, Queue*> streams;
std::map<ga_event, Point> events;
std::map<void*, std::pair<int, size_t>> allocations;
size_t used[devices];

// See lagging_stall.
using Clock = std::chrono::steady_clock;
Clock::time_point stalled_until;

#define LOCKED std::lock_guard<std::mutex> lock(mutex)

void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "lagging back end: %s\n", rule);
  std::abort();
}

bool reached(Point point) { return !point.queue || point.queue->done >= point.count; }

void reach(Point point) {
  while (!reached(point)) {
    std::this_thread::sleep_until(stalled_until);
    for (Point earlier : point.queue->tasks.front().after) reach(earlier);
    point.queue->tasks.front().run();
    point.queue->tasks.pop_front();
    ++point.queue->done;
  }
}

int query(Point point) {
  if (stalled_until != Clock::time_point() && Clock::now() > stalled_until) reach(point);
  return reached(point) ? GA_OK : GA_NOT_READY;
}

void finish(int device) {
  for (Queue& queue : queues)
    require(queue.device != device || !queue.capture, "a device was awaited during a capture");
  for (auto queue = queues.rbegin(); queue != queues.rend(); ++queue)
    if (queue->device == device) reach(queue->end());
}

Queue* find(int device, ga_stream stream) {
  thread_local struct Own {
    Queue* queues[devices] = {};
    ~Own() {
      LOCKED;
      for (Queue* queue : queues)
        if (queue) queue->gone = true;
    }
  } threads;
  auto& own = threads.queues;
  if (stream == GA_STREAM_NULL) return &queues[device];
  if (stream == GA_STREAM_PER_THREAD) {
    if (!own[device]) own[device] = &queues.emplace_back(Queue{device, true, {}});
    return own[device];
  }
  require(streams.count(stream), "a stream was used after its destruction");
  require(streams[stream]->device == device, "a stream was used on another device");
  return streams[stream];
}

Point point_of(ga_event event) {
  const Point point = events.at(event);
  require(!(table.flags & GA_EVENTS_NEED_STREAM && point.queue && point.queue->gone),
          "an event was used after its stream's destruction");
  return point;
}

Point submit(int device, ga_stream stream, std::function<void()> run, Point after = {}) {
  Queue *queue = find(device, stream), *null = &queues[device];
  if (queue->capture) {
    queue->capture->push_back(std::move(run));
    return {};
  }
  for (Queue& other : queues)
    require(queue != null || other.device != device || !other.blocking || !other.capture,
            "the null stream was used during the capture of a blocking stream");
  Task task{{after}, std::move(run)};
  if (queue == null) {
    for (Queue& other : queues)
      if (&other != null && other.device == device && other.blocking && !other.tasks.empty())
        task.after.push_back(other.end());
  } else if (queue->blocking) {
    task.after.push_back(null->end());
  }
  queue->tasks.push_back(std::move(task));
  return queue->end();
}

int copy(int device, void* to, const void* from, size_t bytes, ga_stream stream) {
  LOCKED;
  submit(device, stream, [=] { std::memmove(to, from, bytes); });
  return GA_OK;
}

// The device whose memory holds an address, or -1.
int device_of(const void* address) {
  LOCKED;
  const auto after = allocations.upper_bound(const_cast<void*>(address));
  if (after == allocations.begin()) return -1;
  const auto& [start, allocation] = *std::prev(after);
  return address < static_cast<char*>(start) + allocation.second ? allocation.first : -1;
}

void fill_memory_entries() {
  table.memory_allocate = [](int device, size_t bytes, void** address) -> int {
    LOCKED;
    if (bytes > capacity - used[device]) return GA_OUT_OF_MEMORY;
    if (int status = cpu.memory_allocate(0, bytes, address)) return status;
    allocations[*address] = {device, bytes};
    used[device] += bytes;
    return GA_OK;
  };
  table.memory_free = [](int device, void* address) {
    LOCKED;
    require(allocations.count(address) && allocations[address].first == device, "a bad free");
    finish(device);
    used[device] -= allocations[address].second;
    allocations.erase(address);
    return cpu.memory_free(0, address);
  };
  table.memory_info = [](int device, size_t* free_bytes, size_t* total_bytes) -> int {
    LOCKED;
    *free_bytes = (*total_bytes = capacity) - used[device];
    return GA_OK;
  };
  table.pinned_allocate = [](int, size_t n, void** to) { return cpu.pinned_allocate(0, n, to); };
  table.pinned_free = [](int, void* address) { return cpu.pinned_free(0, address); };
  table.is_pinned = [](int, const void* host, int* is) { return cpu.is_pinned(0, host, is); };
  table.copy_to_host = table.copy_on_device = copy;
  table.copy_to_device = [](int device, void* to, const void* from, size_t n, ga_stream stream) {
    int pinned;
    cpu.is_pinned(0, from, &pinned);
    if (pinned || device_of(from) >= 0) return copy(device, to, from, n, stream);
    LOCKED;
    std::string staged(static_cast<const char*>(from), n);
    submit(device, stream, [=] { std::memcpy(to, staged.data(), n); });
    return int{GA_OK};
  };
  table.fill_bytes = [](int device, void* to, int value, size_t n, ga_stream stream) -> int {
    LOCKED;
    submit(device, stream, [=] { std::memset(to, value, n); });
    return GA_OK;
  };
}

void fill_stream_entries() {
  table.stream_create = [](int device, int non_blocking, int, ga_stream* stream) -> int {
    LOCKED;
    for (*stream = 16; streams.count(*stream);) *stream += 16;  // handles are reused, as CUDA's are
    streams[*stream] = &queues.emplace_back(Queue{device, !non_blocking, {}});
    return GA_OK;
  };
  table.stream_destroy = [](int, ga_stream stream) -> int {
    LOCKED;
    require(streams.count(stream), "a stream was destroyed twice");
    streams.extract(stream).mapped()->gone = true;
    return GA_OK;
  };
  table.stream_synchronize = [](int device, ga_stream stream) -> int {
    LOCKED;
    require(!find(device, stream)->capture, "a stream was awaited during its capture");
    reach(submit(device, stream, [] {}));
    return GA_OK;
  };
  table.stream_query = [](int device, ga_stream stream) -> int {
    LOCKED;
    return query(find(device, stream)->end());
  };
  table.stream_wait_event = [](int device, ga_stream stream, ga_event event) -> int {
    LOCKED;
    submit(device, stream, [] {}, point_of(event));
    return GA_OK;
  };
  table.event_create = [](int, unsigned flags, ga_event* event) {
    LOCKED;
    const int status = cpu.event_create(0, flags, event);
    events[*event] = {};
    return status;
  };
  table.event_destroy = [](int, ga_event event) {
    LOCKED;
    require(events.erase(event), "an event was destroyed twice");
    return cpu.event_destroy(0, event);
  };
  table.event_record = [](int device, ga_event event, ga_stream stream) -> int {
    LOCKED;
    require(!find(device, stream)->capture, "an event was recorded in a capture");
    events.at(event) = submit(device, stream, [=] { cpu.event_record(0, event, 0); });
    return GA_OK;
  };
  table.event_synchronize = [](int, ga_event event) -> int {
    LOCKED;
    reach(point_of(event));
    return GA_OK;
  };
  table.event_query = [](int, ga_event event) -> int {
    LOCKED;
    return query(point_of(event));
  };
  table.event_elapsed = [](int, ga_event start, ga_event end, float* milliseconds) {
    return cpu.event_elapsed(0, start, end, milliseconds);
  };
}

void fill_graph_entries() {
  using Graph = std::vector<std::function<void()>>;
  table.capture_begin = [](int device, ga_stream stream) -> int {
    LOCKED;
    find(device, stream)->capture = new Graph;
    return GA_OK;
  };
  table.capture_end = [](int device, ga_stream stream, ga_graph* graph) -> int {
    LOCKED;
    *graph = (ga_graph)std::exchange(find(device, stream)->capture, nullptr);
    return GA_OK;
  };
  table.graph_launch = [](int device, ga_graph graph, ga_stream stream) -> int {
    LOCKED;
    submit(device, stream, [=] {
      for (auto& work : *(Graph*)graph) work();
    });
    return GA_OK;
  };
  table.graph_destroy = [](int, ga_graph graph) -> int { return delete (Graph*)graph, GA_OK; };
}

}  // namespace

// The device whose memory holds an address, or 0.
extern "C" int lagging_device_of(void* address) { return std::max(device_of(address), 0); }

// No work runs for this long, and after that a query runs it too. 0 ends both.
extern "C" void lagging_stall(double seconds) {
  LOCKED;
  const auto time = std::chrono::nanoseconds(int64_t(seconds * 1e9));
  stalled_until = seconds ? Clock::now() + time : Clock::time_point();
}

extern "C" const ga_backend* lagging_table(const ga_backend* inner) {
  table = cpu = *inner;
  table.flags = GA_STAGES_PAGEABLE;
  if (std::getenv("LAGGING_LIKE_HIP")) table.flags |= GA_EVENTS_NEED_STREAM;
  table.device_count = [](int* count) -> int { return *count = devices, GA_OK; };
  table.device_properties = [](int, ga_device_properties* properties) {
    const int status = cpu.device_properties(0, properties);
    properties->total_memory = capacity;
    return status;
  };
  table.device_synchronize = [](int device) -> int {
    LOCKED;
    finish(device);
    return GA_OK;
  };
  fill_memory_entries();
  fill_stream_entries();
  fill_graph_entries();
  table.module_open = [](int, const char* path, ga_module* module) {
    return cpu.module_open(0, path, module);
  };
  table.module_load = [](int, const void* image, size_t bytes, ga_module* module) {
    return cpu.module_load(0, image, bytes, module);
  };
  table.module_function = [](int, ga_module module, const char* name, ga_function* function) {
    return cpu.module_function(0, module, name, function);
  };
  table.module_global = [](int, auto... rest) { return cpu.module_global(0, rest...); };
  table.function_attribute = [](int, auto... rest) { return cpu.function_attribute(0, rest...); };
  table.function_set_attribute = [](int, auto... rest) {
    return cpu.function_set_attribute(0, rest...);
  };
  table.launch = [](int device, ga_function function, const ga_launch* launch, ga_stream stream) {
    LOCKED;
    std::string arguments(static_cast<const char*>(launch->arguments), launch->argument_bytes);
    submit(device, stream, [=, plan = *launch]() mutable {
      plan.arguments = arguments.data();
      require(cpu.launch(0, function, &plan, 0) == GA_OK, "a launch failed");
    });
    return int{GA_OK};
  };
  table.run_on_device = [](int, void (*action)(void*), void* data) {
    return cpu.run_on_device(0, action, data);
  };
  return &table;
}
