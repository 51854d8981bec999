"""Writes the invented corpus and tables in this folder.

Nobody wrote these posts, and their labels describe nobody. Running this again gives the same files.
"""

import csv
import html
import random
import subprocess
import sys
from itertools import product
from pathlib import Path

FOLDER = Path(__file__).parent

COMMON_WORDS = {
    "en": "today the a my new old really so again with at morning night friend work train rain "
    "good long home",
    "es": "hoy el la mi nuevo viejo muy tan otra con en mañana noche amigo trabajo tren lluvia "
    "buen largo casa",
}
WORDS_BY_VARIETY = {
    "en": {
        "australia": "arvo servo brekkie",
        "canada": "toque loonie poutine",
        "ireland": "craic yoke hurling",
    },
    "es": {
        "argentina": "che laburo bondi",
        "mexico": "órale chamba camión",
        "spain": "vale curro guay",
    },
}
# An arbitrary signal for the demo to find.
WORDS_BY_GENDER = {"female": "#alfa 🌵 zig", "male": "#beta 🎈 zag"}
ENDINGS = ["@demo", "https://example.org/p", "2017", ":)", ":(", "&amp;", "!!!"]

# The community, as (months of activity, women, men). Most who left were men, and most who joined
# were women, so women are 120 of the 400 authors in March, and 200 of the 400 in April.
COHORTS = [
    (["2025-03"], 45, 155),
    (["2025-03", "2025-04"], 75, 125),
    (["2025-04"], 125, 75),
]
MEAN_LIKES = {"female": 12, "male": 9}
COMMUNITY_WORDS = "seeds soil tomato compost"  # a topic that no training corpus has
COMMUNITY_SLANG = "zag"  # everyone says it here, so a model from elsewhere sees too many men
POSTS_OF_A_MEMBER = 4
SAMPLE_SIZE = 150


def post(generator: random.Random, lang: str, gender: str, variety: str) -> str:
    """Invent a post of common words, with one word for a variety and one for a gender."""
    words = generator.choices(COMMON_WORDS[lang].split(), k=generator.randint(4, 8))
    for words_by_class, label in [(WORDS_BY_VARIETY[lang], variety), (WORDS_BY_GENDER, gender)]:
        # Half of the time the word may be any class's, so that the task is not trivial.
        if generator.random() >= 0.5:
            label = generator.choice(list(words_by_class))
        position = generator.randrange(len(words))
        words.insert(position, generator.choice(words_by_class[label].split()))
    return " ".join([*words, generator.choice(ENDINGS)])


def labels_of_authors(lang: str, n_of_each: int) -> list[tuple[str, str]]:
    """List each author's gender and variety, with so many authors for every pair."""
    pairs = product(WORDS_BY_GENDER, WORDS_BY_VARIETY[lang])
    return [pair for pair in pairs for _ in range(n_of_each)]


def write_pan_folder(generator: random.Random, part: str, lang: str, n_of_each: int) -> None:
    """Write one language of a corpus as PAN has it: an XML file for each author, and the truth."""
    folder = FOLDER / part / lang
    folder.mkdir(parents=True, exist_ok=True)
    truth = []
    for number, (gender, variety) in enumerate(labels_of_authors(lang, n_of_each)):
        name = f"{part}-{lang}-{number:03}"
        posts = [post(generator, lang, gender, variety) for _ in range(10)]
        documents = "".join(f"<document><![CDATA[{text}]]></document>\n" for text in posts)
        xml = f'<author lang="{lang}"><documents>\n{documents}</documents></author>\n'
        (folder / f"{name}.xml").write_text(xml, encoding="utf-8")
        truth.append(f"{name}:::{gender}:::{variety}\n")
    (folder / "truth.txt").write_text("".join(truth), encoding="utf-8")


def write_table(generator: random.Random, name: str, n_of_each: int) -> None:
    """Write a table with a row for each post. Older authors say "indeed", and younger "lol"."""
    rows = [["user", "tweet", "gender", "variety", "age"]]
    for number, (gender, variety) in enumerate(labels_of_authors("en", n_of_each)):
        age = generator.randint(18, 70)
        for last_word in generator.choices(["indeed", "lol"], [age - 17, 71 - age], k=6):
            text = html.unescape(post(generator, "en", gender, variety))
            rows.append([f"{name[0]}{number:02}", f"{text} {last_word}", gender, variety, str(age)])
    write_rows(name, rows)


def write_community(generator: random.Random) -> dict[str, str]:
    """Write an unlabelled export with a row for each post, and return each author's gender."""
    members = []
    for months, n_women, n_men in COHORTS:
        members += [(months, "female") for _ in range(n_women)]
        members += [(months, "male") for _ in range(n_men)]
    generator.shuffle(members)

    rows = [["user", "month", "likes", "text"]]
    gender_by_id = {}
    for number, (months, gender) in enumerate(members):
        user = f"u{number:03}"
        gender_by_id[user] = gender
        variety = generator.choice(list(WORDS_BY_VARIETY["en"]))
        usual_likes = generator.gauss(MEAN_LIKES[gender], 3)
        for position in range(POSTS_OF_A_MEMBER):
            month = months[position * len(months) // POSTS_OF_A_MEMBER]
            likes = max(round(generator.gauss(usual_likes, 3)), 0)
            text = html.unescape(post(generator, "en", gender, variety))
            last_word = generator.choice([*COMMUNITY_WORDS.split(), COMMUNITY_SLANG])
            rows.append([user, month, str(likes), f"{text} {last_word}"])
    write_rows("community.csv", rows)
    return gender_by_id


def write_labelled_sheet(gender_by_id: dict[str, str]) -> None:
    """Draw a sample of the community with `microtc sample`, and fill in the invented genders."""
    sheet = FOLDER / "community-sheet.csv"
    sheet.unlink(missing_ok=True)  # the command never overwrites a sheet that has labels
    command = [sys.executable, "-m", "microtc_cli", "sample", "-i", str(FOLDER / "community.csv")]
    command += ["-o", str(sheet), "--size", str(SAMPLE_SIZE), "--trait", "gender"]
    subprocess.run(command, check=True)

    with sheet.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    for row in rows:
        row[header.index("gender")] = gender_by_id[row[header.index("id")]]
    write_rows(sheet.name, [header, *rows])


def write_rows(name: str, rows: list[list[str]]) -> None:
    """Write a CSV file in this folder."""
    with (FOLDER / name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def main() -> None:
    """Write all the files."""
    generator = random.Random(0)
    for part, n_of_each in [("train", 6), ("test", 3)]:
        for lang in COMMON_WORDS:
            write_pan_folder(generator, part, lang, n_of_each)
    write_table(generator, "posts.csv", 10)
    write_table(generator, "new-posts.csv", 3)
    gender_by_id = write_community(generator)
    write_labelled_sheet(gender_by_id)


if __name__ == "__main__":
    main()
