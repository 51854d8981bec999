"""The peers as whole programs, from PAN 2017 XML to a model file and from there to answers.

usage: peers.py train original|ngram|fasttext FOLDER MODEL
       peers.py predict original|ngram|fasttext MODEL FOLDER RUN
       peers.py parse FOLDER
       peers.py trial FOLDER CONFIG_JSON
"""

import html
import json
import pickle
import re
import sys
from pathlib import Path

from lxml import etree

TRAITS = ["gender", "variety"]
DEFAULT_LIKE = {
    **dict.fromkeys(["hashtags", "numbers", "users", "emoticons"], "keep"),
    **dict.fromkeys(["strip_diacritics", "squeeze_repeats", "strip_punctuation"], False),
    "urls": "group",
    "lowercase": True,
    "tokenizers": ["word1", "word2", "char4"],
    "weighting": "tfidf",
}


def original_options(config: dict) -> dict:
    """One of our configs in the original package's terms. Its entropy weighting has no b."""

    def token(name: str) -> int | list[int]:
        numbers = [int(number) for number in name[4:].split("-")]
        return {"word": -numbers[0], "char": numbers[0], "skip": numbers}[name[:4]]

    handling = {"keep": "none", "group": "group", "remove": "delete"}
    items = {
        "hashtag": "hashtags",
        "num": "numbers",
        "url": "urls",
        "usr": "users",
        "emo": "emoticons",
    }
    return {
        **{f"{theirs}_option": handling[config[ours]] for theirs, ours in items.items()},
        "lc": config["lowercase"],
        "del_diac": config["strip_diacritics"],
        "del_dup": config["squeeze_repeats"],
        "del_punc": config["strip_punctuation"],
        "token_list": [token(name) for name in config["tokenizers"]],
        "weighting": config["weighting"].split("+")[0].replace("freq", "tf"),
    }


def read(folder: str) -> dict[str, list[str]]:
    return {
        path.stem: [
            html.unescape(document.text or "") for document in etree.parse(path).iter("document")
        ]
        for path in sorted(Path(folder).glob("*.xml"))
    }


def truth(folder: str) -> dict[str, list[str]]:
    rows = [
        line.split(":::") for line in Path(folder, "truth.txt").read_text().splitlines() if line
    ]
    return {name: labels for name, *labels in rows}


def parse(folder: str) -> None:
    """The floor: no program that reads the XML with lxml can be faster."""
    for path in Path(folder).glob("*.xml"):
        etree.fromstring(path.read_bytes())


def one_line(texts: list[str]) -> str:
    return " ".join(
        re.findall(r"[\w@#']+|\S", re.sub(r"https?://\S+", "URL", " ".join(texts)).lower())
    )


def train_fasttext(authors: dict[str, list[str]], labels: dict[str, list[str]], model: str) -> None:
    """Word bigrams, and more and larger steps than its defaults, with which it learns little from long texts."""
    import fasttext

    lines = {name: one_line(texts) for name, texts in authors.items()}
    for column, trait in enumerate(TRAITS):
        rows = (
            f"__label__{labels[name][column].replace(' ', '_')} {line}\n"
            for name, line in lines.items()
        )
        Path(f"{model}.txt").write_text("".join(rows))
        settings = {
            "epoch": 50,
            "lr": 1.0,
            "wordNgrams": 2,
            "dim": 16,
            "minCount": 2,
            "thread": 1,
            "verbose": 0,
        }
        fasttext.train_supervised(f"{model}.txt", **settings).save_model(f"{model}.{trait}")


def fasttext_labels(model: str, authors: dict[str, list[str]]) -> list[list[str]]:
    import fasttext

    lines = list(map(one_line, authors.values()))
    found = (fasttext.load_model(f"{model}.{trait}").predict(lines)[0] for trait in TRAITS)
    return [
        [label.removeprefix("__label__").replace("_", " ") for [label] in column]
        for column in found
    ]


def train(peer: str, folder: str, model: str) -> None:
    authors, labels = read(folder), truth(folder)
    if peer == "fasttext":
        return train_fasttext(authors, labels, model)
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union
    from sklearn.svm import LinearSVC

    if peer == "original":
        from microtc.textmodel import TextModel

        texts = list(authors.values())
        vectorizer = TextModel(**original_options(DEFAULT_LIKE)).fit(texts)
        matrix = vectorizer.transform(texts)
    else:
        shared = {"min_df": 2, "sublinear_tf": True}
        vectorizer = make_union(
            TfidfVectorizer(**shared),
            TfidfVectorizer(analyzer="char", ngram_range=(3, 6), **shared),
        )
        matrix = vectorizer.fit_transform(["\n".join(texts) for texts in authors.values()])
    svms = [
        LinearSVC().fit(matrix, [labels[name][column] for name in authors])
        for column in range(len(TRAITS))
    ]
    Path(model).write_bytes(pickle.dumps((vectorizer, svms)))


def predict(peer: str, model: str, folder: str, run: str) -> None:
    authors = read(folder)
    if peer == "fasttext":
        columns = fasttext_labels(model, authors)
    else:
        vectorizer, svms = pickle.loads(Path(model).read_bytes())
        matrix = vectorizer.transform(
            [texts if peer == "original" else "\n".join(texts) for texts in authors.values()]
        )
        columns = [svm.predict(matrix) for svm in svms]
    Path(run).mkdir(parents=True)
    for name, *labels in zip(authors, *columns, strict=True):
        answer = etree.Element("author", {"id": name, **dict(zip(TRAITS, labels, strict=True))})
        Path(run, f"{name}.xml").write_bytes(etree.tostring(answer))


def trial(folder: str, config: str) -> None:
    from microtc.scorewrapper import ScoreKFoldWrapper

    labels = truth(folder)
    authors = [{"text": texts, "klass": labels[name][1]} for name, texts in read(folder).items()]
    scorer = ScoreKFoldWrapper(
        authors, [one["klass"] for one in authors], nfolds=3, score="accuracy", random_state=0
    )
    print(scorer((original_options(json.loads(config)), "trial"))["_score"])


if __name__ == "__main__":
    {"train": train, "predict": predict, "parse": parse, "trial": trial}[sys.argv[1]](*sys.argv[2:])
