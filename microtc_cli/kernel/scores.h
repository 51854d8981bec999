// The scores of a linear model, as scikit-learn's decision_function gives them.
//
// An author's vector has one *block* for each tokenizer, in which x = local value * term weight.
// The scores are bias + sum over the blocks of factor * (x @ coefficients). The factor normalises
// the block. It is applied last, so one pass over the counts is enough.
#pragma once

#include <cmath>
#include <tuple>

#include "view.h"

// What a block is divided by.
enum Norm {
    NO_NORM,       // 1
    JOINT_LENGTH,  // the L2 norm of the whole vector
    OWN_LENGTH,    // its own L2 norm times sqrt(n_blocks), so all blocks are equally long
    KNOWN_TERMS,   // the number of nonzero entries in the whole vector
    ROOT_OF_SUMS,  // the square root of the L1 norm of the block's scores over the classes
};

// One tokenizer's part of a linear model, with the authors to score.
struct Block {
    View view;
    FloatArray weights;       // of shape (n_columns,)
    FloatArray coefficients;  // of shape (n_columns, n_outputs)
};

// A block as Python passes it: counts, local values, weights and coefficients.
using BlockTuple = std::tuple<const Counts*, FloatArray, FloatArray, FloatArray>;

// Turns Python's tuples into blocks, and raises ValueError if their shapes do not fit.
inline std::vector<Block> checked_blocks(const std::vector<BlockTuple>& tuples,
                                         const IndexArray& rows, size_t n_outputs) {
    std::vector<Block> blocks;
    blocks.reserve(tuples.size());
    for (const auto& [counts, local_values, weights, coefficients] : tuples) {
        require(counts != nullptr, "the counts are missing");
        View view(*counts, rows, local_values);
        view.require_weights(weights);
        const bool coefficients_fit = coefficients.ndim() == 2 &&
                                      coefficients.shape(0) == weights.size() &&
                                      size_t(coefficients.shape(1)) == n_outputs;
        require(coefficients_fit, "the coefficients do not fit the terms");
        blocks.push_back({std::move(view), weights, coefficients});
    }
    return blocks;
}

// A SIMD vector of four floats, which every processor has. Each lane's sum is the same as it would
// be alone. It may be read from any array of floats.
using Float4 = FloatVector<4>::Type;

// Up to so many outputs, each number gets a loop of its own, which keeps its sums in registers.
constexpr size_t MAX_UNROLLED_OUTPUTS = 20;

// The size of one author's x in one block.
struct BlockSize {
    size_t n_nonzero;
    double squared_length;
};

// Writes one author's `x @ coefficients` to `products`, and gives the size of x.
//
// FIXED_OUTPUTS counts down until it equals `n_outputs`. At 0, it takes any number.
template <size_t FIXED_OUTPUTS = MAX_UNROLLED_OUTPUTS>
BlockSize multiply_block(const Block& block, size_t author, size_t n_outputs, float* products) {
    if constexpr (FIXED_OUTPUTS > 0) {
        if (n_outputs != FIXED_OUTPUTS) {
            return multiply_block<FIXED_OUTPUTS - 1>(block, author, n_outputs, products);
        }
    }
    const size_t row_length = FIXED_OUTPUTS > 0 ? FIXED_OUTPUTS : n_outputs;
    const Counts& counts = block.view.counts;
    const float* weights = block.weights.data();
    const float* coefficients = block.coefficients.data();

    // Fixed outputs are summed four at a time, and the up to three that are left over one by one.
    constexpr size_t N_VECTORS = FIXED_OUTPUTS / 4;
    constexpr size_t N_IN_VECTORS = N_VECTORS * 4;
    constexpr size_t N_LEFT_OVER = FIXED_OUTPUTS - N_IN_VECTORS;
    Float4 vector_sums[N_VECTORS + 1] = {};  // one spare, since an array cannot be empty
    float left_over_sums[4] = {};
    size_t n_nonzero = 0;
    double squared_length = 0;
    std::fill_n(products, row_length, 0);

    const auto add_entry = [&](size_t column, float local_value) {
        const float x = local_value * weights[column];
        const float x_of_all_terms = x * counts.column_size(column);  // of a merged column
        n_nonzero += x != 0;
        squared_length += x * x_of_all_terms;

        const float* row = coefficients + column * row_length;
        if constexpr (FIXED_OUTPUTS > 0) {
            for (size_t k = 0; k < N_VECTORS; ++k) {
                vector_sums[k] += x_of_all_terms * reinterpret_cast<const Float4*>(row)[k];
            }
            for (size_t k = 0; k < N_LEFT_OVER; ++k) {
                left_over_sums[k] += x_of_all_terms * row[N_IN_VECTORS + k];
            }
        } else {
            for (size_t k = 0; k < row_length; ++k) {
                products[k] += x_of_all_terms * row[k];
            }
        }
    };
    const auto prefetch_column = [=](size_t column) {
        const float* row = coefficients + column * row_length;
        prefetch(weights + column);
        prefetch(row);
        if (FIXED_OUTPUTS > 4) {  // a long row often reaches into a second cache line
            prefetch(row + row_length - 1);
        }
    };
    block.view.for_each_entry(author, add_entry, prefetch_column);

    for (size_t k = 0; k < FIXED_OUTPUTS; ++k) {
        products[k] = k < N_IN_VECTORS ? vector_sums[k / 4][k % 4] : left_over_sums[k % 4];
    }
    return {n_nonzero, squared_length};
}

// Every block's `x @ coefficients` for every author, with all that the norms need.
class BlockProducts {
public:
    // Multiplies block by block, so that a block's tables stay in the cache for all authors.
    BlockProducts(const std::vector<Block>& blocks, size_t n_authors, size_t n_outputs)
        : n_blocks_(blocks.size()),
          n_authors_(n_authors),
          n_outputs_(n_outputs),
          products_(n_blocks_ * n_authors * n_outputs),
          squared_lengths_(n_blocks_ * n_authors),
          author_sizes_(n_authors) {
        for (size_t block = 0; block < n_blocks_; ++block) {
            for (size_t author = 0; author < n_authors; ++author) {
                const size_t cell = cell_of(block, author);
                float* products = products_.data() + cell * n_outputs;
                const BlockSize size = multiply_block(blocks[block], author, n_outputs, products);
                squared_lengths_[cell] = size.squared_length;
                author_sizes_[author].n_nonzero += size.n_nonzero;
                author_sizes_[author].squared_length += size.squared_length;
            }
        }
    }

    // Gives an author's products in one block, one for each output.
    const float* products(size_t block, size_t author) const {
        return products_.data() + cell_of(block, author) * n_outputs_;
    }

    // Gives the number of nonzero entries in an author's whole vector.
    double n_nonzero(size_t author) const { return author_sizes_[author].n_nonzero; }

    // Gives the factor that normalises an author's block. It is 1 where there is nothing to scale.
    double factor(size_t block, size_t author, Norm norm) const {
        const double divisor = std::sqrt(squared_divisor(block, author, norm));
        return divisor > 0 ? 1 / divisor : 1;
    }

private:
    size_t cell_of(size_t block, size_t author) const { return block * n_authors_ + author; }

    // Gives the square of what an author's block is divided by.
    double squared_divisor(size_t block, size_t author, Norm norm) const {
        switch (norm) {
            case JOINT_LENGTH:
                return author_sizes_[author].squared_length;
            case OWN_LENGTH:
                return squared_lengths_[cell_of(block, author)] * n_blocks_;
            case KNOWN_TERMS:
                return n_nonzero(author) * n_nonzero(author);
            case ROOT_OF_SUMS:
                return l1_norm_over_classes(products(block, author));
            case NO_NORM:
                break;
        }
        return 1;
    }

    // Sums the absolute products. A single output stands for two classes, with opposite signs.
    double l1_norm_over_classes(const float* products) const {
        double sum = 0;
        for (size_t output = 0; output < n_outputs_; ++output) {
            sum += std::abs(products[output]);
        }
        return n_outputs_ == 1 ? 2 * sum : sum;
    }

    size_t n_blocks_;
    size_t n_authors_;
    size_t n_outputs_;
    std::vector<float> products_;          // of shape (n_blocks, n_authors, n_outputs)
    std::vector<double> squared_lengths_;  // of shape (n_blocks, n_authors)
    std::vector<BlockSize> author_sizes_;  // of all blocks together, by author
};

// Scores some rows of the counts. Gives the scores, of shape (n_authors, n_outputs), the blocks'
// factors, of shape (n_blocks, n_authors), and each author's number of nonzero entries.
inline std::tuple<DoubleArray, DoubleArray, DoubleArray> score(
    const std::vector<BlockTuple>& block_tuples, const IndexArray& rows, int norm,
    const DoubleArray& bias) {
    require(norm >= NO_NORM && norm <= ROOT_OF_SUMS, "there is no such norm");
    const size_t n_authors = rows.size();
    const size_t n_outputs = bias.size();
    const size_t n_blocks = block_tuples.size();
    const std::vector<Block> blocks = checked_blocks(block_tuples, rows, n_outputs);

    DoubleArray score_array({n_authors, n_outputs});
    DoubleArray factor_array({n_blocks, n_authors});
    DoubleArray nonzero_array(n_authors);
    double* scores = score_array.mutable_data();
    double* factors = factor_array.mutable_data();
    double* n_nonzero = nonzero_array.mutable_data();
    {
        ReleaseGil release_gil;
        const BlockProducts block_products(blocks, n_authors, n_outputs);
        for (size_t author = 0; author < n_authors; ++author) {
            n_nonzero[author] = block_products.n_nonzero(author);
            double* author_scores = scores + author * n_outputs;
            std::copy_n(bias.data(), n_outputs, author_scores);
            for (size_t block = 0; block < n_blocks; ++block) {
                const double factor = block_products.factor(block, author, Norm(norm));
                const float* products = block_products.products(block, author);
                factors[block * n_authors + author] = factor;
                for (size_t output = 0; output < n_outputs; ++output) {
                    author_scores[output] += factor * products[output];
                }
            }
        }
    }
    return {score_array, factor_array, nonzero_array};
}
