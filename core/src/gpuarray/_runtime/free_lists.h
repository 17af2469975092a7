// The free chunks of one arena: best fit, with splitting and merging. See pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <set>
#include <utility>
#include <vector>

namespace ga {

constexpr size_t kUnit = 512;  // every size is a multiple
// A smaller request stays out of large segments: one kept scalar would pin a whole array's.
constexpr size_t kLargeBlock = size_t{1} << 20;

struct Chunk;

struct BySizeThenAddress {
  using is_transparent = void;
  bool operator()(const Chunk* a, const Chunk* b) const;
  bool operator()(const Chunk* a, size_t size) const;
};

// No two chunks are equal, but a multiset spares itself the search for that.
using ChunkSet = std::multiset<Chunk*, BySizeThenAddress>;

// A piece of a segment, which is one allocation of the back end.
struct Chunk {
  char* address = nullptr;
  size_t size = 0;
  size_t segment_size = 0;
  uint64_t plan = 0;        // the number of the plan that the segment was made for, or 0
  size_t spare = 0;         // while in use: the rest of a segment that it has to itself
  uint64_t taken_nth = 0;   // while in use: its number in the pool's history, if it is there
  Chunk* before = nullptr;  // its neighbours in the segment
  Chunk* after = nullptr;
  bool is_free = false;
  uint64_t freed_at = 0;          // the stream's last ticket at that time
  uint64_t freed_nth = 0;         // among the chunks of all arenas
  ChunkSet::iterator position{};  // while in a set
  ChunkSet::node_type node{};     // while in none, so that freeing it allocates nothing
};

// Which free chunks may serve a request.
struct Fit {
  size_t largest_shared = SIZE_MAX;  // a larger segment holds one block at a time,
  size_t most_spare = 0;             // which leaves no more of it than this unused
  uint64_t plan = 0;                 // large blocks go to its segments, and no others do
  bool splits_plan = false;
  bool is_cautious = false;  // see `is_near_miss`

  bool is_planned(const Chunk& chunk) const { return plan && chunk.plan == plan; }

  bool shares(const Chunk& chunk) const {
    return is_planned(chunk) ? splits_plan : chunk.segment_size <= largest_shared;
  }

  bool allows(const Chunk& chunk, size_t size) const {
    if (plan && (size >= kLargeBlock || chunk.plan == plan))
      return size >= kLargeBlock && chunk.plan == plan;
    return chunk.segment_size <= largest_shared ||
           chunk.segment_size - size <= std::min(most_spare, size);
  }

  size_t largest_for(size_t size) const {
    if (plan && size >= kLargeBlock) return SIZE_MAX;
    return std::max(largest_shared, size + std::min(most_spare, size));
  }
};

inline bool BySizeThenAddress::operator()(const Chunk* a, const Chunk* b) const {
  return a->size != b->size ? a->size < b->size : a->address < b->address;
}

inline bool BySizeThenAddress::operator()(const Chunk* a, size_t size) const {
  return a->size < size;
}

class FreeLists {
 public:
  static constexpr size_t kLargeSegment = size_t{32} << 20;

  ~FreeLists() {
    delete newest_;
    for (auto& set : sets_)
      for (Chunk* chunk : set) delete chunk;
  }

  size_t count() const { return sets_[0].size() + sets_[1].size() + (newest_ != nullptr); }
  size_t bytes() const { return bytes_; }

  size_t recorded = 0;  // the bytes in use that the pool's history has recorded

  // The first `size` bytes of a new segment. The rest of it is free, or spare.
  Chunk* add_segment(char* address, size_t segment_size, size_t size, const Fit& fit) {
    Chunk* segment = new Chunk{address, segment_size, segment_size};
    bytes_ += segment_size;
    return split(segment, size, fit);
  }

  void add_free_segment(char* address, size_t size, uint64_t plan, uint64_t ticket) {
    release(new Chunk{address, size, size, plan}, ticket);
    bytes_ += size;
  }

  // `size` bytes of the smallest free chunk that has them, or null.
  Chunk* take(size_t size, bool carve_large, const Fit& fit) {
    if (newest_ && newest_->size == size && (carve_large || !is_large(newest_)) &&
        fit.allows(*newest_, size) && !has(sets_[0], size) &&
        !(carve_large && has(sets_[1], size))) {
      newest_->is_free = false;
      return std::exchange(newest_, nullptr);
    }
    return take_best(size, carve_large, fit);
  }

  void release(Chunk* chunk, uint64_t ticket) {
    rejoin_spare(chunk);
    if (chunk->after && chunk->after->is_free) {
      unlist(chunk->after);
      absorb_next(chunk);
    }
    if (chunk->before && chunk->before->is_free) {
      chunk = chunk->before;
      unlist(chunk);
      absorb_next(chunk);
    }
    chunk->freed_at = ticket;
    chunk->freed_nth = ++frees_;
    chunk->is_free = true;
    list_newest();
    newest_ = chunk;
  }

  // For a block that is no longer in use. Gives the bytes that were spare.
  size_t rejoin_spare(Chunk* chunk) {
    if (!chunk->spare) return 0;
    chunk->node = with_spare_.extract(chunk->position);
    chunk->size += chunk->spare;
    return std::exchange(chunk->spare, 0);
  }

  // Makes free chunks of what the blocks in use leave spare, and gives their bytes.
  size_t free_spares(uint64_t ticket) {
    size_t freed = 0;
    while (!with_spare_.empty()) {
      Chunk* chunk = *with_spare_.begin();
      const size_t size = chunk->size;
      freed += rejoin_spare(chunk);
      release(cut(chunk, size), ticket);
    }
    return freed;
  }

  // The wholly free segments of at least `size` bytes, smallest first.
  std::vector<Chunk*> free_segments(size_t size, bool with_large) {
    list_newest();
    std::vector<Chunk*> found;
    for (int large = 0; large <= int{with_large}; ++large)
      for (auto it = sets_[large].lower_bound(size); it != sets_[large].end(); ++it)
        if (is_whole(*it)) found.push_back(*it);
    return found;
  }

  void remove_segment(Chunk* segment) {
    bytes_ -= segment->size;
    unlist(segment);
    delete segment;
  }

 private:
  static bool is_large(const Chunk* chunk) { return chunk->segment_size > kLargeSegment; }
  static bool is_whole(const Chunk* chunk) { return !chunk->before && !chunk->after; }

  static bool has(const ChunkSet& set, size_t size) {
    const auto found = set.lower_bound(size);
    return found != set.end() && (*found)->size == size;
  }

  Chunk* take_best(size_t size, bool carve_large, const Fit& fit) {
    list_newest();
    Chunk* best = first_allowed(sets_[0], size, fit);
    if (carve_large) {
      Chunk* found = first_allowed(sets_[1], size, fit);
      if (found && (!best || found->size < best->size)) {
        if (fit.is_cautious && is_near_miss(found, size)) return nullptr;
        best = found;
      }
    }
    if (!best) return nullptr;
    unlist(best);
    return split(best, size, fit);
  }

  // Whether a request would break into a far larger segment as a free one is a little short.
  // That is how a loop begins whose sizes vary, and a later step will need the larger segment.
  bool is_near_miss(const Chunk* best, size_t size) const {
    if (!is_whole(best) || best->size < size + size / 4) return false;
    return std::any_of(sets_, sets_ + 2, [&](const ChunkSet& set) {
      return std::any_of(set.lower_bound(size / 2), set.lower_bound(size), is_whole);
    });
  }

  static Chunk* first_allowed(const ChunkSet& set, size_t size, const Fit& fit) {
    for (auto it = set.lower_bound(size); it != set.end(); ++it) {
      if (fit.allows(**it, size)) return *it;
      if ((*it)->size > fit.largest_for(size)) break;
    }
    return nullptr;
  }

  ChunkSet& set_of(const Chunk* chunk) { return sets_[is_large(chunk)]; }

  Chunk* split(Chunk* chunk, size_t size, const Fit& fit) {
    if (chunk->size == size) return chunk;
    if (!fit.shares(*chunk)) {
      chunk->spare = chunk->size - size;
      chunk->size = size;
      insert(with_spare_, chunk);
      return chunk;
    }
    // In a plan a block goes beside the older neighbour, so that the younger frees a wider gap.
    const bool at_end = fit.is_planned(*chunk) && chunk->before &&
                        (!chunk->after || chunk->after->taken_nth < chunk->before->taken_nth);
    Chunk* second = cut(chunk, at_end ? chunk->size - size : size);
    if (at_end) std::swap(chunk, second);
    list(second);
    return chunk;
  }

  // Leaves a chunk its `first` bytes, and gives the rest, which is in no set.
  Chunk* cut(Chunk* chunk, size_t first) {
    Chunk* second = absorbed_ ? absorbed_.release() : new Chunk;
    second->address = chunk->address + first;
    second->size = chunk->size - first;
    second->segment_size = chunk->segment_size;
    second->plan = chunk->plan;
    second->before = chunk;
    second->after = chunk->after;
    if (second->after) second->after->before = second;
    chunk->after = second;
    chunk->size = first;
    return second;
  }

  void absorb_next(Chunk* chunk) {
    Chunk* next = chunk->after;
    chunk->size += next->size;
    chunk->after = next->after;
    if (chunk->after) chunk->after->before = chunk;
    absorbed_.reset(next);
  }

  static void insert(ChunkSet& set, Chunk* chunk) {
    chunk->position = chunk->node ? set.insert(std::move(chunk->node)) : set.insert(chunk);
  }

  void list(Chunk* chunk) {
    insert(set_of(chunk), chunk);
    chunk->is_free = true;
  }

  void list_newest() {
    if (!newest_) return;
    list(newest_);
    newest_ = nullptr;
  }

  void unlist(Chunk* chunk) {
    if (chunk == newest_)
      newest_ = nullptr;
    else
      chunk->node = set_of(chunk).extract(chunk->position);
    chunk->is_free = false;
  }

  ChunkSet sets_[2];                 // of ordinary and of large segments
  ChunkSet with_spare_;              // blocks in use
  Chunk* newest_ = nullptr;          // free, but in no set yet: the next request often fits it
  std::unique_ptr<Chunk> absorbed_;  // the next split reuses it, and its node
  size_t bytes_ = 0;                 // of all its segments, free or not
  static inline uint64_t frees_ = 0;
};

}  // namespace ga
