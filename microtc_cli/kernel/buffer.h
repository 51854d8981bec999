// Memory for the large arrays: a growing buffer, and prefetching.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

#include "compiler.h"

// How many sparse entries ahead a loop prefetches, so that the memory arrives before it is needed.
constexpr size_t PREFETCH_DISTANCE = 32;

// A growing array of plain values, with a lower peak of memory than std::vector.
//
// It grows with realloc, which moves a large block without holding two copies, and it leaves spare
// capacity untouched. A loop may `reserve`, write through `data()`, and then call `finish_at`.
template <class T>
class Buffer {
public:
    Buffer() = default;

    Buffer(Buffer&& other) noexcept { *this = std::move(other); }

    Buffer& operator=(Buffer&& other) noexcept {
        std::swap(items_, other.items_);
        std::swap(size_, other.size_);
        std::swap(capacity_, other.capacity_);
        return *this;
    }

    ~Buffer() { std::free(items_); }

    size_t size() const { return size_; }
    T* data() const { return items_; }
    T& operator[](size_t i) const { return items_[i]; }

    // Makes room for at least so many items. Growth is geometric, so appending is cheap on average.
    void reserve(size_t capacity) {
        if (capacity > capacity_) {
            reallocate(capacity + capacity_ / 2);
        }
    }

    // Appends one item.
    void push_back(T value) {
        reserve(size_ + 1);
        items_[size_] = value;
        ++size_;
    }

    // Grows to this size, with the new items set to `value`. It never shrinks.
    void grow(size_t size, T value = {}) {
        reserve(size);
        if (size > size_) {
            std::fill(items_ + size_, items_ + size, value);
            size_ = size;
        }
    }

    // Keeps the first `size` items, which may lie in reserved room, and frees the rest.
    void finish_at(size_t size) {
        reallocate(size + 1);  // never 0, for which realloc may give a null pointer
        size_ = size;
    }

private:
    // Moves the items into a block of exactly this capacity, or raises Python's MemoryError.
    void reallocate(size_t capacity) {
        const size_t n_bytes = capacity * sizeof(T);
        void* block = std::realloc(items_, n_bytes);
        if (block == nullptr) {
            throw std::bad_alloc();
        }
        items_ = static_cast<T*>(block);
        capacity_ = capacity;
        advise_huge_pages(block, n_bytes);
    }

    T* items_ = nullptr;
    size_t size_ = 0;
    size_t capacity_ = 0;
};
