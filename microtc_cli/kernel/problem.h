// The weighted training matrix, laid out for the kernel's solver or for liblinear.
#pragma once

#include <cmath>
#include <tuple>

#include "view.h"

// One tokenizer's columns of the training matrix. A value in them is
// local value * term weight * author's scale.
struct TrainingBlock {
    const View& view;
    const float* weights;  // of shape (n_columns,)
    const float* scales;   // of shape (n_authors,)
};

// A block as Python passes it: view, weights and scales.
using TrainingBlockTuple = std::tuple<const View*, FloatArray, FloatArray>;

// Turns Python's tuples into blocks that point into them, and raises ValueError if their shapes do
// not fit.
inline std::vector<TrainingBlock> checked_training_blocks(
    const std::vector<TrainingBlockTuple>& tuples) {
    require(!tuples.empty(), "there are no parts");
    std::vector<TrainingBlock> blocks;
    for (const auto& [view, weights, scales] : tuples) {
        require(view != nullptr, "the counts are missing");
        blocks.push_back({*view, weights.data(), scales.data()});
        const size_t n_authors = blocks.front().view.n_authors();
        require(view->n_authors() == n_authors && size_t(scales.size()) == n_authors,
                "the parts have different rows");
        view->require_weights(weights);
    }
    return blocks;
}

// How the kernel's solver wants its rows.
struct KernelLayout {
    using Value = float;
    static constexpr int32_t FIRST_INDEX = 0;
    static constexpr bool HAS_END_MARKER = false;
};

// How liblinear wants its rows: as arrays of its `feature_node`, each closed by an index of -1.
struct LiblinearLayout {
    using Value = double;
    static constexpr int32_t FIRST_INDEX = 1;
    static constexpr bool HAS_END_MARKER = true;
};

// A sparse matrix of the blocks side by side, and then a constant feature for the bias, which is
// scikit-learn's `intercept_scaling`.
template <class Layout>
class TrainingMatrix {
public:
    // One nonzero value of a row.
    struct Node {
        int32_t index;
        typename Layout::Value value;
    };

    // Weights the counts, and copies them. The blocks are not needed afterwards.
    TrainingMatrix(const std::vector<TrainingBlockTuple>& block_tuples, float constant) {
        const std::vector<TrainingBlock> blocks = checked_training_blocks(block_tuples);
        for (const TrainingBlock& block : blocks) {
            n_features_ += block.view.n_columns();
        }
        if (n_features_ >= INT32_MAX) {
            throw std::bad_alloc();
        }
        ReleaseGil release_gil;
        nodes_.reserve(max_nodes(blocks) + 1);
        const size_t n_authors = blocks.front().view.n_authors();
        for (size_t author = 0; author < n_authors; ++author) {
            append_row(blocks, author, constant);
        }
    }

    size_t n_rows() const { return row_starts_.size() - 1; }
    size_t n_features() const { return n_features_; }
    const Node* row_begin(size_t row) const { return nodes_.data() + row_starts_[row]; }
    const Node* row_end(size_t row) const { return nodes_.data() + row_starts_[row + 1]; }
    float squared_length(size_t row) const { return squared_lengths_[row]; }

private:
    static constexpr int32_t END_MARKER = -1;
    static constexpr size_t EXTRA_NODES_PER_ROW = 2;  // the constant and the end marker

    // Gives the number of nodes that the rows need if no value is 0.
    static size_t max_nodes(const std::vector<TrainingBlock>& blocks) {
        const size_t n_authors = blocks.front().view.n_authors();
        size_t n_nodes = EXTRA_NODES_PER_ROW * n_authors;
        for (const TrainingBlock& block : blocks) {
            for (size_t author = 0; author < n_authors; ++author) {
                n_nodes += block.view.counts.n_entries_in_row(block.view.row_of(author));
            }
        }
        return n_nodes;
    }

    // Writes an author's row into the reserved nodes.
    void append_row(const std::vector<TrainingBlock>& blocks, size_t author, float constant) {
        Node* next = nodes_.data() + row_starts_.back();
        int32_t first_index = Layout::FIRST_INDEX;  // of the current block
        float squared_length = constant * constant;
        for (const TrainingBlock& block : blocks) {
            const Counts& counts = block.view.counts;
            const float* weights = block.weights;
            const float scale = block.scales[author];
            block.view.for_each_entry(author, [&](uint32_t column, float local_value) {
                float value = local_value * weights[column] * scale;
                if (column >= counts.n_single_columns) {
                    // With the root of its size, a merged column gives the same lengths and inner
                    // products as its terms would in separate columns.
                    value *= std::sqrt(counts.column_size(column));
                }
                // Without a branch: a 0 is written too, and the next node replaces it.
                *next = {int32_t(first_index + column), value};
                next += value != 0;
                squared_length += value * value;
            });
            first_index += counts.n_columns();
        }
        *next = {first_index, constant};
        ++next;
        if (Layout::HAS_END_MARKER) {
            *next = {END_MARKER, 0};
            ++next;
        }
        row_starts_.push_back(next - nodes_.data());
        squared_lengths_.push_back(squared_length);
    }

    Buffer<Node> nodes_;
    std::vector<size_t> row_starts_{0};
    std::vector<float> squared_lengths_;
    size_t n_features_ = 1;  // the constant is one of them
};

using Problem = TrainingMatrix<KernelLayout>;
using LiblinearProblem = TrainingMatrix<LiblinearLayout>;
