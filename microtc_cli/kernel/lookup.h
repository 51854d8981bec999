// Counting with a fixed vocabulary, as scikit-learn's CountVectorizer.transform does.
#pragma once

#include "tally.h"
#include "tokens.h"

// A model's vocabulary, indexed to count with. It never changes, so threads may share it.
class Lookup {
public:
    // Indexes the terms' hashes. The arrays may come from a file, so they are checked.
    Lookup(Array<uint64_t> terms, Array<int32_t> columns, size_t n_columns)
        : terms_(terms), columns_(columns), n_columns_(n_columns) {
        require(terms.ndim() == 1 && columns.ndim() == 1 && terms.size() == columns.size(),
                "terms and columns differ");
        require_below(columns, n_columns, "a term's column is outside the weights");
        ReleaseGil release_gil;
        index_.rebuild(terms.data(), terms.size(), terms.size());
    }

    // Counts the known terms of each author. The rows are not sorted, and terms that share a
    // column each get an entry, so that every entry stands for one term.
    Counts count(const Tokens& tokens, const Window& window) const {
        const uint64_t* terms = terms_.data();
        const int32_t* columns = columns_.data();
        // All unknown terms are tallied under one extra id, so that the loop needs no branch.
        const uint32_t unknown_id = terms_.size();
        const size_t n_ids = size_t(unknown_id) + 1;
        const auto id_of = [this, terms, unknown_id](uint64_t hash) {
            return std::min(index_.find(terms, hash), unknown_id);  // ABSENT is the largest id
        };
        const auto column_of = [=](uint32_t id) { return id == unknown_id ? ABSENT : columns[id]; };

        // A tally is as long as a vocabulary, so each thread keeps one between calls. It is taken
        // out while in use, so that an exception cannot leave stale counts in it.
        static thread_local Tally spare_tally;
        Tally tally = std::exchange(spare_tally, {});
        const auto count_chunk = [&](const uint64_t* hashes, size_t n_hashes) {
            tally.add(index_, terms, n_ids, hashes, n_hashes, id_of);
        };

        Counts counts;
        counts.n_single_columns = n_columns_;
        for (size_t author = 0; author < tokens.n_authors(); ++author) {
            tokens.for_each_merged_chunk(author, window, count_chunk);
            tally.flush(counts, column_of);
        }
        spare_tally = std::move(tally);
        return counts;
    }

    // Lists the known tokens of all authors: the term id of each, and its first unit.
    std::pair<Array<uint32_t>, Array<uint32_t>> find(const Tokens& tokens,
                                                     const Window& window) const {
        const size_t max_tokens = tokens.text().codes.size();
        Array<uint32_t> id_array(max_tokens);
        Array<uint32_t> unit_array(max_tokens);
        uint32_t* ids = id_array.mutable_data();
        uint32_t* first_units = unit_array.mutable_data();
        size_t n_known = 0;
        const auto find_chunk = [&](const uint64_t* hashes, size_t n_hashes, size_t first_unit) {
            for (size_t i = 0; i < n_hashes; ++i) {
                // Without a branch: an unknown token is written too, and the next one replaces it.
                const uint32_t id = index_.find(terms_.data(), hashes[i]);
                ids[n_known] = id;
                first_units[n_known] = first_unit + i;
                n_known += id != ABSENT;
            }
        };
        for (size_t author = 0; author < tokens.n_authors(); ++author) {
            tokens.for_each_chunk(author, window, find_chunk);
        }
        // These are slices of the two arrays, and not copies.
        const Array<uint32_t> known_ids(n_known, ids, id_array);
        const Array<uint32_t> known_units(n_known, first_units, unit_array);
        return {known_ids, known_units};
    }

private:
    Array<uint64_t> terms_;   // each term's hash, by id
    Array<int32_t> columns_;  // each term's column, by id
    size_t n_columns_;
    TermIndex index_;
};
