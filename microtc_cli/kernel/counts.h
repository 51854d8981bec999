// The author-by-term matrix: built from training texts, or looked up in a model's vocabulary.
#pragma once

#include <map>
#include <numeric>

#include "tokens.h"

// Only the kernel makes one, so its indices are always in range.
//
// A count is kept as a two-byte level, which `levels` maps back. Weightings are then tables over the levels.
// Terms that one author alone uses, equally often, would have identical columns, so they share one, and `sizes`
// says how many it stands for.
struct Counts {
    static constexpr uint32_t EXACT = 1 << 15;  // smaller counts are their own level

    uint16_t level(uint32_t count) {
        if (count < EXACT) return count;
        if (large.size() >= EXACT) throw std::bad_alloc();  // that takes billions of tokens
        return large.emplace(count, EXACT + large.size()).first->second;
    }
    // Sorts these entries by column, so that a pass over a row goes through the weights in one direction.
    void sort(size_t start, size_t end) {
        std::vector<uint64_t> entries(end - start), moved(entries.size());
        for (size_t at = start; at < end; ++at) entries[at - start] = uint64_t(columns[at]) << 16 | level_of[at];
        if (entries.size() < 256) std::sort(entries.begin(), entries.end());
        for (size_t shift = 0; entries.size() >= 256 && width() >> shift; shift += 10) {
            uint32_t next[1025] = {};
            for (uint64_t entry : entries) ++next[(entry >> (16 + shift) & 1023) + 1];
            std::partial_sum(next, next + 1024, next);
            for (uint64_t entry : entries) moved[next[entry >> (16 + shift) & 1023]++] = entry;
            entries.swap(moved);
        }
        for (size_t at = start; at < end; ++at)
            columns[at] = entries[at - start] >> 16, level_of[at] = entries[at - start];
    }
    std::vector<float> levels() const {
        std::vector<float> values(highest + 1);
        std::iota(values.begin(), values.end(), 0);
        values[0] = 1;  // unused, and harmless under a logarithm
        for (auto [count, level] : large) values[level] = count;
        return values;
    }
    size_t rows() const { return starts.size() - 1; }
    size_t width() const { return single + sizes.size(); }
    float size(size_t column) const { return column < single ? 1 : sizes[column - single]; }

    std::vector<size_t> starts{0};
    std::vector<uint32_t> totals;  // each row's tokens, with those that have no column
    Buffer<uint32_t> columns;
    Buffer<uint16_t> level_of;
    size_t single = 0;  // the first so many columns stand for one term each
    std::vector<float> sizes;
    uint32_t highest = 0;
    std::map<uint32_t, uint32_t> large;
};

// One author's count of each term, and which terms those are: no sorting, and no pass over the vocabulary.
class Tally {
public:
    // Counts tokens, whose places `place_of` gives. All lie below `terms`.
    template <class PlaceOf>
    void note(const TermIndex& index, const uint64_t* known, size_t terms, const uint64_t* hashes, size_t size,
              PlaceOf place_of) {
        counts.grow(terms), touched.reserve(distinct + size + 1);
        uint32_t *count = counts.data(), *next = touched.data() + distinct;
        index.prefetch(known, count, hashes, size);
        for (size_t i = 0; i < size; ++i) {
            uint32_t place = *next = place_of(hashes[i]);
            next += count[place]++ == 0;
        }
        distinct = next - touched.data(), total += size;
    }
    // Appends the author's row, without the terms whose column is ABSENT, and starts afresh.
    template <class ColumnOf>
    void drain(Counts& into, ColumnOf column_of) {
        size_t at = into.starts.back();
        into.columns.reserve(at + distinct), into.level_of.reserve(at + distinct);
        uint32_t *count = counts.data(), *columns = into.columns.data();
        uint16_t *levels = into.level_of.data(), highest = into.highest;
        for (const uint32_t *place = touched.data(), *end = place + distinct; place < end; ++place) {
            uint32_t column = column_of(*place), own = std::exchange(count[*place], 0);
            if (column == TermIndex::ABSENT) continue;
            columns[at] = column, highest = std::max(highest, levels[at] = into.level(own)), ++at;
        }
        into.starts.push_back(at), into.highest = highest, distinct = 0;
        into.totals.push_back(std::exchange(total, 0));
    }

private:
    Buffer<uint32_t> counts, touched;
    size_t distinct = 0, total = 0;
};

// Counts one tokenizer's terms in training texts. Not for several threads at once.
class Counter {
public:
    explicit Counter(Window window) : window(window) { index.rebuild(nullptr, 0, room); }

    void add(const Tokens& tokens) {
        for (size_t author = 0; author < tokens.authors(); ++author) {
            tokens.hashes(author, window, [&](const uint64_t* hashes, size_t count) {
                if (terms.size() + count > room) index.rebuild(terms.data(), terms.size(), room *= 2);
                terms.reserve(terms.size() + count + 1);
                tally.note(index, terms.data(), terms.size() + count + 1, hashes, count, [&](uint64_t hash) {
                    uint32_t& place = index.slots[index.slot(terms.data(), hash)];
                    if (place == TermIndex::ABSENT) place = terms.size(), terms.push_back(hash);
                    return place;
                });
            });
            tally.drain(counts, [](uint32_t place) { return place; });
        }
    }

    // Drops rare terms, and numbers the columns, frequent terms first so that they share cache lines. Gives the
    // counts, and each kept term with its column. The counter is empty afterwards.
    std::tuple<Counts, Array<uint64_t>, Array<int32_t>> finish(uint32_t min_authors) {
        Counter done = std::exchange(*this, Counter(window));
        std::vector<uint64_t> kept;
        std::vector<int32_t> columns;
        {
            Unlocked unlocked;
            done.index = {}, done.tally = {};
            done.renumber(done.number_shared(std::max(min_authors, 2u), kept), min_authors <= 1, kept, columns);
        }
        return {std::move(done.counts), to_array(kept), to_array(columns)};
    }

private:
    // Each term's column, or ABSENT if fewer than so many authors use it.
    std::vector<uint32_t> number_shared(uint32_t least, std::vector<uint64_t>& kept) const {
        std::vector<uint32_t> users(terms.size()), next(counts.rows() + 1);
        for (size_t at = 0; at < counts.starts.back(); ++at) ++users[counts.columns[at]];
        for (uint32_t number : users) next[number] += number >= least;
        uint32_t total = 0;
        for (size_t number = next.size(); number--;) total += std::exchange(next[number], total);
        kept.resize(total);
        for (size_t place = 0; place < users.size(); ++place) {
            users[place] = users[place] >= least ? next[users[place]]++ : TermIndex::ABSENT;
            if (users[place] != TermIndex::ABSENT) kept[users[place]] = terms[place];
        }
        return users;
    }

    void renumber(const std::vector<uint32_t>& column_of, bool keep_own, std::vector<uint64_t>& kept,
                  std::vector<int32_t>& columns) {
        columns.resize(counts.single = kept.size());
        std::iota(columns.begin(), columns.end(), 0);
        size_t read = 0, written = 0;
        for (size_t row = 1; row <= counts.rows(); ++row) {
            std::map<uint16_t, uint32_t> own;  // by level: the column of this author's own terms
            for (; read < counts.starts[row]; ++read) {
                uint32_t place = counts.columns[read];
                uint16_t level = counts.level_of[read];
                if (column_of[place] != TermIndex::ABSENT) {
                    counts.columns[written] = column_of[place], counts.level_of[written++] = level;
                } else if (keep_own) {
                    auto [found, is_new] = own.try_emplace(level, counts.width());
                    if (is_new) counts.sizes.push_back(0);
                    ++counts.sizes[found->second - counts.single];
                    kept.push_back(terms[place]), columns.push_back(found->second);
                }
            }
            for (auto [level, column] : own) counts.columns[written] = column, counts.level_of[written++] = level;
            counts.sort(counts.starts[row - 1], written);
            counts.starts[row] = written;
        }
        counts.columns.fit(written), counts.level_of.fit(written);
    }

    Window window;
    size_t room = 1024;
    Buffer<uint64_t> terms;
    TermIndex index;
    Tally tally;
    Counts counts;
};

// A vocabulary, ready to count with. Its arrays may come from a file, so they are checked.
class Lookup {
public:
    Lookup(Array<uint64_t> terms, Array<int32_t> columns, size_t width) : terms(terms), columns(columns), width(width) {
        require(terms.ndim() == 1 && columns.ndim() == 1 && terms.size() == columns.size(), "terms and columns differ");
        require_below(columns, width, "a term's column is outside the weights");
        Unlocked unlocked;
        index.rebuild(terms.data(), terms.size(), terms.size());
    }

    // Terms that share a column each get an entry of their own.
    Counts count(const Tokens& tokens, const Window& window) const {
        const uint64_t* known = terms.data();
        const int32_t* column_of = columns.data();
        uint32_t unknown = terms.size();
        Counts counts;
        counts.single = width;
        static thread_local Tally spare;  // it is as long as a vocabulary, and all zeros between calls
        Tally tally = std::exchange(spare, {});
        for (size_t author = 0; author < tokens.authors(); ++author) {
            tokens.hashes(author, window, [&](const uint64_t* hashes, size_t count) {
                tally.note(index, known, size_t(unknown) + 1, hashes, count,
                           [&](uint64_t hash) { return std::min(index.slots[index.slot(known, hash)], unknown); });
            });
            tally.drain(counts,
                        [=](uint32_t place) { return place == unknown ? TermIndex::ABSENT : column_of[place]; });
        }
        spare = std::move(tally);
        return counts;
    }

    // For each known token, its term's place and its first code or word.
    std::pair<Array<uint32_t>, Array<uint32_t>> find(const Tokens& tokens, const Window& window) const {
        Array<uint32_t> places(tokens.codes.size()), firsts(tokens.codes.size());
        uint32_t *place = places.mutable_data(), *unit = firsts.mutable_data();
        size_t found = 0;
        for (size_t author = 0; author < tokens.authors(); ++author) {
            tokens.windows(author, window, [&](const uint64_t* hashes, size_t count, size_t first) {
                for (size_t i = 0; i < count; ++i) {
                    place[found] = index.slots[index.slot(terms.data(), hashes[i])], unit[found] = first + i;
                    found += place[found] != TermIndex::ABSENT;
                }
            });
        }
        return {Array<uint32_t>(found, place, places), Array<uint32_t>(found, unit, firsts)};
    }

private:
    Array<uint64_t> terms;
    Array<int32_t> columns;
    size_t width;
    TermIndex index;
};
