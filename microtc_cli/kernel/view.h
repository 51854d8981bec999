// Some rows of the counts, read through a local weighting.
#pragma once

#include "arrays.h"
#include "counts.h"

// Stands for `f(counts[rows])` without making that matrix.
//
// The function f gives a count's *local value*, such as 1 + log(count), and is a table over the
// levels. Author i of the view is row `rows[i]` of the counts.
struct View {
    View(const Counts& counts, IndexArray rows, FloatArray local_values)
        : counts(counts), rows(rows), local_values(local_values) {
        require_below(rows, counts.n_rows(), "a row is outside the counts");
        require(size_t(local_values.size()) > counts.highest_level, "a level has no local value");
    }

    size_t n_authors() const { return rows.size(); }
    size_t n_columns() const { return counts.n_columns(); }
    size_t row_of(size_t author) const { return rows.data()[author]; }

    // Calls `visit(column, local_value)` for each entry of an author. `prefetch_column(column)` is
    // called some entries earlier, to ask for the memory that `visit` will need.
    template <class Visit, class Prefetch>
    void for_each_entry(size_t author, Visit visit, Prefetch prefetch_column) const {
        const uint32_t* columns = counts.columns.data();
        const uint16_t* levels = counts.levels.data();
        const float* value_of_level = local_values.data();
        const size_t row = row_of(author);
        const size_t row_end = counts.row_starts[row + 1];
        const size_t n_entries = counts.n_entries();
        for (size_t entry = counts.row_starts[row]; entry < row_end; ++entry) {
            // This looks past the row's end, since the next row is usually the next author's.
            if (entry + PREFETCH_DISTANCE < n_entries) {
                prefetch_column(columns[entry + PREFETCH_DISTANCE]);
            }
            visit(columns[entry], value_of_level[levels[entry]]);
        }
    }

    // Does the same without prefetching.
    template <class Visit>
    void for_each_entry(size_t author, Visit visit) const {
        for_each_entry(author, visit, [](size_t) {});
    }

    // Raises ValueError unless there is one weight for each column.
    void require_weights(const FloatArray& weights) const {
        require(weights.ndim() == 1 && size_t(weights.size()) == n_columns(),
                "the weights do not fit the terms");
    }

    // Raises ValueError unless each author has a label, and that is one of the classes.
    void require_labels(const IndexArray& labels, size_t n_classes) const {
        require(size_t(labels.size()) == n_authors(), "each row needs a label");
        require_below(labels, n_classes, "a label is outside the classes");
    }

    const Counts& counts;
    IndexArray rows;
    FloatArray local_values;
};
