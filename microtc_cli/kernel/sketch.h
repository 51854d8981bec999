// Bottom-k MinHash sketches: a few hashes that stand for an author's text, to find copies of it.
//
// What is hashed is each whole post, and its *shingles*, the runs of a fixed number of letters.
// Here a letter is whatever folding keeps, except a space.
#pragma once

#include <utility>

#include "characters.h"
#include "hashing.h"

// A sketch holds only hashes below this, so that they fit a signed 32-bit integer.
constexpr uint32_t SKETCH_HASH_LIMIT = 1u << 31;
// So many hashes of a post's prefixes are remembered. A shingle must be shorter.
constexpr size_t PREFIX_RING_SIZE = 64;
// The base of the rolling hash. Any large odd number would do.
constexpr uint64_t ROLLING_BASE = POSITION_KEYS[1];

// Keeps the k smallest distinct hashes that it is given. Similar texts share many of those.
class BottomKSketch {
public:
    explicit BottomKSketch(size_t k) : k_(k) {}

    // Offers a hash. Candidates pile up to twice k, so that sorting them is rare.
    void add(uint32_t hash) {
        if (hash >= limit_) {
            return;
        }
        hashes_.push_back(hash);
        if (hashes_.size() > 2 * k_) {
            keep_smallest();
        }
    }

    // Appends the sketch to `output` in ascending order, starts an empty one, and gives the number
    // of hashes appended.
    size_t flush(std::vector<uint32_t>& output) {
        keep_smallest();
        const size_t n_hashes = hashes_.size();
        output.insert(output.end(), hashes_.begin(), hashes_.end());
        hashes_.clear();
        limit_ = SKETCH_HASH_LIMIT;
        return n_hashes;
    }

private:
    // Sorts the candidates, and drops repeats and all but the first k.
    void keep_smallest() {
        std::sort(hashes_.begin(), hashes_.end());
        hashes_.erase(std::unique(hashes_.begin(), hashes_.end()), hashes_.end());
        if (hashes_.size() > k_) {
            limit_ = hashes_[k_];
            hashes_.resize(k_);
        }
    }

    size_t k_;
    uint32_t limit_ = SKETCH_HASH_LIMIT;  // no hash from here on can be among the k smallest
    std::vector<uint32_t> hashes_;
};

// Cuts a post's hash to 31 bits, so that every post is a candidate for the sketch.
inline uint32_t post_fingerprint(uint64_t hash) { return mix(hash) >> 33; }

// Cuts a shingle's hash to 32 bits, so that half of the shingles are candidates.
inline uint32_t shingle_fingerprint(uint64_t hash) { return mix(hash) >> 32; }

// Adds an author's posts and their shingles to a sketch, with a Rabin-Karp rolling hash.
template <class Char>
void sketch_posts(const Char* text, size_t length, const CodeTable& fold_table,
                  size_t shingle_length, BottomKSketch& sketch) {
    const auto fold = fold_table.reader();
    uint64_t base_power = 1;  // what a prefix's hash is multiplied by in the course of one shingle
    for (size_t i = 0; i < shingle_length; ++i) {
        base_power *= ROLLING_BASE;
    }

    // These describe the current post, as far as it has been read.
    size_t n_letters = 0;
    uint64_t letters_hash = 0;
    uint64_t raw_hash = 0;  // stands in for a post without letters, such as "?!"
    uint64_t prefix_hashes[PREFIX_RING_SIZE] = {};  // a ring buffer, by number of letters

    for (size_t i = 0; i <= length; ++i) {
        const bool ends_post = i == length || text[i] == BREAK;
        if (ends_post) {
            if (raw_hash != 0) {  // the post is not blank
                sketch.add(post_fingerprint(n_letters > 0 ? letters_hash : raw_hash));
            }
            n_letters = 0;
            letters_hash = 0;
            raw_hash = 0;
            continue;
        }

        const uint32_t code = fold(text[i]);
        if (text[i] > SPACE) {
            raw_hash = raw_hash * ROLLING_BASE + text[i];
        }
        if (code == SPACE || code == DROP) {
            continue;
        }
        ++n_letters;
        letters_hash = letters_hash * ROLLING_BASE + code;
        prefix_hashes[n_letters % PREFIX_RING_SIZE] = letters_hash;

        if (n_letters >= shingle_length) {
            const size_t n_before = n_letters - shingle_length;
            const uint64_t prefix = n_before > 0 ? prefix_hashes[n_before % PREFIX_RING_SIZE] : 0;
            sketch.add(shingle_fingerprint(letters_hash - prefix * base_power));
        }
    }
}

// Sketches each author, a string with a BREAK between posts. Gives all the sketches end to end,
// and the size of each.
inline std::pair<Array<uint32_t>, IndexArray> sketches(const py::iterable& authors,
                                                       const CodeTable& fold_table,
                                                       size_t shingle_length, size_t max_hashes) {
    require(shingle_length > 0 && shingle_length < PREFIX_RING_SIZE && max_hashes > 0,
            "a sketch needs runs of 1 to 63 letters, and room");
    std::vector<uint32_t> hashes;
    std::vector<int64_t> sizes;
    BottomKSketch sketch(max_hashes);
    for (py::handle author : authors) {
        with_code_points(author.cast<py::str>(), [&](const auto* text, size_t length) {
            sketch_posts(text, length, fold_table, shingle_length, sketch);
            const size_t n_hashes = sketch.flush(hashes);
            sizes.push_back(n_hashes);
        });
    }
    return {to_array(hashes), to_array(sizes)};
}
