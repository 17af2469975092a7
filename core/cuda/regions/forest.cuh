// The connected components of an image of bits, as a forest of disjoint sets.
//
// A node is a run of set bits within one word, or a single bit if the structure does not join
// neighbours along a row. Its number is its word's, shifted, plus its place among the word's runs.
// A parent has a lower number than its child, so a root is its component's first run in C order,
// whichever way the races between threads end. gpuarray/scipy/ndimage/_forest.py packs the
// parameters.
#pragma once

#include "regions/bits.cuh"

namespace ga::regions {

template <bool Runs>
GA_INLINE u32 run_starts(u32 bits) { return Runs ? bits & ~(bits << 1) : bits; }

// The place of the run that holds the highest bit of `upto`, whose lower bits are all set.
template <bool Runs>
GA_INLINE u32 run_at(u32 bits, u32 upto) { return count_lanes(run_starts<Runs>(bits) & upto) - 1; }

// `Parents` gives a node's parent by reference. Any value that a parent ever had is an ancestor,
// and only a swap changes a root, so stale reads and racing shortcuts do no harm.
template <class Parents, class Node>
GA_INLINE Node find_and_shorten(Parents parents, Node node) {
  Node parent = parents[node];
  while (parent != node) {
    const Node next = parents[parent];
    if (next == parent) break;
    parents[node] = next;
    node = parent;
    parent = next;
  }
  return parent;
}

template <class Parents, class Node>
GA_INLINE Node find_root(Parents parents, Node node) {
  for (Node parent; (parent = parents[node]) != node;) node = parent;
  return node;
}

template <class Parents, class Node>
GA_INLINE void unite(Parents parents, Node a, Node b) {
  for (;;) {
    a = find_and_shorten(parents, a);
    b = find_and_shorten(parents, b);
    if (a == b) return;
    const Node low = smaller(a, b), high = a ^ b ^ low;
    a = compare_and_swap(&parents[high], high, low);
    if (a == high) return;
    b = low;
  }
}

// A word and those on either side of it, which are 0 if out of reach.
struct Three {
  u32 left, centre, right;
};

// The pixels of a word that touch an earlier row one to the left, straight across, and one to the
// right. Bits 0 to 2 of `pattern` say which of those count.
template <bool Runs>
struct Contacts {
  u32 back, straight, forth;

  GA_INLINE Contacts(u32 own_left, u32 own, const Three& other, u32 pattern) {
    const u32 behind = other.centre << 1 | other.left >> 31;
    const u32 ahead = other.centre >> 1 | other.right << 31;
    back = pattern & 1 ? own & behind : 0;
    straight = pattern & 2 ? own & other.centre : 0;
    forth = pattern & 4 ? own & ahead : 0;
    if (!Runs) return;
    // Two runs need to be joined only once.
    if (pattern & 2) {
      const u32 own_behind = own << 1 | own_left >> 31;
      straight &= ~(own_behind & behind);
      back &= ~(own_behind | other.centre);
      forth &= ~(own >> 1 | other.centre);
    } else {
      back &= ~(back << 1);
      forth &= ~(forth << 1);
    }
  }

  // `first` and `other_first` are the first nodes of the two centre words.
  template <class Parents, class Node>
  GA_INLINE void join(Parents parents, Node first, u32 own, Node other_first, const Three& other,
                      u32 slots) {
    // One loop for the three kinds, so that a warp takes as many turns as its busiest lane.
    while (const u32 pending = straight ? straight : back ? back : forth) {
      const u32 upto = pending ^ (pending - 1);
      Node partner;
      if (straight) {
        straight &= ~upto;
        partner = other_first + run_at<Runs>(other.centre, upto);
      } else if (back) {
        back &= ~upto;
        partner = upto == 1 ? other_first - slots + run_at<Runs>(other.left, ~0u)
                            : other_first + run_at<Runs>(other.centre, upto >> 1);
      } else {
        forth &= ~upto;
        partner = other_first + (upto == ~0u ? slots : run_at<Runs>(other.centre, upto << 1 | 1));
      }
      unite(parents, (Node)(first + run_at<Runs>(own, upto)), partner);
    }
  }
};

// An earlier row that the structure reaches.
struct Neighbour {
  u64 sides;  // bit 2d if it is before this row along axis d, and bit 2d + 1 if after
  i64 step;   // in words
  u64 pattern;
};

// A tile is 256 words of the last three axes. Its extents are powers of two.
struct TileShape {
  u32 x_bits, y_bits, z_bits, slot_bits;

  // The sides on which a row has no neighbour in its tile, as in `Neighbour`.
  GA_INLINE u64 walls(u32 y, u32 z) const {
    const u32 y_last = (1 << y_bits) - 1, z_last = (1 << z_bits) - 1;
    y &= y_last, z &= z_last;
    return ~15ull | (y == 0) | (y == y_last) << 1 | (z == 0) << 2 | (z == z_last) << 3;
  }
};

// Finds the components of each tile in shared memory, and points every node at its root there.
template <class Node, bool Runs>
struct JoinWithinTiles {
  static constexpr int threads = 256;
  static constexpr bool cooperative = true;
  static constexpr u32 slots = Runs ? 16 : 32;

  struct Shared {
    u32 bits[threads];
    u32 parents[threads * (slots + 1)];
  };

  // Padded, so that the same run of neighbouring words falls in different banks.
  struct Parents {
    u32* cells;
    GA_INLINE u32& operator[](u32 node) const { return cells[node + node / slots]; }
  };

  struct Params {
    const u32* bits;
    Node* parents;
    u32* roots;    // for each word, a bit for each run that is a root in its tile
    u64* scratch;  // cleared here for `RankRoots`
    u64 scratch_words, across, height, depth;
    Divisor<u64> x_tiles, y_tiles, z_tiles;
    TileShape tile;
    u64 count;
    Neighbour neighbours[4];  // their steps are within a tile
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), x_last = (1 << p.tile.x_bits) - 1;
    const u32 y_last = (1 << p.tile.y_bits) - 1;
    const auto x_of = [&](u32 place) { return place & x_last; };
    const auto y_of = [&](u32 place) { return place >> p.tile.x_bits & y_last; };
    const auto z_of = [&](u32 place) { return place >> (p.tile.x_bits + p.tile.y_bits); };
    const u64 strip = p.x_tiles.divide(thread.block()), slab = p.y_tiles.divide(strip);
    const u64 outer = p.z_tiles.divide(slab);
    const u64 x = (thread.block() - strip * p.x_tiles.value) << p.tile.x_bits;
    const u64 y = (strip - slab * p.y_tiles.value) << p.tile.y_bits;
    const u64 z = (slab - outer * p.z_tiles.value) << p.tile.z_bits;
    const Node corner = ((outer * p.depth + z) * p.height + y) * p.across + x;
    const auto word_of = [&](u32 place) -> Node {
      return corner + (z_of(place) * (Node)p.height + y_of(place)) * (Node)p.across + x_of(place);
    };

    const u64 serial = (u64)thread.block() * threads + t;
    if (serial < p.scratch_words) p.scratch[serial] = 0;
    const bool inside = x + x_of(t) < p.across && y + y_of(t) < p.height && z + z_of(t) < p.depth;
    const Node word = word_of(t);
    const u32 own = shared.bits[t] = inside ? p.bits[word] : 0;
    const u32 runs = count_lanes(run_starts<Runs>(own)), first = t * slots;
    const Parents parents{shared.parents};
    for (u32 k = 0; k < runs; ++k) parents[first + k] = first + k;
    thread.barrier();

    if (own) {
      const bool has_left = x_of(t) > 0, has_right = x_of(t) < x_last;
      const u32 left = has_left ? shared.bits[t - 1] : 0;
      if (Runs && (own & left >> 31)) {
        unite(parents, first, first - slots + run_at<Runs>(left, ~0u));
      }
      const u64 walls = p.tile.walls(y_of(t), z_of(t));
      GA_NO_UNROLL
      for (u32 n = 0; n < (u32)p.count; ++n) {
        if (p.neighbours[n].sides & walls) continue;
        const u32 place = t + (u32)p.neighbours[n].step;
        const Three other{has_left ? shared.bits[place - 1] : 0, shared.bits[place],
                          has_right ? shared.bits[place + 1] : 0};
        Contacts<Runs>(left, own, other, (u32)p.neighbours[n].pattern)
            .join(parents, first, own, place * slots, other, slots);
      }
    }
    thread.barrier();

    u32 roots = 0;
    for (u32 k = 0; k < runs; ++k) {
      const u32 root = find_and_shorten(parents, first + k);
      roots |= (u32)(root == first + k) << k;
      p.parents[(word << p.tile.slot_bits) + k] =
          (word_of(root / slots) << p.tile.slot_bits) + root % slots;
    }
    if (inside) p.roots[word] = roots;
  }
};

// Makes the joins that cross from one tile to another, a word for each thread.
template <class Node, bool Runs, int Rank>
struct JoinTiles {
  static constexpr int threads = 128, most_neighbours = Rank == 2 ? 4 : 64;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const u32* bits;
    Node* parents;
    Stack<Rank> stack;
    TileShape tile;
    u64 count;
    Neighbour neighbours[most_neighbours];
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 word = (u64)thread.block() * threads + thread.index();
    if (word >= p.stack.words) return;
    const u32 own = p.bits[word];
    if (own == 0) return;
    u64 position[Rank], edges = 0;
    const u64 column = p.stack.locate(word, position);
    GA_UNROLL
    for (int d = 0; d < Rank; ++d) {
      edges |= (u64)((position[d] == 0) | (position[d] + 1 == p.stack.axes[d].value) << 1) << 2 * d;
    }
    const u64 walls = p.tile.walls((u32)position[0], (u32)position[1]);
    const u32 x_last = (1 << p.tile.x_bits) - 1, slots = 1 << p.tile.slot_bits;
    const bool has_left = column > 0, has_right = column + 1 < p.stack.across.value;
    const bool left_wall = has_left && (column & x_last) == 0;
    const bool right_wall = has_right && (column & x_last) == x_last;
    const u32 left = has_left ? p.bits[word - 1] : 0;
    const Node first = word << p.tile.slot_bits;
    if (Runs && left_wall && (own & left >> 31)) {
      unite(p.parents, first, (Node)(first - slots + run_at<Runs>(left, ~0u)));
    }
    GA_NO_UNROLL
    for (u32 n = 0; n < (u32)p.count; ++n) {
      const Neighbour& neighbour = p.neighbours[n];
      const bool crosses = neighbour.sides & walls;
      const u32 pattern = (u32)neighbour.pattern;
      if (neighbour.sides & edges) continue;
      if (!crosses && !(pattern & (left_wall | right_wall << 2))) continue;
      const u64 place = word + neighbour.step;
      const Three other{has_left ? p.bits[place - 1] : 0, p.bits[place],
                        has_right ? p.bits[place + 1] : 0};
      Contacts<Runs> contacts(left, own, other, pattern);
      if (!crosses) {
        contacts.straight = 0;
        contacts.back &= (u32)left_wall;
        contacts.forth &= (u32)right_wall << 31;
      }
      contacts.join(p.parents, first, own, (Node)(place << p.tile.slot_bits), other, slots);
    }
  }
};

}  // namespace ga::regions
