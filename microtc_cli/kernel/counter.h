// Learning a vocabulary while counting, as scikit-learn's CountVectorizer.fit_transform does.
#pragma once

#include <tuple>

#include "tally.h"
#include "tokens.h"

// The terms that are kept, as their hashes, and the column of each.
struct Vocabulary {
    std::vector<uint64_t> terms;
    std::vector<int32_t> columns;
};

// Counts one tokenizer's terms in training texts. Only one thread may use it at a time.
//
// Until `finish`, terms have ids in the order in which they were met, and those are the columns.
class Counter {
public:
    explicit Counter(Window window) : window_(window) { index_.rebuild(nullptr, 0, capacity_); }

    // Appends a row for each author of a batch.
    void add(const Tokens& tokens) {
        const auto count_chunk = [this](const uint64_t* hashes, size_t n_hashes) {
            const size_t max_terms = terms_.size() + n_hashes;  // if every token is a new term
            make_room(max_terms);
            const auto id_of = [this](uint64_t hash) { return find_or_insert(hash); };
            tally_.add(index_, terms_.data(), max_terms + 1, hashes, n_hashes, id_of);
        };
        const auto id_as_column = [](uint32_t id) { return id; };
        for (size_t author = 0; author < tokens.n_authors(); ++author) {
            tokens.for_each_merged_chunk(author, window_, count_chunk);
            tally_.flush(counts_, id_as_column);
        }
    }

    // Drops the terms of fewer than `min_authors` authors, and gives the others their columns.
    // Gives the counts, the kept terms, and the column of each. The counter is empty afterwards.
    std::tuple<Counts, Array<uint64_t>, Array<int32_t>> finish(uint32_t min_authors) {
        Counter filled = std::exchange(*this, Counter(window_));
        const Vocabulary vocabulary = filled.assign_columns(min_authors);
        const Array<uint64_t> terms = to_array(vocabulary.terms);
        const Array<int32_t> columns = to_array(vocabulary.columns);
        return {std::move(filled.counts_), terms, columns};
    }

private:
    // It exceeds any chunk of tokens, so one doubling always makes enough room.
    static constexpr size_t INITIAL_CAPACITY = 1024;
    // A term needs so many authors for a column to itself. Rarer ones go into merged columns.
    static constexpr uint32_t MIN_AUTHORS_FOR_OWN_COLUMN = 2;

    // Grows the index and the list of terms, so that neither moves while a chunk is counted.
    void make_room(size_t n_terms) {
        if (n_terms > capacity_) {
            capacity_ *= 2;
            index_.rebuild(terms_.data(), terms_.size(), capacity_);
        }
        terms_.reserve(n_terms + 1);
    }

    // Gives the id of a term. A new term gets the next one.
    uint32_t find_or_insert(uint64_t hash) {
        uint32_t& id = index_.slot_for(terms_.data(), hash);
        if (id == ABSENT) {
            id = terms_.size();
            terms_.push_back(hash);
        }
        return id;
    }

    // Chooses the vocabulary, and rewrites the counts from term ids to its columns.
    Vocabulary assign_columns(uint32_t min_authors) {
        ReleaseGil release_gil;
        // Freeing these first lowers the peak of memory.
        index_ = {};
        tally_ = {};

        Vocabulary vocabulary;
        const uint32_t min_frequency = std::max(min_authors, MIN_AUTHORS_FOR_OWN_COLUMN);
        const std::vector<uint32_t> column_of_id = assign_single_columns(min_frequency, vocabulary);
        counts_.n_single_columns = vocabulary.terms.size();
        const bool keep_rare_terms = min_authors < MIN_AUTHORS_FOR_OWN_COLUMN;
        rewrite_rows(column_of_id, keep_rare_terms, vocabulary);
        return vocabulary;
    }

    // Gives each term's document frequency, the number of authors who use it.
    std::vector<uint32_t> document_frequencies() const {
        std::vector<uint32_t> frequencies(terms_.size());
        for (size_t entry = 0; entry < counts_.n_entries(); ++entry) {
            const uint32_t id = counts_.columns[entry];
            ++frequencies[id];
        }
        return frequencies;
    }

    // Puts the terms of at least `min_frequency` authors into the empty `vocabulary`, and gives
    // each term's column, or ABSENT.
    //
    // It is a counting sort by falling document frequency, so that the weights that are read most
    // often share cache lines. Ties keep the order of their ids.
    std::vector<uint32_t> assign_single_columns(uint32_t min_frequency,
                                                Vocabulary& vocabulary) const {
        std::vector<uint32_t> frequencies = document_frequencies();
        const size_t max_frequency = counts_.n_rows();
        std::vector<uint32_t> terms_with_frequency(max_frequency + 1);
        for (uint32_t frequency : frequencies) {
            ++terms_with_frequency[frequency];
        }

        std::vector<uint32_t> next_column(max_frequency + 1);  // by frequency
        uint32_t n_columns = 0;
        for (size_t frequency = max_frequency; frequency >= min_frequency; --frequency) {
            next_column[frequency] = n_columns;
            n_columns += terms_with_frequency[frequency];
        }

        vocabulary.terms.resize(n_columns);
        vocabulary.columns.resize(n_columns);
        std::iota(vocabulary.columns.begin(), vocabulary.columns.end(), 0);
        // Each column replaces its term's frequency, which saves an array of all terms.
        std::vector<uint32_t> column_of_id = std::move(frequencies);
        for (size_t id = 0; id < column_of_id.size(); ++id) {
            const uint32_t frequency = column_of_id[id];
            if (frequency < min_frequency) {
                column_of_id[id] = ABSENT;
                continue;
            }
            const uint32_t column = next_column[frequency];
            ++next_column[frequency];
            column_of_id[id] = column;
            vocabulary.terms[column] = terms_[id];
        }
        return column_of_id;
    }

    // Replaces each entry's term id with its column, in place, and sorts each row. A term without
    // a column is dropped, or with `keep_rare_terms`, joins a merged column and the vocabulary.
    void rewrite_rows(const std::vector<uint32_t>& column_of_id, bool keep_rare_terms,
                      Vocabulary& vocabulary) {
        size_t n_read = 0;
        size_t n_written = 0;  // never ahead of `n_read`, since a row can only shrink
        const auto write_entry = [&](uint32_t column, uint16_t level) {
            counts_.columns[n_written] = column;
            counts_.levels[n_written] = level;
            ++n_written;
        };

        for (size_t row = 0; row < counts_.n_rows(); ++row) {
            std::map<uint16_t, uint32_t> shared_column_of_level;
            const size_t old_row_end = counts_.row_starts[row + 1];
            for (; n_read < old_row_end; ++n_read) {
                const uint32_t id = counts_.columns[n_read];
                const uint16_t level = counts_.levels[n_read];
                if (column_of_id[id] != ABSENT) {
                    write_entry(column_of_id[id], level);
                } else if (keep_rare_terms) {
                    const uint32_t column = join_shared_column(shared_column_of_level, level);
                    vocabulary.terms.push_back(terms_[id]);
                    vocabulary.columns.push_back(column);
                }
            }
            for (const auto [level, column] : shared_column_of_level) {
                write_entry(column, level);
            }
            sort_by_column(counts_, counts_.row_starts[row], n_written);
            counts_.row_starts[row + 1] = n_written;
        }
        counts_.columns.finish_at(n_written);
        counts_.levels.finish_at(n_written);
    }

    // Adds a term to its author's merged column for this level, and gives that column. The first
    // such term opens a new one.
    uint32_t join_shared_column(std::map<uint16_t, uint32_t>& column_of_level, uint16_t level) {
        const auto [entry, is_new] = column_of_level.try_emplace(level, counts_.n_columns());
        if (is_new) {
            counts_.shared_sizes.push_back(0);
        }
        const uint32_t column = entry->second;
        ++counts_.shared_sizes[column - counts_.n_single_columns];
        return column;
    }

    Window window_;
    size_t capacity_ = INITIAL_CAPACITY;  // how many terms the index can take
    Buffer<uint64_t> terms_;              // each term's hash, by id
    TermIndex index_;
    Tally tally_;
    Counts counts_;
};
