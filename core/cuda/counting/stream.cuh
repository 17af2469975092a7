// A 1-d operand of any type and stride, read a tile at a time.
#pragma once

#include "operands/convert.cuh"
#include "operands/pack.cuh"
#include "skeletons/group.cuh"

namespace ga::counting {

// A thread takes `packs` runs of `pack` neighbours from each tile. A team's part has no gaps.
inline constexpr int block_threads = 256, pack = 4, packs = 2, items = pack * packs;
inline constexpr u32 tile = block_threads * items;

// Where a thread's first item lies in a tile, and how far from it item `k` lies.
GA_INLINE u32 first_item(u32 t) {
  return t / team_size * (team_size * items) + t % team_size * pack;
}
GA_INLINE u32 item_offset(int k) { return k / pack * (team_size * pack) + k % pack; }

// Far smaller than `convert`, which every kernel would carry, since it has one target type.
template <class T>
GA_NOINLINE T load_one(const char* address, u32 size, Access access, u32 stored) {
  const Cell cell = load_cell(address, size, access);
  switch (stored) {
#define GA_CASE(id, Stored) case id: return cast<T>(from_cell<Stored>(cell));
    GA_FOR_EACH_TYPE(GA_CASE)
#undef GA_CASE
  }
  return 0;
}

struct Stream {
  Operand operand;
  i64 stride;

  template <class T>
  GA_INLINE T load(u64 i) const {
    return load_one<T>(operand.at((i64)i * stride), operand.size, operand.access, operand.stored);
  }

  // Whether it is a dense, aligned array of `Stored`.
  template <class Stored>
  GA_INLINE bool has_packs_of() const {
    return operand.stored == type_id<Stored> && stride == sizeof(Stored) &&
           operand.value.low % alignof(typename Pack<Stored, pack>::Words) == 0;
  }
};

// Reads a thread's items of a whole tile as T, from a stream that has packs of a `Common` type.
template <class T, class... Common>
struct TileReader {
  static GA_INLINE bool accepts(const Stream& stream) {
    return (stream.has_packs_of<Common>() || ...);
  }

  static GA_INLINE void read(const Stream& stream, u64 first, T (&values)[items]) {
    (void)(read_if<Common>(stream.operand, first, values) || ...);
  }

  template <class Stored>
  static GA_INLINE bool read_if(const Operand& operand, u64 first, T (&values)[items]) {
    if (operand.stored != type_id<Stored>) return false;
    Stored raw[items];
    GA_UNROLL
    for (int k = 0; k < items; k += pack) {
      Pack<Stored, pack>::load(operand.at((first + item_offset(k)) * sizeof(Stored)), raw + k);
    }
    GA_UNROLL
    for (int k = 0; k < items; ++k) values[k] = cast<T>(raw[k]);
    return true;
  }
};

}  // namespace ga::counting
