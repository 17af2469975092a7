# Keeps a pool within its bound. Part of pool.pyx: see the note "The reserve" there.


cdef size_t held_by(list arenas) noexcept:
    cdef size_t held = 0
    for arena in arenas:
        held += lists_of(<Arena>arena).bytes()
    return held


cdef size_t pinned_in(list arenas) except? 0:
    """The bytes of the segments that are not releasable."""
    cdef size_t pinned = held_by(arenas)
    cdef Chunk* segment
    for arena in arenas:
        for segment in releasable(<Arena>arena):
            pinned -= segment.size
    return pinned


cdef size_t room_in(list arenas, Ledger ledger, size_t size) noexcept:
    """What the pool may add to these arenas for a request of `size`."""
    cdef size_t most = reserve_of(ledger).most(ledger.used + size)
    return most - min(most, held_by(arenas) + ledger.promised)


cdef bint release_oldest(list arenas, size_t nbytes) except -1:
    """Release that many bytes, or as near as can be, of the segments that were free longest.
    False if there are none."""
    cdef vector[pair[uint64_t, size_t]] found
    cdef pair[uint64_t, size_t] each
    cdef Chunk* segment
    cdef size_t released = 0
    for arena in arenas:
        for segment in releasable(<Arena>arena):
            found.push_back(pair[uint64_t, size_t](segment.freed_nth, segment.size))
    if found.empty():
        return False
    sort(found.begin(), found.end())
    for each in found:
        released += each.second
        if released >= nbytes:
            break
    for arena in arenas:
        release_segments(<Arena>arena, each.first)
    return True


cdef bint follow_plan(Pool pool, list arenas, Arena arena, size_t size, Block* block) except -1:
    """Make the plan's segments that there is room for, until one serves this large request."""
    cdef Reserve* reserve = reserve_of(arena.ledger)
    cdef uintptr_t address
    cdef uint64_t plan
    cdef size_t nbytes
    release_oldest(arenas, SIZE_MAX)
    while reserve.is_planned(lists_of(arena)[0]):  # another thread may end it during any wait
        plan = reserve.fit().plan
        nbytes = reserve.next_segment(room_in(arenas, arena.ledger, size))
        if nbytes == 0:
            reserve.note_unserved()
            return False
        if not fetch(pool, arena, nbytes, &address):
            break
        lists_of(arena).add_free_segment(<char*>address, nbytes, plan, arena.stream.issued)
        if arena.take(size, True, block):
            return True
    reserve.drop_plan()
    return False


cdef bint make_way(Pool pool, Arena arena, size_t size, Block* block) except -1:
    """Keeps the pool to its bound and its plan. False leaves the request to `grow`."""
    cdef Ledger ledger = arena.ledger
    cdef Reserve* reserve = reserve_of(ledger)
    cdef Arena other
    cdef bint is_large = size >= LARGE_BLOCK
    if ledger.limit or arena.reserved or frees_are_held():
        reserve.drop_plan()
        return arena.take(size, is_large, block)
    cdef bint wants_plan = is_large and reserve.fit().plan
    if not wants_plan and ledger.total + ledger.promised + size <= reserve.most(ledger.used + size):
        return False
    arenas = pool.arenas_on(ledger.device)  # without what graphs have reserved
    if not wants_plan and room_in(arenas, ledger, size) >= size:
        return False
    if not reserve.fit().plan and not reserve.note_shortage(lists_of(arena)[0]):
        return reuse(pool, arena, size, block)

    for other in arenas:
        other.collect(True)
        if lists_of(other).count():
            other.stream.await_ticket(other.stream.mark())
    if reuse(pool, arena, size, block):
        return True
    if is_large and (reserve.fit().plan or reserve.try_planning(pinned_in(arenas))):
        if follow_plan(pool, arenas, arena, size, block) or reuse(pool, arena, size, block):
            return True
    return release_for(arenas, arena, size, block)


cdef bint release_for(list arenas, Arena arena, size_t size, Block* block) except -1:
    """Release segments until there is room for `size`. If that fails, any gap may serve it."""
    cdef Ledger ledger = arena.ledger
    cdef Reserve* reserve = reserve_of(ledger)
    cdef size_t extra = reserve.peak() // 64  # which leaves room for some small requests
    cdef size_t room = room_in(arenas, ledger, size)
    while room < size and not frees_are_held():  # other threads take room during the waits
        if not release_oldest(arenas, size - room + extra):
            if not reserve.fit().plan:
                return take_any(arena, size, size >= LARGE_BLOCK, block)
            reserve.drop_plan()
        room = room_in(arenas, ledger, size)
    return False
