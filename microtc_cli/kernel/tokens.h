// The tokens of some authors' posts: n-grams of characters, n-grams of words, and skip-grams.
//
// A token is never a string. It is the hash of a window that slides over *units*, which are the
// codes or the words of a post.
#pragma once

#include <numeric>
#include <utility>

#include "words.h"

// A tokenizer: `size` units, with `gap` units skipped between neighbours.
struct Window {
    static constexpr size_t MAX_GAP = 99;

    Window(bool over_characters, size_t size, size_t gap)
        : over_characters(over_characters), size(size), step(gap + 1) {
        require(size > 0 && size <= POSITION_KEYS.size() && gap <= MAX_GAP, "a window is too wide");
    }

    bool over_characters;  // or else over words
    size_t size;
    size_t step;
};

// Tokens are hashed so many at a time: enough to vectorise and prefetch, and few enough to stay in
// the nearest cache.
constexpr size_t CHUNK_SIZE = 128;

// The longest n-gram that gets a loop of its own, unrolled and with its keys as constants.
constexpr size_t MAX_UNROLLED_SIZE = 5;

// Slides a window over each of some posts, and calls `visit(hashes, n_hashes, first_unit)` with
// each chunk of tokens. Post p lies between the units `breaks[p]` and `breaks[p + 1]`.
//
// FIXED_SIZE counts down until it equals the size of the n-gram. At 0, it takes any window.
template <size_t FIXED_SIZE = MAX_UNROLLED_SIZE, class Unit, class Visit>
void hash_windows(const Unit* units, const uint32_t* breaks, size_t n_posts, const Window& window,
                  Visit visit) {
    if constexpr (FIXED_SIZE > 0) {
        if (window.size != FIXED_SIZE || window.step != 1) {
            return hash_windows<FIXED_SIZE - 1>(units, breaks, n_posts, window, visit);
        }
    }
    const size_t size = FIXED_SIZE > 0 ? FIXED_SIZE : window.size;
    const size_t step = FIXED_SIZE > 0 ? 1 : window.step;
    const size_t reach = (size - 1) * step;  // from a window's first unit to its last

    uint64_t hashes[CHUNK_SIZE];
    for (size_t post = 0; post < n_posts; ++post) {
        const size_t post_start = breaks[post] + 1;
        const size_t post_end = breaks[post + 1];
        for (size_t first = post_start; first + reach < post_end; first += CHUNK_SIZE) {
            const size_t n_hashes = std::min(CHUNK_SIZE, post_end - reach - first);
            for (size_t i = 0; i < n_hashes; ++i) {
                const Unit* window_units = units + first + i;
                uint64_t hash = 0;
                for (size_t position = 0; position < size; ++position) {
                    hash += window_units[position * step] * POSITION_KEYS[position];
                }
                hashes[i] = hash;
            }
            visit(hashes, n_hashes, first);
        }
    }
}

// A batch of authors, normalised and split into words, from which any window gives tokens.
//
// It does not change once it is made, so threads may share it.
class Tokens {
public:
    // Normalises and splits `source`, which has a BREAK at each end and one between posts.
    Tokens(const py::str& source, const py::bytes& marks,
           const std::vector<uint32_t>& posts_per_author, const Normaliser& options, bool traced) {
        const std::string_view mark_bytes = marks;
        with_code_points(source, [&](const auto* code_points, size_t length) {
            if (length >= UINT32_MAX) {  // positions are kept in 32 bits
                throw std::bad_alloc();
            }
            text_ = fold_and_replace(code_points, length, mark_bytes, options, traced);
            if (options.squeeze_repeats) {
                squeeze_repeats(text_, options.shape_table);
            }
            if (traced) {
                words_ = split_words</*TRACED=*/true>(text_, options);
            } else {
                words_ = split_words</*TRACED=*/false>(text_, options);
            }
        });
        for (uint32_t n_posts : posts_per_author) {
            first_posts_.push_back(first_posts_.back() + n_posts);
        }
        require(first_posts_.back() < words_.code_breaks.size(),
                "the text has fewer posts than its authors");
    }

    size_t n_authors() const { return first_posts_.size() - 1; }
    const NormalisedText& text() const { return text_; }
    const Words& words() const { return words_; }

    // Calls `visit(hashes, n_hashes, first_unit)` with an author's tokens, in chunks that each lie
    // in one post. Token i of a chunk starts at unit `first_unit + i`.
    template <class Visit>
    void for_each_chunk(size_t author, const Window& window, Visit visit) const {
        const size_t first_post = first_posts_[author];
        const size_t n_posts = first_posts_[author + 1] - first_post;
        if (window.over_characters) {
            const uint32_t* breaks = &words_.code_breaks[first_post];
            hash_windows(text_.codes.data(), breaks, n_posts, window, visit);
        } else {
            const uint32_t* breaks = &words_.word_breaks[first_post];
            hash_windows(words_.hashes.data(), breaks, n_posts, window, visit);
        }
    }

    // Calls `visit(hashes, n_hashes)` with an author's tokens, in chunks that run across posts. So
    // even short posts give enough tokens at once for prefetching to pay.
    template <class Visit>
    void for_each_merged_chunk(size_t author, const Window& window, Visit visit) const {
        uint64_t pending[2 * CHUNK_SIZE];
        size_t n_pending = 0;
        for_each_chunk(author, window, [&](const uint64_t* hashes, size_t n_hashes, size_t) {
            std::copy_n(hashes, n_hashes, pending + n_pending);
            n_pending += n_hashes;
            if (n_pending >= CHUNK_SIZE) {
                visit(pending, n_pending);
                n_pending = 0;
            }
        });
        visit(pending, n_pending);
    }

    // Lists the tokens of all authors: the hash of each, and its first unit.
    std::pair<Array<uint64_t>, Array<uint32_t>> list_tokens(const Window& window) const {
        const size_t n_tokens = count_tokens(window);
        Array<uint64_t> all_hashes(n_tokens);
        Array<uint32_t> first_units(n_tokens);
        uint64_t* next_hash = all_hashes.mutable_data();
        uint32_t* next_unit = first_units.mutable_data();
        const auto append = [&](const uint64_t* hashes, size_t n_hashes, size_t first_unit) {
            std::copy_n(hashes, n_hashes, next_hash);
            std::iota(next_unit, next_unit + n_hashes, first_unit);
            next_hash += n_hashes;
            next_unit += n_hashes;
        };
        for (size_t author = 0; author < n_authors(); ++author) {
            for_each_chunk(author, window, append);
        }
        return {all_hashes, first_units};
    }

private:
    // Counts the tokens of all authors.
    size_t count_tokens(const Window& window) const {
        size_t n_tokens = 0;
        for (size_t author = 0; author < n_authors(); ++author) {
            for_each_chunk(author, window, [&](const uint64_t*, size_t n_hashes, size_t) {
                n_tokens += n_hashes;
            });
        }
        return n_tokens;
    }

    NormalisedText text_;
    Words words_;
    std::vector<size_t> first_posts_{0};  // each author's first post, and then the number of posts
};
