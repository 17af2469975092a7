// Calls a C function whose parameters are known only at run time.
//
// On Linux, for x86-64 and AArch64 alike, each integer or pointer takes one register or one word of
// the stack, in order, and doubles take registers of their own. The caller clears the stack. So one
// prototype serves every function of integers, pointers and a few doubles.
#pragma once

#include <cstdint>
#include <utility>

#if !defined(__linux__) || !(defined(__x86_64__) || defined(__aarch64__))
#error "check this platform's calling convention against the note above"
#endif

constexpr int MAX_WORDS = 30, MAX_DOUBLES = 4;

struct ForeignCall {
  void* function;
  std::int64_t words[MAX_WORDS];
  double doubles[MAX_DOUBLES];
  // What the pointers to scalars and results point to. Complex doubles are read as one vector.
  alignas(16) char cells[MAX_WORDS][16];
  int status;
};

template <class... Words>
int call_with(const ForeignCall& call, Words... words) {
  const double* d = call.doubles;
  using Function = int (*)(Words..., double, double, double, double);
  return reinterpret_cast<Function>(call.function)(words..., d[0], d[1], d[2], d[3]);
}

template <std::size_t... I>
int spread(const ForeignCall& call, std::index_sequence<I...>) {
  return call_with(call, call.words[I]...);
}

inline void perform_call(void* data) {
  ForeignCall& call = *static_cast<ForeignCall*>(data);
  call.status = spread(call, std::make_index_sequence<MAX_WORDS>{});
}
