// A linear solver that fits several outputs in each pass over the training matrix.
//
// It is dual coordinate descent (Hsieh and others, 2008), for the SVM with the squared hinge loss
// or for ridge regression. Each row x has a dual variable a for each output, and the coefficients
// are w = sum(a * x). With the row's target y and D = 1 / (2 * cost), one step is
//
//     gradient = w . x - y + D * a
//     a       -= gradient / (x . x + D)
//
// For the SVM, y is 1 or -1, and a is then clipped so that its sign is never opposite to y's.
#pragma once

#include <array>

#include "hashing.h"
#include "problem.h"

// Says how a feature's N_LANES coefficients are cut into SIMD vectors, on a processor whose
// registers hold REGISTER_LANES floats. Lanes never mix, so the cut does not change the results.
template <size_t N_LANES, size_t REGISTER_LANES>
struct LaneLayout {
    static constexpr size_t LANES = N_LANES;
    static constexpr size_t VECTOR_LANES = std::min(N_LANES, REGISTER_LANES);
    static constexpr size_t N_VECTORS = N_LANES / VECTOR_LANES;
    using Vector = typename FloatVector<VECTOR_LANES>::Type;
};

// The state of one fit. Python calls `sweep` until it has converged.
//
// A step mostly waits for memory. So a feature's coefficients for all outputs lie side by side, in
// *lanes*, and one read serves them all. Each output stops by itself, so its solution does not
// depend on the others.
class Descent {
public:
    static constexpr size_t MAX_OUTPUTS = 24;

    // Starts from coefficients of 0. `targets` has shape (n_rows, n_outputs).
    Descent(const Problem& problem, FloatArray targets, float cost, bool is_regression,
            uint64_t seed)
        : problem_(problem),
          targets_(targets),
          diagonal_(0.5f / cost),
          is_regression_(is_regression),
          random_position_(mix(seed)) {
        require(targets.ndim() == 2 && size_t(targets.shape(0)) == problem.n_rows(),
                "each row needs its targets");
        n_outputs_ = targets.shape(1);
        require(n_outputs_ > 0 && n_outputs_ <= MAX_OUTPUTS, "there must be 1 to 24 outputs");
        n_lanes_ = lanes_for(n_outputs_);
        std::fill_n(is_active_.begin(), n_outputs_, true);
        allocate_coefficients();
        duals_.resize(problem.n_rows() * n_outputs_);
        row_order_.resize(problem.n_rows());
        std::iota(row_order_.begin(), row_order_.end(), 0);
    }

    // Takes one step for each row, in random order, and says whether another pass is needed.
    // An output stops once the root mean square of its projected gradients is within `tolerance`.
    bool sweep(float tolerance) {
        shuffle_rows();
        float squared_gradients[MAX_OUTPUTS] = {};
        step_all_rows_on_this_processor(squared_gradients);

        const float limit = tolerance * tolerance * row_order_.size();
        bool any_active = false;
        for (size_t output = 0; output < n_outputs_; ++output) {
            is_active_[output] &= squared_gradients[output] > limit;
            any_active |= is_active_[output];
        }
        return any_active;
    }

    // Gives the coefficients, of shape (n_features, n_outputs). The constant's row is the last.
    FloatArray solution() const {
        const size_t n_features = problem_.n_features();
        FloatArray result({n_features, n_outputs_});
        float* solution = result.mutable_data();
        for (size_t feature = 0; feature < n_features; ++feature) {
            const float* lanes = coefficients_ + feature * n_lanes_;
            for (size_t output = 0; output < n_outputs_; ++output) {
                solution[feature * n_outputs_ + output] = lanes[output];
            }
        }
        return result;
    }

private:
    using Node = Problem::Node;

    static constexpr size_t BASELINE_LANES = 4;  // the floats in a register of SSE2 or NEON
    static constexpr size_t AVX2_LANES = 8;
    static constexpr size_t CACHE_LINE_BYTES = 64;
    static constexpr size_t CACHE_LINE_FLOATS = CACHE_LINE_BYTES / sizeof(float);

    // Rounds a number of outputs up to 1, 4, 8, 16 or 24 lanes, which fill whole registers.
    static size_t lanes_for(size_t n_outputs) {
        if (n_outputs == 1) {
            return 1;
        }
        if (n_outputs <= BASELINE_LANES) {
            return BASELINE_LANES;
        }
        const size_t n_registers = (n_outputs + AVX2_LANES - 1) / AVX2_LANES;
        return n_registers * AVX2_LANES;
    }

    // Makes the coefficients start at a cache line, so that a feature spans as few as it can.
    void allocate_coefficients() {
        storage_.grow(problem_.n_features() * n_lanes_ + CACHE_LINE_FLOATS);
        const uintptr_t address = reinterpret_cast<uintptr_t>(storage_.data());
        const size_t bytes_to_next_line = -address % CACHE_LINE_BYTES;
        coefficients_ = storage_.data() + bytes_to_next_line / sizeof(float);
    }

    // Shuffles by Fisher-Yates. Unlike std::shuffle, it gives the same order on every platform.
    void shuffle_rows() {
        for (size_t n_left = row_order_.size(); n_left > 1; --n_left) {
            const size_t chosen = nth_random(random_position_) % n_left;
            ++random_position_;
            std::swap(row_order_[n_left - 1], row_order_[chosen]);
        }
    }

    // Runs a pass with the widest registers that the processor has.
    void step_all_rows_on_this_processor(float* squared_gradients) {
#ifdef COMPILED_FOR_AVX2
        if (has_avx2()) {
            step_all_rows_with_avx2(squared_gradients);
            return;
        }
#endif
        step_all_rows<BASELINE_LANES>(squared_gradients);
    }

#ifdef COMPILED_FOR_AVX2
    // Runs a pass with AVX2's registers.
    COMPILED_FOR_AVX2 void step_all_rows_with_avx2(float* squared_gradients) {
        step_all_rows<AVX2_LANES>(squared_gradients);
    }
#endif

    // Takes a step for each row, with the code that is compiled for this number of lanes.
    template <size_t REGISTER_LANES>
    void step_all_rows(float* squared_gradients) {
        for (uint32_t row : row_order_) {
            if (n_lanes_ == 1) {
                step<LaneLayout<1, REGISTER_LANES>>(row, squared_gradients);
            } else if (n_lanes_ == 4) {
                step<LaneLayout<4, REGISTER_LANES>>(row, squared_gradients);
            } else if (n_lanes_ == 8) {
                step<LaneLayout<8, REGISTER_LANES>>(row, squared_gradients);
            } else if (n_lanes_ == 16) {
                step<LaneLayout<16, REGISTER_LANES>>(row, squared_gradients);
            } else {
                step<LaneLayout<MAX_OUTPUTS, REGISTER_LANES>>(row, squared_gradients);
            }
        }
    }

    // Moves a row's dual variables to their optimum, and updates the coefficients to match. Adds
    // the square of each output's projected gradient to `squared_gradients`.
    template <class Layout>
    void step(size_t row, float* squared_gradients) {
        const std::array<float, Layout::LANES> scores = score_row<Layout>(row);
        const float* targets = targets_.data() + row * n_outputs_;
        float* duals = duals_.data() + row * n_outputs_;
        const float curvature = problem_.squared_length(row) + diagonal_;

        typename Layout::Vector changes[Layout::N_VECTORS] = {};
        bool any_change = false;
        // The second bound follows from the first, but the compiler knows it and can unroll.
        for (size_t output = 0; output < n_outputs_ && output < Layout::LANES; ++output) {
            if (!is_active_[output]) {
                continue;
            }
            const float old_dual = duals[output];
            const float gradient = scores[output] - targets[output] + diagonal_ * old_dual;
            float new_dual = old_dual - gradient / curvature;
            if (!is_regression_ && new_dual * targets[output] < 0) {
                new_dual = 0;
            }
            duals[output] = new_dual;

            const float change = new_dual - old_dual;
            changes[output / Layout::VECTOR_LANES][output % Layout::VECTOR_LANES] = change;
            any_change |= change != 0;
            // Up to its sign, the projected gradient is change * curvature.
            squared_gradients[output] += change * curvature * change * curvature;
        }
        if (any_change) {
            add_row<Layout>(row, changes);
        }
    }

    // Gives w . x of a row, for each lane.
    template <class Layout>
    std::array<float, Layout::LANES> score_row(size_t row) const {
        using Vector = typename Layout::Vector;
        constexpr size_t N_VECTORS = Layout::N_VECTORS;
        const Vector* coefficients = reinterpret_cast<const Vector*>(coefficients_);
        const Node* node = problem_.row_begin(row);
        const Node* end = problem_.row_end(row);

        const auto accumulate = [&](const Node* current, Vector* sums) {
            // One lane takes so little memory that it is not prefetched.
            if (Layout::LANES > 1 && current + PREFETCH_DISTANCE < end) {
                const size_t upcoming_feature = current[PREFETCH_DISTANCE].index;
                const Vector* upcoming = coefficients + upcoming_feature * N_VECTORS;
                prefetch(upcoming);
                if (Layout::LANES > CACHE_LINE_FLOATS) {
                    prefetch(upcoming + N_VECTORS - 1);
                }
            }
            for (size_t k = 0; k < N_VECTORS; ++k) {
                sums[k] += coefficients[current->index * N_VECTORS + k] * current->value;
            }
        };

        // Nodes go to two sums in turn, so that an addition need not wait for the one before it.
        Vector even_sums[N_VECTORS] = {};
        Vector odd_sums[N_VECTORS] = {};
        for (; node + 1 < end; node += 2) {
            accumulate(node, even_sums);
            accumulate(node + 1, odd_sums);
        }
        if (node < end) {
            accumulate(node, even_sums);
        }

        std::array<float, Layout::LANES> scores;
        for (size_t k = 0; k < N_VECTORS; ++k) {
            const Vector sums = even_sums[k] + odd_sums[k];
            for (size_t lane = 0; lane < Layout::VECTOR_LANES; ++lane) {
                scores[k * Layout::VECTOR_LANES + lane] = sums[lane];
            }
        }
        return scores;
    }

    // Does w += change * x with a row, for each lane.
    template <class Layout>
    void add_row(size_t row, const typename Layout::Vector* changes) {
        using Vector = typename Layout::Vector;
        Vector* coefficients = reinterpret_cast<Vector*>(coefficients_);
        const Node* end = problem_.row_end(row);
        for (const Node* node = problem_.row_begin(row); node < end; ++node) {
            const auto [index, value] = *node;
            for (size_t k = 0; k < Layout::N_VECTORS; ++k) {
                coefficients[index * Layout::N_VECTORS + k] += changes[k] * value;
            }
        }
    }

    const Problem& problem_;
    FloatArray targets_;  // of shape (n_rows, n_outputs)
    float diagonal_;      // D in the formulas above
    bool is_regression_;
    uint64_t random_position_;  // which number of the random sequence comes next
    size_t n_outputs_;
    size_t n_lanes_;
    std::array<bool, MAX_OUTPUTS> is_active_{};  // by output: whether it has yet to converge
    Buffer<float> storage_;
    float* coefficients_;       // in `storage_`, of shape (n_features, n_lanes)
    std::vector<float> duals_;  // of shape (n_rows, n_outputs)
    std::vector<uint32_t> row_order_;
};
