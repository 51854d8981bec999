"""From posts to terms: normalising, words, counting and hashing."""

import hashlib
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import plain_text
from support.counting import learned
from support.strategies import HANDLINGS, NAMES, OPTIONS, PIECES

from microtc_cli.features.terms import TermSpec
from microtc_cli.model.config import Config
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Batch, Tokenizer

POST = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)
POSTS = st.lists(POST, max_size=4)
TOKENIZER_NAMES = st.sampled_from(NAMES)


def text_options(changes):
    """Read text options as a config does, starting from those that leave the text as it is."""
    table = {"urls": "keep", "lowercase": False} | changes
    return Config().updated(table, "test").text


AS_WRITTEN = text_options({})


def normalise(post, changes):
    """Normalise one post with the fast code, and write its placeholders as in `<url>`."""
    codes = Batch([[post]]).tokens(text_options(changes)).codes()
    text = plain_text.as_string(codes.tolist())
    for kind, placeholder in plain_text.PLACEHOLDERS.items():
        text = text.replace(placeholder, f"<{kind}>")
    return text.strip("| ")


def count_terms(posts, tokenizer_name, options=AS_WRITTEN):
    """Count one author's terms with the fast code, by hash in ascending order."""
    spec = TermSpec(options, Tokenizer.parse(tokenizer_name), min_authors=1)
    counts, vocabulary = learned([posts], spec)
    columns, levels = counts.row(0)
    column_counts = counts.levels()[levels]
    count_of_column = dict(zip(columns.tolist(), column_counts.tolist(), strict=True))
    terms_and_columns = zip(vocabulary.terms.tolist(), vocabulary.columns.tolist(), strict=True)
    return {term: count_of_column[column] for term, column in sorted(terms_and_columns)}


def anonymous_columns(bags):
    """Describe each term only by how often each author uses it, since a hash has no name."""
    columns = Counter()
    for term in set().union(*bags):
        column = tuple(bag.get(term, 0) for bag in bags)
        columns[column] += 1
    return columns


def thue_morse_word(length, letters):
    """Spell the Thue-Morse sequence, which has the same polynomial hash as its complement."""
    return "".join(letters[place.bit_count() % 2] for place in range(length))


# Items


@pytest.mark.parametrize(
    ("post", "expected"),
    [
        ("see https://a.example/x?y=1#z, ok", "see <url>, ok"),
        ("(WWW.example.org). awww.that", "(<url>). awww.that"),
        (
            "at bit.ly/abc, (t.co/x1) see...youtu.be/Ab-c a.b.com/p?q=1 見てgoo.gl/aー",
            "at <url>, (<url>) see...<url> <url> 見て<url>ー",
        ),
    ],
)
def test_a_url_is_grouped_without_the_punctuation_around_it(post, expected):
    assert normalise(post, {"urls": "group"}) == expected


def test_a_url_ends_where_a_script_without_spaces_begins():
    post = "見てhttp://t.co/abです今日 看www.a.cn/b好 https://t.co/aไปเที่ยว t.co/a에서"
    expected = "見て<url>です今日 看<url>好 <url>ไปเที่ยว <url>에서"
    assert normalise(post, {"urls": "group"}) == expected


def test_a_name_ends_at_a_script_without_spaces_only_if_it_began_in_another():
    post = "https://ru.example/wiki/Чай @ana今日は @田中 #a今日"
    changes = {"urls": "group", "users": "group", "hashtags": "group"}
    assert normalise(post, changes) == "<url> <user>今日は <user> <hashtag>"


@pytest.mark.parametrize(
    ("option", "post", "expected"),
    [
        ("users", "@ana_1 me@example.org #USER#", "<user> me@example.org <user>"),
        ("hashtags", "#año #مصر_اليوم #भारत # x", "<hashtag> <hashtag> <hashtag> # x"),
        ("numbers", "1,000.5 ٢٠١٧ २०१७ b4 @u2", "<number> <number> <number> b<number> @u2"),
        (
            "emoticons",
            ":) :-D xD 😀 :( 😢 <3 ❤️ -_- 🤔",
            "<happy> <happy> <happy> <happy> <sad> <sad> <love> <love> <face> <face>",
        ),
        ("emoticons", "🇪🇸🇲🇽 👍🏽 👨‍👩‍👧 1️⃣", "<flag><flag> <happy> <picture> <picture>"),
    ],
)
def test_a_grouped_item_becomes_its_placeholder(option, post, expected):
    assert normalise(post, {option: "group"}) == expected


@pytest.mark.parametrize(
    ("option", "post", "expected"),
    [
        ("urls", "apic.twitter.com/Ab1 #URL#", "a"),
        ("numbers", "a1b", "a b"),
        ("emoticons", "a🏴󠁧󠁢󠁳󠁣󠁴󠁿b", "a b"),
    ],
)
def test_a_removed_item_becomes_a_space(option, post, expected):
    assert normalise(post, {option: "remove"}) == expected


@pytest.mark.parametrize(
    ("option", "post"),
    [
        ("urls", "node.js/react and/or 3.5km/h me@a.com/b done.it/ so.to"),
        ("emoticons", "10:30 http://a.example note:(see) <30 re:draft"),
    ],
)
def test_text_that_only_resembles_an_item_stays(option, post):
    assert normalise(post, {option: "remove"}) == post


def test_what_lies_inside_a_url_is_no_other_item():
    url = "http://a.example/@me/#tag/12"
    changes = {"users": "group", "hashtags": "group", "numbers": "group"}
    assert normalise(url, changes) == url


@given(POSTS, HANDLINGS, st.booleans())
def test_marking_only_urls_gives_the_same_text_as_marking_every_item(posts, urls, switch):
    options = Normalisation(urls=urls, strip_diacritics=switch, squeeze_repeats=switch)
    fully_marked = Batch([posts])
    fully_marked.marked(Normalisation(users=Handling.GROUP))
    expected = fully_marked.tokens(options).codes()

    codes = Batch([posts]).tokens(options).codes()
    assert codes.tolist() == expected.tolist()


# Switches


@pytest.mark.parametrize(
    ("switch", "post", "expected"),
    [
        ("lowercase", "ÉCOLE ΟΔΟΣ οδος İ", "école οδοσ οδοσ i"),
        ("strip_diacritics", "ñandú مُحَمَّد جمـــيل שָׁלוֹם", "nandu محمد جميل שלום"),
        ("squeeze_repeats", "hooola!!! ههههه 👍🏽👍🏽 ❤️❤️ 🇪🇪🇪🇪", "hola! ه 👍🏽 ❤️ 🇪🇪"),
        ("strip_punctuation", "¿qué,tal? نعم، لا؟ 好。 don’t", "qué tal نعم لا 好 dont"),
    ],
)
def test_a_switch_works_in_several_scripts(switch, post, expected):
    assert normalise(post, {switch: True}) == expected


def test_marks_that_spell_a_word_are_not_diacritics():
    post = "किताब हिन्दी น้ำ が 한국 ≠"
    assert normalise(post, {"strip_diacritics": True}) == post


def test_a_kept_item_keeps_its_punctuation():
    assert normalise("#a, @b! :) 3.5", {"strip_punctuation": True}) == "#a @b :) 3.5"


def test_a_placeholder_is_not_punctuation():
    changes = {"strip_punctuation": True, "users": "group", "numbers": "group"}
    assert normalise("@a, 12", changes) == "<user> <number>"


def test_white_space_and_control_characters_become_single_spaces():
    assert normalise("a\r\n\t\u00a0b\u200f\x1ec\x00d", {}) == "a b c d"


# Words and counts


@pytest.mark.parametrize(
    ("post", "n_words"),
    [
        ("किताब", 1),
        ("مُحَمَّد", 1),
        ("می\u200cخواهم", 1),
        ("q\u0301z", 1),
        ("@a #b don't", 3),
        ("a,b", 3),
        ("👨‍👩‍👧", 1),
        ("🇪🇸🇲🇽", 2),
        ("❤️a👍🏽", 3),
    ],
)
def test_a_word_is_a_run_of_letters_or_one_other_character_with_its_marks(post, n_words):
    counts = count_terms([post], "word1")
    assert sum(counts.values()) == n_words


@settings(max_examples=400)
@given(st.lists(POSTS, min_size=1, max_size=3), OPTIONS)
def test_counts_equal_the_plain_version(authors, options):
    for name in NAMES:
        fast = [count_terms(posts, name, options) for posts in authors]
        slow = [plain_text.count(posts, options, Tokenizer.parse(name)) for posts in authors]
        assert anonymous_columns(fast) == anonymous_columns(slow), name


@given(st.lists(st.text(max_size=30), max_size=4), OPTIONS, TOKENIZER_NAMES)
def test_no_token_spans_two_posts(posts, options, name):
    counted_apart = Counter()
    for post in posts:
        counted_apart.update(count_terms([post], name, options))
    assert count_terms(posts, name, options) == counted_apart


@given(POSTS, OPTIONS, TOKENIZER_NAMES)
def test_composed_and_decomposed_text_give_the_same_tokens(posts, options, name):
    decomposed = [unicodedata.normalize("NFD", post) for post in posts]
    assert count_terms(decomposed, name, options) == count_terms(posts, name, options)


# Hashes


def test_words_that_defeat_polynomial_hashes_do_not_collide():
    words = []
    for power in range(1, 14):
        words.append(thue_morse_word(2**power, "ab"))
        words.append(thue_morse_word(2**power, "ba"))
    counts = count_terms([" ".join(words)], "word1")
    assert len(counts) == len(words)


def test_bigrams_of_the_same_letters_do_not_collide():
    bigrams = ["ab cd", "ac bd", "cd ab", "a bcd"]
    assert len(count_terms(bigrams, "word2")) == len(bigrams)


def test_normalising_and_hashing_are_pinned():
    """If this fails, saved models would silently misread text.

    Undo the change, or else raise TEXT_VERSION and migrate them.
    """
    posts = [
        "".join(PIECES),
        " ".join(PIECES),
        "xD <3 ^_^ :/ -_- @a #b 1,5 pic.twitter.com/a #URL# İ",
    ]
    switches = ["lowercase", "strip_diacritics", "squeeze_repeats", "strip_punctuation"]
    items = ["hashtags", "numbers", "urls", "users", "emoticons"]
    all_switched_on = text_options(dict.fromkeys(switches, True))
    all_grouped = text_options(dict.fromkeys(items, "group"))

    bags = []
    for name in NAMES:
        for options in (AS_WRITTEN, all_switched_on, all_grouped):
            bags.append(count_terms(posts, name, options))
    digest = hashlib.sha256(repr(bags).encode()).hexdigest()
    assert digest[:16] == "257d32db380b9147"
