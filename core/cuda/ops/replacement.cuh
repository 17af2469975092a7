// Stand-ins for the values that are not finite.
#pragma once

#include "types.cuh"

namespace ga::op {

template <class T, class R = Real<T>>
GA_INLINE T nan_to_num(T a, R nan, R above, R below) {
  if constexpr (is_complex<T>) {
    return {nan_to_num(a.re, nan, above, below), nan_to_num(a.im, nan, above, below)};
  } else {
    return a != a ? nan : a == highest<T>() ? above : a == lowest<T>() ? below : a;
  }
}

}  // namespace ga::op
