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
        size_t row = rows.data()[i];
        for (size_t at = counts.starts[row], end = counts.starts[row + 1]; at < end; ++at) {
            if (at + AHEAD < end) soon(columns[at + AHEAD]);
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

// With a fixed number of outputs, their sums stay in registers. DYNAMIC takes any number.
constexpr size_t DYNAMIC = 99;

template <size_t FIXED>
void project_rows(const View& view, const float* weights, const float* coefficients, size_t outputs, float* out) {
    if constexpr (FIXED < 8) {
        if (outputs != FIXED) return project_rows<FIXED + 1>(view, weights, coefficients, outputs, out);
    } else if constexpr (FIXED == 8) {
        return project_rows<DYNAMIC>(view, weights, coefficients, outputs, out);
    }
    const size_t count = FIXED == DYNAMIC ? outputs : FIXED;
    for (size_t i = 0; i < view.size(); ++i, out += 2 + count) {
        float registers[FIXED + 1] = {};
        float* sums = FIXED == DYNAMIC ? out + 2 : registers;
        double square = 0;
        size_t known = 0;
        view.entries(
            i,
            [&](size_t column, float local) {
                float value = local * weights[column], whole = value * view.counts.size(column);
                known += value != 0, square += value * whole;
                for (size_t k = 0; k < count; ++k) sums[k] += whole * coefficients[column * count + k];
            },
            [=](size_t column) { fetch(weights + column), fetch(coefficients + column * count); });
        out[0] = known, out[1] = square;
        if (FIXED != DYNAMIC) std::copy_n(registers, count, out + 2);
    }
}

// For each author, with x = local value times weight: how many x are not 0, the sum of x², and x times the
// coefficients.
inline Values project(const View& view, const Values& weights, const Values& coefficients) {
    view.require_weights(weights);
    require(coefficients.ndim() == 2 && coefficients.shape(0) == weights.size(),
            "the coefficients do not fit the terms");
    Values result = zeros(view.size(), 2 + coefficients.shape(1));
    float* out = result.mutable_data();
    Unlocked unlocked;
    project_rows<0>(view, weights.data(), coefficients.data(), coefficients.shape(1), out);
    return result;
}
