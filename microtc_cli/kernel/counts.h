// The author-by-term matrix of counts.
#pragma once

#include <map>
#include <numeric>
#include <vector>

#include "buffer.h"

// A sparse matrix in CSR format, with a row for each author. Only the kernel makes one, so its
// indices are always in range. It differs from scipy's in two ways, which both save memory:
//
// - An entry holds a two-byte *level* in place of its count. A small count is its own level, and
//   each distinct large one gets the next free level. A weighting is then a table over the levels.
// - Terms that only one author uses, and equally often, would have identical columns. So they have
//   one *merged column*, whose size is the number of those terms. merged columns come last.
struct Counts {
    static constexpr uint32_t FIRST_LARGE_COUNT = 1 << 15;  // half of the levels
    static constexpr uint32_t MAX_LARGE_COUNTS = (1 << 16) - FIRST_LARGE_COUNT;

    std::vector<size_t> row_starts{0};  // scipy's `indptr`
    Buffer<uint32_t> columns;           // scipy's `indices`
    Buffer<uint16_t> levels;            // scipy's `data`
    std::vector<uint32_t> row_totals;   // each row's tokens, with those that have no column

    size_t n_single_columns = 0;      // the first so many columns stand for one term each
    std::vector<float> shared_sizes;  // the size of each column after those

    uint32_t highest_level = 0;
    std::map<uint32_t, uint32_t> level_of_large_count;

    size_t n_rows() const { return row_starts.size() - 1; }
    size_t n_columns() const { return n_single_columns + shared_sizes.size(); }
    size_t n_entries() const { return row_starts.back(); }
    size_t n_entries_in_row(size_t row) const { return row_starts[row + 1] - row_starts[row]; }

    // Gives the number of terms that a column stands for.
    float column_size(size_t column) const {
        return column < n_single_columns ? 1 : shared_sizes[column - n_single_columns];
    }

    // Gives the level of a count.
    uint16_t level_for(uint32_t count) {
        return count < FIRST_LARGE_COUNT ? count : level_for_large(count);
    }

    // Gives the level of a large count, and assigns one if the count is new. This is rare, so it
    // stays out of line, where it takes no registers from the loop that calls it.
    RARELY_CALLED uint16_t level_for_large(uint32_t count) {
        if (level_of_large_count.size() >= MAX_LARGE_COUNTS) {  // that takes over a billion tokens
            throw std::bad_alloc();
        }
        const uint32_t next_level = FIRST_LARGE_COUNT + level_of_large_count.size();
        const auto entry = level_of_large_count.emplace(count, next_level).first;
        return entry->second;
    }

    // Gives the count that each level stands for.
    std::vector<float> count_of_each_level() const {
        std::vector<float> counts(highest_level + 1);
        std::iota(counts.begin(), counts.end(), 0);
        counts[0] = 1;  // no entry has level 0, and a 1 is harmless under a logarithm
        for (const auto [count, level] : level_of_large_count) {
            counts[level] = count;
        }
        return counts;
    }
};

// Sorting works on entries that are packed into one number, with the level in so many low bits.
constexpr size_t LEVEL_BITS = 16;
// Fewer entries than this are sorted faster by comparison.
constexpr size_t MIN_RADIX_SORT_SIZE = 256;

// Sorts packed entries by column, with a least-significant-digit radix sort.
inline void radix_sort_by_column(std::vector<uint64_t>& entries, size_t n_columns) {
    constexpr size_t DIGIT_BITS = 10;  // two passes sort a million columns
    constexpr size_t RADIX = 1 << DIGIT_BITS;
    std::vector<uint64_t> sorted(entries.size());
    for (size_t shift = 0; (n_columns >> shift) > 0; shift += DIGIT_BITS) {
        const auto digit_of = [shift](uint64_t entry) {
            return (entry >> (LEVEL_BITS + shift)) % RADIX;
        };
        uint32_t next_position[RADIX + 1] = {};  // by digit
        for (uint64_t entry : entries) {
            ++next_position[digit_of(entry) + 1];
        }
        std::partial_sum(next_position, next_position + RADIX, next_position);
        for (uint64_t entry : entries) {
            uint32_t& position = next_position[digit_of(entry)];
            sorted[position] = entry;
            ++position;
        }
        entries.swap(sorted);
    }
}

// Sorts the entries from `start` to `end` by column, so that a pass over their row goes through
// the weights in one direction.
inline void sort_by_column(Counts& counts, size_t start, size_t end) {
    uint32_t* columns = counts.columns.data() + start;
    uint16_t* levels = counts.levels.data() + start;
    std::vector<uint64_t> entries(end - start);
    for (size_t i = 0; i < entries.size(); ++i) {
        entries[i] = (uint64_t(columns[i]) << LEVEL_BITS) | levels[i];
    }
    if (entries.size() < MIN_RADIX_SORT_SIZE) {
        std::sort(entries.begin(), entries.end());
    } else {
        radix_sort_by_column(entries, counts.n_columns());
    }
    for (size_t i = 0; i < entries.size(); ++i) {
        columns[i] = entries[i] >> LEVEL_BITS;
        levels[i] = uint16_t(entries[i]);
    }
}
