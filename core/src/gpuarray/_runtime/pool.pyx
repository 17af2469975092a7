"""The cache of device memory.

A pool has one arena for each stream. A chunk that only its arena's stream has used is reused at
once, because later work on that stream runs after earlier work. One that other streams have used
waits until they reach a ticket (see "Tickets" in stream.pyx). Whole segments move to another arena
only when their stream is known to have finished with them.

The GIL is the lock. Any Python allocation can run the garbage collector, and so free a chunk or
switch threads; so can any wait. The lists and the ledger therefore change together, in stretches
that do neither, and no pointer to a free chunk is kept across one.

Note "The reserve"
------------------
Under sizes that never repeat, a cache that only grows ends up at several times the peak in use. A
request that would take the pool beyond `Reserve::most` is a shortage. What the pool does then
depends on its requests alone, which it records from the first shortage on (history.h).

Splitting a segment saves an allocation, but a block that outlives its neighbours pins all of it.
The pool splits until its first shortage (but see `is_near_miss`). From then on it is wary: a large
segment holds one block, and the bytes that such blocks leave spare have a budget. So at a shortage
it can release enough, once the blocks from before have gone. That waits for the device.
Spare bytes are split off after all when a request would otherwise fail.

A loop whose sizes vary would meet shortages for ever. So now and then the pool replays its recent
requests, in search of a layout that fills the bound and serves them all with a margin (layout.h):
slots, which are segments for one block each, or one segment for all if the loop empties it. Other
layouts pass a replay and then fail in the long run. The layout that is found becomes the plan.
Large blocks then go only to the plan's segments, which are made as the old ones fall free and leave
room. The first large request that the finished plan cannot serve ends it.

A loop with the same sizes in each turn may need more than the bound, as when its streams run side
by side. It needs a fixed amount, so the pool splits freely and grows until the loop is at rest.
Sizes that are only nearly the same do not count: each new largest would add a segment.

A pool with a limit has been told what it may hold, and does none of this.
"""

import gc

cimport cython
from libc.stdint cimport SIZE_MAX, UINT64_MAX, uint64_t, uintptr_t
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from gpuarray._runtime.stream cimport relieve_backlogs

from gpuarray._runtime import lingering
from gpuarray._runtime.allocation import DeviceAllocation, frees_are_held
from gpuarray._runtime.backend import memory_info, properties
from gpuarray._runtime.errors import OutOfMemoryError
from gpuarray._runtime.stream import await_streams

cdef extern from "free_lists.h" namespace "ga":
    cdef cppclass Chunk:
        char* address
        size_t size
        uint64_t freed_at, freed_nth

    cdef cppclass Fit:
        uint64_t plan
        bint allows(const Chunk& chunk, size_t size)
        bint is_planned(const Chunk& chunk)

    const size_t UNIT "ga::kUnit"
    const size_t LARGE_BLOCK "ga::kLargeBlock"
    const size_t LARGE_SEGMENT "ga::FreeLists::kLargeSegment"

    cdef cppclass FreeLists:
        size_t count()
        size_t bytes()
        Chunk* add_segment(char* address, size_t nbytes, size_t size, const Fit& fit) except +
        void add_free_segment(char* address, size_t size, uint64_t plan, uint64_t ticket) except +
        Chunk* take(size_t size, bint carve_large, const Fit& fit) except +
        void release(Chunk* chunk, uint64_t ticket) except +
        vector[Chunk*] free_segments(size_t size, bint with_large) except +
        void remove_segment(Chunk* segment)

cdef extern from "reserve.h" namespace "ga":
    cdef cppclass Reserve:
        size_t peak()
        const Fit& fit()
        size_t most(size_t used)
        void note_taken(FreeLists& lists, Chunk& chunk, size_t used)
        void note_freed(FreeLists& lists, Chunk& chunk)
        void free_spares(FreeLists& lists, uint64_t ticket) except +
        bint note_shortage(const FreeLists& lists) except +
        bint try_planning(size_t pinned) except +
        bint is_planned(const FreeLists& lists)
        size_t next_segment(size_t room)
        void note_unserved()
        void drop_plan()
        void start_again(size_t used)

ROUNDING = UNIT
# device -> a function that releases memory which is cached outside these pools
other_caches = {}
cdef bint exact = False
cdef size_t LARGEST_REQUEST = <size_t>1 << 62
cdef Fit ANY_FIT


@cython.final
cdef class Ledger:
    """One pool's bytes on one device. `promised` are being fetched, and count for the limit."""

    def __cinit__(self, int device):
        self.device = device
        self.reserve = new Reserve()

    def __dealloc__(self):
        cdef Reserve* reserve = reserve_of(self)
        del reserve

    @property
    def peak(self):
        """The most that `used` has been since the whole cache was last released."""
        return reserve_of(self).peak()

    cdef size_t capacity(self) except? 0:
        if self.ceiling == 0:
            self.ceiling = max(memory_info(self.device)[0], 1) + self.total
        return self.limit if 0 < self.limit < self.ceiling else self.ceiling

    cdef bint is_tight(self, size_t request) except -1:
        """Whether deferred work might not fit if it ran after this request, or out of order."""
        return self.used + request + 2 * self.most_owed > self.capacity()


cdef inline Reserve* reserve_of(Ledger ledger) noexcept:
    return <Reserve*>ledger.reserve


cdef inline const Fit* fit_of(Arena arena) noexcept:
    if arena.ledger.limit or arena.reserved:
        return &ANY_FIT
    return &reserve_of(arena.ledger).fit()


cdef inline bint is_trifle(Ledger ledger, size_t size) noexcept:
    """Whether a request cannot get in the way of deferred work. A reduction's result is one, so
    that it does not force the large operand that it is about to take in."""
    ledger.taken += size
    return size < LARGE_BLOCK and ledger.most_owed > max(64 * ledger.taken, LARGE_SEGMENT)


cdef inline FreeLists* lists_of(Arena arena) noexcept:
    return <FreeLists*>arena.lists


cdef inline bint hand_out(Arena arena, Chunk* chunk, Block* block) noexcept:
    if chunk == NULL:
        return False
    arena.ledger.used += chunk.size
    reserve_of(arena.ledger).note_taken(lists_of(arena)[0], chunk[0], arena.ledger.used)
    block.chunk = chunk
    block.address = chunk.address
    return True


@cython.final
cdef class Arena:
    """One pool's segments on one stream. Storage keeps its arena alive, but not its pool."""

    def __cinit__(self, Stream stream, Ledger ledger):
        self.stream = stream
        self.ledger = ledger
        self.owners = {}  # the address of each segment -> the object that frees it
        self.waiting = []  # (chunk, [(stream, ticket), ...]), oldest first
        self.lists = new FreeLists()

    def __dealloc__(self):
        cdef FreeLists* lists = lists_of(self)
        del lists

    cdef bint take(self, size_t size, bint carve_large, Block* block) except -1:
        return hand_out(self, lists_of(self).take(size, carve_large, fit_of(self)[0]), block)

    cdef int give_back(self, void* chunk, object other_streams) except -1:
        cdef Stream stream
        self.ledger.used -= (<Chunk*>chunk).size
        reserve_of(self.ledger).note_freed(lists_of(self)[0], (<Chunk*>chunk)[0])
        if other_streams is None:
            lists_of(self).release(<Chunk*>chunk, self.stream.issued)
        else:
            entry = (<uintptr_t>chunk, [(stream, stream.mark()) for stream in other_streams])
            self.waiting.append(entry)
        if self.orphaned:
            self.trim()
        return 0

    cdef int collect(self, bint wait) except -1:
        """Free the chunks that other streams have finished with."""
        cdef Stream stream
        cdef list entries
        if not self.waiting:
            return 0
        if wait:
            for _, tickets in self.waiting[:]:
                for stream, ticket in tickets:
                    if self.orphaned:  # so this is a destructor, which Ctrl-C must not end
                        stream.wait_for(ticket)
                    else:
                        stream.await_ticket(ticket)
        busy = set()  # a stream that is behind on one ticket is behind on the later ones
        entries = []
        entries, self.waiting = self.waiting, entries
        for entry in entries:
            for stream, ticket in entry[1]:
                if stream in busy or not stream.reached(ticket):
                    busy.add(stream)
                    self.waiting.append(entry)
                    break
            else:
                lists_of(self).release(<Chunk*><uintptr_t>entry[0], self.stream.issued)
        return 0

    cdef int trim(self) except -1:
        """Return the wholly free segments to where they came from."""
        if not self.reserved:
            self.collect(True)
            if reserve_of(self.ledger).is_planned(lists_of(self)[0]):
                reserve_of(self.ledger).drop_plan()
            release_segments(self, UINT64_MAX)
        return 0


cdef vector[Chunk*] releasable(Arena arena) except *:
    """The segments that are wholly free, and no part of a plan."""
    cdef vector[Chunk*] found
    cdef Chunk* segment
    for segment in lists_of(arena).free_segments(0, True):
        if not reserve_of(arena.ledger).fit().is_planned(segment[0]):
            found.push_back(segment)
    return found


cdef int release_segments(Arena arena, uint64_t last) except -1:
    """Those that are releasable, and have been free since the free numbered `last`."""
    cdef vector[uintptr_t] addresses
    cdef Chunk* segment
    cdef uint64_t newest = 0
    for segment in releasable(arena):
        if segment.freed_nth <= last:
            newest = max(newest, segment.freed_nth)
    if newest == 0:
        return 0
    if not arena.orphaned and not frees_are_held():
        await_streams(arena.stream.device_id)  # a free blocks behind all of them
    # A user's allocator may hand the memory straight out again.
    arena.stream.wait_for(arena.stream.mark())
    for segment in releasable(arena):
        if segment.freed_nth <= newest:
            addresses.push_back(<uintptr_t>segment.address)
            arena.ledger.total -= segment.size
            lists_of(arena).remove_segment(segment)
    for address in addresses:
        del arena.owners[address]
    return 0


cdef bint fetch(Pool pool, Arena arena, size_t size, uintptr_t* address) except -1:
    """Get a new segment, if that can be had. The caller adds it to the arena's lists at once."""
    cdef Ledger ledger = arena.ledger
    if 0 < ledger.limit < ledger.total + ledger.promised + size:
        return False
    ledger.promised += size
    try:
        if pool.source is None:
            owner = DeviceAllocation(arena.stream.device_id, size)
            address[0] = owner.address
        else:
            address[0], owner = pool.source(size, arena.stream)
    except MemoryError:
        return False
    finally:
        ledger.promised -= size
    arena.owners[address[0]] = owner
    ledger.total += size
    if size >= LARGE_BLOCK:
        ledger.ceiling = 0  # others may have taken or freed memory since
    return True


cdef inline bint reuse(Pool pool, Arena arena, size_t size, Block* block) except -1:
    return arena.take(size, size >= LARGE_BLOCK, block) or pool.inherit(arena, size, block)


cdef inline bint take_any(Arena arena, size_t size, bint carve_large, Block* block) except -1:
    return hand_out(arena, lists_of(arena).take(size, carve_large, ANY_FIT), block)


include "reserve.pxi"


def allocate_exactly(bint chosen):
    """For sanitizers: whether every pool gives each block an allocation of its own, of its exact
    size, and frees that with it. Rounding and reuse would hide a bad access."""
    global exact
    exact = chosen


cdef Arena take_exactly(Pool pool, Arena usual, size_t nbytes, Block* block):
    cdef Arena arena = Arena(usual.stream, usual.ledger)
    arena.orphaned = True
    if not pool.grow(arena, nbytes, block):
        pool.refill(arena, nbytes, block)
    return arena


@cython.final
cdef class Pool:
    """`source(size, stream)` gives a segment's address and owner. None asks the back end."""

    def __cinit__(self, source):
        self.source = source
        self.arenas = {}
        self.ledgers = {}

    def __del__(self):
        cdef Arena arena
        for arena in list(self.arenas.values()):
            arena.orphaned = True
            arena.trim()

    cpdef Ledger ledger(self, int device):
        if device not in self.ledgers:
            self.ledgers.setdefault(device, Ledger(device))
        return self.ledgers[device]

    cdef Arena arena(self, Stream stream):
        arena = self.arenas.get(stream)
        if arena is None:
            arena = self.arenas.setdefault(stream, Arena(stream, self.ledger(stream.device_id)))
        return arena

    cdef Arena graph_arena(self, Stream stream):
        cdef Arena arena = stream.capture.arenas.get(self)
        if arena is None:
            arena = Arena(stream, self.ledger(stream.device_id))
            arena.reserved = True
            arena = stream.capture.arenas.setdefault(self, arena)
        stream.capture.forget_dead()
        return arena

    cdef list arenas_on(self, int device):
        cdef Arena arena
        found = []
        for arena in self.arenas.copy().values():
            if arena.stream.retired and not arena.owners:
                self.arenas.pop(arena.stream, None)
            elif arena.stream.device_id == device:
                found.append(arena)
        return found

    cdef Arena take(self, size_t nbytes, Stream stream, Block* block):
        """Fill in `block`, and return the arena that it must be given back to."""
        cdef size_t size = (nbytes + UNIT - 1) // UNIT * UNIT
        cdef Arena arena = self.recent
        if nbytes > LARGEST_REQUEST:
            raise self.out_of_memory(nbytes, stream.device_id)
        if stream.capture is not None:
            arena = self.graph_arena(stream)
        elif arena is None or arena.stream is not stream:
            arena = self.recent = self.arena(stream)
        if arena.ledger.owed and not is_trifle(arena.ledger, size) and arena.ledger.is_tight(size):
            relieve_backlogs(stream.device_id)
        if exact and not arena.reserved:
            return take_exactly(self, arena, nbytes, block)
        if not arena.take(size, size >= LARGE_BLOCK, block):
            self.refill(arena, size, block)
        return arena

    cdef int refill(self, Arena arena, size_t size, Block* block) except -1:
        """Try ever dearer ways to find a chunk."""
        cdef int device = arena.stream.device_id
        cdef bint hopeless = 0 < arena.ledger.limit < size
        if self.source is None and size > properties(device).total_memory:
            hopeless = True
        if not hopeless:
            arena.collect(False)
            if (
                reuse(self, arena, size, block)
                or make_way(self, arena, size, block)
                or self.grow(arena, size, block)
            ):
                return 0
            for collect_garbage in False, True:
                if collect_garbage:
                    gc.collect()
                    lingering.release(wait=True)
                    relieve_backlogs(device)
                    if device in other_caches:
                        other_caches[device]()
                arena.collect(True)
                if arena.take(size, size >= LARGE_BLOCK, block):
                    return 0
                self.trim(device, None)
                if self.grow(arena, size, block):
                    return 0
                reserve_of(arena.ledger).free_spares(lists_of(arena)[0], arena.stream.issued)
                if take_any(arena, size, True, block):
                    return 0
        raise self.out_of_memory(size, device)

    cdef bint inherit(self, Arena arena, size_t size, Block* block) except -1:
        """Take over a segment that another stream has finished with."""
        cdef Arena other
        cdef Chunk* segment
        cdef char* address
        cdef size_t segment_size
        cdef Fit fit
        for other in self.arenas_on(arena.stream.device_id):
            if other is arena:
                continue
            other.collect(False)
            if reserve_of(arena.ledger).is_planned(lists_of(other)[0]):
                continue
            fit = fit_of(arena)[0]
            for segment in lists_of(other).free_segments(size, size >= LARGE_BLOCK):
                if fit.allows(segment[0], size) and other.stream.finished_since(segment.freed_at):
                    address, segment_size = segment.address, segment.size
                    lists_of(other).remove_segment(segment)
                    arena.owners[<uintptr_t>address] = other.owners.pop(<uintptr_t>address)
                    segment = lists_of(arena).add_segment(address, segment_size, size, fit)
                    return hand_out(arena, segment, block)
        return False

    cdef bint grow(self, Arena arena, size_t size, Block* block) except -1:
        cdef uintptr_t address
        if not fetch(self, arena, size, &address):
            return False
        cdef Chunk* segment = lists_of(arena).add_segment(<char*>address, size, size, ANY_FIT)
        return hand_out(arena, segment, block)

    def trim(self, int device, Stream stream):
        """Release the free segments of one stream, or for None of the whole device."""
        cdef Arena arena
        for arena in self.arenas_on(device):
            if stream is None or arena.stream is stream:
                arena.trim()

    def forget_peak(self, int device):
        cdef Ledger ledger = self.ledger(device)
        reserve_of(ledger).start_again(ledger.used)

    def free_chunks(self, int device):
        cdef Arena arena
        count = 0
        for arena in self.arenas_on(device):
            arena.collect(False)
            count += lists_of(arena).count() + len(arena.waiting)
        return count

    def out_of_memory(self, size, int device):
        cdef Ledger ledger = self.ledger(device)
        return OutOfMemoryError(
            size, ledger.total, ledger.limit, ledger.used, properties(device).total_memory
        )
