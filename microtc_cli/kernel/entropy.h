// The entropy weighting, which favours the terms that are concentrated in few classes.
//
// Let f be a term's sum of local values in a class, and m = f + smoothing its *mass* there. Let M
// be the sum of its masses over the C classes, and p = m / M. The term's weight is
//
//     log2(C) + sum(p * log2(p))  =  sum(m * log2(m)) / M + log2(C / M).
//
// The second form can be added up one class at a time, so memory does not grow with C.
#pragma once

#include <array>
#include <cmath>

#include "view.h"

// A weight up to this is rounding error. It becomes 0, as an even spread over the classes should.
constexpr double MAX_ROUNDING_ERROR = 1e-13;

// Gives x * log2(x), and its limit of 0 at 0.
inline double x_log2_x(double x) { return x > 0 ? x * std::log2(x) : 0; }

// Gives what a class adds to sum(m * log2(m)), beyond what it would add without the term.
//
// Most frequencies are small whole numbers, so a table saves their logarithms.
class EntropyGain {
public:
    explicit EntropyGain(double smoothing) : smoothing_(smoothing) {
        for (size_t frequency = 0; frequency < TABLE_SIZE; ++frequency) {
            table_[frequency] = compute(frequency);
        }
    }

    double operator()(float frequency) const {
        const bool in_table =
            frequency >= 0 && frequency < TABLE_SIZE && frequency == int(frequency);
        return in_table ? table_[int(frequency)] : compute(frequency);
    }

private:
    static constexpr size_t TABLE_SIZE = 256;

    double compute(double frequency) const {
        return x_log2_x(frequency + smoothing_) - x_log2_x(smoothing_);
    }

    double smoothing_;
    std::array<double, TABLE_SIZE> table_;
};

// Lists the authors of each class, and leaves out the classes that have none.
inline std::vector<std::vector<size_t>> group_by_class(const IndexArray& labels, size_t n_classes) {
    std::vector<std::vector<size_t>> groups(n_classes);
    const size_t n_authors = labels.size();
    for (size_t author = 0; author < n_authors; ++author) {
        groups[labels.data()[author]].push_back(author);
    }
    const auto is_empty = [](const std::vector<size_t>& group) { return group.empty(); };
    groups.erase(std::remove_if(groups.begin(), groups.end(), is_empty), groups.end());
    return groups;
}

// Computes each column's weight, given the view's authors in each class.
inline std::vector<double> compute_entropy_weights(
    const View& view, const std::vector<std::vector<size_t>>& authors_by_class, double smoothing) {
    const size_t n_columns = view.n_columns();
    const EntropyGain gain_of(smoothing);
    std::vector<double> gains(n_columns);
    std::vector<double> total_frequencies(n_columns);
    std::vector<float> class_frequencies(n_columns);  // of one class at a time
    for (const std::vector<size_t>& authors : authors_by_class) {
        for (size_t author : authors) {
            view.for_each_entry(author, [&](size_t column, float value) {
                class_frequencies[column] += value;
            });
        }
        for (size_t column = 0; column < n_columns; ++column) {
            const float frequency = class_frequencies[column];
            class_frequencies[column] = 0;
            gains[column] += gain_of(frequency);
            total_frequencies[column] += frequency;
        }
    }

    const double n_classes = authors_by_class.size();
    const double sum_without_term = n_classes * x_log2_x(smoothing);
    // Each weight replaces its column's gain, which saves an array of all columns.
    std::vector<double> weights = std::move(gains);
    for (size_t column = 0; column < n_columns; ++column) {
        double weight = 0;  // for a term that none of these authors uses
        if (total_frequencies[column] > 0) {
            const double sum_m_log2_m = weights[column] + sum_without_term;
            const double total_mass = total_frequencies[column] + n_classes * smoothing;
            weight = sum_m_log2_m / total_mass + std::log2(n_classes / total_mass);
        }
        weights[column] = weight > MAX_ROUNDING_ERROR ? weight : 0;
    }
    return weights;
}

// Gives each column's entropy weight. Classes without authors do not count.
inline DoubleArray entropy_weights(const View& view, const IndexArray& labels, size_t n_classes,
                                   double smoothing) {
    view.require_labels(labels, n_classes);
    std::vector<double> weights;
    {
        ReleaseGil release_gil;
        weights = compute_entropy_weights(view, group_by_class(labels, n_classes), smoothing);
    }
    return to_array(weights);
}
