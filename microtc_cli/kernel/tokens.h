// Some authors' posts: normalised, cut into characters and words, and hashed in windows.
#pragma once

#include "characters.h"
#include "hashing.h"

// Where `marks` is at least this, it says which item a character is in, instead of its shape.
constexpr uint8_t IN_ITEM = 0xC0;

// The text options, as tables that Python fills.
struct Normaliser {
    const CodeTable &shape_of, &fold, &fold_in_item;
    std::array<uint32_t, 256> replacements;  // by mark; 0 keeps the character
    std::array<bool, 256> wordy;             // by shape
    bool squeeze;
};

struct Window {
    Window(bool characters, size_t size, size_t gap) : characters(characters), size(size), step(gap + 1) {
        require(size && size <= KEYS.size() && gap < 100, "a window is too wide");
    }
    bool characters;
    size_t size, step;
};

// It does not change once it is made, so threads may share it.
class Tokens {
public:
    // `text` begins and ends with a BREAK, and has one between posts. `posts` says how many each author has. With
    // `traced`, every code knows its origin.
    Tokens(const py::str& text, const py::bytes& marks, const std::vector<uint32_t>& posts, const Normaliser& options,
           bool traced)
        : options(options), traced(traced) {
        std::string_view marked = marks;
        with_code_points(text, [&](auto* source, size_t size) {
            if (size >= UINT32_MAX) throw std::bad_alloc();
            normalise(source, size, marked);
            if (options.squeeze) squeeze();
            cut();
        });
        for (uint32_t own : posts) first_posts.push_back(first_posts.back() + own);
        require(first_posts.back() < code_breaks.size(), "the text has fewer posts than its authors");
    }
    size_t authors() const { return first_posts.size() - 1; }

    // Calls `use(hashes, count, first)` for stretches of an author's windows. `first` is the first one's first unit.
    template <class Use>
    void windows(size_t author, const Window& window, Use use) const {
        size_t first = first_posts[author], posts = first_posts[author + 1] - first;
        if (window.characters) windows(codes.data(), &code_breaks[first], posts, window, use);
        else windows(words.data(), &word_breaks[first], posts, window, use);
    }

    // The same in stretches of a few hundred, whatever the posts' lengths: `use(hashes, count)`.
    template <class Use>
    void hashes(size_t author, const Window& window, Use use) const {
        uint64_t waiting[2 * STRETCH];
        size_t size = 0;
        windows(author, window, [&](const uint64_t* found, size_t count, size_t) {
            size = std::copy_n(found, count, waiting + size) - waiting;
            if (size >= STRETCH) use(waiting, std::exchange(size, 0));
        });
        use(waiting, size);
    }

    Buffer<uint32_t> codes;
    std::vector<uint32_t> origins, word_starts, word_ends;  // if traced

private:
    static constexpr size_t STRETCH = 128;

    // Finds the words, and where the posts end. Word ends are unpredictable, so they take no branch.
    void cut() {
        Attachment attached;
        auto shape_of = options.shape_of.reader();
        words.reserve(codes.size() + 1);
        uint64_t *out = words.data(), sum = 0;
        size_t count = 0, length = 0;
        bool in_word = false, in_space = true;
        const bool traced = this->traced;
        const uint32_t* in = codes.data();
        for (size_t i = 0, size = codes.size(); i < size; ++i) {
            uint32_t code = in[i];
            uint8_t shape = shape_of(code);
            bool joins = attached(shape), wordy = joins ? in_word : options.wordy[shape];
            bool goes_on = joins | (wordy & in_word), ends_word = !goes_on & !in_space;
            if (traced && ends_word) word_starts.push_back(i - length), word_ends.push_back(i);
            out[count] = sum;
            count += ends_word;
            length &= -size_t(goes_on), sum &= -uint64_t(goes_on);
            sum += key(length++) * code;
            in_word = wordy, in_space = shape == SPACE;
            if (shape == BREAK) code_breaks.push_back(i), word_breaks.push_back(count);
        }
        for (size_t i = 0; i < count; ++i) out[i] = mix(out[i]);
        words.fit(count);
    }

    template <class Char>
    void normalise(const Char* source, size_t size, std::string_view marks) {
        codes.reserve(size + 1);
        if (traced) origins.resize(size + 1);
        uint32_t *out = codes.data(), last = 0;
        size_t count = 0, visible = 0;
        const bool all_visible = marks.size() == size, traced = this->traced;
        auto shape_of = options.shape_of.reader(), fold = options.fold.reader(),
             fold_in_item = options.fold_in_item.reader();
        for (size_t i = 0; i < size; ++i) {
            if (!all_visible && shape_of(source[i]) == INVISIBLE) continue;
            require(visible < marks.size(), "the marks do not belong to the text");
            uint8_t mark = marks[visible++];
            uint32_t code = mark < IN_ITEM ? fold(source[i]) : options.replacements[mark];
            if (!code) code = fold_in_item(source[i]);
            if (code == DROP) continue;
            if (code == BREAK && count > 1 && last == SPACE && out[count - 2] == BREAK) --count;  // an empty post
            out[count] = code;
            if (traced) origins[count] = i;
            count += (code != SPACE) | (last != SPACE);
            last = code;
        }
        codes.fit(count);
        if (traced) origins.resize(count);
    }

    // Drops each character that repeats the one before. A letter with its marks, or an emoji, is one character.
    void squeeze() {
        Attachment attached;
        auto shape_of = options.shape_of.reader();
        uint32_t* at = codes.data();
        size_t kept = 0, start = 0, last_length = 0;
        for (size_t end = 0; end <= codes.size(); ++end) {
            if ((end < codes.size() && attached(shape_of(at[end]))) || end == 0) continue;
            size_t length = end - start;
            if (length != last_length || at[start] == BREAK ||
                !std::equal(at + start, at + end, at + kept - length, std::equal_to{})) {
                for (size_t i = start; i < end; ++i, ++kept) {
                    at[kept] = at[i];
                    if (traced) origins[kept] = origins[i];
                }
            }
            start = end, last_length = length;
        }
        codes.fit(kept);
        if (traced) origins.resize(kept);
    }

    // The usual sizes are compiled one by one, with their keys as constants.
    template <size_t SIZE = 5, class Unit, class Use>
    static void windows(const Unit* units, const uint32_t* breaks, size_t posts, const Window& window, Use use) {
        if constexpr (SIZE > 0) {
            if (window.size != SIZE || window.step != 1) return windows<SIZE - 1>(units, breaks, posts, window, use);
        }
        const size_t size = SIZE ? SIZE : window.size, step = SIZE ? 1 : window.step;
        uint64_t hashes[STRETCH];
        size_t reach = (size - 1) * step;
        for (size_t post = 1; post <= posts; ++post) {
            for (size_t first = breaks[post - 1] + 1; first + reach < breaks[post]; first += STRETCH) {
                size_t count = std::min(STRETCH, breaks[post] - reach - first);
                for (size_t i = 0; i < count; ++i) {
                    const Unit* unit = units + first + i;
                    uint64_t hash = 0;
                    for (size_t place = 0; place < size; ++place) hash += unit[place * step] * KEYS[place];
                    hashes[i] = hash;
                }
                use(hashes, count, first);
            }
        }
    }

    const Normaliser& options;
    bool traced;
    std::vector<size_t> first_posts{0};  // by author
    Buffer<uint64_t> words;  // a BREAK is a word of its own
    std::vector<uint32_t> code_breaks, word_breaks;
};
