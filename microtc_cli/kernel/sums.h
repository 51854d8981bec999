// Statistics of each column over some authors, from which Python makes the term weights.
#pragma once

#include "view.h"

// Gives the counts of some rows in the first `n_columns` columns, as a dense array of shape
// (n_rows, n_columns + 1). The last column counts all the other tokens of the row together.
inline FloatArray first_columns(const Counts& counts, const IndexArray& rows, size_t n_columns) {
    const View view(counts, rows, to_array(counts.count_of_each_level()));
    FloatArray result = zeros(view.n_authors(), n_columns + 1);
    float* dense = result.mutable_data();
    const size_t n_listed = std::min(n_columns, counts.n_single_columns);  // never a shared one
    for (size_t author = 0; author < view.n_authors(); ++author) {
        float* dense_row = dense + author * (n_columns + 1);
        float n_other_tokens = counts.row_totals[view.row_of(author)];
        view.for_each_entry(author, [&](size_t column, float count) {
            if (column < n_listed) {
                dense_row[column] += count;
                n_other_tokens -= count;
            }
        });
        dense_row[n_columns] = std::max(n_other_tokens, 0.f);  // rounding may take it below 0
    }
    return result;
}

// Gives each column's document frequency and its sum of squared local values, in an array of shape
// (n_columns, 2).
inline FloatArray usage(const View& view) {
    FloatArray result = zeros(view.n_columns(), 2);
    float* sums = result.mutable_data();
    ReleaseGil release_gil;
    for (size_t author = 0; author < view.n_authors(); ++author) {
        view.for_each_entry(author, [=](size_t column, float value) {
            float& document_frequency = sums[2 * column];
            float& sum_of_squares = sums[2 * column + 1];
            document_frequency += 1;
            sum_of_squares += value * value;
        });
    }
    return result;
}

// Gives `factors @ X`: each column's sum of local values, each times its author's factor.
inline DoubleArray column_sums(const View& view, const DoubleArray& factors) {
    require(size_t(factors.size()) == view.n_authors(), "each row needs a factor");
    std::vector<double> sums(view.n_columns());
    {
        ReleaseGil release_gil;
        for (size_t author = 0; author < view.n_authors(); ++author) {
            const double factor = factors.data()[author];
            view.for_each_entry(author, [&sums, factor](size_t column, float value) {
                sums[column] += factor * value;
            });
        }
    }
    return to_array(sums);
}

// Gives each column's sum of local values in each class, of shape (n_columns, n_classes).
inline FloatArray class_sums(const View& view, const IndexArray& labels, size_t n_classes) {
    view.require_labels(labels, n_classes);
    FloatArray result = zeros(view.n_columns(), n_classes);
    float* sums = result.mutable_data();
    ReleaseGil release_gil;
    for (size_t author = 0; author < view.n_authors(); ++author) {
        float* sums_of_class = sums + labels.data()[author];
        view.for_each_entry(author, [=](size_t column, float value) {
            sums_of_class[column * n_classes] += value;
        });
    }
    return result;
}
