// Chooses the kernel for a scan, divides the work and packs the arguments. As for a reduction, the
// division depends on the shape and the strides alone.
#pragma once

#include "arguments.h"

namespace plan {

struct ScanPlan {
  Layout others;
  Axis along;
  Operand operands[2];
  Request request;
  bool scaled;  // the states carry an exponent, so no array can hold the totals of pieces
  int64_t lines, pieces;

  void choose() {
    others.sort_by(0);
    others.merge(2);
    lines = others.size();
    describe(request, operands, 2, -1);
    request.wide = !others.narrow(2) || along.extent >= narrow_limit;
    request.generic_only = false;
    for (int n = 0; n < 2; ++n) {
      request.wide |= std::llabs(along.strides[n]) >= narrow_limit;
      request.generic_only |=
          mark_misaligned(operands[n], others.stride_bits(n) | along.strides[n]);
    }
    const bool across = std::llabs(others.axes[0].strides[0]) < std::llabs(along.strides[0]);
    const int64_t fewest = scaled && along.extent > 8 * shortest_piece ? 1024 : fewest_columns;
    const bool columns = along.extent <= short_length || (across && lines >= fewest);
    request.skeleton = columns ? scan_columns : scan_rows;
  }

  void divide(const Geometry& kernel) {
    const int64_t length = along.extent;
    lane_bits = 0;
    if (request.skeleton == scan_rows) {
      const int64_t per_thread = kernel.vector * kernel.unroll;
      lane_bits = std::clamp(ceil_log2(ceil_div(length, per_thread)), 5, 8);
      chunk = per_thread << lane_bits;
    } else if (!scaled && length > 8 * shortest_piece && lines < wanted_threads / 4) {
      chunk = std::max(shortest_piece, ceil_div(length, wanted_threads / lines));
    } else {
      chunk = length;
    }
    pieces = ceil_div(length, chunk);
  }

  // The zeroed memory that tiles post their totals in, and after it the counter of started blocks.
  // See core/cuda/skeletons/look_back.cuh.
  int64_t mailbox_bytes(int value_size) const {
    return lines * (pieces + pieces / threads) * 2 * (scaled ? value_size + 12 : value_size) + 4;
  }

  void pack(Arguments& arguments, const Geometry& kernel, const Context& context, void* carries) {
    const bool rows = request.skeleton == scan_rows;
    const int64_t blocks = ceil_div(lines, threads >> lane_bits);
    arguments.size = 0;
    arguments.put(context);
    for (int n = 0; n < 2; ++n) {
      if (rows && packs(operands[n], along.strides[n], others.stride_bits(n), kernel.vector)) {
        operands[n].access = packed;
      }
      arguments.put(operands[n]);
    }
    arguments.put(carries);
    arguments.put(lines);
    arguments.put(along.extent);
    arguments.put(chunk);
    arguments.put_divisor<uint32_t>(rows ? pieces : blocks);
    arguments.put<uint32_t>(lane_bits);
    for (int n = 0; n < 2; ++n) arguments.put(along.strides[n]);
    arguments.put_walk(others, Slots::first(2), request.wide || kernel.generic);
    arguments.blocks = blocks * pieces;
  }

 private:
  static constexpr int threads = 256;
  static constexpr int64_t short_length = 32, fewest_columns = 16, shortest_piece = 64;
  static constexpr int64_t wanted_threads = 1 << 18;

  int64_t chunk;
  int lane_bits;
};

}  // namespace plan
