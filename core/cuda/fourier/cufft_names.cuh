// The names from the vendors' headers that a user's FFT callback may rely on, on every back end.
#pragma once

#include "types/complex.cuh"

using cufftReal = float;
using cufftDoubleReal = double;
using cufftComplex = float2;
using cufftDoubleComplex = double2;
using cuFloatComplex = float2;
using cuDoubleComplex = double2;

#include "dialect/cucomplex_functions.cuh"

#define GA_CALLBACK_TYPES(letter, T)                                                  \
  using cufftCallbackLoad##letter = T (*)(void*, size_t, void*, void*);               \
  using cufftCallbackStore##letter = void (*)(void*, size_t, T, void*, void*);        \
  using cufftJITCallbackLoad##letter = T (*)(void*, ga::u64, void*, void*);           \
  using cufftJITCallbackStore##letter = void (*)(void*, ga::u64, T, void*, void*);

GA_CALLBACK_TYPES(R, float)
GA_CALLBACK_TYPES(D, double)
GA_CALLBACK_TYPES(C, float2)
GA_CALLBACK_TYPES(Z, double2)
