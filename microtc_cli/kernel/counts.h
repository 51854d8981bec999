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

    void add(uint32_t column, uint32_t count) {
        uint32_t level = count;
        if (count >= EXACT) level = large.emplace(count, EXACT + large.size()).first->second;
        if (level > UINT16_MAX) throw std::bad_alloc();  // that takes billions of tokens
        highest = std::max(highest, level);
        columns.push_back(column), level_of.push_back(level);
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
        for (size_t at = start; at < end; ++at) columns[at] = entries[at - start] >> 16, level_of[at] = entries[at - start];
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
    // Makes room for so many terms, and for so many more tokens.
    void expect(size_t terms, size_t tokens) {
        counts.grow(terms);
        touched.reserve(distinct + tokens + 1);
    }
    void note(uint32_t place) {
        touched[distinct] = place;
        distinct += counts[place]++ == 0;
    }
    template <class Use>
    void drain(Use use) {
        for (size_t i = 0; i < distinct; ++i) use(touched[i], std::exchange(counts[touched[i]], 0));
        distinct = 0;
    }
    Buffer<uint32_t> counts;

private:
    Buffer<uint32_t> touched;
    size_t distinct = 0;
};

using Batch = std::vector<const Tokens*>;

// Counts one tokenizer's terms in training texts. Not for several threads at once.
class Counter {
public:
    explicit Counter(Window window) : window(window) { index.rebuild(nullptr, 0, room); }

    void add(const Batch& authors) {
        for (const Tokens* author : authors) {
            require(author, "an author is missing");
            author->hashes(window, [&](const uint64_t* hashes, size_t count) {
                if (terms.size() + count > room) index.rebuild(terms.data(), terms.size(), room *= 2);
                tally.expect(terms.size() + count, count);
                index.prefetch(terms.data(), tally.counts.data(), hashes, count);
                for (size_t i = 0; i < count; ++i) {
                    uint32_t& place = index.slots[index.slot(terms.data(), hashes[i])];
                    if (place == TermIndex::ABSENT) place = terms.size(), terms.push_back(hashes[i]);
                    tally.note(place);
                }
            });
            tally.drain([&](uint32_t place, uint32_t count) { counts.add(place, count); });
            counts.starts.push_back(counts.columns.size());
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
        for (size_t at = 0; at < counts.columns.size(); ++at) ++users[counts.columns[at]];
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
    Counts count(const Batch& authors, const Window& window) const {
        const uint64_t* known = terms.data();
        const int32_t* column_of = columns.data();
        uint32_t unknown = terms.size();
        Counts counts;
        counts.single = width;
        Tally tally;
        for (const Tokens* author : authors) {
            require(author, "an author is missing");
            author->hashes(window, [&](const uint64_t* hashes, size_t count) {
                tally.expect(size_t(unknown) + 1, count);
                index.prefetch(known, tally.counts.data(), hashes, count);
                for (size_t i = 0; i < count; ++i) tally.note(std::min(index.slots[index.slot(known, hashes[i])], unknown));
            });
            tally.drain([&](uint32_t place, uint32_t count) {
                if (place != unknown) counts.add(column_of[place], count);
            });
            counts.starts.push_back(counts.columns.size());
        }
        return counts;
    }

    // Each hash's column, or -1.
    Array<int32_t> find(const Array<uint64_t>& hashes) const {
        std::vector<int32_t> found(hashes.size());
        for (size_t i = 0; i < found.size(); ++i) {
            uint32_t place = index.slots[index.slot(terms.data(), hashes.data()[i])];
            found[i] = place == TermIndex::ABSENT ? -1 : columns.data()[place];
        }
        return to_array(found);
    }

private:
    Array<uint64_t> terms;
    Array<int32_t> columns;
    size_t width;
    TermIndex index;
};
