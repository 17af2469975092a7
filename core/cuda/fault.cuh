// Errors that only the device can see. The runtime raises them when it next waits for the stream.
#pragma once

#include "portability.cuh"

namespace ga {

// gpuarray/_runtime/faults.py turns each code into an exception.
enum class FaultCode : u32 { none = 0, negative_power = 1, all_nan_slice = 2 };

// One record for each stream, in pinned host memory. The first fault wins.
struct Fault {
  u32 code;
  GA_INLINE void raise(FaultCode fault) { store_if_zero(&code, (u32)fault); }
};

}  // namespace ga
