// Turning one author's tokens into a row of counts.
#pragma once

#include "counts.h"
#include "term_index.h"

// A sparse accumulator: a dense array with a count for each term, and a list of the terms seen.
//
// Making a row from it takes no sorting, and no pass over the whole vocabulary.
class Tally {
public:
    // Counts a chunk of tokens. `id_of(hash)` gives a token's term id, which is below `n_ids`.
    // `index` and `terms` are what `id_of` reads, and are needed here only to prefetch from them.
    template <class IdOf>
    void add(const TermIndex& index, const uint64_t* terms, size_t n_ids, const uint64_t* hashes,
             size_t n_hashes, IdOf id_of) {
        count_of_id_.grow(n_ids);
        seen_ids_.reserve(n_seen_ + n_hashes + 1);
        uint32_t* count_of_id = count_of_id_.data();
        uint32_t* next_seen = seen_ids_.data() + n_seen_;
        index.prefetch_tokens(terms, count_of_id, hashes, n_hashes);
        for (size_t i = 0; i < n_hashes; ++i) {
            const uint32_t id = id_of(hashes[i]);
            // Without a branch: every id is written to the list, but only a new one stays.
            *next_seen = id;
            const uint32_t earlier_count = count_of_id[id];
            count_of_id[id] = earlier_count + 1;
            next_seen += earlier_count == 0;
        }
        n_seen_ = next_seen - seen_ids_.data();
        n_tokens_ += n_hashes;
    }

    // Appends the author's row to `counts`, and resets the tally for the next author.
    // `column_of(id)` gives a term's column, or ABSENT to leave the term out.
    template <class ColumnOf>
    void flush(Counts& counts, ColumnOf column_of) {
        size_t n_entries = counts.n_entries();
        counts.columns.reserve(n_entries + n_seen_);
        counts.levels.reserve(n_entries + n_seen_);
        uint32_t* columns = counts.columns.data();
        uint16_t* levels = counts.levels.data();
        uint32_t highest_level = counts.highest_level;
        uint32_t* count_of_id = count_of_id_.data();

        const uint32_t* seen_end = seen_ids_.data() + n_seen_;
        for (const uint32_t* seen = seen_ids_.data(); seen < seen_end; ++seen) {
            const uint32_t id = *seen;
            const uint32_t column = column_of(id);
            const uint32_t count = count_of_id[id];
            count_of_id[id] = 0;
            if (column == ABSENT) {
                continue;
            }
            const uint32_t level = counts.level_for(count);
            columns[n_entries] = column;
            levels[n_entries] = level;
            ++n_entries;
            highest_level = std::max(highest_level, level);
        }

        counts.row_starts.push_back(n_entries);
        counts.row_totals.push_back(n_tokens_);
        counts.highest_level = highest_level;
        n_seen_ = 0;
        n_tokens_ = 0;
    }

private:
    Buffer<uint32_t> count_of_id_;  // all zeros between authors
    Buffer<uint32_t> seen_ids_;     // the first `n_seen_`, in the order of their first use
    size_t n_seen_ = 0;
    size_t n_tokens_ = 0;
};
