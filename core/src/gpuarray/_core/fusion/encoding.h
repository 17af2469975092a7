// Turns a plan into the key of its kernel, which gpuarray/_kernels/fused.py reads, and packs its
// arguments as core/cuda/operands/fused_ports.cuh declares them.
#pragma once

#include "plan_reduce.h"
#include "planner.h"

namespace fusion {

struct Encoding {
  uint8_t key[4096];
  int key_size;

  // A map. The root of an assignment goes to `address`, through `target`.
  bool describe_map(const Planner& planner, char* address, const View& target, int size) {
    start(planner, planner.program.boxes[0].rank);
    const View dense = dense_view(rank, extents);
    int output_columns[max_outputs], widest = 1;
    for (int o = 0; o < planner.output_count; ++o) {
      const Node* node = planner.outputs[o].node;
      output_columns[o] = column_of(node ? dense : target);
      widest = std::max<int>(widest, node ? node->size : size);
    }
    for_loads([&](const Step& step, int) { widest = std::max<int>(widest, step.size); });
    if (!merge()) return false;
    vector = 16 / widest;
    packed = program->totals.boxes == 1 && (rank == 1 || extents[0] % vector == 0);
    for_loads([&](const Step& step, int s) { packed &= spacing(step, s, 0) != spread; });
    if (!planner.outputs[0].node) {
      address += target.offset * size;
      packed &= is_adjacent(address, size, output_columns[0], 0);
    }
    if (!packed) vector = 1;
    put_header(packed ? plan::map_packed : plan::map_strided, 0, 0, 0);
    put_steps(0);
    first_output_word = word_count;
    for (int o = 0; o < planner.output_count; ++o) {
      put(store, planner.outputs[o].step, output_columns[o]);
      words[word_count++] = (uintptr_t)address;
    }
    return true;
  }

  void set_output(int output, char* address) {
    words[first_output_word + output] = (uintptr_t)address;
  }

  void pack_map(plan::Arguments& arguments, const plan::Geometry& kernel) {
    put_operands(arguments, {}, plan::no_operand);
    const int64_t leftover = extents[0] & (vector - 1);
    extents[0] >>= plan::floor_log2(vector);
    for (int c = 0; c < column_count; ++c) columns[c].strides[0] *= vector;
    const int64_t count = count_of(0, rank);
    arguments.put(count);
    if (packed) arguments.put(leftover);
    put_walk(arguments, 0, rank);
    arguments.blocks = std::max<int64_t>(1, plan::ceil_div(count, kernel.threads * kernel.unroll));
  }

  // The first `reduced` axes are reduced. `result` has the output's strides in bytes.
  bool describe_reduction(const Planner& planner, int reduced, const View& result,
                          const plan::ReducePlan& division) {
    start(planner, reduced);
    columns[column_count++] = result;  // the last, as the skeletons expect
    if (!merge(true)) return false;
    const plan::Operand& output = division.operands[1];
    vector = 4, packed = true;
    put_header(division.request.skeleton, division.request.operation, output.stored,
               output.computed);
    put_steps(division.request.skeleton == plan::reduce_columns ? split : 0);
    put(store, planner.outputs[0].step, column_count - 1);
    return true;
  }

  void pack_reduction(plan::Arguments& arguments, const plan::Geometry& kernel,
                      const plan::Context& context, const plan::ReducePlan& division,
                      void* partials) const {
    put_operands(arguments, context, division.operands[1]);
    division.put_division(arguments, kernel, partials, extents[split],
                          split == 1 || extents[0] % vector == 0);
    put_walk(arguments, split, rank);
    put_walk(arguments, 0, split);
  }

 private:
  // As in fused.py.
  enum Code { range, box, load, apply, select, store };
  enum Spacing { adjacent, repeated, spread };
  static constexpr int none = 255, max_columns = 16, max_ranges = 48, max_axes = max_rank + 1;

  // One offset that a thread works out from its place. Operands with equal strides share one, and
  // a coordinate is the offset with a single stride of 1.
  struct Column {
    int64_t strides[max_axes];

    Column& operator=(const View& view) {
      *std::copy_n(view.strides, max_rank, strides) = 0;
      return *this;
    }
  };

  const Program* program;
  int rank, split, vector, column_count, word_count, first_output_word, ranges;
  bool packed, wide;
  int64_t extents[max_axes + 1];
  Column columns[max_loads + 2 * max_rank];
  uint8_t load_columns[max_steps], coordinate_columns[max_rank];
  uint64_t words[max_loads + max_outputs + max_constant_words + 2 * max_ranges];

  template <class Action>
  void for_loads(Action action) const {
    for (int s = 0; s < program->totals.steps; ++s) {
      if (program->steps[s].kind == Step::load) action(program->steps[s], s);
    }
  }

  bool limits(int box, int axis) const {
    return program->boxes[box].size[axis] < program->boxes[0].size[axis];
  }

  void start(const Planner& planner, int first_group) {
    program = &planner.program;
    const Box& domain = program->boxes[0];
    rank = domain.rank, split = first_group;
    std::copy_n(domain.size, rank, extents);
    key_size = word_count = column_count = ranges = 0;
    for_loads([&](const Step& step, int s) {
      load_columns[s] = domain.distinct(step.view) == 1 ? none : column_of(step.view);
    });
    for (int b = 1; b < program->totals.boxes; ++b) {
      for (int d = 0; d < rank; ++d) {
        if (!limits(b, d)) continue;
        View unit = {};
        unit.strides[d] = 1;
        coordinate_columns[d] = column_of(unit);
        ++ranges;
      }
    }
  }

  int column_of(const View& view) {
    for (int c = 0; c < column_count; ++c) {
      if (std::equal(view.strides, view.strides + rank, columns[c].strides)) return c;
    }
    columns[column_count] = view;
    return column_count++;
  }

  // Joins neighbouring axes on each side of `split`, and leaves no side empty. False if the
  // arguments would not fit.
  bool merge(bool has_second_group = false) {
    if (column_count > max_columns || ranges > max_ranges) return false;
    int64_t joined[max_axes + 1];
    int sources[max_axes + 1], count = 0;
    const auto join = [&](int from, int to) {
      if (from == to) joined[count] = 1, sources[count++] = max_rank;
      for (int d = from; d < to; ++d) {
        bool even = d > from;
        for (int c = 0; even && c < column_count; ++c) {
          even = columns[c].strides[d] == columns[c].strides[d - 1] * extents[d - 1];
        }
        if (even) {
          joined[count - 1] *= extents[d];
        } else {
          joined[count] = extents[d], sources[count++] = d;
        }
      }
    };
    join(0, split);
    const int first_group = count;
    if (has_second_group) join(split, rank);
    if (count > max_axes) return false;
    rank = count, split = first_group;
    std::copy_n(joined, rank, extents);
    wide = count_of(0, rank) >= plan::narrow_limit / 4;
    for (int c = 0; c < column_count; ++c) {
      const Column before = columns[c];
      int64_t span = 0;
      for (int d = 0; d < rank; ++d) {
        columns[c].strides[d] = before.strides[sources[d]];
        span += std::llabs(columns[c].strides[d]) * extents[d];
      }
      wide |= span >= plan::narrow_limit;
    }
    return true;
  }

  int64_t count_of(int from, int to) const {
    int64_t product = 1;
    for (int d = from; d < to; ++d) product *= extents[d];
    return product;
  }

  bool is_adjacent(const char* address, int size, int column, int fast) const {
    uint64_t bits = (uintptr_t)address;
    for (int d = 0; d < rank; ++d) bits |= d == fast ? 0 : columns[column].strides[d] * size;
    return columns[column].strides[fast] == 1 && bits % std::min(size * vector, 16) == 0;
  }

  static char* address_of(const Step& load) {
    return (char*)((uintptr_t)load.leaf->address + load.view.offset * load.size);
  }

  Spacing spacing(const Step& load, int step, int fast) const {
    const int column = load_columns[step];
    if (!packed || load.box != 0) return spread;
    if (column == none || columns[column].strides[fast] == 0) return repeated;
    return is_adjacent(address_of(load), load.size, column, fast) ? adjacent : spread;
  }

  template <class... Byte>
  void put(Byte... bytes) {
    ((key[key_size++] = bytes), ...);
  }

  void put_header(int skeleton, int reduction, int stored, int finished) {
    put(skeleton, wide, split, rank - split, column_count, vector, reduction, stored, finished);
  }

  void put_steps(int fast) {
    for (int b = 1; b < program->totals.boxes; ++b) {
      const Box& places = program->boxes[b];
      for (int d = 0; d < places.rank; ++d) {
        if (!limits(b, d)) continue;
        put(range, coordinate_columns[d]);
        words[word_count++] = places.low[d];
        words[word_count++] = places.size[d];
      }
      put(box);
    }
    for (int s = 0; s < program->totals.steps; ++s) {
      const Step& step = program->steps[s];
      const Step::Call& call = step.call;
      if (step.kind == Step::load) {
        put(load, step.type, load_columns[s], spacing(step, s, fast), step.box);
        words[word_count++] = (uintptr_t)address_of(step);
      } else if (step.kind == Step::select) {
        put(select, step.box, call.arguments[0], call.arguments[1]);
      } else {
        const int rest = call.operation >> 8 << 2 | call.inputs;
        put(apply, call.operation & 255, step.result, step.type, rest);
        for (int n = 0; n < call.inputs; ++n) {
          put(call.arguments[n], call.computed[n]);
          if (call.arguments[n] != constant_argument) continue;
          words[word_count++] = call.constants[n][0];
          if (call.computed[n] == complex128) words[word_count++] = call.constants[n][1];
        }
      }
    }
  }

  static constexpr int complex128 = 14;  // the one type that takes two words

  void put_operands(plan::Arguments& arguments, const plan::Context& context,
                    const plan::Operand& output) const {
    arguments.put(context);
    arguments.put(output);
    for (int w = 0; w < std::max(word_count, 1); ++w) arguments.put(words[w]);
  }

  template <class Index>
  void put_walk_as(plan::Arguments& arguments, int from, int to) const {
    arguments.put<Index>(to - from);
    for (int d = from; d < to; ++d) {
      arguments.put_divisor<Index>(extents[d]);
      for (int c = 0; c < column_count; ++c) arguments.put<Index>(columns[c].strides[d]);
    }
    arguments.align(8);
  }

  void put_walk(plan::Arguments& arguments, int from, int to) const {
    wide ? put_walk_as<uint64_t>(arguments, from, to) : put_walk_as<uint32_t>(arguments, from, to);
  }
};

}  // namespace fusion
