// The registers of one thread that evaluates an expression at K places.
//
// An expression is a struct that derives from Expression<inputs, mask, outputs> and has
//   static void apply(const Context&, input values..., output references...).
// Each list holds ports; the mask's holds one or none.
#pragma once

#include "operands/typed_port.cuh"
#include "skeletons/walk.cuh"

namespace ga {

template <class... P>
struct Ports {
  static constexpr int count = sizeof...(P);
};

template <class In, class Mask, class Out>
struct Expression {
  using Inputs = In;
  using Masks = Mask;
  using Outputs = Out;
  static constexpr int operands = In::count + Mask::count + Out::count;
  static constexpr bool fused = false;
  using Operands = Operand[operands];
};

template <class List> struct FirstOf;
template <class P, class... Rest> struct FirstOf<Ports<P, Rest...>> { using type = P; };

// Makes a skeleton a kernel, with few enough registers for `Blocks` blocks to be resident at once.
template <class Skeleton, int Blocks>
struct Resident : Skeleton {
  static constexpr int min_blocks = Blocks;
};

struct NoSharedMemory {
  char unused;
};

template <class Port, int K> struct Loaded { typename Port::Raw raw[K]; };
template <class Port, int K> struct Computed { typename Port::Value values[K]; };

template <class Expr, int K, class = typename Expr::Inputs, class = typename Expr::Masks,
          class = typename Expr::Outputs>
struct Frame;

template <class Expr, int K, class... In, class... Mask, class... Out>
struct Frame<Expr, K, Ports<In...>, Ports<Mask...>, Ports<Out...>>
    : Loaded<In, K>..., Loaded<Mask, K>..., Computed<Out, K>... {
  template <class Port>
  GA_INLINE typename Port::Raw* raw_of() { return static_cast<Loaded<Port, K>*>(this)->raw; }

  template <class Port>
  GA_INLINE typename Port::Value* values_of() {
    return static_cast<Computed<Port, K>*>(this)->values;
  }

  GA_INLINE void load(const Operand* operands, int k, const i64* offsets) {
    ((raw_of<In>()[k] = In::load(operands[In::slot], offsets[In::slot])), ...);
    ((raw_of<Mask>()[k] = Mask::load(operands[Mask::slot], offsets[Mask::slot])), ...);
  }

  // Fills places k to k + V - 1 with neighbours that lie `strides` apart.
  template <int V, bool Spread, class Stride>
  GA_INLINE void load_pack(const Operand* operands, int k, const i64* offsets,
                           const Stride* strides) {
    (In::template load_pack<V, Spread>(operands[In::slot], offsets[In::slot], strides[In::slot],
                                       raw_of<In>() + k),
     ...);
    (Mask::template load_pack<V, Spread>(operands[Mask::slot], offsets[Mask::slot],
                                         strides[Mask::slot], raw_of<Mask>() + k),
     ...);
  }

  GA_INLINE bool selected(const Operand* operands, int k) {
    return (Mask::decode(operands[Mask::slot], raw_of<Mask>()[k]) && ...);
  }

  GA_INLINE void compute(const Context& context, const Operand* operands, int k) {
    Expr::apply(context, In::decode(operands[In::slot], raw_of<In>()[k])...,
                values_of<Out>()[k]...);
  }

  // For reductions and scans, whose output port takes the folded result instead.
  template <class Value>
  GA_INLINE Value evaluate(const Context& context, const Operand* operands, int k) {
    Value value;
    Expr::apply(context, In::decode(operands[In::slot], raw_of<In>()[k])..., value);
    return value;
  }

  GA_INLINE void store(const Operand* operands, int k, const i64* offsets) {
    (Out::store(operands[Out::slot], offsets[Out::slot], values_of<Out>()[k]), ...);
  }

  template <int V>
  GA_INLINE void store_pack(const Operand* operands, int k, const i64* offsets) {
    (Out::template store_pack<V, false>(operands[Out::slot], offsets[Out::slot], 0,
                                        values_of<Out>() + k),
     ...);
  }
};

}  // namespace ga
