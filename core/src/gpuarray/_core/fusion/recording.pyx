"""Turns elementwise calls into nodes of the stream's graph.

Note "Versions"
---------------
A write is deferred by giving its storage a new pending node. What the storage held before passes
to a hidden storage, which earlier readers go on using. The new contents then land in that same
memory if nothing needs it any more, and otherwise in new memory. So `u[1:-1] += f(u)` is one pass.

That changes the address, and it rewrites elements that the program did not write. So it is done
only to storage that one thread has used, on one stream, and whose address nobody has been told.
Any other write runs at once.
"""

from libc.stdint cimport int64_t
from libc.stdlib cimport labs

from gpuarray._core.element cimport size_of
from gpuarray._core.fusion.absorbing cimport assign_pending
from gpuarray._core.fusion.forcing cimport Scheduler, compute_readers, scheduler_of
from gpuarray._core.fusion.graph cimport (
    Edge, Node, Nodes, Span, View, choose_held, choose_oldest, max_rank, orphaned_bytes, work_of,
)
from gpuarray._core.fusion.sites cimport compiles, compiles_now, defers
from gpuarray._core.fusion.window cimport new_stamp
from gpuarray._core.kernel cimport operation_id
from gpuarray._core.shapes cimport may_repeat_elements, order_like
from gpuarray._core.strided cimport AxisOrder, address_bits, bare_array, broadcast_step
from gpuarray._runtime.storage cimport Storage, current_allocator, ledger_of, without_memory
from gpuarray._runtime.stream cimport current_stream, journal

from gpuarray._kernels.costs import cost_of
from gpuarray._kernels.dtypes import TYPES
from gpuarray._kernels.late_rows import NAMES
from gpuarray._kernels.signature import COPY

cdef enum:
    MOST_NODES = 512
    # Inputs that the program has dropped may take this many times the size of the largest result.
    ORPHAN_ALLOWANCE = 16
    SMALLEST_ALLOWANCE = 4 << 20
    # A patch of under half of its array is worth a pass over the whole only within these.
    MOST_SMALL_PATCHES = 8
    SMALL_PATCH_WORK = 24

cdef int copy_id = operation_id(COPY)
cdef short[512][16] costs  # by operation and type; one more than the cost, or 0 until it is known


# The axes of an array that a node has: those of more than one element, from the fastest.
cdef struct Axes:
    int rank
    int numbers[6]


cdef bint find_axes(Strided array, Axes* axes) noexcept:
    cdef int axis, place
    axes.rank = 0
    for axis in reversed(range(array.rank)):
        if array.extents[axis] == 1:
            continue
        if axes.rank == max_rank:
            return False
        place = axes.rank
        while place and labs(array.steps[axis]) < labs(array.steps[axes.numbers[place - 1]]):
            axes.numbers[place] = axes.numbers[place - 1]
            place -= 1
        axes.numbers[place] = axis
        axes.rank += 1
    return array.count > 0


cdef inline int shift_of(int type) noexcept:
    return (0x433211321032100ULL >> (4 * type)) & 15


cdef void find_view(Strided array, Strided model, const Axes* axes, View* view) noexcept:
    """`array`, broadcast to the shape of `model`, along these axes of that."""
    cdef int d, shift = shift_of(array.type)
    view.offset = array.offset >> shift
    for d in range(axes.rank):
        view.strides[d] = broadcast_step(array, model.rank, axes.numbers[d]) >> shift


cdef bint declined(str reason) except -1:
    if journal() is not None:
        journal().append([reason])
    return False


cdef inline Node* pending_node(Storage storage) noexcept:
    return <Node*>storage.node if storage.start == NULL else NULL


cdef bint prepare_inputs(PyObject** arrays, int count, Stream stream, bint for_later) except -1:
    """Computes those that a node cannot read as they are. False if one cannot be read at all."""
    cdef Strided array
    cdef Node* node
    cdef int n
    for n in range(count):
        if arrays[n] == NULL:
            continue
        array = <Strided>arrays[n]
        if for_later and array.storage.exported:
            return declined("other code has the address of an input")
        if address_bits(array) & (size_of(array.type) - 1):
            return declined("an input is misaligned")
        node = pending_node(array.storage)
        if node != NULL and array.storage.home is stream and node.type == array.type:
            array.storage.use(stream, False)
        else:
            array.storage.acquire(stream, False)
    return True


cdef int learn_cost(int operation, int type) except -1:
    if costs[operation][type] == 0:
        costs[operation][type] = 1 + cost_of(NAMES[operation], TYPES[type])
    return costs[operation][type] - 1


cdef Node* draft(
    Scheduler scheduler, MapPlan& plan, PyObject** arrays, Strided target, const Axes* axes
) except NULL:
    """A node for the map, with the shape of `target`. It has no sources yet."""
    cdef int n, d
    cdef int cost = learn_cost(plan.request.operation, plan.operands[plan.inputs - 1].computed)
    cdef Node* node = scheduler.graph.draft()
    cdef Edge* edge
    node.operation, node.cost, node.inputs = plan.request.operation, cost, plan.inputs
    node.copies = node.operation == copy_id
    node.computed, node.type = plan.operands[plan.inputs].computed, target.type
    node.size, node.count, node.region.rank = size_of(target.type), target.count, axes.rank
    node.bytes = node.count * node.size
    for d in range(axes.rank):
        node.region.low[d] = 0
        node.extents[d] = node.region.size[d] = target.extents[axes.numbers[d]]
    for n in range(plan.inputs):
        edge = &node.edges[n]
        edge.stored = edge.computed = plan.operands[n].computed
        if arrays[n] == NULL:
            edge.constant[0] = plan.operands[n].value[0]
            edge.constant[1] = plan.operands[n].value[1]
            for d in range(axes.rank):
                edge.view.strides[d] = 0
        else:
            edge.stored = (<Strided>arrays[n]).type
            find_view(<Strided>arrays[n], target, axes, &edge.view)
        edge.size = size_of(edge.stored)
    return node


cdef Node* node_of(Scheduler scheduler, Storage storage) except NULL:
    if storage.node != NULL:
        return <Node*>storage.node
    scheduler.fresh_bytes += min(storage.nbytes, <size_t>1 << 50)
    return scheduler.graph.leaf(<PyObject*>storage, &storage.node, storage.start, storage.nbytes)


cdef int connect(Scheduler scheduler, Node* node, PyObject** arrays) except -1:
    cdef int n
    for n in range(node.inputs):
        if arrays[n] != NULL:
            node.edges[n].source = node_of(scheduler, (<Strided>arrays[n]).storage)
    scheduler.graph.connect(node)
    return 0


cdef bint computes(Scheduler scheduler, Nodes& nodes) except -1:
    """False if they do not fit. That error is for their readers, not for an unrelated call."""
    try:
        scheduler.compute(nodes)
    except MemoryError:
        return declined("memory was short")
    return True


cdef bint make_room(Scheduler scheduler, size_t nbytes) except -1:
    """Keeps the window within its bounds. False if a result of this size should not be deferred."""
    cdef tuple allocator = current_allocator()
    cdef Nodes nodes
    if scheduler.depth > 1 or scheduler.stream is not current_stream():
        return False
    if scheduler.allocator is not allocator:
        choose_held(scheduler.graph, "the allocator was changed", False, nodes)
        if not computes(scheduler, nodes):
            return False
        scheduler.ledger = ledger_of(allocator, scheduler.stream.device_id)
        scheduler.allocator = allocator
    if scheduler.graph.count >= MOST_NODES:
        choose_oldest(scheduler.graph, nodes)
        if not computes(scheduler, nodes):
            return False
    cdef size_t capacity = scheduler.ledger.capacity()
    if nbytes > capacity:
        return False
    scheduler.largest = max(scheduler.largest, nbytes)
    cdef int64_t allowance = max(ORPHAN_ALLOWANCE * scheduler.largest, SMALLEST_ALLOWANCE)
    allowance = min(<size_t>allowance, capacity // 8)
    if 4 * scheduler.fresh_bytes > allowance:
        scheduler.fresh_bytes = 0
        if orphaned_bytes(scheduler.graph, new_stamp()) > allowance:
            choose_held(scheduler.graph, "it kept too much memory alive", False, nodes)
            if not computes(scheduler, nodes):
                return False
    # What could not be allocated now fails now, unless a fused kernel is sure to need less.
    if scheduler.ledger.used + scheduler.ledger.owed + nbytes <= capacity:
        return True
    if compiles_now(scheduler.stream) and scheduler.ledger.used + nbytes <= capacity:
        return True
    return declined("memory was short")


cdef Strided record_new(
    MapPlan& plan, PyObject** arrays, const Shape* shape, const int* order, Stream stream
):
    cdef Axes axes
    cdef Node* node = NULL
    if not defers():
        return None
    cdef Strided result = bare_array(shape, order, plan.operands[plan.inputs].computed)
    cdef size_t nbytes = result.count * size_of(result.type)
    if not find_axes(result, &axes) or not prepare_inputs(arrays, plan.inputs, stream, True):
        return None
    cdef Scheduler scheduler = scheduler_of(stream)
    scheduler.enter()
    try:
        if not make_room(scheduler, nbytes):
            return None
        node = draft(scheduler, plan, arrays, result, &axes)
        if node.is_turned():
            declined("a large input is transposed")
            return None
        result.storage = without_memory(nbytes, stream)
        connect(scheduler, node, arrays)
        scheduler.admit(node, result.storage)
        return result
    finally:
        if node != NULL:
            scheduler.graph.unpin(node)
        scheduler.leave()


cdef bint can_have_versions(Scheduler scheduler, Storage storage) except -1:
    if storage.fixed or storage.exported or scheduler.stream.capture is not None:
        return False
    if scheduler.ledger.used + scheduler.ledger.owed + storage.nbytes > scheduler.ledger.capacity():
        return False
    if storage.start == NULL:
        return storage.home is scheduler.stream and scheduler.allocator[1] is not None
    return scheduler.can_move(storage)


cdef bint covers_storage(Strided array, const Axes* axes) noexcept:
    cdef Py_ssize_t step = size_of(array.type)
    cdef int d
    for d in range(axes.rank):
        if array.steps[axes.numbers[d]] != step:
            return False
        step *= array.extents[axes.numbers[d]]
    return array.offset == 0 and <size_t>step == array.storage.nbytes


cdef bint make_patch(Node* node, Strided target, const View& view) noexcept:
    """Places a draft in the array that `target` is a slice of."""
    cdef Node* earlier = pending_node(target.storage)
    cdef int64_t extents[6]
    cdef Axes axes
    cdef int d
    if earlier != NULL:
        if earlier.type != target.type:
            return False
        return node.become_patch(view, earlier.region.rank, earlier.extents)
    if not isinstance(target.owner, Strided):
        return False
    cdef Strided whole = <Strided>target.owner
    if whole.storage is not target.storage or whole.type != target.type:
        return False
    if not find_axes(whole, &axes) or not covers_storage(whole, &axes):
        return False
    for d in range(axes.rank):
        extents[d] = whole.extents[axes.numbers[d]]
    return node.become_patch(view, axes.rank, extents)


cdef bint is_worth_patching(Node* node, Storage storage, PyObject** arrays) noexcept:
    """Whether a pass over the whole array is likely to be better than a write to the region."""
    cdef Node* earlier = pending_node(storage)
    cdef Node* source
    cdef bint is_read = storage.node != NULL, reads_elsewhere = False
    cdef int n, work = node.cost
    for n in range(node.inputs):
        if arrays[n] == NULL:
            continue
        source = pending_node((<Strided>arrays[n]).storage)
        if (<Strided>arrays[n]).storage is storage:
            is_read = True
            reads_elsewhere |= not node.updates(node.edges[n])
        elif source != NULL:
            work += work_of(source, SMALL_PATCH_WORK)
    if 2 * node.region.count() >= node.count:
        return is_read
    if earlier == NULL or earlier.read_in_part or reads_elsewhere:
        return False
    return earlier.patches < MOST_SMALL_PATCHES and work <= SMALL_PATCH_WORK


cdef bint defer_write(
    Scheduler scheduler, MapPlan& plan, PyObject** arrays, Strided target, const Axes* axes
) except -1:
    cdef Storage hidden, storage = target.storage
    cdef View view
    cdef Node* node = draft(scheduler, plan, arrays, target, axes)
    try:
        if node.is_turned() or not can_have_versions(scheduler, storage):
            return False
        if not covers_storage(target, axes):
            find_view(target, target, axes, &view)
            if not make_patch(node, target, view) or not is_worth_patching(node, storage, arrays):
                return False
            node.base, node.bytes = node_of(scheduler, storage), storage.nbytes
        connect(scheduler, node, arrays)
        if storage.start == NULL:
            scheduler.ledger.owed += 1  # so that the ledger does not see its debts paid off
            scheduler.disown(<Node*>storage.node)
            scheduler.ledger.owed -= 1
        else:
            hidden = without_memory(storage.nbytes, scheduler.stream)
            hidden.take_over(storage)
            if storage.node != NULL:
                scheduler.graph.rehouse(<Node*>storage.node, <PyObject*>hidden, &hidden.node)
        scheduler.admit(node, storage)
        return True
    finally:
        scheduler.graph.unpin(node)


cdef bint has_pending_input(PyObject** arrays, int count) noexcept:
    cdef int n
    for n in range(count):
        if arrays[n] != NULL and (<Strided>arrays[n]).storage.start == NULL:
            return True
    return False


cdef bint write_at_once(
    Scheduler scheduler, MapPlan& plan, PyObject** arrays, Strided target, const Axes* axes
) except -1:
    cdef Storage storage = target.storage
    cdef Stream stream = scheduler.stream
    cdef Node* node = NULL
    cdef View view
    cdef Span span
    cdef int d
    storage.acquire(stream, False)
    if not has_pending_input(arrays, plan.inputs):
        return False
    find_view(target, target, axes, &view)
    span.low, span.high = target.offset, target.offset + size_of(target.type)
    for d in range(target.rank):
        span.low += min((target.extents[d] - 1) * target.steps[d], 0)
        span.high += max((target.extents[d] - 1) * target.steps[d], 0)
    if storage.node != NULL:
        compute_readers(storage, span, stream)
    if storage.parent is not None:
        storage.parent.acquire(stream, True)
    storage.use(stream, True)
    scheduler.enter()
    try:
        node = draft(scheduler, plan, arrays, target, axes)
        if node.is_turned():
            return False
        connect(scheduler, node, arrays)
        return assign_pending(scheduler, node, storage.start, view)
    finally:
        if node != NULL:
            scheduler.graph.unpin(node)
        scheduler.leave()


cdef bint record_write(MapPlan& plan, PyObject** arrays, Stream stream) except -1:
    cdef Strided target = <Strided>arrays[plan.inputs]
    cdef Axes axes
    if not defers() or not find_axes(target, &axes) or may_repeat_elements(target):
        return False
    if address_bits(target) & (size_of(target.type) - 1):
        return False
    cdef Scheduler scheduler = scheduler_of(stream)
    target.storage.use(stream, True)
    if not (target.storage.fixed or target.storage.exported):
        if prepare_inputs(arrays, plan.inputs, stream, True):
            scheduler.enter()
            try:
                if make_room(scheduler, target.storage.nbytes):
                    if defer_write(scheduler, plan, arrays, target, &axes):
                        return True
            finally:
                scheduler.leave()
    if not has_pending_input(arrays, plan.inputs):
        return False
    if not prepare_inputs(arrays, plan.inputs, stream, False):
        return False
    return write_at_once(scheduler, plan, arrays, target, &axes)


def record_roll(Strided array not None, int axis, Py_ssize_t distance):
    """The pending `roll` by a distance between 0 and the extent, or None if it must run at once."""
    cdef Stream stream = current_stream()
    cdef PyObject* source = <PyObject*>array
    cdef MapPlan plan
    cdef Shape shape
    cdef AxisOrder order
    cdef Axes axes
    cdef Node* parts[2]
    cdef Node* part
    cdef int n, d = 0
    array.get_shape(&shape)
    order_like(array, c"K", order)
    cdef Strided result = bare_array(&shape, order, array.type)
    cdef size_t nbytes = result.count * size_of(result.type)
    # Unfused, it would take two launches.
    if not compiles() or not find_axes(result, &axes):
        return None
    if not prepare_inputs(&source, 1, stream, True):
        return None
    while axes.numbers[d] != axis:
        d += 1
    plan.request.operation, plan.inputs = copy_id, 1
    plan.operands[0].computed = plan.operands[1].computed = array.type
    parts[0] = parts[1] = NULL
    cdef Scheduler scheduler = scheduler_of(stream)
    scheduler.enter()
    try:
        if not make_room(scheduler, nbytes):
            return None
        for n in range(2):
            part = parts[n] = draft(scheduler, plan, &source, result, &axes)
            part.is_patch = True
            part.region.low[d] = distance if n else 0
            part.region.size[d] = part.extents[d] - distance if n else distance
        part = parts[0]
        part.edges[0].view.offset += (part.extents[d] - distance) * part.edges[0].view.strides[d]
        result.storage = without_memory(nbytes, stream)
        parts[1].base = parts[0]
        for n in range(2):
            connect(scheduler, parts[n], &source)
            scheduler.admit(parts[n], result.storage if n else None)
        return result
    finally:
        for n in range(2):
            if parts[n] != NULL:
                scheduler.graph.unpin(parts[n])
        scheduler.leave()
