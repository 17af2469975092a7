// The vendor's library, opened at run time. CUDA and HIP share all the code in this folder, so what
// runs on one maker's GPUs vouches for most of the other's back end.
//
// `vendor.h`, in cuda/ or hip/, gives the types, the constants and GA_DRIVER_FUNCTIONS. The sources
// beside it define the functions of `vendor` below.
#pragma once

#include <atomic>

#include "backend.h"
#include "vendor.h"

namespace ga::gpu {

inline constexpr int max_devices = 64;

struct Driver {
#define GA_MEMBER(member, symbol) decltype(&::symbol) member;
  GA_DRIVER_FUNCTIONS(GA_MEMBER)
  GA_OPTIONAL_DRIVER_FUNCTIONS(GA_MEMBER)
#undef GA_MEMBER

  int devices;  // 0 until the driver has started, and again in a forked child
  std::atomic<int> usable;  // the same, but 0 after a fault too
  std::atomic<Result> fault;  // the first fatal result
  bool forked;
};

extern Driver driver;

namespace vendor {

void describe(Result result, const char** name, const char** meaning);
// Called after each failure, so that it leaves nothing for another library to trip over.
void forget_error();
// Whether every later call will fail too, so that the call that reports this one is innocent.
bool is_fatal(Result result);
// Whether a launch may return this for a fault of its own arguments, although it `is_fatal`.
bool may_be_refusal(Result result);
bool has_shut_down();

// Whether this thread's calls go to `device` already. If not, `current` is where they go.
bool is_current(int device, Context* current);
Result make_current(int device);
void restore(Context previous);

// Makes no context, so asking about a device costs none of its memory.
Result read_properties(int device, ga_device_properties* properties);
Result is_pinned(const void* address, bool* pinned);
// Either side may be on another device.
Result copy_on_device(void* to, const void* from, size_t bytes, Stream stream);

// These two return a status, as the table's do.
int set_attribute(Function function, int attribute, int value);
int parameter_size(Function function, int index, size_t* bytes);

struct Code {
  const char* start;
  size_t bytes;
};
// Narrows `image` to the part that the driver should be given, or describes why there is none.
// The driver is told no length, so this checks it. The image ends with a zero beyond its bytes.
int find_code(int device, const char* label, Code* image);

}  // namespace vendor

// Opens the library and starts it, unless that has been done. Returns a status.
int start_driver(const char* path);

// Describes a failure in last_error, followed by the values in `format`. Returns its status.
__attribute__((cold, format(printf, 2, 3))) int report(Result result, const char* format, ...);
// The same for a result that is not to be taken as fatal.
__attribute__((cold)) int report_harmless(Result result, const char* subject);
__attribute__((cold)) int report_unusable(int device);

inline bool is_lost() { return driver.forked || driver.fault.load() != success; }

inline bool is_usable(int device) {
  return unsigned(device) < unsigned(driver.usable.load(std::memory_order_relaxed));
}

inline int check(Result result) { return result ? report(result, "%s", "") : GA_OK; }

// Returns `action()`, run with the device current. Whatever that displaced is put back, since
// otherwise PyTorch's current device would change behind its back.
template <class Action>
inline int in_context(int device, Action action) {
  if (!is_usable(device)) return report_unusable(device);
  Context current;
  if (vendor::is_current(device, &current)) return action();
  if (const Result result = vendor::make_current(device)) {
    return report(result, " for the context of device %d", device);
  }
  const int status = action();
  vendor::restore(current);
  return status;
}

}  // namespace ga::gpu
