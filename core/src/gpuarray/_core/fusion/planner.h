// Decides what one kernel computes: which pending nodes it takes in, which of them it stores, and
// which must be stored before it runs. docs/fusion.md gives the rules.
#pragma once

#include "program.h"
#include "surveys.h"

namespace fusion {

struct Output {
  Node* node;  // null for the root of an assignment or a reduction
  int visit, step;
  Node* donor;  // an orphaned leaf whose memory it may take, or null
};

struct Planner {
  enum Purpose { for_nodes, for_assignment, for_reduction };

  Program program;
  Output outputs[max_outputs];
  int output_count;
  Nodes cuts;  // pinned. If there are any, they come first and the plan is void.
  int inlined;  // how many pending nodes it computes

  // Except `for_nodes`, the root is a draft that stands for the work to be done at once.
  void plan(Graph& graph, Node* root, Purpose wanted, bool with_companions, int64_t launch_work,
            uint64_t new_stamp) {
    purpose = wanted, stamp = new_stamp, launch_cost = launch_work;
    Box domain = {root->region.rank, {}, {}};
    std::copy_n(root->extents, domain.rank, domain.size);
    program.start(domain);
    elements = root->count;
    dense = dense_view(domain.rank, domain.size);
    visit_count = output_count = depth = 0;
    cuts.clear();
    found.clear();
    const int visit = expand(root, dense, 0);
    if (found.empty() && !program.overflowed) {
      add_output(visit);
      if (purpose != for_nodes) outputs[0].node = nullptr;
      const Checkpoint alone = checkpoint();
      if (with_companions) add_companions(graph, root);
      keep_what_is_needed_later(root);
      // Only the root's own sources may be cuts: a companion's could in turn wait for the root.
      if (!found.empty() && visit_count > alone.visits) {
        roll_back(alone);
        keep_what_is_needed_later(root);
      }
    }
    std::sort(found.begin(), found.end(),
              [](const Cut& a, const Cut& b) { return a.node->serial < b.node->serial; });
    for (const Cut& cut : found) choose(cut.node, cut.reason, cuts);
    if (cuts.empty() && program.overflowed) choose_early_sources(graph, root, cuts);
    if (cuts.empty()) find_donors();
  }

  // The recorded nodes that it computes, pinned and in the order of the program.
  void list_inlined(Nodes& nodes) const {
    for (int v = 0; v < visit_count; ++v) {
      Node* const node = visits[v].node;
      if (visits[v].previous >= 0 || !node->pending || !node->serial) continue;
      nodes.push_back(node), ++node->pins;
    }
    std::sort(nodes.begin(), nodes.end(), [](Node* a, Node* b) { return a->serial < b->serial; });
  }

  void count_absorption() const {
    for (int v = 0; v < visit_count; ++v) {
      if (visits[v].previous < 0 && visits[v].node->pending) ++visits[v].node->absorbed;
    }
  }

 private:
  // A node, as seen through one view.
  struct Visit {
    Node* node;
    View view;
    int box, step, type, previous;
    float cost;       // of computing it afresh in a later kernel, for each of this one's elements
    float load_cost;  // of loading it instead
    bool is_whole, is_output;
  };

  struct Cut {
    Node* node;
    const char* reason;
  };

  struct Checkpoint {
    Program::Totals totals;
    int visits, outputs;
  };

  static constexpr int max_visits = 320, max_depth = 160;
  // How far from a kernel's own nodes its companions are sought.
  static constexpr int reach = 64;

  Purpose purpose;
  uint64_t stamp;
  int64_t launch_cost, elements;
  View dense;
  Visit visits[max_visits + 1];
  int visit_count, depth;
  std::vector<Cut> found;

  bool has(const Node* node) const { return node->stamp == stamp && node->last_visit >= 0; }
  bool is_void() const { return program.overflowed || !found.empty(); }
  static bool pays_to_store(const Visit& visit) { return visit.cost > visit.load_cost; }

  int cut(Node* node, const char* reason) {
    found.push_back({node, reason});
    return abandoned();
  }

  int abandoned() {
    visits[max_visits] = {};
    return max_visits;
  }

  int note(Node* node, const View& view, int box, int step, int type, int size, float cost) {
    program.overflowed |= visit_count == max_visits;
    if (program.overflowed) return abandoned();
    const Box& domain = program.boxes[0];
    const float load_cost = byte_cost * size * float(domain.distinct(view)) / elements;
    const bool is_whole = node->pending && purpose != for_reduction && box == 0 &&
                          node->count == elements && domain.agree(view, dense);
    visits[visit_count] = {node, view, box, step, type, has(node) ? node->last_visit : -1,
                           node->pending ? cost : load_cost, load_cost, is_whole, false};
    node->stamp = stamp;
    return node->last_visit = visit_count++;
  }

  int follow(const Edge& edge, const View& view, int box) {
    Node* const node = edge.source;
    const Box& places = program.boxes[box];
    if (program.overflowed) return abandoned();
    int64_t computed = 0;
    for (int v = has(node) ? node->last_visit : -1; v >= 0; v = visits[v].previous) {
      const Visit& seen = visits[v];
      if ((seen.box == box || program.boxes[seen.box].contains(places)) &&
          places.agree(seen.view, view) && seen.type == edge.stored) {
        return v;
      }
      computed += program.boxes[seen.box].distinct(seen.view);
    }
    if (!node->pending) {
      const int step = program.add_load(node, view, box, edge);
      return note(node, view, box, step, edge.stored, edge.size, 0);
    }
    const int64_t distinct = places.distinct(view);
    if (node->is_barrier() ||
        (computed && computed + distinct > node->count && work_of(node, cheap_work) > cheap_work)) {
      return cut(node, "it is read through slices");
    }
    if (distinct < places.count()) {
      const int work = work_of(node, 64);
      if (work > 8 && (work > 64 || work * elements > launch_cost)) {
        return cut(node, "it is broadcast, and too costly to repeat");
      }
    }
    return expand(node, view, box);
  }

  int expand(Node* node, const View& view, int box) {
    if ((program.overflowed |= depth == max_depth)) return abandoned();
    Mapping mapping;
    const Box places = program.boxes[box];
    Box inside = places;
    if (!node->is_flat && (!mapping.find(view, places, node->region.rank, node->extents) ||
                           !mapping.restrict(inside, node->region, node->extents))) {
      return cut(node, "it is reshaped across its axes");
    }
    ++depth;
    float cost = node->cost;
    const auto take = [&](const Edge& edge, const View& through, int within) {
      const Visit& source = visits[follow(edge, through, within)];
      const bool will_be_stored = source.node && source.node->is_held() && pays_to_store(source);
      cost += will_be_stored ? source.load_cost : source.cost;
      return source.step;
    };
    int step = -1;
    if (node->base && inside.count() < places.count()) {
      step = take({node->base, {}, {}, node->type, node->type, node->size}, view, box);
    }
    if (inside.count() > 0) {
      const int within = node->is_patch ? program.add_box(inside) : box;
      int arguments[3];
      for (int n = 0; n < node->inputs; ++n) {
        const Edge& edge = node->edges[n];
        if (!edge.source) continue;
        const View through = node->is_flat ? scaled(view, edge.view, node->count)
                                           : mapping.compose(places, node->region, edge.view);
        arguments[n] = take(edge, through, within);
      }
      const int result = program.add_operation(*node, arguments);
      step = step < 0 ? result : program.add_select(within, result, step);
    }
    --depth;
    return note(node, view, box, step, node->type, node->size, cost);
  }

  View scaled(const View& view, const View& inner, int64_t count) const {
    const int64_t scale = count > 1 ? inner.strides[0] : 0;
    View product = {inner.offset + scale * view.offset, {}};
    for (int k = 0; k < program.boxes[0].rank; ++k) product.strides[k] = scale * view.strides[k];
    return product;
  }

  void add_output(int visit) {
    visits[visit].is_output = true;
    outputs[output_count++] = {visits[visit].node, visit, visits[visit].step, nullptr};
  }

  // How much a node outside the plan would gain by joining it: 2 if it would otherwise repeat the
  // plan's work or keep an orphan alive, 1 if it would only load the same arrays, and 0.
  int kinship(const Node* node, uint64_t oldest) const {
    int level = 0;
    node->for_sources([&](const Node* source) {
      if (has(source)) {
        const bool stays =
            source->pending ? source->is_held() || source->reason : !source->is_orphan();
        level = std::max(level, stays ? 1 : 2);
      } else if (source->pending && source->serial >= oldest && !source->is_barrier()) {
        level = std::max(level, source->level);
      }
    });
    return level;
  }

  void add_companions(Graph& graph, Node* root) {
    int own = 0;
    uint64_t oldest = root->serial;
    for (int v = 0; v < visit_count; ++v) {
      if (!visits[v].node->pending) continue;
      own += visits[v].previous < 0;
      oldest = std::min(oldest, visits[v].node->serial);
    }
    if (own == graph.count) return;
    Node* node = root;
    for (int left = reach; node->previous && left; node = node->previous) {
      left -= node->serial <= oldest;
    }
    oldest = node->serial;
    for (int left = reach; node && left && output_count < max_outputs / 2 + 4; node = node->next) {
      left -= node->serial > root->serial;
      if (has(node) || !(node->level = kinship(node, oldest)) || node->count != elements) continue;
      const bool is_due = node->reason || node->is_barrier();
      if ((is_due || (node->level == 2 && node->is_held())) && try_companion(node, is_due)) {
        left = reach;
      }
    }
  }

  bool try_companion(Node* node, bool is_due) {
    const Checkpoint earlier = checkpoint();
    const int visit = expand(node, dense, 0);
    bool joins = !is_void() && (is_due || pays_to_store(visits[visit]));
    for (int v = earlier.visits; joins && v < visit_count; ++v) {
      const Node* source = visits[v].node;
      joins = visits[v].is_whole || !source->is_held() || is_light(visits[v]);
    }
    joins ? add_output(visit) : roll_back(earlier);
    return joins;
  }

  Checkpoint checkpoint() const { return {program.totals, visit_count, output_count}; }

  void roll_back(const Checkpoint& earlier) {
    while (output_count > earlier.outputs) visits[outputs[--output_count].visit].is_output = false;
    while (visit_count > earlier.visits) {
      const Visit& undone = visits[--visit_count];
      undone.node->last_visit = undone.previous;
    }
    program.roll_back(earlier.totals);
    found.clear();
  }

  // Whether a held node that cannot be stored here may well stay pending. One operation on stored
  // values, which is broadcast, costs less to repeat than a launch.
  bool is_light(const Visit& visit) const {
    bool is_first = program.boxes[visit.box].distinct(visit.view) < elements;
    visit.node->for_sources([&](const Node* source) { is_first &= !source->pending; });
    return is_first || !pays_to_store(visit);
  }

  void keep_what_is_needed_later(const Node* root) {
    inlined = 0;
    for (int v = 0; v < visit_count; ++v) visits[v].node->inside = visits[v].node->needed = 0;
    for (int v = 0; v < visit_count; ++v) {
      if (visits[v].previous >= 0 || !visits[v].node->pending) continue;
      inlined += visits[v].node->serial != 0;
      visits[v].node->for_sources([&](Node* source) { source->inside += has(source); });
    }
    // The caller holds its own operands, temporaries or not, so they get the benefit of the doubt.
    const auto is_new_operand = [&](const Node* node) {
      bool is_operand = false;
      root->for_sources([&](const Node* source) { is_operand |= source == node; });
      return purpose != for_nodes && is_operand && !node->absorbed;
    };
    for (int v = 0; v < visit_count; ++v) {
      const Visit& visit = visits[v];
      Node* const node = visit.node;
      if (!node->pending || is_output(node)) continue;
      if (!node->is_held() && node->references == node->inside && !node->reason) continue;
      const bool is_due = node->reason && visit.is_whole;
      if (!is_due && (is_light(visit) || is_new_operand(node))) continue;
      if (visit.is_whole && output_count < max_outputs) {
        add_output(v);
      } else if (found.empty() || found[0].node->serial < node->serial) {
        // The last is enough for now: its kernel will see what the others are still needed for.
        found.assign(1, {node, "it is needed again later"});
      }
    }
  }

  bool is_output(const Node* node) const {
    for (int v = node->last_visit; v >= 0; v = visits[v].previous) {
      if (visits[v].is_output) return true;
    }
    return false;
  }

  void mark_needed(Node* node) {
    if (!has(node) || node->needed || (node->pending && is_output(node))) return;
    node->needed = true;
    if (node->pending) node->for_sources([this](Node* source) { mark_needed(source); });
  }

  // An output can be computed in place of a leaf that dies with this kernel and is read only at the
  // element being written.
  void find_donors() {
    for (int v = 0; v < visit_count; ++v) {
      Node* const node = visits[v].node;
      if (node->is_held() || node->references > node->inside || (node->pending && node->pins)) {
        mark_needed(node);
      }
    }
    for (int v = 0; v < visit_count; ++v) {
      Node* const leaf = visits[v].node;
      if (!leaf->is_orphan() || leaf->needed || leaf->last_visit != v) continue;
      const int size = program.steps[visits[v].step].size;
      bool is_in_place = true;
      for (int each = v; each >= 0; each = visits[each].previous) {
        is_in_place &= program.boxes[visits[each].box].agree(visits[each].view, dense) &&
                       program.steps[visits[each].step].size == size;
      }
      for (int o = 0; is_in_place && o < output_count; ++o) {
        const Node* node = outputs[o].node;
        if (!node || outputs[o].donor || node->size != size || node->bytes != leaf->bytes) continue;
        outputs[o].donor = leaf;
        break;
      }
    }
  }
};

}  // namespace fusion
