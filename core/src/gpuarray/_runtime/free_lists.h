// The free chunks of one arena: best fit, with splitting and merging. See pool.pyx.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>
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
  bool in_large_segment;
  Chunk* before = nullptr;  // its neighbours in the segment
  Chunk* after = nullptr;
  bool is_free = false;
  uint64_t freed_at = 0;        // the stream's last ticket at that time
  ChunkSet::iterator position;  // while free
  ChunkSet::node_type node;     // while in use, so that freeing it allocates nothing

  Chunk(char* address, size_t size, bool in_large_segment)
      : address(address), size(size), in_large_segment(in_large_segment) {}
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

  // The first `size` bytes of a new segment. The rest of it is free.
  Chunk* add_segment(char* address, size_t segment_size, size_t size) {
    return split(new Chunk(address, segment_size, segment_size > kLargeSegment), size);
  }

  // `size` bytes of the smallest free chunk that has them, or null.
  Chunk* take(size_t size, bool carve_large) {
    Chunk* best = nullptr;
    for (int large = 0; large <= int{carve_large}; ++large) {
      auto found = sets_[large].lower_bound(size);
      if (found != sets_[large].end() && (!best || (*found)->size < best->size)) best = *found;
    }
    if (!best) return nullptr;
    unlist(best);
    return split(best, size);
  }

  void release(Chunk* chunk, uint64_t ticket) {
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
    unlist(segment);
    delete segment;
  }

 private:
  Chunk* split(Chunk* chunk, size_t size) {
    if (chunk->size > size) {
      auto* rest = new Chunk(chunk->address + size, chunk->size - size, chunk->in_large_segment);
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
    ChunkSet& set = sets_[chunk->in_large_segment];
    chunk->position =
        chunk->node ? set.insert(std::move(chunk->node)).position : set.insert(chunk).first;
    chunk->is_free = true;
  }

  void unlist(Chunk* chunk) {
    chunk->node = sets_[chunk->in_large_segment].extract(chunk->position);
    chunk->is_free = false;
  }

  ChunkSet sets_[2];  // of ordinary and of large segments
};

}  // namespace ga
