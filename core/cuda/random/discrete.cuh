// Samplers of distributions on the integers. Each ends whatever its parameters are.
//
// Those that reject work with the distance from the mode, and add it as an integer. So they keep
// their accuracy, and their odd values, beyond 2^53.
#pragma once

#include "random/shared_math.cuh"

namespace ga::random {

inline constexpr i64 largest_count = 0x7fffffffffffffff;

// Rounds down. Too large a value, or NaN, gives the largest count.
GA_INLINE i64 to_count(f64 x) { return x < 0x1p63 ? (i64)x : largest_count; }

GA_TABLE f64 stirling_errors[] = {
    0.08106146679532726, 0.0413406959554093, 0.02767792568499834, 0.020790672103765093,
    0.016644691189821193, 0.013876128823070748, 0.01189670994589177, 0.010411265261972096,
    0.009255462182712733, 0.00833056343336287, 0.007573675487951841, 0.00694284010720953,
    0.006408994188004207, 0.0059513701127588475, 0.005554733551962801,
};

// log Gamma(x) - ((x - 1/2) log x - x + log(2 pi) / 2), for a whole x from 1.
GA_NOINLINE f64 stirling_error(f64 x) {
  if (x < 16) return stirling_errors[x > 1 ? (int)x - 1 : 0];
  const f64 r = 1 / x;
  return r * elementary::horner(r * r, 1.0 / 12, -1.0 / 360, 1.0 / 1260, -1.0 / 1680, 1.0 / 1188);
}

// log(Gamma(x + d) / (Gamma(x) x^d)), with an error that grows with d but not with x.
GA_NOINLINE f64 log_rise(f64 x, f64 d) {
  return (x + d - 0.5) * log1p(d / x) - d + (stirling_error(x + d) - stirling_error(x));
}

// Inversion by search from 0, where P(k) / P(k - 1) = rate / k - slope and the mean is small.
GA_NOINLINE i64 search_from_zero(Source& source, f64 first, f64 rate, f64 slope, i64 last) {
  // Both sides are multiplied by k!, which spares a division. Nothing has mass beyond 100.
  const int end = last < 100 ? (int)last : 100;
  while (true) {
    f64 u = unit(source.next().half(0)), mass = first;
    int k = 0;
    GA_NO_UNROLL
    while (u >= mass && k <= end) {
      ++k;
      u = (u - mass) * k;
      mass *= rate - slope * k;
    }
    if (k <= end) return k;  // Otherwise rounding left the masses short of u.
  }
}

// One proposal of Hoermann's transformed rejection, as a distance from the mode.
struct Proposal {
  f64 distance, edge, v;

  GA_INLINE Proposal(const Block& block, f64 a, f64 b, f64 offset) {
    const f64 u = centred(block.half(0));
    edge = 0.5 - fabs(u);
    distance = floor((2 * a / edge + b) * u + offset);
    v = open_unit(block.half(1));
  }

  GA_INLINE bool squeezed(f64 limit) const { return edge >= 0.07 && v <= limit; }
  GA_INLINE f64 height(f64 a, f64 b) const { return v / (a / (edge * edge) + b); }
};

// From a mean of 10, Hoermann's PTRS (1993). For some small means its published hat dips 0.6% under
// the distribution and its squeeze rises as far over it, so each is moved by a further 1%.
GA_NOINLINE i64 poisson(Source& source, f64 mean) {
  if (!(mean > 0)) return 0;
  if (mean < 10) return search_from_zero(source, exp(-mean), mean, 0, largest_count);
  if (mean >= 0x1p63) return largest_count;
  const f64 b = 0.931 + 2.53 * sqrt(mean), a = -0.059 + 0.02483 * b;
  const f64 squeeze = 0.98 * (0.9277 - 3.6224 / (b - 2));
  const f64 mode = floor(mean), fraction = mean - mode;
  while (true) {
    const Proposal proposal(source.next(), a, b, fraction + 0.43);
    const f64 d = proposal.distance, k = mode + d;
    if (!proposal.squeezed(squeeze)) {
      if (k < 0 || (proposal.edge < 0.013 && proposal.v > proposal.edge)) continue;
      const f64 excess = d + 1 - fraction, hat = 1.01 * (1.1239 + 1.1328 / (b - 3.4));
      const f64 height = proposal.height(a, b) * hat * sqrt(2 * pi<f64> * (k + 1));
      if (!(log(height) <= excess - k * log1p(excess / mean) - stirling_error(k + 1))) continue;
    }
    const u64 count = (u64)(i64)mode + (u64)(i64)d;
    return (i64)count < 0 ? largest_count : (i64)count;
  }
}

// For 0 < p <= 1/2. From a mean of 10, Hoermann's BTRS (1993).
GA_INLINE i64 rarer_outcomes(Source& source, i64 trials, f64 p) {
  const f64 n = (f64)trials, mean = n * p, odds = p / (1 - p);
  if (mean < 10) return search_from_zero(source, exp(n * log1p(-p)), (n + 1) * odds, odds, trials);
  const f64 deviation = sqrt(mean * (1 - p)), mode = floor(mean + p);
  const f64 b = 1.15 + 2.53 * deviation, a = -0.0873 + 0.0248 * b + 0.01 * p;
  const f64 squeeze = 0.92 - 4.2 / b, below = mode + 1, above = n - mode + 1;
  while (true) {
    const Proposal proposal(source.next(), a, b, mean - mode + 0.5);
    const f64 d = proposal.distance;
    if (d <= -below || d >= above) continue;
    if (proposal.squeezed(squeeze) ||
        log(proposal.height(a, b) * (2.83 + 5.1 / b) * deviation) <=
            d * log(odds * above / below) - log_rise(below, d) - log_rise(above, -d)) {
      return (i64)mode + (i64)d;
    }
  }
}

GA_NOINLINE i64 binomial(Source& source, i64 trials, f64 p) {
  if (trials <= 0 || !(p > 0)) return 0;
  if (p >= 1) return trials;
  const i64 count = rarer_outcomes(source, trials, p > 0.5 ? 1 - p : p);
  return p > 0.5 ? trials - count : count;
}

// The trials that fall to `own` rather than to `other`, which are weights. It draws for the lesser,
// since the greater's chance may round to 1. Two weights of zero give NaN, and so a draw of zero.
GA_INLINE i64 share(Source& source, f64 own, f64 other, i64 trials) {
  const i64 count = binomial(source, trials, (own > other ? other : own) / (own + other));
  return own > other ? trials - count : count;
}

// The items that two random subsets share, for sizes few <= many <= total / 2.
GA_INLINE i64 overlap(Source& source, i64 few, i64 many, i64 total) {
  if (few <= 16) {
    i64 found = 0;
    Block block = {};
    GA_NO_UNROLL
    for (int i = 0; i < (int)few; ++i) {
      if (i % 2 == 0) block = source.next();
      found += unit(block.half(i % 2)) * f64(total - i) < f64(many - found);
    }
    return found;
  }
  // Stadlober's ratio of uniforms (1990).
  const f64 n = (f64)few, m = (f64)many, all = (f64)total, mean = n * m / all;
  const f64 variance = mean * (1 - m / all) * (all - n) / (all - 1);
  const f64 width = 1.7155277699214135 * sqrt(variance + 0.5) + 0.8989161620588988;
  const f64 mode = floor((n + 1) * (m + 1) / (all + 2));
  // One more than each cell of the two-by-two table at the mode.
  const f64 both = mode + 1, first = n - mode + 1, second = m - mode + 1;
  const f64 neither = all - n - m + mode + 1, tilt = log(first * second / (both * neither));
  while (true) {
    const Block block = source.next();
    const f64 u = open_unit(block.half(0));
    const f64 d = floor(mean - mode + 0.5 + width * centred(block.half(1)) / u);
    if (d <= -both || d >= first) continue;
    const f64 fall = log_rise(both, d) + log_rise(neither, d) + log_rise(first, -d) +
                     log_rise(second, -d);
    if (2 * log(u) <= d * tilt - fall) return (i64)mode + (i64)d;
  }
}

GA_NOINLINE i64 hypergeometric(Source& source, i64 good, i64 bad, i64 sample) {
  if (good < 0 || bad < 0 || sample < 0 || good > largest_count - bad) return 0;
  const i64 total = good + bad;
  if (sample > total) return 0;
  const i64 kind = good <= bad ? good : bad, rest = total - sample;
  const i64 part = sample <= rest ? sample : rest;
  i64 count = overlap(source, kind < part ? kind : part, kind < part ? part : kind, total);
  if (sample > rest) count = kind - count;
  return good <= bad ? count : sample - count;
}

// The trials up to the first success, where a failure has probability exp(-rate).
GA_INLINE i64 geometric(u64 word, f64 rate) {
  const i64 failures = to_count(exponential(word) / rate);
  return failures + (failures < largest_count);
}

// Kemp (1981): a geometric value whose chance of failure is 1 - (1 - p)^u.
GA_INLINE i64 logseries(const Block& block, f64 p) {
  if (!(open_unit(block.half(0)) < p)) return 1;
  const f64 t = open_unit(block.half(1)) * log1p(-p);
  return geometric(block.half(0), t < -ln2<f64> ? -log1p(-exp(t)) : -log(-expm1(t)));
}

// Devroye's rejection (1986), from a Pareto distribution that is cut off at 2^63. Without the cut,
// an exponent near 1 would have nearly every proposal overflow.
GA_INLINE i64 zipf(Source& source, f64 a) {
  if (!(a > 1)) return 1;
  const f64 rate = a - 1, kept = -expm1(-rate * 63 * ln2<f64>), at_one = -expm1(-rate * ln2<f64>);
  while (true) {
    const Block block = source.next();
    const f64 x = floor(exp(-log1p(-kept * unit(block.half(0))) / rate));
    if (x < 0x1p63 && unit(block.half(1)) * x * -expm1(-rate * log1p(1 / x)) <= at_one) {
      return (i64)x;
    }
  }
}

}  // namespace ga::random
