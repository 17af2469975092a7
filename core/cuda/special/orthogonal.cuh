// The classical orthogonal polynomials, by their recurrences (DLMF 18.9). T is f64 or c128.
#pragma once

#include "special/recurrence.cuh"

namespace ga::special::orthogonal {

GA_INLINE bool is_degree(f64 n) { return n == trunc(n) && fabs(n) <= most_steps; }

// p(n), where p(0) is 1, p(1) is `first`, and p(k + 1) is step(k, p(k), p(k - 1)). It is 0 below.
template <class T, class Step>
GA_INLINE T evaluate(f64 n, T first, Step step) {
  if (!is_degree(n)) return not_a_number<T>();
  if (n < 1) return cast<T>(f64(n == 0));
  Recurrence<T> p{T{}, cast<T>(1.0)};
  p.advance(first);
  for (f64 k = 1; k < n; ++k) p.advance(step(k, p.current, p.previous));
  return p.value();
}

// An argument x, and its distance beyond the nearer of -1 and 1.
template <class T>
struct Point {
  T x, gap;
};

template <class T>
GA_INLINE Point<T> centred(T x) {
  return {x, (real_part(x) < 0 ? -x : x) - 1.0};
}

template <class T> GA_INLINE Point<T> halved(T x) { return centred(0.5 * x); }

// From [0, 1] to [-1, 1]. The gap is exact, even where 2x - 1 is not.
template <class T>
GA_INLINE Point<T> shifted(T x) {
  return {2.0 * x - 1.0, real_part(x) < 0.5 ? -2.0 * x : 2.0 * (x - 1.0)};
}

// Legendre's polynomial, or Chebyshev's with p(1) = slope x. Near -1 and 1 the plain recurrence
// loses n^2 roundings, so there it recurs on the differences of neighbours, as Reinsch did.
template <bool Legendre, class T>
GA_NOINLINE T symmetric(f64 n, f64 slope, Point<T> at) {
  if (!(taxicab(at.gap) < 0.5 && n > 1 && is_degree(n))) {
    return evaluate(n, slope * at.x, [=](f64 k, T p, T q) {
      return Legendre ? ((2 * k + 1) * (at.x * p) - k * q) / (k + 1) : 2.0 * (at.x * p) - q;
    });
  }
  Recurrence<T> p{(slope - 1) + slope * at.gap, slope + slope * at.gap};
  for (f64 k = 1; k < n; ++k) {
    const T value = p.current, change = at.gap * value;
    p.current =
        Legendre ? (k * p.previous + (2 * k + 1) * change) / (k + 1) : p.previous + 2.0 * change;
    p.advance(value + p.current);
  }
  return real_part(at.x) < 0 && is_odd(n) ? -p.value() : p.value();
}

template <class T>
GA_INLINE T legendre(f64 n, Point<T> at) {
  return symmetric<true>(n < 0 ? -n - 1 : n, 1, at);
}

template <class T>
GA_INLINE T chebyt(f64 n, Point<T> at) {
  return symmetric<false>(fabs(n), 1, at);
}

template <class T>
GA_INLINE T chebyu(f64 n, Point<T> at) {
  return n < -1 ? -symmetric<false>(-n - 2, 2, at) : symmetric<false>(n, 2, at);
}

template <class T> GA_INLINE T chebyc(f64 n, Point<T> at) { return 2.0 * chebyt(n, at); }

// The physicists' polynomial if `weight` is 2, and the probabilists' if it is 1.
GA_NOINLINE f64 hermite(f64 n, f64 x, f64 weight) {
  if (n < 0 || isnan(x)) return not_a_number<f64>();
  return evaluate(n, weight * x, [=](f64 k, f64 p, f64 q) { return weight * fma(x, p, -k * q); });
}

// It recurs on differences of neighbours, since adding a small x to 2k would round most of it away.
template <class T>
GA_NOINLINE T laguerre(f64 n, f64 alpha, T x) {
  if (!(alpha > -1) || isnan(taxicab(x)) || !is_degree(n)) return not_a_number<T>();
  if (n < 0) return T{};
  Recurrence<T> p{cast<T>(1.0), cast<T>(1.0)};  // The last difference, and the polynomial.
  for (f64 k = 0; k < n; ++k) {
    const T value = p.current;
    p.current = ((k + alpha) * p.previous - x * value) / (k + 1);
    p.advance(isinf(taxicab(p.current)) ? p.current : value + p.current);
  }
  return p.value();
}

template <class T>
GA_NOINLINE T gegenbauer(f64 n, f64 alpha, T x) {
  if (isnan(alpha) || isnan(taxicab(x))) return not_a_number<T>();
  if (alpha == 0 && is_degree(n)) return T{};  // SciPy's convention, even for degree 0.
  return evaluate(n, 2 * alpha * x, [=](f64 k, T p, T q) {
    return (2 * (k + alpha) * (x * p) - (k - 1 + 2 * alpha) * q) / (k + 1);
  });
}

// The finite sum of DLMF 18.5.8, which divides by nothing that depends on the parameters.
template <class T>
GA_NOINLINE T jacobi_sum(f64 n, f64 alpha, f64 beta, T x) {
  const T below = 0.5 * (x - 1.0), above = 0.5 * (x + 1.0);
  T sum = cast<T>(1.0), term = sum;
  for (f64 s = 1; s <= n; ++s) {
    term = term * below * ((n + beta - s + 1) / s);
    sum = sum * above * ((alpha + s) / (n - s + 1)) + term;
  }
  return sum;
}

// The recurrence divides by k + alpha + beta + 1, so it starts above the degrees at which that
// is below 1.
template <class T>
GA_NOINLINE Recurrence<T> jacobi_terms(f64 n, f64 alpha, f64 beta, T x) {
  const f64 both = alpha + beta;
  if (!is_degree(n)) return {T{}, not_a_number<T>()};
  if (n < 1) return {T{}, cast<T>(f64(n == 0))};
  const f64 start = both < -1 ? elementary::at_most(ceil(-both), n) : 1;
  Recurrence<T> p{T{}, jacobi_sum(start - 1, alpha, beta, x)};
  p.advance(start == 1 ? 0.5 * ((both + 2) * x + (alpha - beta))
                       : jacobi_sum(start, alpha, beta, x));
  for (f64 k = start; k < n; ++k) {
    const f64 t = 2 * k + both;
    const T along = (t + 1) * (t * (t + 2) * x + (alpha - beta) * both);
    const f64 back = 2 * (k + alpha) * (k + beta) * (t + 2);
    p.advance((along * p.current - back * p.previous) / (2 * (k + 1) * (k + both + 1) * t));
  }
  return p;
}

template <class T>
GA_INLINE T jacobi(f64 n, f64 alpha, f64 beta, T x) {
  return jacobi_terms(n, alpha, beta, x).value();
}

// The Jacobi polynomial on [0, 1], divided by its leading coefficient, binom(2n + p - 1, n).
template <class T>
GA_NOINLINE T shifted_jacobi(f64 n, f64 p, f64 q, T x) {
  if (n < 0 || !is_degree(n)) return not_a_number<T>();
  Recurrence<T> monic = jacobi_terms(n, p - q, q - 1, shifted(x).x);
  for (f64 k = 1; k <= n; ++k) monic.advance(monic.current * (k / (n + k - 1 + p)));
  return monic.value();
}

// The associated Legendre function climbs from P(|m|, m), a multiple of (1 - x^2)^(|m| / 2).
GA_NOINLINE f64 lpmv(f64 m, f64 n, f64 x) {
  if (n < 0) n = -n - 1;
  if (!is_degree(m) || !is_degree(n) || isnan(x) || m < -n) return not_a_number<f64>();
  if (m > n) return 0;
  const f64 sine = sqrt(fma(-x, x, 1.0));
  Recurrence<f64> p{0, 1};
  for (f64 k = 1; k <= fabs(m); ++k) {
    p.advance(p.current * sine * (m > 0 ? 1 - 2 * k : 0.5 / k));
  }
  p.previous = 0;
  for (f64 k = fabs(m); k < n; ++k) {
    p.advance(((2 * k + 1) * (x * p.current) - (k + m) * p.previous) / (k - m + 1));
  }
  return p.value();
}

}  // namespace ga::special::orthogonal
