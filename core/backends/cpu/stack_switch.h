// Switches stacks, and tells AddressSanitizer of it in a build that has that.
#pragma once

#include <cstddef>

#include "processor.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#endif

namespace ga::cpu {

struct StackBounds {
  const void* bottom;
  std::size_t bytes;
};

#ifdef __SANITIZE_ADDRESS__

// `ga_switch_stack`, to a stack with these bounds.
inline const unsigned long long* switch_stack(void** save, void* load, StackBounds bounds,
                                              const unsigned long long* result) {
  void* own_frames;
  __sanitizer_start_switch_fiber(&own_frames, bounds.bottom, bounds.bytes);
  result = ga_switch_stack(save, load, result);
  __sanitizer_finish_switch_fiber(own_frames, nullptr, nullptr);
  return result;
}

// A new fiber's first call. `origin`, unless null, gets the bounds of the stack that started it.
inline void arrive_on_stack(StackBounds* origin) {
  StackBounds bounds;
  __sanitizer_finish_switch_fiber(nullptr, &bounds.bottom, &bounds.bytes);
  if (origin) *origin = bounds;
}

// A fiber's last frames never return, so their red zones would be in the way of the next fiber.
inline void abandon_frames(void* pointer, char* top) {
  __asan_unpoison_memory_region(pointer, top - static_cast<char*>(pointer));
}

#else

inline const unsigned long long* switch_stack(void** save, void* load, StackBounds,
                                              const unsigned long long* result) {
  return ga_switch_stack(save, load, result);
}
inline void arrive_on_stack(StackBounds*) {}
inline void abandon_frames(void*, char*) {}

#endif

}  // namespace ga::cpu
