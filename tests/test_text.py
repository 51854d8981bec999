import hashlib
import unicodedata
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import plain
from support.counting import learned
from support.strategies import NAMES, OPTIONS, PIECES

from microtc_cli.features.terms import TermSpec
from microtc_cli.model.config import Config
from microtc_cli.text.normalise import Handling, Normalisation
from microtc_cli.text.tokens import Batch, Tokenizer

AS_IS = {"urls": "keep", "lowercase": False}


def options(**chosen):
    return Config().updated(AS_IS | chosen, "test").text


def tokens(author, chosen):
    return Batch([author]).tokens(chosen)


def normal(text, **chosen):
    chosen = options(**chosen)
    shown = plain.as_string(tokens([text], chosen).codes().tolist())
    for name, placeholder in plain.PLACEHOLDERS.items():
        shown = shown.replace(placeholder, f"<{name}>")
    return shown.strip("| ")


def bag(texts, name, chosen=None):
    chosen = chosen or options()
    counts, vocabulary = learned([texts], TermSpec(chosen, Tokenizer.parse(name), 1))
    columns, levels = counts.row(0)
    by_column = dict(zip(columns.tolist(), counts.levels()[levels].tolist(), strict=True))
    return dict(
        sorted(
            zip(
                vocabulary.terms.tolist(),
                map(by_column.get, vocabulary.columns.tolist()),
                strict=True,
            )
        )
    )


@pytest.mark.parametrize(
    ("text", "chosen", "expected"),
    [
        ("see https://a.example/x?y=1#z, ok", {"urls": "group"}, "see <url>, ok"),
        ("(WWW.example.org). awww.that", {"urls": "group"}, "(<url>). awww.that"),
        ("apic.twitter.com/Ab1 #URL#", {"urls": "remove"}, "a"),
        (
            "見てhttp://t.co/abです今日 看www.a.cn/b好 https://t.co/aไปเที่ยว t.co/a에서",
            {"urls": "group"},
            "見て<url>です今日 看<url>好 <url>ไปเที่ยว <url>에서",
        ),
        (
            "at bit.ly/abc, (t.co/x1) see...youtu.be/Ab-c a.b.com/p?q=1 見てgoo.gl/aー",
            {"urls": "group"},
            "at <url>, (<url>) see...<url> <url> 見て<url>ー",
        ),
        ("node.js/react and/or 3.5km/h me@a.com/b done.it/ so.to", {"urls": "remove"}, None),
        (
            "https://ru.example/wiki/Чай @ana今日は @田中 #a今日",
            {"urls": "group", "users": "group", "hashtags": "group"},
            "<url> <user>今日は <user> <hashtag>",
        ),
        (
            "http://a.example/@me/#tag/12",
            {"users": "group", "hashtags": "group", "numbers": "group"},
            None,
        ),
        ("@ana_1 me@example.org #USER#", {"users": "group"}, "<user> me@example.org <user>"),
        ("#año #مصر_اليوم #भारत # x", {"hashtags": "group"}, "<hashtag> <hashtag> <hashtag> # x"),
        (
            "1,000.5 ٢٠١٧ २०१७ b4 @u2",
            {"numbers": "group"},
            "<number> <number> <number> b<number> @u2",
        ),
        ("a1b", {"numbers": "remove"}, "a b"),
        (
            ":) :-D xD 😀 :( 😢 <3 ❤️ -_- 🤔",
            {"emoticons": "group"},
            "<happy> " * 4 + "<sad> <sad> <love> <love> <face> <face>",
        ),
        ("🇪🇸🇲🇽 👍🏽 👨‍👩‍👧 1️⃣", {"emoticons": "group"}, "<flag><flag> <happy> <picture> <picture>"),
        ("a🏴󠁧󠁢󠁳󠁣󠁴󠁿b", {"emoticons": "remove"}, "a b"),
        ("10:30 http://a.example note:(see) <30 re:draft", {"emoticons": "remove"}, None),
        ("ÉCOLE ΟΔΟΣ οδος İ", {"lowercase": True}, "école οδοσ οδοσ i"),
        ("ñandú مُحَمَّد جمـــيل שָׁלוֹם", {"strip_diacritics": True}, "nandu محمد جميل שלום"),
        ("किताब हिन्दी น้ำ が 한국 ≠", {"strip_diacritics": True}, None),
        ("hooola!!! ههههه 👍🏽👍🏽 ❤️❤️ 🇪🇪🇪🇪", {"squeeze_repeats": True}, "hola! ه 👍🏽 ❤️ 🇪🇪"),
        ("¿qué,tal? نعم، لا؟ 好。 don’t", {"strip_punctuation": True}, "qué tal نعم لا 好 dont"),
        ("#a, @b! :) 3.5", {"strip_punctuation": True}, "#a @b :) 3.5"),
        (
            "@a, 12",
            {"strip_punctuation": True, "users": "group", "numbers": "group"},
            "<user> <number>",
        ),
        ("a\r\n\t\u00a0b\u200f\x1ec\x00d", {}, "a b c d"),
    ],
)
def test_normalising(text, chosen, expected):
    assert normal(text, **chosen) == (text if expected is None else expected)


@pytest.mark.parametrize(
    ("text", "words"),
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
def test_what_a_word_is(text, words):
    assert sum(bag([text], "word1").values()) == words


TEXTS = st.lists(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), max_size=4)


@settings(max_examples=400)
@given(st.lists(TEXTS, min_size=1, max_size=3), OPTIONS)
def test_counts_equal_the_plain_version(authors, chosen):
    """Hashes have no names, so a term is known by its counts across the authors."""
    for name in NAMES:
        fast = [bag(texts, name, chosen) for texts in authors]
        slow = [plain.count(texts, chosen, Tokenizer.parse(name)) for texts in authors]
        columns = [
            Counter(tuple(one.get(term, 0) for one in bags) for term in set().union(*bags))
            for bags in (fast, slow)
        ]
        assert columns[0] == columns[1], name


@given(st.lists(st.text(max_size=30), max_size=4), OPTIONS, st.sampled_from(NAMES))
def test_no_token_spans_two_texts(texts, chosen, name):
    assert bag(texts, name, chosen) == sum(
        (Counter(bag([text], name, chosen)) for text in texts), Counter()
    )


@given(TEXTS, OPTIONS, st.sampled_from(NAMES))
def test_composed_and_decomposed_give_the_same_tokens(texts, chosen, name):
    assert bag([unicodedata.normalize("NFD", text) for text in texts], name, chosen) == bag(
        texts, name, chosen
    )


@given(TEXTS, st.sampled_from(Handling), st.booleans())
def test_marking_only_urls_changes_nothing(texts, urls, switch):
    chosen = Normalisation(urls=urls, strip_diacritics=switch, squeeze_repeats=switch)
    (batch := Batch([texts])).marked(Normalisation(users=Handling.GROUP))
    assert tokens(texts, chosen).codes().tolist() == batch.tokens(chosen).codes().tolist()


def test_patterns_that_defeat_polynomial_hashes_do_not_collide():
    words = [
        "".join(letters[place.bit_count() % 2] for place in range(2**power))
        for power in range(1, 14)
        for letters in ("ab", "ba")
    ]
    assert len(bag([" ".join(words)], "word1")) == len(words)
    assert len(bag(["ab cd", "ac bd", "cd ab", "a bcd"], "word2")) == 4


def test_normalising_and_hashing_are_pinned():
    """If this fails, saved models would silently misread text: raise TEXT_VERSION and migrate, or undo the change."""
    texts = [
        "".join(PIECES),
        " ".join(PIECES),
        "xD <3 ^_^ :/ -_- @a #b 1,5 pic.twitter.com/a #URL# İ",
    ]
    switched = dict.fromkeys(
        ["lowercase", "strip_diacritics", "squeeze_repeats", "strip_punctuation"], True
    )
    grouped = dict.fromkeys(["hashtags", "numbers", "urls", "users", "emoticons"], "group")
    bags = [
        bag(texts, name, options(**chosen)) for name in NAMES for chosen in ({}, switched, grouped)
    ]
    assert hashlib.sha256(repr(bags).encode()).hexdigest()[:16] == "257d32db380b9147"
