// The straight-line code of one fused kernel, in which equal steps are made only once.
#pragma once

#include <cstring>

#include "graph.h"

namespace fusion {

// These keep a kernel's arguments under 4 KiB, and its compile near a second at worst.
constexpr int max_steps = 192, max_loads = 48, max_boxes = 24, max_outputs = 16;
constexpr int max_constant_words = 160, max_cost = 640;

constexpr uint8_t constant_argument = 255;

struct Step {
  enum Kind : uint8_t { load, apply, select };

  // What tells two `apply` steps apart, with no padding.
  struct Call {
    uint64_t constants[3][2];
    uint8_t arguments[3], computed[3];
    uint16_t inputs : 2, operation : 14;
  };

  Kind kind;
  uint8_t type, size, result;  // `result` is the type that an operation gives
  int box;                     // a load is made only inside it, and a select chooses by it
  Call call;                   // a select's arguments are for inside and for outside
  Node* leaf;
  View view;
  int slot;
};

struct Program {
  struct Totals {
    int steps, loads, boxes, constant_words, cost;
  };

  Totals totals;
  Step steps[max_steps + 1];   // the last one takes whatever overflows
  Box boxes[max_boxes + 1];    // the first is the kernel's whole domain
  bool overflowed;

  void start(const Box& domain) {
    totals = {0, 0, 1, 0, 0};
    boxes[0] = domain;
    overflowed = false;
    std::memset(table, 0, sizeof table);
  }

  void roll_back(const Totals& earlier) {
    while (totals.steps > earlier.steps) {
      const Step& step = steps[--totals.steps];
      if (step.kind == Step::apply) table[step.slot] = 0;
    }
    totals = earlier;
    overflowed = false;
  }

  int add_box(const Box& box) {
    for (int b = 0; b < totals.boxes; ++b) {
      if (boxes[b].contains(box) && box.contains(boxes[b])) return b;
    }
    if (overflowed |= totals.boxes > max_boxes) return 0;
    boxes[totals.boxes] = box;
    return totals.boxes++;
  }

  int add_load(Node* leaf, const View& view, int box, const Edge& edge) {
    Step& step = steps[totals.steps];
    step.kind = Step::load;
    step.type = edge.stored, step.size = edge.size;
    step.leaf = leaf, step.view = view, step.box = box;
    overflowed |= ++totals.loads > max_loads;
    return keep();
  }

  int add_select(int box, int inside, int outside) {
    Step& step = steps[totals.steps];
    step.kind = Step::select;
    step.type = steps[inside].type, step.box = box;
    step.call.arguments[0] = inside, step.call.arguments[1] = outside;
    return keep();
  }

  // A node's operation. `arguments` has a step for each edge that is not a constant.
  int add_operation(const Node& node, const int* arguments) {
    if (node.copies && node.edges[0].source && node.edges[0].stored == node.type) return *arguments;
    Step& step = steps[totals.steps];
    step.kind = Step::apply;
    step.type = node.type, step.result = node.computed;
    step.call = {};
    step.call.inputs = node.inputs, step.call.operation = node.operation;
    uint64_t hash = node.operation;
    int words = 0;
    for (int n = 0; n < node.inputs; ++n) {
      const Edge& edge = node.edges[n];
      step.call.computed[n] = edge.computed;
      step.call.arguments[n] = edge.source ? arguments[n] : constant_argument;
      if (!edge.source) {
        std::copy_n(edge.constant, 2, step.call.constants[n]);
        words += 1 + (edge.size > 8);
      }
      hash = (hash ^ (edge.source ? arguments[n] : edge.constant[0])) * 0x9E3779B97F4A7C15ull;
      hash ^= hash >> 32;
    }
    for (step.slot = hash & 255; table[step.slot]; step.slot = (step.slot + 1) & 255) {
      const Step& other = steps[table[step.slot] - 1];
      if (other.type == step.type && other.result == step.result &&
          !std::memcmp(&other.call, &step.call, sizeof step.call)) {
        return table[step.slot] - 1;
      }
    }
    overflowed |= (totals.constant_words += words) > max_constant_words;
    overflowed |= (totals.cost += node.cost) > max_cost;
    const int index = keep();
    if (!overflowed) table[step.slot] = index + 1;
    return index;
  }

 private:
  uint8_t table[256];  // one more than the index of each `apply` step, by its hash

  int keep() {
    overflowed |= totals.steps == max_steps;
    return overflowed ? 0 : totals.steps++;
  }
};

}  // namespace fusion
