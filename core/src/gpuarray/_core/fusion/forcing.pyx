"""Computes pending nodes: in fused kernels where those are ready, and otherwise one by one."""

cimport cython
from libc.stdint cimport INT64_MAX, uint64_t

from gpuarray._core.fusion.graph cimport (
    View, choose, choose_early_sources, choose_held, choose_readers, for_nodes,
)
from gpuarray._core.fusion.single cimport name_of, run_alone
from gpuarray._core.fusion.sites cimport find_fused
from gpuarray._core.fusion.window cimport new_stamp
from gpuarray._core.plans cimport Arguments
from gpuarray._runtime.storage cimport Deferral, set_deferral
from gpuarray._runtime.stream cimport journal

from gpuarray._runtime.storage import default_pool

cdef tuple DEFAULT_ALLOCATOR = (None, default_pool)
cdef const char* IS_READ = "its values were needed"
cdef const char* IS_TIGHT = "memory was short"


@cython.final
cdef class Scheduler(Window):
    cdef int run(self, const char* reason) except -1:
        cdef Nodes nodes
        if self.graph.count == 0:
            return 0
        self.enter()
        try:
            # An allocator that synchronises or measures memory must not start on its own caller.
            if self.depth == 1:
                choose_held(self.graph, reason, False, nodes)
            return self.compute(nodes)
        finally:
            self.leave()

    cdef int relieve(self) except -1:
        if self.graph.count == 0 or self.depth or self.waiters:
            return 0
        self.enter()
        try:
            return self.compute_in_order()
        finally:
            self.leave()

    cdef int release(self, tuple allocator) except -1:
        if self.allocator is not allocator:
            return 0
        self.enter()
        try:
            return self.compute_in_order() if self.depth == 1 else 0
        finally:
            if self.allocator is allocator:
                self.allocator = DEFAULT_ALLOCATOR  # whose ledger a function's results are in
            self.leave()

    cdef void unpin_all(self, Nodes& nodes) noexcept:
        while not nodes.empty():
            self.graph.unpin(nodes.back())
            nodes.pop_back()

    cdef int compute(self, Nodes& nodes) except -1:
        try:
            if self.graph.count > 1 and not nodes.empty() and self.ledger.is_tight(0):
                self.compute_in_order()
            return self.work_off(nodes, True)
        finally:
            self.unpin_all(nodes)

    cdef int compute_in_order(self) except -1:
        """Everything, in no more memory than it would have taken at once."""
        cdef Planner planner
        cdef Encoding encoding
        cdef Nodes nodes, stack
        cdef View unused
        try:
            choose_held(self.graph, IS_TIGHT, False, nodes)
            if not nodes.empty():
                planner.plan(
                    self.graph, nodes.back(), for_nodes, True, self.launch_cost, new_stamp()
                )
                if planner.cuts.empty() and 1 < planner.inlined == self.graph.count:
                    is_all = <size_t>planner.output_count == nodes.size()
                    if is_all and encoding.describe_map(planner, NULL, unused, 0):
                        self.run_plan(planner, encoding, IS_TIGHT)
                self.unpin_all(planner.cuts)
            self.unpin_all(nodes)
            choose_held(self.graph, IS_TIGHT, True, stack)
            nodes.assign(stack.rbegin(), stack.rend())
            stack.clear()
            return self.work_off(nodes, False)
        finally:
            self.unpin_all(nodes)

    cdef int work_off(self, Nodes& stack, bint with_companions) except -1:
        while not stack.empty():
            if stack.back().pending:
                self.advance(stack.back(), with_companions, stack)
                continue
            self.graph.unpin(stack.back())
            stack.pop_back()
            self.drain()
        return 0

    cdef int advance(self, Node* node, bint with_companions, Nodes& stack) except -1:
        """Compute a node, or put what must come first on the stack."""
        cdef Planner planner
        cdef Encoding encoding
        cdef View unused
        if self.graph.count == 1:
            return run_alone(self, node, node.reason, None)
        planner.plan(self.graph, node, for_nodes, with_companions, self.launch_cost, new_stamp())
        if not planner.cuts.empty():
            stack.insert(stack.end(), planner.cuts.begin(), planner.cuts.end())
        elif planner.inlined == 1:
            run_alone(self, node, node.reason, None)
        elif encoding.describe_map(planner, NULL, unused, 0):
            self.run_plan(planner, encoding, node.reason)
        elif with_companions:
            self.advance(node, False, stack)
        else:
            choose_early_sources(self.graph, node, stack)
        return 0

    cdef int run_plan(self, Planner& planner, Encoding& encoding, const char* reason) except -1:
        """It does nothing if the graph changes meanwhile."""
        cdef uint64_t epoch = self.epoch
        cdef Nodes outputs
        cdef Kernel kernel
        cdef int n
        try:
            for n in range(planner.output_count):
                choose(planner.outputs[n].node, reason, outputs)
            kernel = find_fused(encoding, self.stream)
            if self.epoch != epoch:
                return 0
            if kernel is not None and self.launch_fused(kernel, planner, encoding, NULL, reason):
                return 0
            return self.run_unfused(planner, reason) if self.epoch == epoch else 0
        finally:
            self.unpin_all(outputs)

    cdef bint launch_fused(
        self, Kernel kernel, Planner& planner, Encoding& encoding, Node* root, const char* reason
    ) except -1:
        """False if its pinned outputs do not fit in memory at once, or if the graph changed."""
        cdef uint64_t epoch = self.epoch
        cdef Arguments arguments
        cdef Storage memory
        cdef Node* donor
        cdef int n, first = root != NULL
        cdef list memories = []
        self.note_fused(planner, root, None, reason)
        for n in range(first, planner.output_count):
            if self.epoch != epoch:
                return False
            donor = planner.outputs[n].donor
            if donor != NULL and self.can_move(<Storage>donor.storage):
                memory = <Storage>donor.storage
            else:
                try:
                    memory = self.allocate(planner.outputs[n].node)
                except MemoryError:
                    return False
            memories.append(memory)
            encoding.set_output(n, memory.start)
        if self.epoch != epoch:
            return False
        planner.count_absorption()
        encoding.pack_map(arguments, kernel.geometry)
        kernel.run(arguments, self.stream)
        for n in range(first, planner.output_count):
            self.commit(planner.outputs[n].node, <Storage>memories[n - first])
        return True

    cdef int run_unfused(self, Planner& planner, const char* reason) except -1:
        cdef Nodes ordered, nodes
        planner.list_inlined(ordered)
        nodes.assign(ordered.rbegin(), ordered.rend())
        try:
            while not nodes.empty():
                if nodes.back().pending and not has_pending_source(nodes.back()):
                    run_alone(self, nodes.back(), reason, "its fused kernel is not ready")
                elif nodes.back().pending:  # one that lies outside the part that the plan reads
                    push_pending_sources(nodes.back(), reason, nodes)
                    continue
                self.graph.unpin(nodes.back())
                nodes.pop_back()
                self.drain()
        finally:
            self.unpin_all(nodes)
        return 0

    cdef int note_fused(self, Planner& planner, Node* root, str last, const char* reason) except -1:
        cdef Nodes nodes
        cdef Node* node
        if journal() is None:
            return 0
        cdef Py_ssize_t count = (planner.outputs[0].node if root == NULL else root).count
        planner.list_inlined(nodes)
        try:
            names = [name_of(node) for node in nodes]
        finally:
            self.unpin_all(nodes)
        if root != NULL:
            names.append(last or name_of(root))
        journal().append((tuple(names), count, planner.output_count, reason.decode(), None))
        return 0


cdef bint has_pending_source(Node* node) noexcept:
    cdef bint found = node.base != NULL and node.base.pending
    cdef int n
    for n in range(node.inputs):
        found |= node.edges[n].source != NULL and node.edges[n].source.pending
    return found


cdef int push_pending_sources(Node* node, const char* reason, Nodes& stack) except -1:
    cdef int n
    if node.base != NULL and node.base.pending:
        choose(node.base, reason, stack)
    for n in range(node.inputs):
        if node.edges[n].source != NULL and node.edges[n].source.pending:
            choose(node.edges[n].source, reason, stack)
    return 0


cdef Scheduler start_scheduler(Stream stream):
    scheduler = Scheduler(stream)
    if stream.backlog is None:
        stream.backlog = scheduler
    return <Scheduler>stream.backlog


cdef inline bint is_pending(Storage storage) noexcept:
    return storage.node != NULL and (<Node*>storage.node).pending


cdef int compute_together(list storages) except -1:
    cdef Storage storage, other
    cdef Scheduler scheduler
    cdef Nodes nodes
    for storage in storages:
        if not is_pending(storage):
            continue
        scheduler = <Scheduler>storage.home.backlog
        scheduler.enter()
        try:
            for other in storages:
                if other.home is storage.home and is_pending(other):
                    choose(<Node*>other.node, IS_READ, nodes)
            scheduler.compute(nodes)
        finally:
            scheduler.leave()
    return 0


cdef int compute_readers_on(Stream reader, Storage storage, Span span, Stream stream) except -1:
    cdef Scheduler scheduler = <Scheduler>reader.backlog
    cdef Nodes nodes
    if scheduler is None or scheduler.graph.count == 0:
        return 0
    scheduler.enter()
    try:
        if storage.node != NULL:
            choose_readers(scheduler.graph, <Node*>storage.node, span, nodes)
        scheduler.compute(nodes)
    finally:
        scheduler.leave()
    # The program may have ordered the two streams before this work was queued.
    if reader is not stream and reader.device_id == stream.device_id:
        if stream.frozen:
            return reader.wait_for(reader.mark())
        stream.follow(reader, reader.mark())
    return 0


cdef int compute_readers(Storage storage, Span span, Stream stream) except -1:
    compute_readers_on(storage.home, storage, span, stream)
    if storage.visitors is not None:
        for reader in list(storage.visitors):
            compute_readers_on(reader, storage, span, stream)
    if stream.capture is not None and stream is not storage.home:  # which leaves no visit
        compute_readers_on(stream, storage, span, stream)
    return 0


cdef int compute_only_node(Scheduler scheduler) except -1:
    """An operation whose result is needed at once should cost little more than without deferral."""
    cdef Node* node = scheduler.graph.last
    node.pins += 1
    try:
        return run_alone(scheduler, node, IS_READ, None)
    finally:
        scheduler.graph.unpin(node)


cdef int settle(Storage storage, Stream stream, bint write) except -1:
    cdef Scheduler scheduler = <Scheduler>storage.home.backlog
    cdef Nodes nodes
    cdef Span everything
    if is_pending(storage):
        scheduler.enter()
        try:
            if is_pending(storage) and scheduler.graph.count == 1:
                compute_only_node(scheduler)
            elif is_pending(storage):
                choose(<Node*>storage.node, IS_READ, nodes)
                scheduler.compute(nodes)
        finally:
            scheduler.leave()
    if write and storage.node != NULL:
        everything.low, everything.high = 0, INT64_MAX
        compute_readers(storage, everything, stream)
    return 0


cdef void abandon(void* node) noexcept:
    cdef Window window = <Window>(<Node*>node).window
    window.disown(<Node*>node)
    window.drain()


set_deferral(Deferral(settle, abandon))
