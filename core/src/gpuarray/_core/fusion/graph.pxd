# The declarations of the headers beside this file.

from cpython.object cimport PyObject
from libc.stdint cimport int64_t, uint8_t, uint64_t
from libcpp.vector cimport vector

from gpuarray._core.plans cimport Arguments, Context, Geometry, ReducePlan


cdef extern from "fusion/graph.h" namespace "fusion":
    const int max_rank

    struct View:
        int64_t offset
        int64_t strides[6]

    cppclass Box:
        int rank
        int64_t low[6]
        int64_t size[6]
        int64_t count()

    struct Edge:
        Node* source
        View view
        uint64_t constant[2]
        uint8_t stored, computed, size

    cppclass Node:
        bint pending
        int references, pins
        PyObject* storage
        void** slot
        char* address
        int64_t bytes
        PyObject* window
        int operation, cost, inputs
        bint copies
        uint8_t computed, type, size
        Edge edges[3]
        int64_t extents[6]
        int64_t count
        bint is_patch, is_flat, read_in_part
        Node* base
        Box region
        int patches
        const char* reason

        bint is_orphan()
        bint is_turned()
        View region_view()
        bint updates(const Edge& edge)
        bint become_patch(const View& target, int rank, const int64_t* whole)

    View dense_view(int rank, const int64_t* extents)
    int work_of(const Node* node, int limit)

    cppclass Graph:
        Node* last
        int count
        vector[PyObject*] dropped

        Node* draft() except +
        Node* leaf(PyObject* storage, void** slot, char* address, int64_t bytes) except +
        void connect(Node* node)
        void append(Node* node)
        void mark_stored(Node* node, PyObject* storage, void** slot, char* address)
        void disown(Node* node)
        void rehouse(Node* node, PyObject* storage, void** slot)
        void unpin(Node* node)


ctypedef Node* NodePointer
ctypedef vector[NodePointer] Nodes


cdef extern from "fusion/surveys.h" namespace "fusion":
    cppclass Span:
        int64_t low, high

        @staticmethod
        Span of(const View& view, const Box& region, int size)

    void choose(Node* node, const char* reason, Nodes& chosen) except +
    void choose_held(Graph& graph, const char* reason, bint barriers, Nodes& chosen) except +
    void choose_readers(Graph& graph, const Node* leaf, Span span, Nodes& chosen) except +
    void choose_oldest(Graph& graph, Nodes& chosen) except +
    void choose_early_sources(Graph& graph, Node* root, Nodes& chosen) except +
    int64_t orphaned_bytes(const Graph& graph, uint64_t stamp)


cdef extern from "fusion/planner.h" namespace "fusion":
    enum Purpose "fusion::Planner::Purpose":
        for_nodes "fusion::Planner::for_nodes"
        for_assignment "fusion::Planner::for_assignment"
        for_reduction "fusion::Planner::for_reduction"

    struct Output:
        Node* node
        Node* donor

    cppclass Planner:
        Output outputs[16]
        int output_count, inlined
        Nodes cuts

        void plan(
            Graph& graph, Node* root, Purpose purpose, bint with_companions, int64_t launch_cost,
            uint64_t stamp,
        ) except +
        void list_inlined(Nodes& nodes) except +
        void count_absorption()


cdef extern from "fusion/encoding.h" namespace "fusion":
    cppclass Encoding:
        uint8_t key[4096]
        int key_size

        bint describe_map(const Planner& planner, char* address, const View& target, int size)
        void set_output(int output, char* address)
        void pack_map(Arguments&, const Geometry&)
        bint describe_reduction(const Planner&, int reduced, const View& result, const ReducePlan&)
        void pack_reduction(
            Arguments&, const Geometry&, const Context&, const ReducePlan&, void* partials
        )
