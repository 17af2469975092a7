// The deferred work of one stream. Nothing here calls Python, so under the GIL each call is atomic.
//
// A node is one state of one storage. It is either stored, and then a leaf that owns the storage,
// or pending, and then an operation on views of earlier nodes. A pending node is held while its
// storage lives, that is while the program can still read it.
#pragma once

#include <Python.h>

#include <vector>

#include "coordinates.h"

namespace fusion {

struct Node;

struct Edge {
  Node* source;  // null for a constant
  View view;     // over the consumer's region, from its corner
  uint64_t constant[2];
  uint8_t stored, computed, size;
};

struct Node {
  bool pending;
  int references;     // by other nodes
  int pins;           // by a computation under way
  PyObject* storage;  // borrowed while pending, and null if that is not held
  void** slot;        // where the storage points back here
  char* address;
  int64_t bytes;

  // The planner's marks, good while `stamp` is its own.
  uint64_t stamp;
  int last_visit, inside;
  bool needed;

  // The rest is for pending nodes.
  PyObject* window;
  Node *previous, *next;
  uint64_t serial;
  int operation, cost, inputs;
  bool copies;
  uint8_t computed, type, size;  // as the operation gives it, and as it is stored
  Edge edges[3];
  int64_t extents[max_rank], count;
  // A patch is its base, which may be absent, with the operation's result in the region. For any
  // other node the region is all of it.
  bool is_patch;
  Node* base;
  Box region;
  int patches;  // in a row, ending here
  bool is_flat;  // each edge's element is `offset + strides[0] * i` for the node's element `i`

  int64_t reads;  // of its elements, by all consumers so far
  bool read_in_part, is_cheap;
  int absorbed;        // how many kernels have computed it without storing it
  const char* reason;  // why it must be stored; null if it need not be
  int level, position;  // scratch for one pass over the graph

  bool is_held() const { return pending && storage; }

  // A leaf that only deferred work keeps alive.
  bool is_orphan() const { return !pending && Py_REFCNT(storage) == 1; }

  // Whether its consumers read it at several places each, so that it is better stored.
  bool is_barrier() const { return read_in_part && !is_cheap && (is_held() || reads > count); }

  template <class Action>
  void for_sources(Action action) const {
    if (base) action(base);
    for (int n = 0; n < inputs; ++n) {
      if (edges[n].source) action(edges[n].source);
    }
  }

  // The elements of the node that its region has.
  View region_view() const {
    View view = dense_view(region.rank, extents);
    view.offset = region.first(view);
    return view;
  }

  // The region, counted from its own corner.
  Box local_region() const {
    Box box = region;
    std::fill_n(box.low, box.rank, 0);
    return box;
  }

  // Whether an edge reads, at each place, the element that is written there.
  bool updates(const Edge& edge) const {
    return edge.size == size && local_region().agree(edge.view, region_view());
  }

  // Whether a large input is fastest along another axis, which takes the tiled kernel.
  bool is_turned() const {
    if (region.rank < 2 || region.size[0] < 16) return false;
    for (int n = 0; n < inputs; ++n) {
      const View& view = edges[n].view;
      for (int d = 1; d < region.rank; ++d) {
        const int64_t stride = std::llabs(view.strides[d]);
        const bool faster = stride && stride < std::llabs(view.strides[0]) && region.size[d] >= 16;
        if (faster && region.distinct(view) >= 1 << 15) return true;
      }
    }
    return false;
  }

  // Makes it a patch of an array of these extents, if `target` over its region is a box of that.
  bool become_patch(const View& target, int rank, const int64_t* whole) {
    Mapping mapping;
    if (!mapping.find(target, region, rank, whole)) return false;
    Box box = {rank, {}, {}};
    View views[3] = {{edges[0].view.offset, {}}, {edges[1].view.offset, {}},
                     {edges[2].view.offset, {}}};
    for (int d = 0; d < rank; ++d) box.low[d] = mapping.start[d], box.size[d] = 1;
    for (int k = 0; k < region.rank; ++k) {
      const int d = mapping.axis[k];
      if (d < 0 || mapping.step[k] != 1 || box.size[d] != 1) return false;
      box.size[d] = region.size[k];
      for (int n = 0; n < inputs; ++n) views[n].strides[d] = edges[n].view.strides[k];
    }
    for (int n = 0; n < inputs; ++n) edges[n].view = views[n];
    region = box;
    is_patch = true;
    count = 1;
    for (int d = 0; d < rank; ++d) count *= extents[d] = whole[d];
    return true;
  }
};

// Costs are in additions of float32. Moving a byte of device memory takes about four.
constexpr int byte_cost = 4, cached_load_cost = 2;
constexpr int cheap_work = 12;

// What it costs to compute one element of a node from stored ones, or anything above `limit`.
inline int work_of(const Node* node, int limit) {
  int work = node->cost + node->is_patch;
  node->for_sources([&](const Node* source) {
    if (work > limit) return;
    const bool is_loaded = !source->pending || source->is_barrier();
    work += is_loaded ? cached_load_cost : work_of(source, limit - work);
  });
  return work;
}

struct Graph {
  Node *first = nullptr, *last = nullptr;  // the pending nodes, in the order of the program
  int count = 0;
  uint64_t serial = 0;
  std::vector<PyObject*> dropped;  // references to storage, for the caller to give up

  ~Graph() {
    for (Node* node : spare) delete node;
  }

  // A node that is in no list and has no sources yet. It is pinned.
  Node* draft() {
    Node* node = blank(true);
    node->storage = nullptr;
    node->previous = node->next = node->base = nullptr;
    node->pins = 1;
    node->serial = node->reads = node->absorbed = node->patches = node->inputs = 0;
    node->is_patch = node->read_in_part = node->is_cheap = false;
    node->reason = nullptr;
    for (Edge& edge : node->edges) edge.source = nullptr, edge.view.offset = 0;
    return node;
  }

  Node* leaf(PyObject* storage, void** slot, char* address, int64_t bytes) {
    Node* node = blank(false);
    node->bytes = bytes;
    own(node, storage, slot, address);
    return node;
  }

  // Counts a draft among the consumers of the sources that it has been given.
  void connect(Node* node) {
    node->is_flat = !node->is_patch;
    for (int n = 0; n < node->inputs; ++n) {
      const Edge& edge = node->edges[n];
      if (!edge.source) continue;
      ++edge.source->references;
      for (int d = 1; d < node->region.rank; ++d) {
        node->is_flat &= edge.view.strides[d] == edge.view.strides[d - 1] * node->extents[d - 1];
      }
      if (!edge.source->pending || (edge.source == node->base && node->updates(edge))) continue;
      const int64_t distinct = node->region.distinct(edge.view);
      // A patch's operation is evaluated outside its region too.
      edge.source->reads += node->is_patch ? std::max(distinct, node->count) : distinct;
      if (distinct != edge.source->count) note_partial_read(edge.source);
    }
    node->patches = node->is_patch;
    if (!node->base) return;
    ++node->base->references;
    if (!node->base->pending) return;
    node->base->reads += node->count;
    node->patches += node->base->patches;
  }

  void append(Node* node) {
    node->serial = ++serial;
    node->previous = last;
    (last ? last->next : first) = node;
    last = node;
    ++count;
  }

  // Turns a pending node, which must be pinned, into a leaf.
  void mark_stored(Node* node, PyObject* storage, void** slot, char* address) {
    disconnect(node);
    node->pending = false;
    own(node, storage, slot, address);
  }

  // Parts a pending node from its storage.
  void disown(Node* node) {
    *node->slot = node->storage = nullptr;
    free_if_unused(node);
  }

  // Has a leaf own other storage, which has taken over the memory.
  void rehouse(Node* node, PyObject* storage, void** slot) {
    *node->slot = nullptr;
    dropped.push_back(node->storage);
    own(node, storage, slot, node->address);
  }

  void unpin(Node* node) {
    --node->pins;
    free_if_unused(node);
  }

 private:
  std::vector<Node*> spare;

  Node* blank(bool pending) {
    Node* node = spare.empty() ? new Node : spare.back();
    if (!spare.empty()) spare.pop_back();
    node->pending = pending;
    node->references = node->pins = node->stamp = 0;
    return node;
  }

  static void own(Node* node, PyObject* storage, void** slot, char* address) {
    Py_INCREF(node->storage = storage);
    *(node->slot = slot) = node;
    node->address = address;
  }

  static void note_partial_read(Node* node) {
    if (node->read_in_part) return;
    // Storing what it copies is as good, and that may have other uses.
    Node* const original = node->copies && !node->is_patch ? node->edges[0].source : nullptr;
    if (original && original->pending) note_partial_read(original);
    node->is_cheap = work_of(node, cheap_work) <= cheap_work;
    node->read_in_part = true;
  }

  void disconnect(Node* node) {
    if (node->serial) {
      (node->previous ? node->previous->next : first) = node->next;
      (node->next ? node->next->previous : last) = node->previous;
      --count;
    }
    node->for_sources([this](Node* source) {
      --source->references;
      free_if_unused(source);
    });
  }

  // The recursion is no deeper than the graph has nodes, and the window limits those.
  void free_if_unused(Node* node) {
    if (node->references || node->pins || node->is_held()) return;
    if (node->pending) {
      disconnect(node);
    } else {
      *node->slot = nullptr;
      dropped.push_back(node->storage);
    }
    if (spare.size() < 1024) return spare.push_back(node);
    delete node;
  }
};

}  // namespace fusion
