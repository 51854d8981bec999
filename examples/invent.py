"""Writes the invented corpus and tables in this folder. Nobody wrote these posts, and their labels describe nobody."""

import csv
import html
import random
from itertools import product
from pathlib import Path

COMMON = {
    "en": "today the a my new old really so again with at morning night friend work train rain good long home",
    "es": "hoy el la mi nuevo viejo muy tan otra con en mañana noche amigo trabajo tren lluvia buen largo casa",
}
VARIETIES = {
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
GENDERS = {"female": "#alfa 🌵 zig", "male": "#beta 🎈 zag"}
EXTRAS = ["@demo", "https://example.org/p", "2017", ":)", ":(", "&amp;", "!!!"]


def post(generator: random.Random, lang: str, gender: str, variety: str) -> str:
    words = generator.choices(COMMON[lang].split(), k=generator.randint(4, 8))
    for cues, own in ((VARIETIES[lang], variety), (GENDERS, gender)):
        source = own if generator.random() < 0.5 else generator.choice(list(cues))
        words.insert(generator.randrange(len(words)), generator.choice(cues[source].split()))
    return " ".join([*words, generator.choice(EXTRAS)])


def write_table(generator: random.Random, name: str, size: int) -> None:
    rows = []
    for number, (gender, variety, _) in enumerate(product(GENDERS, VARIETIES["en"], range(size))):
        age = generator.randint(18, 70)
        for ending in generator.choices(["indeed", "lol"], [age - 17, 71 - age], k=6):
            text = html.unescape(post(generator, "en", gender, variety))
            rows.append([f"{name[0]}{number:02}", f"{text} {ending}", gender, variety, age])
    with Path(__file__).with_name(name).open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [["user", "tweet", "gender", "variety", "age"], *rows]
        )


def main() -> None:
    generator = random.Random(0)
    for (part, size), lang in product([("train", 6), ("test", 3)], COMMON):
        folder = Path(__file__).parent / part / lang
        folder.mkdir(parents=True, exist_ok=True)
        rows = []
        for number, (gender, variety, _) in enumerate(
            product(GENDERS, VARIETIES[lang], range(size))
        ):
            name = f"{part}-{lang}-{number:03}"
            posts = "".join(
                f"<document><![CDATA[{post(generator, lang, gender, variety)}]]></document>\n"
                for _ in range(10)
            )
            xml = f'<author lang="{lang}"><documents>\n{posts}</documents></author>\n'
            (folder / f"{name}.xml").write_text(xml, encoding="utf-8")
            rows.append(f"{name}:::{gender}:::{variety}\n")
        (folder / "truth.txt").write_text("".join(rows), encoding="utf-8")
    write_table(generator, "posts.csv", 10)
    write_table(generator, "new-posts.csv", 3)


if __name__ == "__main__":
    main()
