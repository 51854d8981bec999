// Weighted vectors, and a linear solver that fits several outputs in each pass over them.
#pragma once

#include "sums.h"

// One tokenizer's part of the vectors: its counts, each term's weight, and each author's scale.
using Part = std::tuple<const View*, Values, Values>;

// The parts side by side, then a constant feature for the bias. With double values, and `first` 1, these are
// liblinear's nodes. A shared column is scaled by the root of its size, which keeps every length and inner product.
template <class Value, int32_t first>
struct Vectors {
    struct Node {
        int32_t index;
        Value value;
    };

    Vectors(const std::vector<Part>& parts, float constant) {
        require(!parts.empty() && std::get<0>(parts[0]), "there are no parts");
        size_t rows = std::get<0>(parts[0])->size(), entries = 2 * rows;
        for (const auto& [view, weights, scales] : parts) {
            require(view && view->size() == rows && size_t(scales.size()) == rows, "the parts have different rows");
            view->require_weights(weights);
            width += view->counts.width();
            for (size_t i = 0; i < rows; ++i) {
                size_t row = view->rows.data()[i];
                entries += view->counts.starts[row + 1] - view->counts.starts[row];
            }
        }
        if (++width >= INT32_MAX) throw std::bad_alloc();
        Unlocked unlocked;
        nodes.reserve(entries + 1);
        Node* next = nodes.data();
        for (size_t i = 0; i < rows; ++i) {
            int32_t offset = first;
            for (const auto& [view, weights, scales] : parts) {
                const Counts& counts = view->counts;
                view->entries(i, [&, weight = weights.data(), scale = scales.data()[i]](uint32_t column, float local) {
                    float value = local * weight[column] * scale;
                    *next = {int32_t(offset + column), column < counts.single ? value : value * std::sqrt(counts.size(column))};
                    next += value != 0;
                });
                offset += counts.width();
            }
            *next++ = {offset, constant};
            if (first) *next++ = {-1, 0};
            starts.push_back(next - nodes.data());
        }
    }
    size_t rows() const { return starts.size() - 1; }

    Buffer<Node> nodes;
    std::vector<size_t> starts{0};
    size_t width = 0;  // with the constant
};

using Problem = Vectors<float, 0>;
using LiblinearProblem = Vectors<double, 1>;

// Dual coordinate descent (Hsieh and others, 2008) for the L2-loss SVM, or without the clamp, for ridge regression.
// Memory is what it waits for, so a term's outputs lie side by side, and one read serves them all. Each output stops
// on its own, so it does not depend on the others.
class Descent {
public:
    static constexpr size_t MOST_OUTPUTS = 8;

    Descent(const Problem& problem, Values targets, float cost, bool regression, uint64_t seed)
        : problem(problem), targets(targets), damping(0.5f / cost), regression(regression), draws(mix(seed)) {
        require(targets.ndim() == 2 && size_t(targets.shape(0)) == problem.rows(), "each row needs its targets");
        outputs = targets.shape(1);
        require(outputs && outputs <= MOST_OUTPUTS, "there must be 1 to 8 outputs");
        lanes = outputs == 1 ? 1 : outputs <= 4 ? 4 : 8;
        std::fill_n(active, outputs, true);
        room.grow(problem.width * lanes + 16);
        weights = room.data() + -reinterpret_cast<uintptr_t>(room.data()) % 64 / 4;  // no term spans two cache lines
        duals.resize(problem.rows() * outputs), squares.resize(problem.rows(), -1), order.resize(problem.rows());
        std::iota(order.begin(), order.end(), 0);
    }

    // One pass. Says whether any output's gradients still spread wider than the tolerance.
    bool sweep(float tolerance) {
        for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[nth_random(draws++) % i]);
        return lanes == 1 ? pass<1>(tolerance) : lanes == 4 ? pass<4>(tolerance) : pass<8>(tolerance);
    }

    Values solution() const {
        Values result({problem.width, outputs});
        float* out = result.mutable_data();
        for (size_t column = 0; column < problem.width; ++column) {
            for (size_t k = 0; k < outputs; ++k) *out++ = weights[column * lanes + k];
        }
        return result;
    }

private:
    template <size_t LANES>
    bool pass(float tolerance) {
        constexpr size_t WIDE = LANES == 1 ? 1 : 4, PIECES = LANES / WIDE;  // 128 bits, which every processor has
        typedef float Piece __attribute__((vector_size(4 * WIDE), may_alias));
        Piece* all = reinterpret_cast<Piece*>(weights);
        float highest[LANES] = {}, lowest[LANES] = {};
        for (uint32_t row : order) {
            const auto *begin = &problem.nodes[problem.starts[row]], *end = &problem.nodes[problem.starts[row + 1]];
            if (squares[row] < 0) {
                squares[row] = std::accumulate(begin, end, 0.0, [](double sum, auto node) { return sum + node.value * node.value; });
            }
            Piece sums[PIECES] = {}, more[PIECES] = {}, steps[PIECES] = {};  // two sums, to halve the wait for each
            const auto* node = begin;
            for (; node + 1 < end; node += 2) {
                if (LANES > 1 && node + AHEAD + 1 < end) fetch(all + node[AHEAD].index * PIECES), fetch(all + node[AHEAD + 1].index * PIECES);
                for (size_t p = 0; p < PIECES; ++p) {
                    sums[p] += all[node[0].index * PIECES + p] * node[0].value;
                    more[p] += all[node[1].index * PIECES + p] * node[1].value;
                }
            }
            for (size_t p = 0; p < PIECES && node < end; ++p) sums[p] += all[node->index * PIECES + p] * node->value;

            bool moved = false;
            for (size_t k = 0; k < outputs && k < LANES; ++k) {
                if (!active[k]) continue;
                float target = targets.data()[row * outputs + k], &dual = duals[row * outputs + k];  // signed as the target
                float gradient = sums[k / WIDE][k % WIDE] + more[k / WIDE][k % WIDE] - target + damping * dual;
                float better = dual - gradient / (squares[row] + damping);
                if (!regression) {
                    gradient *= target;
                    if (better * target < 0) better = 0;
                    if (dual == 0 && gradient > 0) gradient = 0;
                }
                highest[k] = std::max(highest[k], gradient), lowest[k] = std::min(lowest[k], gradient);
                moved |= better != dual;
                steps[k / WIDE][k % WIDE] = better - dual;
                dual = better;
            }
            for (node = begin; moved && node < end; ++node) {
                auto [index, value] = *node;
                for (size_t p = 0; p < PIECES; ++p) all[index * PIECES + p] += steps[p] * value;
            }
        }
        for (size_t k = 0; k < LANES; ++k) active[k] &= highest[k] - lowest[k] > tolerance;
        return std::count(active, active + outputs, true);
    }

    const Problem& problem;
    Values targets;
    float damping;
    bool regression, active[MOST_OUTPUTS] = {};
    uint64_t draws;
    size_t outputs, lanes;
    Buffer<float> room;
    float* weights;
    std::vector<float> duals, squares;
    std::vector<uint32_t> order;
};
