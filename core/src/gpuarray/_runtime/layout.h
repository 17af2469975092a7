// Finds segments in which a loop can run, by replaying its requests. See "The reserve" in pool.pyx.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <set>
#include <utility>
#include <vector>

#include "free_lists.h"
#include "history.h"

namespace ga {

struct Layout {
  std::vector<size_t> segments;  // largest first; none if there is no layout
  bool is_split = false;         // whether a segment holds several blocks
};

class Replay {
 public:
  // Takes the longest recent stretch in which all blocks are short-lived, as those of a loop are.
  explicit Replay(const History& history) {
    size_t count = 0, longest = 0;
    for (size_t i = 0; i < std::min(history.size(), kMostRequests); ++i) {
      const uint64_t lifetime = history.ago(i).lifetime;
      longest = std::max<size_t>(longest, lifetime ? lifetime : i + 1);
      if (i + 1 >= std::max(kFewestRequests, longest * kLifetimes)) count = i + 1;
    }
    freed_before_.resize(count);
    for (size_t i = 0; i < count; ++i) {
      const Request& request = history.ago(count - 1 - i);
      sizes_.push_back(request.size);
      has_one_arena_ &= request.arena == history.ago(0).arena;
      if (request.lifetime && i + request.lifetime < count)
        freed_before_[i + request.lifetime].push_back(i);
      if (!request.lifetime) in_use_ += request.size;
    }
  }

  // The bytes of its blocks that are still in use.
  size_t in_use() const { return in_use_; }

  // A layout of `room` bytes that serves these requests, and larger ones as far as they vary.
  Layout find_layout(size_t room) const {
    if (sizes_.empty() || !has_one_arena_ || room == 0) return {};
    const Use use = measure();
    const double tight = room / (1 + use.spread);
    const Layout grown{grow_slots(), false};
    if (sum(grown.segments) <= tight) return scaled(grown, room);

    // A segment that is never empty fragments in ways that no replay foresees. One that is needs a
    // wider margin than slots do, since the rarest sizes leave the worst gaps.
    const double tighter = room / (1 + 3 * use.spread);
    const Layout whole{{room}, true};
    if (use.empties && fits(scaled(whole, tighter)) && fits(scaled(whole, (tighter + room) / 2)) &&
        fits(scaled(whole, room)))
      return scaled(whole, room);

    // Slots grow too much where a small block takes a large one for want of a further small one.
    const std::vector<size_t> fewest = fewest_slots();
    for (size_t i = fewest.size(); i-- > 0 && fewest.size() <= kMostSlots;) {
      Layout layout{fewest, false};
      layout.segments.insert(layout.segments.begin() + i, fewest[i]);
      if (sum(layout.segments) > tight) break;
      if (fits(scaled(layout, tight)) && fits(scaled(layout, room))) return scaled(layout, room);
    }
    return {};
  }

 private:
  static constexpr size_t kFewestRequests = 96, kMostRequests = 4096;
  static constexpr size_t kLifetimes = 8;  // of its longest-lived block, that a stretch must last
  static constexpr size_t kParts = 4;
  static constexpr size_t kMostSlots = 32;

  struct Use {
    double spread;  // by what fraction the peaks of the stretch's parts differ
    bool empties;   // whether each part has a moment with no block in use
  };

  Use measure() const {
    size_t used = 0, peaks[kParts] = {};
    bool empties[kParts] = {};
    for (size_t i = 0; i < sizes_.size(); ++i) {
      const size_t part = i * kParts / sizes_.size();
      for (size_t freed : freed_before_[i]) used -= sizes_[freed];
      empties[part] |= i > 0 && used == 0;
      peaks[part] = std::max(peaks[part], used += sizes_[i]);
    }
    const auto [lowest, highest] = std::minmax_element(peaks, peaks + kParts);
    return {double(*highest) / *lowest - 1, !std::count(empties, empties + kParts, false)};
  }

  // Segments for one block each, largest first. Where none fits, the largest free one grows.
  std::vector<size_t> grow_slots() const {
    std::multiset<size_t> free;
    std::vector<size_t> slot_of(sizes_.size());
    for (int pass = 0; pass < 2; ++pass) {  // blocks choose otherwise once the slots have grown
      for (size_t i = 0; i < sizes_.size(); ++i) {
        for (size_t freed : freed_before_[i]) free.insert(std::exchange(slot_of[freed], 0));
        auto found = free.lower_bound(sizes_[i]);
        if (found == free.end() && !free.empty()) --found;
        slot_of[i] = std::max(sizes_[i], found == free.end() ? 0 : free.extract(found).value());
      }
      for (size_t& slot : slot_of)
        if (slot) free.insert(std::exchange(slot, 0));
    }
    return {free.rbegin(), free.rend()};
  }

  // The slots that would do if blocks could move: the nth is as large as the nth block ever is.
  std::vector<size_t> fewest_slots() const {
    std::multiset<size_t> used;
    std::vector<size_t> slots;
    for (size_t i = 0; i < sizes_.size() && slots.size() <= kMostSlots; ++i) {
      for (size_t freed : freed_before_[i]) used.erase(used.find(sizes_[freed]));
      used.insert(sizes_[i]);
      slots.resize(std::max(slots.size(), used.size()));
      auto slot = slots.begin();
      for (auto it = used.rbegin(); it != used.rend(); ++it, ++slot) *slot = std::max(*slot, *it);
    }
    return slots;
  }

  // Whether the requests fit a layout, as the pool would place them.
  bool fits(const Layout& layout) const {
    const Fit fit{0, 0, 1, layout.is_split};
    FreeLists lists;
    uintptr_t address = 0;
    for (size_t size : layout.segments)
      lists.add_free_segment(reinterpret_cast<char*>(address += size), size, fit.plan, 0);
    std::vector<Chunk*> blocks(sizes_.size());
    size_t i = 0;
    for (; i < sizes_.size(); ++i) {
      for (size_t freed : freed_before_[i]) lists.release(std::exchange(blocks[freed], {}), 0);
      if (!(blocks[i] = lists.take(sizes_[i], true, fit))) break;
      blocks[i]->taken_nth = i + 1;
    }
    for (Chunk* block : blocks)
      if (block) lists.release(block, 0);
    return i == sizes_.size();
  }

  static double sum(const std::vector<size_t>& sizes) {
    return std::accumulate(sizes.begin(), sizes.end(), 0.0);
  }

  static Layout scaled(Layout layout, double total) {
    const double factor = total / sum(layout.segments);
    for (size_t& size : layout.segments) size = size_t(size * factor) / kUnit * kUnit;
    return layout;
  }

  std::vector<size_t> sizes_;
  std::vector<std::vector<size_t>> freed_before_;  // for each request, indices of earlier ones
  size_t in_use_ = 0;
  bool has_one_arena_ = true;
};

}  // namespace ga
