// Draws from any distribution, with parameters that broadcast. A thread makes one element.
#pragma once

#include "fault.cuh"
#include "random/continuous.cuh"
#include "random/discrete.cuh"
#include "skeletons/frame.cuh"

namespace ga::random {

GA_NOINLINE f64 noncentral_chisquare(Source& source, f64 df, f64 nonc) {
  if (df > 1 || !(nonc < 0x1p62)) {  // Beside so large a `nonc`, a `df` below 1 rounds away.
    const f64 shifted = normals(source.next()).x + sqrt(nonc);
    return shifted * shifted + (df <= 1 ? 0 : 2 * gamma(source, (df - 1) / 2));
  }
  const f64 extra = (f64)poisson(source, nonc / 2);
  return 2 * gamma(source, df / 2 + extra);
}

// The integer that `Integers` of fill.cuh makes for this element.
template <class Word>
GA_INLINE u64 integer(const Position& start, u64 index, u64 low, u64 range) {
  constexpr u32 lanes = 16 / sizeof(Word);
  const Position position = start.plus(index / lanes);
  Bounded<Word> bounded{(Word)range, (Word)range};
  Word word = lane_of<Word>(block_at(position), index % lanes);
  if (bounded.rejects(word)) {  // Only now is the true threshold worth its division.
    bounded.threshold = Word(0 - bounded.range) % bounded.range;
    if (bounded.rejects(word)) word = replacement(position, index % lanes, bounded);
  }
  return low + bounded.value(word);
}

// `Law` is the enumeration of gpuarray/_kernels/dedicated/random.py.
template <class Law>
struct Draw {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  // An f64 or an i64. Its limits are in the order of `rank`.
  struct Parameter {
    const char* array;  // null for a scalar, which the host has checked
    u64 scalar;
    i64 least, most;
    u64 nan_passes, fault_code;
  };

  struct Params {
    Position start;
    char* output;
    u64 count;
    u64 law, itemsize;
    Fault* fault;
    Parameter parameters[3];
    Walk<Wide, 3> walk;
  };

  // Orders floats as their values, with -0 below 0 and NaN outside. It keeps an i64's sign, and
  // the value of one that is not negative.
  static GA_INLINE i64 rank(u64 bits) { return (i64)(bits ^ (u64)((i64)bits >> 63) >> 1); }

  // Those that fill.cuh has too. They give its values: two elements share a block.
  static GA_INLINE f64 paired(Law law, const Position& start, u64 index, f64 a, f64 b) {
    const Block block = block_at(start.plus(index / 2));
    if (law == Law::uniform) return fma(unit(block.half(index % 2)), b - a, a);
    if (law == Law::exponential) return fma(exponential(block.half(index % 2)), a, 0.0);
    const Point<f64> pair = normals(block);
    const f64 normal = fma(index % 2 ? pair.y : pair.x, b, a);
    return law == Law::normal ? normal : exp(normal);
  }

  // Those that transform one word.
  static GA_INLINE f64 inverted(Law law, u64 word, f64 a, f64 b, f64 c) {
    if (law == Law::standard_cauchy) return cauchy(word);
    if (law == Law::triangular) return triangular(word, a, b, c);
    if (law == Law::logistic) return fma(logistic(word), b, a);
    const f64 e = exponential(word);  // It ignores the lowest bit.
    switch (law) {
      case Law::laplace: return fma(word & 1 ? e : -e, b, a);
      case Law::gumbel: return fma(-log(e), b, a);
      case Law::pareto: return expm1(e / a);
      case Law::power: return exp(-e / a);
      case Law::rayleigh: return a * sqrt(2 * e);
      default: return a == 0 ? 0 : exp(log(e) / a);  // weibull
    }
  }

  static GA_INLINE f64 real(Law law, const Position& start, u64 index, f64 a, f64 b, f64 c) {
    if (law <= Law::lognormal) return paired(law, start, index, a, b);
    Source source{start.plus(index)};
    switch (law) {
      case Law::gamma: return b * gamma(source, a);
      case Law::chisquare: return 2 * gamma(source, a / 2);
      case Law::beta: return beta(source, a, b);
      case Law::f: return gamma_ratio(source, a / 2, b / 2) * b / a;
      case Law::standard_t: {
        const f64 z = normals(source.next()).x;
        const GammaParts parts = gamma_parts(source, a / 2);
        return z * sqrt(a / 2 / parts.base) * (a < 2 ? exp(parts.decay / a) : 1);
      }
      case Law::noncentral_chisquare: return noncentral_chisquare(source, a, b);
      case Law::noncentral_f: {
        if (a <= 1 && b < 2 && c < 0x1p62) {  // Apart, both gamma values could underflow.
          const f64 extra = (f64)poisson(source, c / 2);
          return gamma_ratio(source, a / 2 + extra, b / 2) * b / a;
        }
        const f64 top = noncentral_chisquare(source, a, c) / a;
        return top / (2 * gamma(source, b / 2) / b);
      }
      case Law::vonmises: return von_mises(source, a, b);
      case Law::wald: return wald(source, a, b);
      default: return inverted(law, source.next().half(0), a, b, c);
    }
  }

  static GA_INLINE i64 whole(Law law, const Params& p, u64 index, const u64 (&bits)[3]) {
    const f64 a = bit_cast<f64>(bits[0]), b = bit_cast<f64>(bits[1]);
    Source source{p.start.plus(index)};
    switch (law) {
      case Law::binomial: return binomial(source, bits[0], b);
      case Law::share: return share(source, a, b, bits[2]);
      case Law::negative_binomial: return poisson(source, gamma(source, a) * ((1 - b) / b));
      case Law::poisson: return poisson(source, a);
      case Law::geometric: return geometric(source.next().half(0), -log1p(-a));
      case Law::hypergeometric: return hypergeometric(source, bits[0], bits[1], bits[2]);
      case Law::logseries: return logseries(source.next(), a);
      case Law::zipf: return zipf(source, a);
      default: {  // integers: low, high, and whether high is included
        const u64 range = bits[1] - bits[0] + bits[2];
        return p.itemsize == 8 ? integer<u64>(p.start, index, bits[0], range)
                               : integer<u32>(p.start, index, bits[0], range);
      }
    }
  }

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 index = (u64)thread.block() * threads + thread.index();
    if (index >= p.count) return;
    i64 offsets[3] = {};
    p.walk.advance(index, offsets);
    u64 bits[3];
    u32 refusal = 0;
    GA_UNROLL
    for (int n = 2; n >= 0; --n) {
      const Parameter& parameter = p.parameters[n];
      bits[n] = parameter.scalar;
      if (!parameter.array) continue;
      bits[n] = *(const u64*)(parameter.array + offsets[n]);
      const bool within = rank(bits[n]) >= parameter.least && rank(bits[n]) <= parameter.most;
      if (!within && !(parameter.nan_passes && isnan(bit_cast<f64>(bits[n])))) {
        refusal = (u32)parameter.fault_code;
      }
    }
    if (refusal) p.fault->raise((FaultCode)refusal);

    const Law law = (Law)p.law;
    u64 result;
    if (law >= Law::binomial) {
      result = refusal ? 0 : whole(law, p, index, bits);
    } else {
      const f64 x = refusal ? FloatTraits<f64>::nan()
                            : real(law, p.start, index, bit_cast<f64>(bits[0]),
                                   bit_cast<f64>(bits[1]), bit_cast<f64>(bits[2]));
      result = p.itemsize == 8 ? bit_cast<u64>(x) : bit_cast<u32>((f32)x);
    }
    if (p.itemsize == 8) ((u64*)p.output)[index] = result;
    else if (p.itemsize == 4) ((u32*)p.output)[index] = (u32)result;
    else if (p.itemsize == 2) ((u16*)p.output)[index] = (u16)result;
    else ((u8*)p.output)[index] = (u8)result;
  }
};

}  // namespace ga::random
