"""The peers as whole programs, from PAN 2017 XML to a model file and from there to answers.

usage: peers.py train original|ngram FOLDER MODEL
       peers.py predict MODEL FOLDER RUN
       peers.py trial FOLDER CONFIG_JSON
"""

import html
import json
import pickle
import sys
from pathlib import Path

from lxml import etree
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_union
from sklearn.svm import LinearSVC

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
    items = {"hashtag": "hashtags", "num": "numbers", "url": "urls", "usr": "users", "emo": "emoticons"}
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
        path.stem: [html.unescape(document.text or "") for document in etree.parse(path).iter("document")]
        for path in sorted(Path(folder).glob("*.xml"))
    }


def truth(folder: str) -> dict[str, list[str]]:
    rows = [line.split(":::") for line in Path(folder, "truth.txt").read_text().splitlines() if line]
    return {name: labels for name, *labels in rows}


def train(peer: str, folder: str, model: str) -> None:
    authors, labels = read(folder), truth(folder)
    if peer == "original":
        from microtc.textmodel import TextModel

        texts = list(authors.values())
        vectorizer = TextModel(**original_options(DEFAULT_LIKE)).fit(texts)
        matrix = vectorizer.transform(texts)
    else:
        shared = {"min_df": 2, "sublinear_tf": True}
        vectorizer = make_union(
            TfidfVectorizer(**shared), TfidfVectorizer(analyzer="char", ngram_range=(3, 6), **shared)
        )
        matrix = vectorizer.fit_transform(["\n".join(texts) for texts in authors.values()])
    svms = [LinearSVC().fit(matrix, [labels[name][column] for name in authors]) for column in range(len(TRAITS))]
    Path(model).write_bytes(pickle.dumps((peer, vectorizer, svms)))


def predict(model: str, folder: str, run: str) -> None:
    peer, vectorizer, svms = pickle.loads(Path(model).read_bytes())
    authors = read(folder)
    matrix = vectorizer.transform([texts if peer == "original" else "\n".join(texts) for texts in authors.values()])
    Path(run).mkdir(parents=True)
    for name, *labels in zip(authors, *(svm.predict(matrix) for svm in svms), strict=True):
        answer = etree.Element("author", {"id": name, **dict(zip(TRAITS, labels, strict=True))})
        Path(run, f"{name}.xml").write_bytes(etree.tostring(answer))


def trial(folder: str, config: str) -> None:
    from microtc.scorewrapper import ScoreKFoldWrapper

    labels = truth(folder)
    authors = [{"text": texts, "klass": labels[name][1]} for name, texts in read(folder).items()]
    scorer = ScoreKFoldWrapper(authors, [one["klass"] for one in authors], nfolds=3, score="accuracy", random_state=0)
    print(scorer((original_options(json.loads(config)), "trial"))["_score"])


if __name__ == "__main__":
    {"train": train, "predict": predict, "trial": trial}[sys.argv[1]](*sys.argv[2:])
