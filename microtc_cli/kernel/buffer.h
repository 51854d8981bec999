// Memory for the large arrays: a growing buffer, and prefetching.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <new>
#include <utility>

// How many sparse entries ahead a loop prefetches, so that the memory arrives before it is needed.
constexpr size_t PREFETCH_DISTANCE = 32;

// Asks the processor to start loading this address into its cache. Any address is safe.
inline void prefetch(const void* address) {
    __builtin_prefetch(address);
    asm volatile("");  // keeps the compiler from deleting a loop that only prefetches
}

// Asks Linux to back a large block with huge pages, as numpy does. With small pages, random reads
// wait for the page table as long as for the data.
inline void advise_huge_pages([[maybe_unused]] void* block, [[maybe_unused]] size_t n_bytes) {
#ifdef MADV_HUGEPAGE
    constexpr size_t SMALL_PAGE_BYTES = 4096;
    constexpr size_t HUGE_PAGE_BYTES = 2 * 1024 * 1024;
    if (n_bytes >= HUGE_PAGE_BYTES) {
        const uintptr_t address = reinterpret_cast<uintptr_t>(block);
        const size_t offset_in_page = address % SMALL_PAGE_BYTES;
        void* first_page = reinterpret_cast<void*>(address - offset_in_page);
        madvise(first_page, offset_in_page + n_bytes, MADV_HUGEPAGE);
    }
#endif
}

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
