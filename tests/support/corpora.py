"""Small invented corpora, and functions that write them to files.

There are four generators, all seeded:

- `invent` makes authors with several traits, which a model learns from a handful of examples.
- `talkers` makes authors with one trait of any difficulty, for tests of probabilities and shares.
- `aged` makes authors with a numeric trait.
- `prose` makes authors without labels, whose posts have next to nothing in common.

Many tests have thresholds that were chosen on these exact texts. A change to the number or the
order of the random draws changes them all.
"""

import csv
import io
import random
from itertools import product
from pathlib import Path

# The classes of two traits, gender and variety, as PAN 2017 spells them.
PAN17 = [("female", "male"), ("canada", "great britain", "ireland")]

# Words that tell nothing about an author. They include accents, a user, a hashtag, a number, an
# emoticon and punctuation, so that the options of the normaliser have something to act on.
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

# How many numbered words there are: x0 to x299 in `invent`, and w0 to w299 in `talkers`.
VOCABULARY_SIZE = 300


def cue(column, label):
    """Return the invented word that gives away a label of the trait at position `column`."""
    generator = random.Random(f"{column}{label}")
    letters = generator.choices("bcdfghjklmnpqrstvwxz", k=6)
    return "".join(letters)


def invent(columns=PAN17, each=3, signal=1.0, seed=0):
    """Invent authors with four posts each, in which a cue word stands for each of their labels.

    Args:
        columns: The classes of each trait.
        each: The number of authors for each combination of classes.
        signal: The probability that a cue is taken from the author's label. Otherwise it is the
            cue of a random class, which may also be the right one.
        seed: The seed of the random draws.

    Returns:
        A list of (posts, labels), one for each author, with one label for each trait.
    """
    generator = random.Random(seed)
    authors = []
    for labels in product(*columns):
        for _ in range(each):
            posts = [_post_with_cues(labels, columns, signal, generator) for _ in range(4)]
            authors.append((posts, list(labels)))
    return authors


def _post_with_cues(labels, columns, signal, generator):
    """Shuffle four filler words, a cue for each trait and one rare word into a post."""
    cues = []
    for column, classes in enumerate(columns):
        is_faithful = generator.random() < signal
        label = labels[column] if is_faithful else generator.choice(classes)
        cues.append(cue(column, label))
    filler = generator.choices(FILLER, k=4)
    rare_word = f"x{generator.randrange(VOCABULARY_SIZE)}"
    words = [*filler, *cues, rare_word]
    shuffled = generator.sample(words, len(words))
    return " ".join(shuffled)


def talkers(sizes, posts=20, signal=0.12, seed=0):
    """Invent authors who share a vocabulary, of which each class favours a part.

    With n classes, class i favours the words whose number is i modulo n. So with two classes the
    first favours w0, w2, ... and the second w1, w3, ...

    Args:
        sizes: The number of authors of each class, such as {"a": 90, "b": 30}.
        posts: The number of posts of each author. A post has twelve words.
        signal: The probability that a word is taken from the favoured part, not from the whole.
        seed: The seed of the random draws.

    Returns:
        (texts, labels): a list of posts and a label for each author, ordered by class.
    """
    generator = random.Random(seed)
    n_classes = len(sizes)

    def draw_word(class_index):
        """Draw any word, and at times move it to the nearby word that the class favours."""
        number = generator.randrange(VOCABULARY_SIZE)
        if generator.random() < signal:
            number += class_index - number % n_classes
        return f"w{number}"

    def draw_post(class_index):
        """Draw a post by an author of the class."""
        return " ".join(draw_word(class_index) for _ in range(12))

    texts = []
    labels = []
    for class_index, (label, size) in enumerate(sizes.items()):
        for _ in range(size):
            texts.append([draw_post(class_index) for _ in range(posts)])
            labels.append(label)
    return texts, labels


def aged(size, seed=0):
    """Invent authors aged 15 to 75. The older they are, the more `tea` and the less `lol`.

    Returns:
        (texts, ages): six posts and an age with one decimal for each of `size` authors.
    """
    generator = random.Random(seed)
    ages = [round(generator.uniform(15, 75), 1) for _ in range(size)]
    neutral_weights = {f"w{number}": 0.5 for number in range(20)}
    texts = []
    for age in ages:
        weight_by_word = {"tea": age / 9, "lol": 10 - age / 9, **neutral_weights}
        words = list(weight_by_word)
        weights = list(weight_by_word.values())
        posts = [" ".join(generator.choices(words, weights, k=30)) for _ in range(6)]
        texts.append(posts)
    return texts, ages


def prose(authors, posts=10, seed=0):
    """Invent a number of authors whose posts are twelve random words out of 2,000.

    Returns:
        A list of `posts` posts for each author.
    """
    generator = random.Random(seed)
    vocabulary = []
    for _ in range(2000):
        length = generator.randint(2, 7)
        letters = generator.choices("abcdefghijklmnop", k=length)
        vocabulary.append("".join(letters))

    texts = []
    for _ in range(authors):
        texts.append([" ".join(generator.choices(vocabulary, k=12)) for _ in range(posts)])
    return texts


def author_xml(texts, attributes='lang="en"'):
    """Return the PAN XML file of an author with these posts, as a string."""
    documents = "".join(f"<document><![CDATA[{text}]]></document>\n" for text in texts)
    return f"<author {attributes}>\n<documents>\n{documents}</documents>\n</author>\n"


def write_corpus(folder, authors=None, lang="en", attributes=""):
    """Write a PAN corpus, with an XML file for each author and `truth.txt`, and return its folder.

    Args:
        folder: Where to write. It is made if it is missing.
        authors: A list of (posts, labels). The default is `invent()`.
        lang: The language, which also starts the ids: en00, en01, ...
        attributes: More XML attributes for every `<author>`, such as `type="blog"`.
    """
    folder.mkdir(parents=True, exist_ok=True)
    all_attributes = f'lang="{lang}" {attributes}'.strip()
    truth_lines = []
    for number, (posts, labels) in enumerate(authors or invent()):
        author_id = f"{lang}{number:02}"
        xml = author_xml(posts, all_attributes)
        (folder / f"{author_id}.xml").write_text(xml, "utf-8")
        truth_lines.append(":::".join([author_id, *labels]) + "\n")
    (folder / "truth.txt").write_text("".join(truth_lines), "utf-8")
    return folder


def post_rows(authors=None):
    """Return a table with a header and a row for each post, as a list of lists.

    The columns are `user`, `text`, `gender` and, if the authors have a second label, `variety`.
    The `authors` are a list of (posts, labels), by default `invent()`. Their ids are en00, ...
    """
    rows = []
    for number, (posts, labels) in enumerate(authors or invent()):
        for post in posts:
            rows.append([f"en{number:02}", post, *labels])
    n_columns = len(rows[0])
    header = ["user", "text", "gender", "variety"][:n_columns]
    return [header, *rows]


def as_csv(rows, **dialect):
    """Return the rows as CSV text. The `dialect` goes to `csv.writer`."""
    dialect.setdefault("lineterminator", "\n")
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def write_table(name, texts, labels):
    """Write authors with one label each to a CSV file, and return its name.

    The columns are `user`, `text` and `gender`, whatever the labels are.
    """
    authors = [(posts, [label]) for posts, label in zip(texts, labels, strict=True)]
    Path(name).write_text(as_csv(post_rows(authors)), "utf-8")
    return name


def write_ages(name, texts, ages, spell=str, **dialect):
    """Write a CSV file with the columns `user`, `text` and `Age`, and return its name.

    The ids are u00, u01, ... `spell` turns an age into its cell, and the `dialect` goes to
    `csv.writer`.
    """
    rows = [["user", "text", "Age"]]
    for number, (posts, age) in enumerate(zip(texts, ages, strict=True)):
        for post in posts:
            rows.append([f"u{number:02}", post, spell(age)])
    Path(name).write_text(as_csv(rows, **dialect), "utf-8")
    return name
