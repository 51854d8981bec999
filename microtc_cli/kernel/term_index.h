// The hash table that finds a term in a vocabulary.
#pragma once

#include "buffer.h"

// Stands for the id of a term that is unknown, and for the column of one that is left out.
constexpr uint32_t ABSENT = UINT32_MAX;

// Maps a term's hash to its *id*, its index in a list of hashes, by open addressing with linear
// probing.
//
// A slot holds only an id. The list belongs to the caller, who passes it in as `terms`.
class TermIndex {
public:
    // Indexes the first `n_terms` of the list afresh, in a table that can take `capacity` terms.
    void rebuild(const uint64_t* terms, size_t n_terms, size_t capacity) {
        if (capacity >= INT32_MAX) {
            throw std::bad_alloc();
        }
        const int slot_bits = slot_bits_for(capacity);
        shift_ = HASH_BITS - slot_bits;
        slots_ = {};  // frees the old table before the new one is made
        slots_.grow(size_t(1) << slot_bits, ABSENT);
        // Frequent terms come first in a vocabulary, so they are found at the first probe.
        for (size_t id = 0; id < n_terms; ++id) {
            if (id + TERMS_AHEAD < n_terms) {
                prefetch_slot(terms[id + TERMS_AHEAD]);
            }
            slot_for(terms, terms[id]) = id;
        }
    }

    // Gives the id of the term with this hash, or ABSENT.
    uint32_t find(const uint64_t* terms, uint64_t hash) const { return slots_[probe(terms, hash)]; }

    // Gives the slot that holds the term's id, or else the empty slot in which its id belongs.
    uint32_t& slot_for(const uint64_t* terms, uint64_t hash) { return slots_[probe(terms, hash)]; }

    // Prefetches all that counting these tokens will read, so that the waits for memory overlap:
    // first their slots, and then the entries of `terms` and `counts` that the slots point to.
    void prefetch_tokens(const uint64_t* terms, const uint32_t* counts, const uint64_t* hashes,
                         size_t n_hashes) const {
        for (size_t i = 0; i < n_hashes; ++i) {
            prefetch_slot(hashes[i]);
        }
        for (size_t i = 0; i < n_hashes; ++i) {
            uint32_t id = slots_[home_slot(hashes[i])];
            id &= -uint32_t(id != ABSENT);  // turns ABSENT into 0, without a branch
            prefetch(terms + id);
            prefetch(counts + id);
        }
    }

private:
    static constexpr int HASH_BITS = 64;
    static constexpr int MIN_SLOT_BITS = 4;
    static constexpr size_t TERMS_AHEAD = 16;  // how far `rebuild` prefetches
    // A table for fewer terms is at most a quarter full, for fewer collisions. A larger one is at
    // most half full, for less memory.
    static constexpr size_t LARGE_CAPACITY = 1 << 20;

    // Gives the base-2 logarithm of the number of slots that so many terms need.
    static int slot_bits_for(size_t capacity) {
        const size_t slots_per_term = capacity < LARGE_CAPACITY ? 4 : 2;
        int bits = MIN_SLOT_BITS;
        while ((size_t(1) << bits) < slots_per_term * capacity) {
            ++bits;
        }
        return bits;
    }

    // Gives the slot at which probing starts: the hash's top bits, which are the best mixed.
    size_t home_slot(uint64_t hash) const { return hash >> shift_; }

    void prefetch_slot(uint64_t hash) const { prefetch(&slots_[home_slot(hash)]); }

    // Walks from the home slot to the first one that holds this term or is empty.
    size_t probe(const uint64_t* terms, uint64_t hash) const {
        size_t slot = home_slot(hash);
        while (slots_[slot] != ABSENT && terms[slots_[slot]] != hash) {
            slot = (slot + 1) & (slots_.size() - 1);  // wraps around: the size is a power of two
        }
        return slot;
    }

    Buffer<uint32_t> slots_;
    int shift_ = HASH_BITS - MIN_SLOT_BITS;
};
