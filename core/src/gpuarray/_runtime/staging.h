// Large copies between pageable host memory and a device. The driver passes such a copy through
// pinned memory on one core. Here several cores fill or empty a ring of pinned memory, while the
// device moves the pieces that are ready.
#pragma once

#include <deque>
#include <map>
#include <vector>

#include "backend.h"
#include "crew.h"

namespace ga::staging {

// Not a failure: nothing was copied, and the driver should do it.
inline constexpr int declined = -1;
// Nor is this: nothing was copied, because the ring would have had to wait for earlier work.
inline constexpr int obstructed = -2;

inline constexpr size_t smallest_staged = 512 << 10;
inline constexpr size_t ring_bytes = 32 << 20;
// Pinning a ring costs about as much as it saves on this many bytes, so it waits for them.
inline constexpr size_t worthwhile = 64 << 20;

struct Route {
  const ga_backend* api;
  int device;
  ga_stream stream;
  const void* queue;  // tells streams apart, which their handles do not
};

// One device's pinned memory. A position counts bytes, and goes round it.
class Ring {
 public:
  // Whether a transfer of this size should use the ring.
  bool prepare(const Route& route, size_t bytes) {
    route_ = route;
    if (!memory_ && !pin(bytes)) return false;
    // Another stream's uploads could be queued behind anything, so they get a moment, and only one.
    const auto until = Clock::now() + std::chrono::milliseconds(1);
    for (;;) {
      if (collect(uploads_)) return false;
      if (uploads_.open.empty()) uploads_.passed = start_;
      if (bytes <= vacant() || !is_shared()) return true;
      if (stalled_at_ == uploads_.passed || Clock::now() > until) break;
      std::this_thread::yield();
    }
    stalled_at_ = uploads_.passed;
    return false;
  }

  // Whether an upload of this size would wait for room. If so, `obstacle` is the event after which
  // that waits only for copies, or 0 if it would wait for itself and so for its whole stream.
  bool is_obstructed(size_t bytes, ga_event* obstacle) const {
    *obstacle = 0;
    if (route_.api->flags & GA_EVENTS_NEED_STREAM) return true;
    if (bytes <= vacant()) return false;
    auto makes_room = [&](const Move& move) { return bytes <= move.end + ring_bytes - start_; };
    auto move = std::find_if(uploads_.open.begin(), uploads_.open.end(), makes_room);
    if (move == uploads_.open.end()) return true;
    while (!move->is_first && move != uploads_.open.begin()) --move;
    *obstacle = move->event;
    return move->is_first;
  }

  // Returns once `from` has been read. With `needs_idle` it gives the device nothing until the
  // stream is idle, and is `obstructed` if that takes longer than a ringful of copies would.
  int upload(Crew& crew, char* to, const char* from, size_t bytes, bool needs_idle) {
    Pieces pieces(crew, bytes);
    auto fill = [&] {
      // A device reads memory faster than a core's own cache, which a long transfer flushes anyway.
      pieces.offer_up_to(vacant(), start_, [&](size_t at, size_t count) {
        return crew.offer(place(at), from + at, count, bytes <= ring_bytes);
      });
    };
    for (const auto until = Clock::now() + std::chrono::milliseconds(5); needs_idle;) {
      int status = route_.api->stream_query(route_.device, route_.stream);
      if (status == GA_OK) break;
      if (status != GA_NOT_READY || (status = collect(uploads_))) return status;
      if (Clock::now() > until) return obstructed;
      fill();
      pieces.lend_a_hand();
    }
    // In one move, all that would hold its room to the end, and the cores would stand idle.
    const size_t head_start = pieces.offered();
    for (size_t queued = 0; queued < bytes;) {
      fill();
      size_t room = room_after(start_ + queued);
      if (queued < head_start) room = std::min(room, largest_move);
      const size_t ready = std::min(pieces.finished() - queued, room);
      int status = collect(uploads_);
      if (status) return status;
      // While the device has enough to do, the next move may grow.
      const bool last = queued + ready == pieces.offered();
      if (ready && (last || uploads_.open.size() < 2 || ready >= std::min(room, largest_move))) {
        status = route_.api->copy_to_device(route_.device, to + queued, place(queued), ready,
                                            route_.stream);
        if (!status) status = mark(uploads_, queued, ready);
        queued += ready;
      } else if (!last) {
        pieces.lend_a_hand();
      } else if (pieces.offered() >= vacant()) {
        status = await_oldest(uploads_);
      }
      if (status) return status;
    }
    start_ = end_after(bytes);
    return route_.api->flags & GA_EVENTS_NEED_STREAM ? await_all(uploads_) : GA_OK;
  }

  // Returns once `to` has been written.
  int download(Crew& crew, char* to, const char* from, size_t bytes) {
    Pieces pieces(crew, bytes);
    downloads_.passed = start_;
    for (size_t queued = 0; pieces.finished() < bytes;) {
      int status = collect(downloads_);
      if (!status) status = collect(uploads_);
      if (status) return status;
      pieces.offer_up_to(downloads_.passed - start_, start_, [&](size_t at, size_t count) {
        return crew.offer(to + at, place(at), count, false);
      });
      // Moves start small, so that the cores have work early.
      const size_t count = std::min({bytes - queued, room_after(start_ + queued),
                                     std::clamp(queued / 2 / pieces.size() * pieces.size(),
                                                pieces.size(), largest_move)});
      const bool alone = uploads_.open.empty();
      if (count && queued + count <= (alone ? pieces.finished() + ring_bytes : vacant())) {
        status = route_.api->copy_to_host(route_.device, place(queued), from + queued, count,
                                          route_.stream);
        if (!status) status = mark(downloads_, queued, count);
        queued += count;
      } else if (pieces.finished() < pieces.offered()) {
        pieces.lend_a_hand();
      } else if (!downloads_.open.empty()) {
        status = await_oldest(downloads_);
      } else if (count && !alone) {
        status = await_oldest(uploads_);  // this stream's, or `prepare` would have declined
      }
      if (status) return status;
    }
    // Starting afresh each time would be slower, since the cores' caches still hold that memory.
    if (uploads_.open.empty()) start_ = end_after(bytes);
    return GA_OK;
  }

  // Follows a failure. Unless the device can still be waited for, nobody knows what it may yet do
  // with the memory, so that is given up.
  void recover() {
    if (route_.api->stream_synchronize(route_.device, route_.stream)) {
      *this = Ring();
      return;
    }
    while (!downloads_.open.empty()) pass_oldest(downloads_);
    if (!uploads_.open.empty()) start_ = uploads_.open.back().end;
  }

 private:
  static constexpr size_t alignment = 64 << 10;
  static constexpr size_t largest_piece = 1 << 20, largest_move = 4 << 20;

  // The host's side of one transfer. It outlives the copies that it has offered.
  class Pieces {
   public:
    Pieces(Crew& crew, size_t bytes)
        : crew_(crew),
          bytes_(bytes),
          size_(std::clamp(bytes / 32 / alignment * alignment, alignment, largest_piece)) {}
    ~Pieces() {
      while (finished() < offered_) lend_a_hand();
    }

    template <class Offer>
    void offer_up_to(size_t end, size_t start, Offer offer) {
      const size_t before = offered_;
      while (offered_ < std::min(end, bytes_) && open_.size() < Crew::capacity) {
        const size_t count =
            std::min({size_, std::min(end, bytes_) - offered_, room_after(start + offered_)});
        open_.push_back({offer(offered_, count), offered_ + count});
        offered_ += count;
      }
      if (offered_ > before) crew_.call();
    }

    size_t finished() {
      for (; !open_.empty() && crew_.finished(open_.front().number); open_.pop_front()) {
        finished_ = open_.front().end;
      }
      return finished_;
    }

    // With enough helpers the caller does more good by keeping the device busy.
    void lend_a_hand() {
      if (crew_.awake() >= 4 || !crew_.work()) std::this_thread::yield();
    }

    size_t offered() const { return offered_; }
    size_t size() const { return size_; }

   private:
    struct Open {
      uint64_t number;
      size_t end;
    };
    Crew& crew_;
    const size_t bytes_, size_;
    size_t offered_ = 0, finished_ = 0;
    std::deque<Open> open_;
  };

  // A copy that the device has been given.
  struct Move {
    ga_event event;
    size_t end;
    const void* queue;
    bool is_first;  // of its transfer
  };

  struct Moves {
    std::deque<Move> open;
    size_t passed = 0;  // they have finished with all positions before it
  };

  static size_t room_after(size_t position) { return ring_bytes - position % ring_bytes; }
  char* place(size_t offset) const { return memory_ + (start_ + offset) % ring_bytes; }

  // A move owns the padding after it, or the next transfer could start more than a ring ahead.
  size_t end_after(size_t bytes) const {
    return start_ + (bytes + alignment - 1) / alignment * alignment;
  }

  // How many bytes from `start_` on no earlier upload still needs.
  size_t vacant() const { return uploads_.passed + ring_bytes - start_; }

  bool pin(size_t bytes) {
    if ((missed_ += bytes) < worthwhile) return false;
    missed_ = 0;
    void* address;
    if (route_.api->pinned_allocate(route_.device, ring_bytes, &address)) return false;
    memory_ = static_cast<char*>(address);
    return true;
  }

  bool is_shared() const {
    auto foreign = [&](const Move& move) { return move.queue != route_.queue; };
    return std::any_of(uploads_.open.begin(), uploads_.open.end(), foreign);
  }

  int mark(Moves& moves, size_t offset, size_t bytes) {
    ga_event event;
    if (!spare_.empty()) {
      event = spare_.back();
      spare_.pop_back();
    } else if (int status = route_.api->event_create(route_.device, GA_EVENT_NO_TIMING, &event)) {
      return status;
    }
    moves.open.push_back({event, end_after(offset + bytes), route_.queue, offset == 0});
    return route_.api->event_record(route_.device, event, route_.stream);
  }

  void pass_oldest(Moves& moves) {
    moves.passed = moves.open.front().end;
    spare_.push_back(moves.open.front().event);
    moves.open.pop_front();
  }

  // Takes note of the moves that are over.
  int collect(Moves& moves) {
    while (!moves.open.empty()) {
      const int status = route_.api->event_query(route_.device, moves.open.front().event);
      if (status) return status == GA_NOT_READY ? GA_OK : status;
      pass_oldest(moves);
    }
    return GA_OK;
  }

  int await_oldest(Moves& moves) {
    const int status = route_.api->event_synchronize(route_.device, moves.open.front().event);
    if (!status) pass_oldest(moves);
    return status;
  }

  int await_all(Moves& moves) {
    while (!moves.open.empty()) {
      if (const int status = await_oldest(moves)) return status;
    }
    return GA_OK;
  }

  Route route_{};
  char* memory_ = nullptr;
  size_t missed_ = 0;
  size_t start_ = 0;  // of the transfer under way, or of the next
  size_t stalled_at_ = SIZE_MAX;
  // Uploads stay open after their call, on any stream. A download must not queue behind them.
  Moves uploads_, downloads_;
  std::vector<ga_event> spare_;
};

// Copies to the device if `upward`, and otherwise from it. Returns a status or `declined`.
// An upload that is given a place for its `obstacle` may also be `obstructed`.
inline int staged_copy(Route route, bool upward, void* to, const void* from, size_t bytes,
                       ga_event* obstacle) noexcept {
  struct Shared {
    std::mutex mutex;
    Crew crew;
    std::map<int, Ring> rings;
  };
  static Shared& shared = *new Shared;  // the helpers outlive static objects
  if (cpu::usable_cores() < 2) return declined;
  std::unique_lock lock(shared.mutex, std::try_to_lock);
  if (!lock) return declined;
  Ring& ring = shared.rings[route.device];
  if (!ring.prepare(route, bytes)) return declined;
  const bool would_wait = obstacle && ring.is_obstructed(bytes, obstacle);
  if (would_wait && *obstacle) return obstructed;
  char* const target = static_cast<char*>(to);
  const char* const source = static_cast<const char*>(from);
  const int status = upward ? ring.upload(shared.crew, target, source, bytes, would_wait)
                            : ring.download(shared.crew, target, source, bytes);
  if (status && status != obstructed) ring.recover();
  return status;
}

}  // namespace ga::staging
