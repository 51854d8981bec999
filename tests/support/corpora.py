"""Small invented corpora, and the command line."""

import csv
import io
import random
from itertools import product
from pathlib import Path

PAN17 = [("female", "male"), ("canada", "great britain", "ireland")]
FILLER = [
    "the",
    "a",
    "café",
    "niño",
    "rain",
    "tea",
    "bus",
    "day",
    "so",
    "@ann",
    "#tag",
    "12",
    ":)",
    "!",
]


def author_xml(texts, attributes='lang="en"'):
    documents = "".join(f"<document><![CDATA[{text}]]></document>\n" for text in texts)
    return f"<author {attributes}>\n<documents>\n{documents}</documents>\n</author>\n"


def cue(column, label):
    return "".join(random.Random(f"{column}{label}").choices("bcdfghjklmnpqrstvwxz", k=6))


def invent(columns=PAN17, each=3, signal=1.0, seed=0):
    """(texts, labels) of authors whose posts carry one made-up word for each of their labels, `signal` of the time."""
    generator, authors = random.Random(seed), []
    for *labels, _ in product(*columns, range(each)):
        texts = []
        for _ in range(4):
            said = [
                own if generator.random() < signal else generator.choice(all_)
                for own, all_ in zip(labels, columns, strict=True)
            ]
            words = [
                *generator.choices(FILLER, k=4),
                *map(cue, range(len(said)), said),
                f"x{generator.randrange(300)}",
            ]
            texts.append(" ".join(generator.sample(words, len(words))))
        authors.append((texts, labels))
    return authors


def write_corpus(folder, authors=None, lang="en", attributes=""):
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    for number, (texts, labels) in enumerate(authors or invent()):
        (folder / f"{lang}{number:02}.xml").write_text(
            author_xml(texts, f'lang="{lang}" {attributes}'.strip()), "utf-8"
        )
        rows.append(":::".join([f"{lang}{number:02}", *labels]) + "\n")
    (folder / "truth.txt").write_text("".join(rows), "utf-8")
    return folder


def post_rows(authors=None):
    """A header, and a row for each post."""
    numbered = enumerate(authors or invent())
    posts = [
        [f"en{number:02}", text, *labels] for number, (texts, labels) in numbered for text in texts
    ]
    return [["user", "text", "gender", "variety"][: len(posts[0])], *posts]


def as_csv(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def talkers(sizes, posts=20, signal=0.12, seed=0):
    """Authors whose words come from a common stock, but now and then from their class's own part of it."""
    generator = random.Random(seed)

    def word(place):
        number = generator.randrange(300)
        return f"w{number - number % len(sizes) + place if generator.random() < signal else number}"

    labels = [
        (place, name) for place, (name, size) in enumerate(sizes.items()) for _ in range(size)
    ]
    return [
        [" ".join(word(place) for _ in range(12)) for _ in range(posts)] for place, _ in labels
    ], [own for _, own in labels]


def write_table(name, texts, labels):
    Path(name).write_text(
        as_csv(post_rows([(own, [label]) for own, label in zip(texts, labels, strict=True)]))
    )
    return name


def aged(size, seed=0):
    """The older the author, the more of their words are `tea` and the fewer `lol`."""
    generator = random.Random(seed)
    ages = [round(generator.uniform(15, 75), 1) for _ in range(size)]
    words = ["tea", "lol", *(f"w{number}" for number in range(20))]
    return [
        [
            " ".join(generator.choices(words, [age / 9, 10 - age / 9, *[0.5] * 20], k=30))
            for _ in range(6)
        ]
        for age in ages
    ], ages


def write_ages(name, texts, ages, spell=str, **dialect):
    rows = (
        [f"u{number:02}", post, spell(age)]
        for number, (own, age) in enumerate(zip(texts, ages, strict=True))
        for post in own
    )
    Path(name).write_text(as_csv([["user", "text", "Age"], *rows], **dialect))
    return name
