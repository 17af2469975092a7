#include "grid.h"

#include <algorithm>
#include <condition_variable>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>

#include "fault.h"
#include "fibers.h"
#include "last_error.h"
#include "platform/machine.h"
#include "platform/system.h"
#include "platform/traps.h"
#include "processor.h"

namespace ga::cpu {
namespace {

// With less work than this left, a sleeping core would arrive too late to help.
constexpr double worth_sharing_nanoseconds = 60e3;
constexpr size_t max_argument_bytes = 4096;
// Each takes a system thread. An H100 holds this many blocks of 256 threads.
constexpr unsigned max_cooperative_blocks = 1056;

// This system thread's dynamic shared memory, or null. Only what kernels touch of it costs memory.
void* own_shared_memory() {
  struct alignas(256) Room {
    char bytes[most_shared_bytes + ga_cpu_shared_margin];
  };
  static thread_local std::unique_ptr<Room> room;
  if (!room) room.reset(new (std::nothrow) Room);
  return room.get();
}

struct Grid {
  ga_cpu_entry entry;
  const ga_launch& launch;
  const void* arguments;
  unsigned warp_size;
  std::uint64_t blocks;
  std::atomic<BlockFailure> failure{BlockFailure::none};
  std::atomic<const char*> reason{nullptr};
  Gathering* gathering = nullptr;
  alignas(64) std::atomic<std::uint64_t> next{0};
};

// One thread's part in a grid.
class Runner {
 public:
  explicit Runner(Grid& grid) : grid_(grid), block_(&grid.failure), mode_(float_mode()) {
    std::copy_n(grid.launch.grid, 3, block_.grid);
    std::copy_n(grid.launch.block, 3, block_.size);
    block_.warp_size = grid.warp_size;
    block_.shared_bytes = grid.launch.shared_bytes;
    block_.cooperative = grid.launch.cooperative;
    block_.find_shared = own_shared_memory;
    block_.reason = &grid.reason;
    block_.gathering = grid.gathering;
    if (grid.launch.shared_bytes || grid.launch.separate) {
      block_.dynamic_shared = own_shared_memory();
      if (!block_.dynamic_shared) grid.failure = BlockFailure::no_memory;
    }
    // Another library may have turned on flush-to-zero, and on this thread alone.
    if (mode_ != ieee_mode) set_float_mode(ieee_mode);
  }

  ~Runner() {
    if (mode_ != ieee_mode) set_float_mode(mode_);
  }

  // Blocks are taken one at a time: a block may wait for the one before it, which must be running.
  bool run_next() {
    if (grid_.failure.load(std::memory_order_relaxed) != BlockFailure::none) return false;
    const std::uint64_t position = grid_.next.fetch_add(1, std::memory_order_relaxed);
    if (position >= grid_.blocks) return false;
    const std::uint64_t row = position < block_.grid[0] ? 0 : position / block_.grid[0];
    block_.index[0] = position - row * block_.grid[0];
    block_.index[1] = row ? row % block_.grid[1] : 0;
    block_.index[2] = row ? row / block_.grid[1] : 0;
    in_kernel_ = true;
    block_.run(grid_.entry, grid_.arguments);
    in_kernel_ = false;
    return true;
  }

 private:
  static void escape(void* erased, platform::Trap trap, const void* address) {
    Runner& runner = *static_cast<Runner*>(erased);
    if (!runner.in_kernel_) return;
    // That one has harmed no memory, so only its launch fails.
    if (trap == platform::Trap::arithmetic) runner.block_.stop("an integer division overflowed");
    record_fault(trap, address);
    runner.block_.stop("the kernel faulted");
  }

  Grid& grid_;
  Block block_;
  FloatMode mode_;
  volatile bool in_kernel_ = false;
  platform::TrapGuard guard_{escape, this};
};

// Threads that help one grid at a time. A launch that finds them busy goes on by itself.
class Workers {
 public:
  // Never destroyed: the threads sleep through the process's exit.
  static Workers& instance() {
    static Workers* workers = [] {
      // A forked child has none of the threads, and perhaps a locked mutex.
      platform::on_fork(nullptr, nullptr, [] { new (&instance()) Workers; });
      return new Workers;
    }();
    return *workers;
  }

  bool offer(Grid& grid, std::uint64_t wanted) {
    const unsigned seats = std::min<std::uint64_t>(wanted, usable_cores() - 1);
    {
      std::lock_guard lock(mutex_);
      if (grid_ || seats == 0) return false;
      while (started_ < seats && start_thread()) ++started_;
      grid_ = &grid;
      seats_ = seats;
    }
    for (unsigned seat = 0; seat < seats; ++seat) offered_.notify_one();
    return true;
  }

  // Returns once no worker uses the offered grid.
  void withdraw() {
    std::unique_lock lock(mutex_);
    seats_ = 0;
    lock.unlock();
    // Each is in its last block, which usually ends sooner than this thread could wake up.
    for (int spin = 0; spin < 500 && busy_.load(std::memory_order_relaxed); ++spin) relax();
    lock.lock();
    idle_.wait(lock, [&] { return busy_ == 0; });
    grid_ = nullptr;
  }

 private:
  bool start_thread() {
    auto serve = [](void* self) -> void* { static_cast<Workers*>(self)->serve(); };
    return platform::start_worker(serve, this);
  }

  [[noreturn]] void serve() {
    std::unique_lock lock(mutex_);
    for (;;) {
      offered_.wait(lock, [&] { return seats_ > 0; });
      --seats_;
      ++busy_;
      Grid& grid = *grid_;
      lock.unlock();
      for (Runner runner(grid); runner.run_next();) {
      }
      lock.lock();
      if (--busy_ == 0) idle_.notify_one();
    }
  }

  std::mutex mutex_;
  std::condition_variable offered_, idle_;
  Grid* grid_ = nullptr;
  unsigned seats_ = 0, started_ = 0;
  std::atomic<unsigned> busy_{0};
};

// Starts alone, and calls for help as soon as the measured pace says that enough work is left.
void run_blocks(Function& function, Grid& grid) {
  Runner runner(grid);
  if (grid.blocks == 1) {
    runner.run_next();
    return;
  }
  auto share = [&](std::int64_t pace, std::uint64_t left) {
    return left > 1 && double(pace) * double(left) > worth_sharing_nanoseconds &&
           Workers::instance().offer(grid, left - 1);
  };
  bool shared = share(function.block_nanoseconds.load(std::memory_order_relaxed), grid.blocks);
  const std::int64_t start = nanoseconds();
  std::int64_t done = 0;
  while (runner.run_next()) {
    ++done;
    if (!shared && (done & (done - 1)) == 0) {
      shared = share((nanoseconds() - start) / done, grid.blocks - done);
    }
  }
  if (done) {
    function.block_nanoseconds.store((nanoseconds() - start) / done, std::memory_order_relaxed);
  }
  if (shared) Workers::instance().withdraw();
}

void run_blocks_at_once(Grid& grid) {
  auto run_one = [](void* erased) -> void* {
    Grid& grid = *static_cast<Grid*>(erased);
    Runner(grid).run_next();
    grid.gathering->leave();
    return nullptr;
  };
  Gathering gathering(grid.blocks);
  grid.gathering = &gathering;
  for (std::uint64_t block = 0; block < grid.blocks; ++block) {
    if (platform::start_worker(run_one, &grid)) continue;
    grid.failure = BlockFailure::no_memory;
    gathering.leave();
  }
  gathering.wait_until_empty();
}

// A GPU's limits, so that a launch that works here works there.
int check(const Function& function, const ga_launch& launch) {
  const auto [x, y, z] = launch.grid;
  if (!x || !y || !z || x > 0x7fffffff || y > 65535 || z > 65535) {
    return fail(GA_FAILED,
                "the grid (%u, %u, %u) is not within (1, 1, 1) to (2147483647, 65535, "
                "65535)",
                x, y, z);
  }
  const auto [width, height, depth] = launch.block;
  const double threads = double(width) * height * depth;
  if (threads < 1 || threads > max_threads || depth > 64) {
    return fail(GA_FAILED,
                "the block (%u, %u, %u) must have 1 to %u threads, and at most 64 along "
                "its last axis",
                width, height, depth, max_threads);
  }
  if (const unsigned limit = function.shared_limit; launch.shared_bytes > limit) {
    return fail(GA_FAILED, "a block can have %u bytes of shared memory, not %u", limit,
                launch.shared_bytes);
  }
  if (launch.cooperative && double(x) * y * z > max_cooperative_blocks) {
    return fail(GA_FAILED, "a cooperative launch can have %u blocks, not (%u, %u, %u)",
                max_cooperative_blocks, x, y, z);
  }
  if (launch.argument_bytes > max_argument_bytes) {
    return fail(GA_FAILED, "a kernel can take %zu bytes of arguments, not %zu", max_argument_bytes,
                launch.argument_bytes);
  }
  return GA_OK;
}

}  // namespace

int run_grid(Function& function, const ga_launch& launch, unsigned warp_size) {
  if (int status = check(function, launch)) return status;
  // The caller's buffer need not be aligned as the parameters are.
  alignas(64) char arguments[max_argument_bytes];
  if (launch.argument_bytes) std::memcpy(arguments, launch.arguments, launch.argument_bytes);
  const std::uint64_t blocks = std::uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2];
  Grid grid{function.entry, launch, arguments, warp_size, blocks};
  if (launch.cooperative) {
    run_blocks_at_once(grid);
  } else {
    run_blocks(function, grid);
  }
  if (has_faulted()) return report_fault();
  switch (grid.failure.load()) {
    case BlockFailure::no_memory:
      return fail(GA_OUT_OF_MEMORY, "no memory is left for a block's stacks or shared memory");
    case BlockFailure::deadlock:
      return fail(GA_FAILED,
                  "the kernel deadlocked: some threads of a warp wait at a barrier and "
                  "others at a shuffle");
    case BlockFailure::stopped:
      return fail(GA_FAILED, "%s", grid.reason.load());
    default:
      return GA_OK;
  }
}

}  // namespace ga::cpu
