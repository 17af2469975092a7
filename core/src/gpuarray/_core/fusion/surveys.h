// Passes over the graph that choose which nodes to compute next. Each appends them to `chosen`,
// in the order of the program, and gives them a reason to be stored.
#pragma once

#include "graph.h"

namespace fusion {

using Nodes = std::vector<Node*>;

inline void choose(Node* node, const char* reason, Nodes& chosen) {
  if (!node->reason) node->reason = reason;
  ++node->pins;
  chosen.push_back(node);
}

// With `barriers`, also those that would be stored on the way.
inline void choose_held(Graph& graph, const char* reason, bool barriers, Nodes& chosen) {
  for (Node* node = graph.first; node; node = node->next) {
    if (node->is_held() || (barriers && node->is_barrier())) choose(node, reason, chosen);
  }
}

// The bytes of a storage that a view reaches, from `low` up to `high`.
struct Span {
  int64_t low, high;

  static Span of(const View& view, const Box& region, int size) {
    Span span = {view.offset * size, (view.offset + 1) * size};
    for (int d = 0; d < region.rank; ++d) {
      const int64_t reach = view.strides[d] * (region.size[d] - 1) * size;
      (reach < 0 ? span.low : span.high) += reach;
    }
    return span;
  }
};

// The held nodes that depend on these bytes of a leaf.
inline void choose_readers(Graph& graph, const Node* leaf, Span span, Nodes& chosen) {
  for (Node* node = graph.first; node; node = node->next) {
    node->level = node->base == leaf;
    node->for_sources([&](const Node* source) { node->level |= source->pending && source->level; });
    for (int n = 0; n < node->inputs; ++n) {
      const Edge& edge = node->edges[n];
      if (edge.source != leaf) continue;
      const Span read = Span::of(edge.view, node->region, edge.size);
      node->level |= read.low < span.high && span.low < read.high;
    }
    if (node->level && node->is_held()) choose(node, "an input was overwritten", chosen);
  }
}

// The bytes that only this graph keeps alive.
inline int64_t orphaned_bytes(const Graph& graph, uint64_t stamp) {
  int64_t bytes = 0;
  for (const Node* node = graph.first; node; node = node->next) {
    node->for_sources([&](Node* source) {
      if (source->is_orphan() && source->stamp != stamp) bytes += source->bytes;
      if (!source->pending) source->stamp = stamp;
    });
  }
  return bytes;
}

constexpr int longest_part = 112;

// Cuts the first part off a list of at least two nodes, where the fewest bytes cross the cut.
// Ties go by the operations around it. So a loop is cut at the same point of its body every time,
// wherever the list began, and its parts come to share one kernel.
inline void choose_first_part(const Nodes& nodes, const char* reason, Nodes& chosen) {
  const int count = nodes.size(), most = std::clamp(count * 3 / 4, 1, longest_part);
  std::vector<int> last_use(count, -1);
  for (int i = 0; i < count; ++i) nodes[i]->position = i;
  for (int i = 0; i < count; ++i) {
    nodes[i]->for_sources([&](const Node* source) {
      const unsigned place = source->pending ? source->position : count;
      if (place < unsigned(count) && nodes[place] == source) last_use[place] = i;
    });
  }
  std::vector<int64_t> change(count + 1, 0);
  for (int i = 0; i < count; ++i) {
    if (last_use[i] < 0 || nodes[i]->is_held() || nodes[i]->is_barrier()) continue;
    change[i + 1] += nodes[i]->bytes;
    change[last_use[i] + 1] -= nodes[i]->bytes;
  }
  std::pair<int64_t, uint32_t> best = {INT64_MAX, 0};
  int length = 1;
  int64_t crossing = 0;
  uint32_t context = 0;  // a hash of the last eight operations
  for (int i = 1; i <= most; ++i) {
    crossing += change[i];
    context = (context << 4) + nodes[i - 1]->operation * 0x9E3779B1u;
    if (3 * i < most || std::pair(crossing, context) > best) continue;
    best = {crossing, context}, length = i;
  }
  for (int i = 0; i < length; ++i) {
    if (last_use[i] >= length || last_use[i] < 0 || nodes[i]->is_held()) {
      choose(nodes[i], reason, chosen);
    }
  }
}

inline void choose_oldest(Graph& graph, Nodes& chosen) {
  Nodes nodes;
  for (Node* node = graph.first; node; node = node->next) nodes.push_back(node);
  choose_first_part(nodes, "the window was full", chosen);
}

// The first part of what `root` needs, when that is too much for one kernel.
inline void choose_early_sources(Graph& graph, Node* root, Nodes& chosen) {
  Nodes nodes = {root};
  const auto mark = [](Node* source) { source->level |= source->pending; };
  for (Node* node = graph.first; node; node = node->next) node->level = 0;
  root->for_sources(mark);
  for (Node* node = graph.last; node; node = node->previous) {
    if (!node->level) continue;
    nodes.push_back(node);
    node->for_sources(mark);
  }
  std::reverse(nodes.begin(), nodes.end());
  choose_first_part(nodes, "the chain was too long for one kernel", chosen);
}

}  // namespace fusion
