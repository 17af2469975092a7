// Everything that depends on the instruction set.
#pragma once

#include <cstdint>

// Saves the callee-saved registers and stores the stack pointer in `save`, then resumes the stack
// `load`. When something resumes `*save`, this call returns `result`; so it can be a tail call.
extern "C" __attribute__((visibility("hidden"))) const unsigned long long* ga_switch_stack(
    void** save, void* load, const unsigned long long* result);

namespace ga::cpu {

// Lays out a frame under `top` (16-byte aligned) that ga_switch_stack resumes as `entry(argument)`.
// `entry` must not return.
void* prepare_stack(char* top, void (*entry)(void*), void* argument);

#if defined(__x86_64__)

inline void relax() { __builtin_ia32_pause(); }
using FloatMode = unsigned;
inline FloatMode float_mode() { return __builtin_ia32_stmxcsr() & ~0x3fu; }
inline void set_float_mode(FloatMode mode) { __builtin_ia32_ldmxcsr(mode); }
inline constexpr FloatMode ieee_mode = 0x1f80;

#elif defined(__aarch64__)

inline void relax() { asm volatile("yield"); }
using FloatMode = std::uint64_t;
inline FloatMode float_mode() {
  FloatMode mode;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
inline void set_float_mode(FloatMode mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
inline constexpr FloatMode ieee_mode = 0;

#else
#error "The CPU back end runs on x86-64 and aarch64 only."
#endif

}  // namespace ga::cpu
