// Reads a finished forest (see forest.cuh): numbers its roots, and gives each pixel its root's
// number, or keeps the components that hold a seed.
#pragma once

#include "math/integers.cuh"
#include "regions/forest.cuh"
#include "skeletons/block_sum.cuh"
#include "skeletons/look_back.cuh"

namespace ga::regions {

// The roots in earlier words, and a bit for each run of this word that is one.
template <class Node>
struct alignas(2 * sizeof(Node)) RootRanks {
  Node before, roots;
};

// Also points the roots of tiles at the true roots. Every parent is the root of a tile, so after
// this any node reaches its root in two steps.
template <class Node>
struct RankRoots {
  static constexpr int threads = fold_threads;
  static constexpr bool cooperative = true;

  struct Shared {
    BlockSum<u32> sum;
    LookBack<Node> look_back;
  };

  struct Adding {
    GA_INLINE Node identity() const { return 0; }
    GA_INLINE Node merge(Node a, Node b) const { return a + b; }
  };

  struct Params {
    Node* parents;
    const u32* tile_roots;
    RootRanks<Node>* ranks;
    u64* scratch;  // zeros: a counter, and then mailboxes
    u64* count;
    u64 words, slot_bits;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 block = shared.look_back.turn(thread, (u32*)p.scratch);
    const u64 word = (u64)block * threads + thread.index();
    u32 roots = 0;
    for (u32 rest = word < p.words ? p.tile_roots[word] : 0; rest; rest &= rest - 1) {
      const u32 k = lowest_bit(rest);
      const Node node = (word << p.slot_bits) + k, root = find_root(p.parents, node);
      if (root == node) {
        roots |= 1u << k;
      } else {
        p.parents[node] = root;
      }
    }
    const u32 within = shared.sum.before(thread, count_lanes(roots));
    Node total = 0;
    for (u32 team = 0; team < threads / team_size; ++team) total += shared.sum.teams[team];
    const Node before = shared.look_back.run(Adding{}, thread, (Mailbox<Node>*)(p.scratch + 1),
                                             block, thread.blocks(), total);
    if (word < p.words) p.ranks[word] = {before + within, roots};
    if (word + 1 == p.words) *p.count = before + total;
  }
};

// A thread looks up the labels of one word's runs. Then its team writes the pixels of 32 words.
template <class Node, bool Runs, class Label>
struct PaintLabels {
  static constexpr int threads = 128, batch = 4;
  static constexpr bool cooperative = true;
  static constexpr u32 slots = Runs ? 16 : 32;

  struct alignas(16) Word {
    u64 first;
    u32 pixels, bits;
  };

  struct Shared {
    Word words[threads];
    Node labels[threads][slots + 1];
  };

  struct Params {
    const u32* bits;
    const Node* parents;
    const RootRanks<Node>* ranks;
    Label* target;
    u64 slot_bits;
    Rows rows;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared& shared) {
    const u32 t = thread.index(), lane = t % team_size, slot_bits = (u32)p.slot_bits;
    const u64 word = (u64)thread.block() * threads + t;
    const Span span = Span::of(p.rows, word);
    const u32 own = span.pixels ? p.bits[word] : 0, runs = count_lanes(run_starts<Runs>(own));
    shared.words[t] = {span.first, span.pixels, own};
    const Node* own_parents = p.parents + (word << slot_bits);
    GA_NO_UNROLL
    for (u32 first = 0; first < runs; first += batch) {
      Node roots[batch];
      RootRanks<Node> ranks[batch];
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) roots[k] = own_parents[smaller(first + k, runs - 1)];
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) roots[k] = p.parents[roots[k]];
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) ranks[k] = p.ranks[roots[k] >> slot_bits];
      GA_UNROLL
      for (u32 k = 0; k < batch; ++k) {
        const u32 upto = (2u << (roots[k] & ((1u << slot_bits) - 1))) - 1;
        shared.labels[t][first + k] = ranks[k].before + count_lanes((u32)ranks[k].roots & upto);
      }
    }
    thread.warp_barrier();
    const u32 upto = (2u << lane) - 1;
    GA_UNROLL
    for (u32 k = 0; k < team_size; ++k) {
      const Word w = shared.words[t - lane + k];
      Node label = 0;
      if (w.bits >> lane & 1) label = shared.labels[t - lane + k][run_at<Runs>(w.bits, upto)];
      if (lane < w.pixels) p.target[w.first + lane] = (Label)label;
    }
  }
};

// A first launch, with no target, marks the roots of the components that hold a seed. A second
// writes the seeds with those components filled in. With `flip`, clear bits spread instead.
template <class Node, bool Runs>
struct Flood {
  static constexpr int threads = 256;
  static constexpr bool cooperative = false;
  using Shared = NoSharedMemory;

  struct Params {
    const u32* bits;
    const Node* parents;
    const u32* seeds;
    u8* marks;
    u32* target;
    u64 flip, words, slot_bits;
  };

  static GA_INLINE void run(const Params& p, const Thread& thread, Shared&) {
    const u64 word = (u64)thread.block() * threads + thread.index();
    if (word >= p.words) return;
    u32 seeds = p.seeds[word] ^ (u32)p.flip;
    const Node* parent = p.parents + (word << p.slot_bits);
    for (u32 rest = p.bits[word]; rest; ++parent) {
      const u32 lowest = rest & -rest, run = Runs ? rest & ~(rest + lowest) : lowest;
      rest ^= run;
      if (!p.target && !(run & seeds)) continue;
      u8& mark = p.marks[p.parents[*parent]];
      if (mark) {
        seeds |= run;
      } else if (!p.target) {
        mark = 1;
      }
    }
    if (p.target) p.target[word] = seeds ^ (u32)p.flip;
  }
};

}  // namespace ga::regions
