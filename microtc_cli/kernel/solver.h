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
            float square = constant * constant;
            for (const auto& [view, weights, scales] : parts) {
                const Counts& counts = view->counts;
                view->entries(i, [&, weight = weights.data(), scale = scales.data()[i]](uint32_t column, float local) {
                    float value = local * weight[column] * scale;
                    if (column >= counts.single) value *= std::sqrt(counts.size(column));
                    *next = {int32_t(offset + column), value};
                    next += value != 0, square += value * value;
                });
                offset += counts.width();
            }
            *next++ = {offset, constant};
            if (first) *next++ = {-1, 0};
            starts.push_back(next - nodes.data()), squares.push_back(square);
        }
    }
    size_t rows() const { return starts.size() - 1; }

    Buffer<Node> nodes;
    std::vector<size_t> starts{0};
    std::vector<float> squares;  // each row's squared length
    size_t width = 0;            // with the constant
};

using Problem = Vectors<float, 0>;
using LiblinearProblem = Vectors<double, 1>;

// Dual coordinate descent (Hsieh and others, 2008) for the L2-loss SVM, or without the clamp, for ridge regression.
// Memory is what it waits for, so a term's outputs lie side by side, and one read serves them all. Each output stops
// on its own, so it does not depend on the others.
class Descent {
public:
    static constexpr size_t MOST_OUTPUTS = 24;

    Descent(const Problem& problem, Values targets, float cost, bool regression, uint64_t seed)
        : problem(problem), targets(targets), damping(0.5f / cost), regression(regression), draws(mix(seed)) {
        require(targets.ndim() == 2 && size_t(targets.shape(0)) == problem.rows(), "each row needs its targets");
        outputs = targets.shape(1);
        require(outputs && outputs <= MOST_OUTPUTS, "there must be 1 to 24 outputs");
        lanes = outputs == 1 ? 1 : outputs <= 4 ? 4 : (outputs + 7) / 8 * 8;
        std::fill_n(active, outputs, true);
        room.grow(problem.width * lanes + 16);
        weights = room.data() + -reinterpret_cast<uintptr_t>(room.data()) % 64 / 4;  // no term spans two cache lines
        duals.resize(problem.rows() * outputs), order.resize(problem.rows());
        std::iota(order.begin(), order.end(), 0);
    }

    // One pass. Says whether any output's gradients still have a root mean square above the tolerance.
    bool sweep(float tolerance) {
        shuffle();
        float squares[MOST_OUTPUTS] = {};
#ifdef __x86_64__
        if (__builtin_cpu_supports("avx2")) wide_steps(squares);
        else
#endif
            steps<4>(squares);
        for (size_t k = 0; k < outputs; ++k) active[k] &= squares[k] > tolerance * tolerance * order.size();
        return std::count(active, active + outputs, true);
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
    // Every processor has 4 lanes in a register. Each lane is on its own, so with 8 the result is the same.
    template <size_t LANES, size_t WIDEST>
    struct Lanes {
        static constexpr size_t COUNT = LANES, WIDE = std::min(LANES, WIDEST), PIECES = LANES / WIDE;
        typedef float Piece __attribute__((vector_size(4 * WIDE), may_alias, aligned(4)));
    };

    template <size_t WIDEST>
    void steps(float* squares) {
        for (uint32_t row : order) {
            if (lanes == 1) step<Lanes<1, WIDEST>>(row, squares);
            else if (lanes == 4) step<Lanes<4, WIDEST>>(row, squares);
            else if (lanes == 8) step<Lanes<8, WIDEST>>(row, squares);
            else if (lanes == 16) step<Lanes<16, WIDEST>>(row, squares);
            else step<Lanes<24, WIDEST>>(row, squares);
        }
    }
#ifdef __x86_64__
    __attribute__((target("avx2"), flatten)) void wide_steps(float* squares) { steps<8>(squares); }
#endif

    void shuffle() {
        for (size_t i = order.size(); i > 1; --i) std::swap(order[i - 1], order[nth_random(draws++) % i]);
    }

    // Of the dual, for this row's variables. They are signed as their targets.
    template <class L, size_t LANES = L::COUNT>
    std::array<float, LANES> gradients(size_t row) const {
        const auto* all = reinterpret_cast<const typename L::Piece*>(weights);
        const auto *node = &problem.nodes[problem.starts[row]], *end = &problem.nodes[problem.starts[row + 1]];
        typename L::Piece sums[2][L::PIECES] = {};  // two, to halve the wait for each
        auto add = [&](size_t half) {
            if (LANES > 1 && node + AHEAD < end) fetch(all + node[AHEAD].index * L::PIECES);
            if (LANES > 16 && node + AHEAD < end) fetch(all + (node[AHEAD].index + 1) * L::PIECES - 1);
            for (size_t p = 0; p < L::PIECES; ++p) sums[half][p] += all[node->index * L::PIECES + p] * node->value;
            ++node;
        };
        while (node + 1 < end) add(0), add(1);
        if (node < end) add(0);
        std::array<float, LANES> found{};
        for (size_t k = 0; k < outputs && k < LANES; ++k) {
            float score = sums[0][k / L::WIDE][k % L::WIDE] + sums[1][k / L::WIDE][k % L::WIDE];
            found[k] = score - targets.data()[row * outputs + k] + damping * duals[row * outputs + k];
        }
        return found;
    }

    template <class L, size_t LANES = L::COUNT>
    void step(size_t row, float* squares) {
        typename L::Piece steps[L::PIECES] = {}, *all = reinterpret_cast<typename L::Piece*>(weights);
        auto found = gradients<L>(row);
        bool moved = false;
        for (size_t k = 0; k < outputs && k < LANES; ++k) {
            if (!active[k]) continue;
            float &dual = duals[row * outputs + k], curvature = problem.squares[row] + damping;
            float better = dual - found[k] / curvature;
            if (!regression && better * targets.data()[row * outputs + k] < 0) better = 0;
            float change = better - std::exchange(dual, better);
            steps[k / L::WIDE][k % L::WIDE] = change;
            squares[k] += change * curvature * change * curvature, moved |= change != 0;
        }
        const auto *node = &problem.nodes[problem.starts[row]], *end = &problem.nodes[problem.starts[row + 1]];
        for (; moved && node < end; ++node) {
            auto [index, value] = *node;
            for (size_t p = 0; p < L::PIECES; ++p) all[index * L::PIECES + p] += steps[p] * value;
        }
    }

    const Problem& problem;
    Values targets;
    float damping;
    bool regression, active[MOST_OUTPUTS] = {};
    uint64_t draws;
    size_t outputs, lanes;
    Buffer<float> room;
    float* weights;
    std::vector<float> duals;
    std::vector<uint32_t> order;
};
