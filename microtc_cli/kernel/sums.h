// Sums over some rows of the counts: by term, for weightings, and by author, for scores.
#pragma once

#include <cmath>

#include "counts.h"

using Values = Array<float>;

constexpr size_t AHEAD = 32;  // entries

// Some authors' counts, each seen through `local`, a table over the levels.
struct View {
    View(const Counts& counts, Rows rows, Values local) : counts(counts), rows(rows), local(local) {
        require_below(rows, counts.rows(), "a row is outside the counts");
        require(size_t(local.size()) > counts.highest, "a level has no local value");
    }
    size_t size() const { return rows.size(); }
    // Calls `use(column, local value)` for each entry of the ith author.
    // `soon(column)` is told of each a little earlier, to ask for the memory that `use` will need.
    template <class Use, class Soon>
    void entries(size_t i, Use use, Soon soon) const {
        const uint32_t* columns = counts.columns.data();
        const uint16_t* levels = counts.level_of.data();
        const float* values = local.data();
        size_t row = rows.data()[i], all = counts.starts.back();  // the next row is usually the next author's
        for (size_t at = counts.starts[row], end = counts.starts[row + 1]; at < end; ++at) {
            if (at + AHEAD < all) soon(columns[at + AHEAD]);
            use(columns[at], values[levels[at]]);
        }
    }
    template <class Use>
    void entries(size_t i, Use use) const {
        entries(i, use, [](size_t) {});
    }
    void require_weights(const Values& weights) const {
        require(weights.ndim() == 1 && size_t(weights.size()) == counts.width(), "the weights do not fit the terms");
    }
    void require_labels(const Rows& labels, size_t classes) const {
        require(size_t(labels.size()) == size(), "each row needs a label");
        require_below(labels, classes, "a label is outside the classes");
    }

    const Counts& counts;
    Rows rows;
    Values local;
};

inline Values zeros(size_t rows, size_t columns) {
    Values values({rows, columns});
    std::fill_n(values.mutable_data(), values.size(), 0);
    return values;
}

// For each of these rows, the counts of the first so many columns, and then of all its other tokens together.
inline Values first_columns(const Counts& counts, const Rows& rows, size_t width) {
    View view(counts, rows, to_array(counts.levels()));
    Values result = zeros(view.size(), width + 1);
    float* out = result.mutable_data();
    for (size_t i = 0; i < view.size(); ++i, out += width + 1) {
        float others = counts.totals[rows.data()[i]];
        view.entries(i, [&](size_t column, float count) {
            if (column < width && column < counts.single) out[column] += count, others -= count;
        });
        out[width] = std::max(others, 0.f);
    }
    return result;
}

// For each column: how many of the authors use it, and the sum of their squared local values.
inline Values usage(const View& view) {
    Values result = zeros(view.counts.width(), 2);
    float* sums = result.mutable_data();
    Unlocked unlocked;
    for (size_t i = 0; i < view.size(); ++i) {
        view.entries(i,
                     [=](size_t column, float value) { sums[2 * column] += 1, sums[2 * column + 1] += value * value; });
    }
    return result;
}

// For each column, the sum of the local values, each times its author's factor.
inline Array<double> column_sums(const View& view, const Array<double>& factors) {
    require(size_t(factors.size()) == view.size(), "each row needs a factor");
    std::vector<double> sums(view.counts.width());
    {
        Unlocked unlocked;
        for (size_t i = 0; i < view.size(); ++i) {
            view.entries(
                i, [&, factor = factors.data()[i]](size_t column, float value) { sums[column] += factor * value; });
        }
    }
    return to_array(sums);
}

// For each column and class, the sum of the local values.
inline Values class_sums(const View& view, const Rows& labels, size_t classes) {
    view.require_labels(labels, classes);
    Values result = zeros(view.counts.width(), classes);
    float* sums = result.mutable_data();
    Unlocked unlocked;
    for (size_t i = 0; i < view.size(); ++i) {
        float* own = sums + labels.data()[i];
        view.entries(i, [=](size_t column, float value) { own[column * classes] += value; });
    }
    return result;
}

// For each column, log2|C| + sum of p·log2 p, where p is a class's smoothed share of the local values. It takes one
// class at a time, so its memory does not grow with their number. Classes without authors do not count.
inline Array<double> entropy_weights(const View& view, const Rows& labels, size_t classes, double smoothing) {
    view.require_labels(labels, classes);
    std::vector<double> weights(view.counts.width()), totals(weights.size());
    {
        Unlocked unlocked;
        auto spread = [](double mass) { return mass > 0 ? mass * std::log2(mass) : 0; };
        std::vector<std::vector<size_t>> members(classes);
        for (size_t i = 0; i < view.size(); ++i) members[labels.data()[i]].push_back(i);
        std::vector<double> gains(256);  // what a class's frequency adds to the sum, over that of none
        for (size_t f = 0; f < gains.size(); ++f) gains[f] = spread(f + smoothing) - spread(smoothing);
        std::vector<float> frequency(weights.size());
        double present = 0;
        for (const auto& own : members) {
            if (own.empty()) continue;
            ++present;
            for (size_t i : own) view.entries(i, [&](size_t column, float value) { frequency[column] += value; });
            for (size_t column = 0; column < weights.size(); ++column) {
                float f = std::exchange(frequency[column], 0);
                bool listed = f >= 0 && f < gains.size() && f == int(f);
                weights[column] += listed ? gains[int(f)] : spread(f + smoothing) - spread(smoothing);
                totals[column] += f;
            }
        }
        double base = present * spread(smoothing);
        for (size_t column = 0; column < weights.size(); ++column) {
            double total = totals[column] + present * smoothing;
            double weight = totals[column] > 0 ? (weights[column] + base) / total + std::log2(present / total) : 0;
            weights[column] = weight > 1e-13 ? weight : 0;  // an even spread gives exactly 0
        }
    }
    return to_array(weights);
}

// Four outputs at once, which every processor can. Each lane's sum is the same as it would be alone.
typedef float Four __attribute__((vector_size(16), may_alias, aligned(4)));

// One block's part of an author's scores, with x = local value times weight: how many x are not 0, the sum of x², and
// x times the coefficients. With a fixed number of outputs, their sums stay in registers. 0 takes any number.
template <size_t FIXED>
std::pair<size_t, double> project(const View& view, size_t i, const float* weights, const float* coefficients,
                                  size_t outputs, float* out) {
    if constexpr (FIXED > 0) {
        if (outputs != FIXED) return project<FIXED - 1>(view, i, weights, coefficients, outputs, out);
    }
    const size_t count = FIXED ? FIXED : outputs;
    Four fours[FIXED / 4 + 1] = {};
    float ones[4] = {};
    double square = 0;
    size_t known = 0;
    std::fill_n(out, count, 0);
    view.entries(
        i,
        [&](size_t column, float local) {
            float value = local * weights[column], whole = value * view.counts.size(column);
            const float* own = coefficients + column * count;
            known += value != 0, square += value * whole;
            for (size_t k = 0; k < FIXED / 4; ++k) fours[k] += whole * reinterpret_cast<const Four*>(own)[k];
            for (size_t k = 0; k < FIXED % 4; ++k) ones[k] += whole * own[FIXED / 4 * 4 + k];
            for (size_t k = 0; !FIXED && k < count; ++k) out[k] += whole * own[k];
        },
        [=](size_t column) {
            fetch(weights + column), fetch(coefficients + column * count);
            if (FIXED > 4) fetch(coefficients + column * count + count - 1);
        });
    for (size_t k = 0; k < FIXED; ++k) out[k] = k < FIXED / 4 * 4 ? fours[k / 4][k % 4] : ones[k % 4];
    return {known, square};
}

// What a block's sums are divided by.
enum Norm { NO_NORM, JOINT_LENGTH, OWN_LENGTH, KNOWN_TERMS, ROOT_OF_SUMS };

// One tokenizer's part of a member: its counts, the local values, each term's weight, and the coefficients.
using Block = std::tuple<const Counts*, Values, Values, Values>;

// Each author's scores, each block's factor for each author, and how many of each author's terms count.
inline auto score(const std::vector<Block>& blocks, const Rows& rows, int norm, const Array<double>& bias) {
    const size_t size = rows.size(), outputs = bias.size(), parts = blocks.size();
    std::vector<View> views;
    for (const auto& [counts, local, weights, coefficients] : blocks) {
        require(counts, "the counts are missing");
        views.emplace_back(*counts, rows, local).require_weights(weights);
        require(coefficients.ndim() == 2 && coefficients.shape(0) == weights.size() &&
                    size_t(coefficients.shape(1)) == outputs,
                "the coefficients do not fit the terms");
    }
    Array<double> scores({size, outputs}), factors({parts, size}), terms(size);
    double *out = scores.mutable_data(), *factor = factors.mutable_data(), *known = terms.mutable_data();
    {
        Unlocked unlocked;
        std::vector<float> sums(parts * size * outputs);
        std::fill_n(known, size, 0);
        for (size_t at = 0; at < parts * size; ++at) {  // block by block, while its tables are cached
            const auto& [counts, local, weights, coefficients] = blocks[at / size];
            auto [found, square] = project<20>(views[at / size], at % size, weights.data(), coefficients.data(),
                                               outputs, sums.data() + at * outputs);
            known[at % size] += found, factor[at] = square;
        }
        for (size_t i = 0; i < size; ++i, out += outputs) {
            double joint = 0;
            for (size_t part = 0; part < parts; ++part) joint += factor[part * size + i];
            std::copy_n(bias.data(), outputs, out);
            for (size_t at = i; at < parts * size; at += size) {
                const float* own = sums.data() + at * outputs;
                double spread = 0;  // one output stands for two classes
                for (size_t k = 0; norm == ROOT_OF_SUMS && k < outputs; ++k) spread += std::abs(own[k]);
                double squared[] = {1, joint, factor[at] * parts, known[i] * known[i], spread * (1 + (outputs == 1))};
                double divisor = std::sqrt(squared[size_t(norm) % 5]);
                factor[at] = divisor > 0 ? 1 / divisor : 1;
                for (size_t k = 0; k < outputs; ++k) out[k] += factor[at] * own[k];
            }
        }
    }
    return std::tuple(scores, factors, terms);
}
