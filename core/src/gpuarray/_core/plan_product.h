// Plans `c = a @ b` for stacks of matrices: who computes it, and for the kernels of
// core/cuda/products, how the work is cut. Only shapes and strides decide the order of the sums.
#pragma once

#include "arguments.h"

namespace plan {

// The kernels are in the order of METHODS in gpuarray/_kernels/dedicated/products.py.
enum Method { single, strip, square, tiled, wide_tiled, library };

struct ProductPlan {
  static constexpr int threads = 256, max_batch_rank = 4;
  static constexpr int64_t blocks_wanted = 1024;
  // Up to this many terms in all, a launch of ours ends before a call of BLAS has started.
  static constexpr int64_t small_work = 1 << 22;
  static constexpr int64_t longest_part = 1 << 30, most_outputs = narrow_limit;  // of a launch

  Layout batch;  // with the strides of a, b and c
  char *a, *b, *c;
  int64_t m, n, k;
  int64_t a_row, a_inner, b_inner, b_column, c_row, c_column;
  int size;  // of an element
  bool boolean, integer, half, complex, conjugates;
  bool swapped = false;  // into the transposed product, so that `a` here is the caller's second

  int64_t outputs, parts, part_size, tiles, tiles_down, tiles_across, blocks;
  int low_bits, lane_bits;
  int64_t c_part = 0;
  bool packs, combines = false;

  // Leaves the fewest and largest matrices, with any vector on the right, and otherwise with the
  // rows of `c` along its faster axis.
  void simplify() {
    batch.sort_by(2);
    batch.merge(3);
    int kept = 0;
    for (int d = 0; d < batch.rank; ++d) {
      const Axis axis = batch.axes[d];
      if (!absorb(axis, 0, m, a_row, c_row) && !absorb(axis, 1, n, b_column, c_column)) {
        batch.axes[kept++] = axis;
      }
    }
    batch.rank = kept;
    batch.merge(3);
    if (n > 1 && (m == 1 || std::llabs(c_row) < std::llabs(c_column))) transpose();
    if (m == 1) a_row = c_row = 0;
    if (n == 1) b_column = c_column = 0;
    if (k == 1) a_inner = b_inner = 0;
    outputs = batch.size() * m * n;
  }

  const Axis& batch_axis(int d) const { return batch.axes[d]; }

  // The thresholds are where the methods broke even on an H100.
  Method choose(int64_t launch_cost) const {
    const bool small = (double)outputs * k <= small_work;
    const bool quick = small && (double)outputs * k <= 16 * launch_cost;  // on this device
    const int64_t fewer = std::min(m, n), more = std::max(m, n);
    if (integer && !small && fewer >= 12 && more >= 24 && k >= 8) {
      const int64_t wide_tiles = batch.size() * ceil_div(m, 128) * ceil_div(n, 128);
      const bool fills_device = wide_tiles >= 200 && outputs > wide_tiles * 128 * 100;
      return size <= 4 && fills_device ? wide_tiled : tiled;
    }
    const bool fits_blas = !integer && !quick && std::max(more, k) <= INT32_MAX;
    if (n == 1) {
      if (fits_blas && suits_gemv()) return library;
      const bool short_rows = k >= 32 && k <= 256 && k * size % 16 == 0 && along_terms();
      return m < 3 || small || short_rows ? single : strip;
    }
    if (fits_blas && !is_thin(fewer, more)) return library;
    if (small && k < 64) return single;
    // A thread that owned whole lines of `a`, or most of a matrix, would read memory out of order.
    const bool scatters = batch.size() > 1 ? more > 2 && more <= 8 : n == 2 && k > 8;
    return scatters && k < 32 ? strip : square;
  }

  // Cuts the work for a kernel of direct.cuh, whose tiles have this many rows and columns.
  void cut_direct(int rows, int columns) {
    count_tiles(rows, columns);
    const int vector = 16 / size;
    const uint64_t bits = a_row | b_column | batch.stride_bits(0) | batch.stride_bits(1);
    packs = rows * columns == 1 && a_inner == size && b_inner == size && bits % 16 == 0;
    const int64_t turns = packs ? ceil_div(k, vector) : k;
    // More lanes than these pay only while the device has threads to spare.
    const int spare = ceil_log2(ceil_div(blocks_wanted * threads, tiles));
    const int most = std::min(8, ceil_log2(ceil_div(turns, packs ? 2 : 4 * columns)));
    if (along_terms()) {
      const int coalescing = rows * columns == 1 ? 5 : 3;
      lane_bits = std::min(most, std::max(spare, coalescing));
      low_bits = 0;
    } else {
      lane_bits = std::min({most, spare, 8 - std::min(5, ceil_log2(tiles))});
      low_bits = 8 - lane_bits;
    }
    blocks = ceil_div(tiles, threads >> lane_bits);
    // A second launch costs as much as some tens of turns.
    const int64_t unit = (int64_t)(packs ? vector : 1) << lane_bits;
    const int64_t room = (rows * columns > 4 ? blocks_wanted / 2 : blocks_wanted) / blocks;
    split(k > 32 * unit ? room : 1, 8 * unit);
  }

  void cut_tiled(int side) {
    count_tiles(side, side);
    blocks = tiles;
    split(blocks_wanted / 4 / blocks, 128);
  }

  // Halves the longest axis of the output, and returns the plan for the second half.
  ProductPlan halve() {
    int longest = 0;
    for (int d = 1; d < batch.rank; ++d) {
      if (batch.axes[d].extent > batch.axes[longest].extent) longest = d;
    }
    const auto extent_in = [&, most = std::max({m, n, batch.axes[longest].extent})](
                               ProductPlan& plan) -> int64_t& {
      return plan.m == most ? plan.m : plan.n == most ? plan.n : plan.batch.axes[longest].extent;
    };
    ProductPlan second = *this;
    int64_t& extent = extent_in(*this);
    const Axis along = &extent == &m   ? Axis{m, {a_row, 0, c_row}}
                       : &extent == &n ? Axis{n, {0, b_column, c_column}}
                                       : batch.axes[longest];
    extent /= 2;
    extent_in(second) -= extent;
    second.a += extent * along.strides[0];
    second.b += extent * along.strides[1];
    second.c += extent * along.strides[2];
    outputs = batch.size() * m * n;
    second.outputs -= outputs;
    return second;
  }

  int64_t bytes_of_totals() const { return parts * outputs * std::max(size, 4); }

  // Sends the sums of the parts to `totals`, and returns the plan that adds those up.
  ProductPlan divert(char* totals) {
    ProductPlan last = *this;
    c = last.a = totals;
    c_column = last.b_column = std::max(size, 4);
    c_row = last.a_row = n * c_column;
    c_part = m * c_row;
    for (int d = 0; d < batch.rank; c_part *= batch.axes[d++].extent) {
      batch.axes[d].strides[2] = last.batch.axes[d].strides[0] = c_part;
    }
    last.a_inner = c_part;
    last.k = parts;
    last.cut_combination();
    return last;
  }

  void pack_factors(Arguments& arguments) const {
    for (char* address : {a, b, c}) arguments.put(address);
    for (int64_t stride : {a_row, a_inner, b_inner, b_column, c_row, c_column,
                           a_inner * part_size, b_inner * part_size, c_part}) {
      arguments.put(stride);
    }
    for (int64_t count : {m, n, parts - 1, part_size, k - (parts - 1) * part_size}) {
      arguments.put((uint32_t)count);
    }
    for (int64_t count : {blocks, tiles_across, tiles_down}) arguments.put_divisor<uint32_t>(count);
    arguments.align(8);
    arguments.put<uint32_t>(batch.rank);
    for (int d = 0; d < max_batch_rank; ++d) {
      const Axis& axis = batch.axes[std::min(d, batch.rank - 1)];
      arguments.align(8);
      arguments.put_divisor<uint32_t>(axis.extent);
      for (int operand = 0; operand < 3; ++operand) arguments.put(axis.strides[operand]);
    }
    arguments.blocks = blocks * parts;
  }

  void pack_tiled(Arguments& arguments) const {
    pack_factors(arguments);
    for (uint32_t value : {size, parts > 1 ? 4 : size, (int)boolean}) arguments.put(value);
    arguments.align(8);
  }

  void pack_direct(Arguments& arguments) const {
    pack_factors(arguments);
    const int64_t lanes = 1 << lane_bits;
    for (int64_t stride : {a_inner * lanes, b_inner * lanes, a_row * tiles_down,
                           b_column * tiles_across, c_row * tiles_down, c_column * tiles_across}) {
      arguments.put(stride);
    }
    for (uint32_t count : {(int)tiles, low_bits, lane_bits}) arguments.put(count);
    const bool aligned = ((uintptr_t)a | (uintptr_t)b) % 16 == 0;
    for (uint32_t flag :
         {conjugates && !swapped, conjugates && swapped, parts > 1, packs, aligned, combines}) {
      arguments.put(flag);
    }
    arguments.align(8);
  }

 private:
  void cut_combination() {
    count_tiles(1, 1);
    split(1, 1);
    combines = true;
    lane_bits = std::min({8, ceil_log2(k), ceil_log2(ceil_div(blocks_wanted * threads, tiles))});
    low_bits = 8 - lane_bits;
    blocks = ceil_div(tiles, threads >> lane_bits);
  }

  // Makes a batch axis, along which only this operand moves, into more of its lines.
  static bool absorb(const Axis& axis, int operand, int64_t& lines, int64_t& step,
                     int64_t& c_step) {
    if (axis.extent == 1 || axis.strides[1 - operand] != 0) return false;
    if (lines == 1) {
      step = axis.strides[operand];
      c_step = axis.strides[2];
    } else if (axis.strides[operand] != step * lines || axis.strides[2] != c_step * lines) {
      return false;
    }
    lines *= axis.extent;
    return true;
  }

  void transpose() {
    std::swap(m, n);
    std::swap(a_row, b_column);
    std::swap(a_inner, b_inner);
    std::swap(c_row, c_column);
    for (int d = 0; d < batch.rank; ++d) {
      std::swap(batch.axes[d].strides[0], batch.axes[d].strides[1]);
    }
    swapped = true;
  }

  bool suits_gemv() const {
    const bool in_place = a_inner == size || a_row == size;
    return in_place && batch.size() == 1 && !conjugates && !half && m >= 16 && k >= 128 &&
           (double)m * k * size >= 1 << 26 && has_narrow_offsets();
  }

  // Some releases of gemv overflow when an element lies 2^31 places or more from the first.
  bool has_narrow_offsets() const {
    const auto span = [](int64_t count, int64_t step) { return (count - 1) * std::llabs(step); };
    const int64_t longest =
        std::max({span(m, a_row) + span(k, a_inner), span(k, b_inner), span(m, c_row)});
    // An operand that is broadcast reaches gemv as a dense copy.
    return std::max(longest / size, m * k) <= INT32_MAX;
  }

  // Whether BLAS would spend its time on the padding of its tiles.
  bool is_thin(int64_t fewer, int64_t more) const {
    if (half) return more <= 4 || (more <= 8 && k <= 16) || (fewer <= 4 && k <= 4);
    if (k <= 4 || (k <= 8 && fewer <= 8)) return true;
    if (k > 16) return more <= (size == 4 && batch.size() == 1 ? 16 : 8);
    const bool tall = batch.size() == 1 && n <= (size == 8 && !complex ? 12 : 16);
    return more <= (size == 16 ? 8 : 16) || (tall && (n <= 8 || a_inner == size));
  }

  // Whether memory is read in order by threads that differ in their term, not in their output.
  bool along_terms() const {
    const auto leads = [this](int operand, int64_t inner, int64_t line) {
      const int64_t other = line ? line : batch.axes[0].strides[operand];
      return other == 0 || std::llabs(inner) <= std::llabs(other);
    };
    const bool a_matters = m >= n, b_matters = n > 1 || m == 1;
    return (!a_matters || leads(0, a_inner, a_row)) && (!b_matters || leads(1, b_inner, b_column));
  }

  void count_tiles(int rows, int columns) {
    tiles_down = ceil_div(m, rows);
    tiles_across = ceil_div(n, columns);
    tiles = batch.size() * tiles_down * tiles_across;
  }

  // Into `wanted` parts at most, each a multiple of `unit` terms.
  void split(int64_t wanted, int64_t unit) {
    const int64_t terms = std::max<int64_t>(k, 1);
    part_size = ceil_div(terms, unit * std::max<int64_t>(wanted, 1)) * unit;
    part_size = std::min(part_size, longest_part);
    parts = ceil_div(terms, part_size);
  }
};

}  // namespace plan
