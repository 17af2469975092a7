// Elementary functions of f32 and f64. They are built only from operations that IEEE 754 defines
// exactly, so every compiler gives the same bits, apart from the sign and payload of a NaN.
#pragma once

#include "math/exponential.cuh"
#include "math/float_traits.cuh"
#include "math/hyperbolic.cuh"
#include "math/inverse_trigonometric.cuh"
#include "math/logarithm.cuh"
#include "math/power.cuh"
#include "math/roots.cuh"
#include "math/trigonometric.cuh"
