// The free chunks of one arena: best fit, with splitting and merging. See pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace ga {

struct Chunk;

struct BySizeThenAddress {
  using is_transparent = void;
  bool operator()(const Chunk* a, const Chunk* b) const;
  bool operator()(const Chunk* a, size_t size) const;
};

using ChunkSet = std::set<Chunk*, BySizeThenAddress>;

// A piece of a segment, which is one allocation of the back end.
struct Chunk {
  char* address;
  size_t size;
  size_t segment_size;
  size_t spare = 0;         // while in use: the rest of a segment that it has to itself
  uint32_t taken_nth = 0;   // while in use: its number among the requests of its pool
  Chunk* before = nullptr;  // its neighbours in the segment
  Chunk* after = nullptr;
  bool is_free = false;
  uint64_t freed_at = 0;        // the stream's last ticket at that time
  uint64_t freed_nth = 0;       // among the chunks of all arenas
  ChunkSet::iterator position;  // while free
  ChunkSet::node_type node;     // while in use, so that freeing it allocates nothing

  Chunk(char* address, size_t size, size_t segment_size)
      : address(address), size(size), segment_size(segment_size) {}
};

// Which free chunks may serve a request.
struct Fit {
  size_t largest_shared = SIZE_MAX;  // a larger segment holds one block at a time,
  size_t most_spare = 0;             // which leaves no more of it than this unused

  bool shares(const Chunk& chunk) const { return chunk.segment_size <= largest_shared; }
  size_t largest_for(size_t size) const { return std::max(largest_shared, size + most_spare); }

  bool allows(const Chunk& chunk, size_t size) const {
    return shares(chunk) || chunk.segment_size - size <= std::min(most_spare, size);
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
    for (auto& set : sets_)
      for (Chunk* chunk : set) delete chunk;
  }

  size_t count() const { return sets_[0].size() + sets_[1].size(); }
  size_t bytes() const { return bytes_; }

  // The first `size` bytes of a new segment. The rest of it is free.
  Chunk* add_segment(char* address, size_t segment_size, size_t size, Fit fit) {
    bytes_ += segment_size;
    return split(new Chunk(address, segment_size, segment_size), size, fit);
  }

  // `size` bytes of the smallest free chunk that has them, or null.
  Chunk* take(size_t size, bool carve_large, Fit fit) {
    Chunk* best = nullptr;
    for (int large = 0; large <= int{carve_large}; ++large) {
      Chunk* found = first_allowed(sets_[large], size, fit);
      if (found && (!best || found->size < best->size)) best = found;
    }
    if (!best) return nullptr;
    unlist(best);
    return split(best, size, fit);
  }

  void release(Chunk* chunk, uint64_t ticket) {
    chunk->size += std::exchange(chunk->spare, 0);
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
    list(chunk);
  }

  // The wholly free segments of at least `size` bytes, smallest first.
  std::vector<Chunk*> free_segments(size_t size, bool with_large) const {
    std::vector<Chunk*> found;
    for (int large = 0; large <= int{with_large}; ++large)
      for (auto it = sets_[large].lower_bound(size); it != sets_[large].end(); ++it)
        if (!(*it)->before && !(*it)->after) found.push_back(*it);
    return found;
  }

  void remove_segment(Chunk* segment) {
    bytes_ -= segment->size;
    unlist(segment);
    delete segment;
  }

 private:
  static Chunk* first_allowed(const ChunkSet& set, size_t size, Fit fit) {
    for (auto it = set.lower_bound(size); it != set.end(); ++it) {
      if (fit.allows(**it, size)) return *it;
      if ((*it)->size > fit.largest_for(size)) break;
    }
    return nullptr;
  }

  ChunkSet& set_of(const Chunk* chunk) { return sets_[chunk->segment_size > kLargeSegment]; }

  Chunk* split(Chunk* chunk, size_t size, Fit fit) {
    if (!fit.shares(*chunk)) {
      chunk->spare = chunk->size - size;
      chunk->size = size;
    } else if (chunk->size > size) {
      auto* rest = new Chunk(chunk->address + size, chunk->size - size, chunk->segment_size);
      rest->before = chunk;
      rest->after = chunk->after;
      if (rest->after) rest->after->before = rest;
      chunk->after = rest;
      chunk->size = size;
      list(rest);
    }
    return chunk;
  }

  static void absorb_next(Chunk* chunk) {
    Chunk* next = chunk->after;
    chunk->size += next->size;
    chunk->after = next->after;
    if (chunk->after) chunk->after->before = chunk;
    delete next;
  }

  void list(Chunk* chunk) {
    ChunkSet& set = set_of(chunk);
    chunk->position =
        chunk->node ? set.insert(std::move(chunk->node)).position : set.insert(chunk).first;
    chunk->is_free = true;
  }

  void unlist(Chunk* chunk) {
    chunk->node = set_of(chunk).extract(chunk->position);
    chunk->is_free = false;
  }

  ChunkSet sets_[2];  // of ordinary and of large segments
  size_t bytes_ = 0;  // of all its segments, free or not
  static inline uint64_t frees_ = 0;
};

}  // namespace ga
