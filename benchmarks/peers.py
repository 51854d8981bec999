"""The peers as whole programs, from PAN 2017 XML to a model file and from there to answers.

speed.py and trials.py time these commands, which measure nothing themselves:

    peers.py train original|ngram|fasttext FOLDER MODEL
    peers.py predict original|ngram|fasttext MODEL FOLDER RUN
    peers.py parse FOLDER
    peers.py trial FOLDER CONFIG_JSON

`original` is the microtc package with one linear SVM, and `ngram` is N-GrAM, the winner of
PAN 2017, rebuilt in scikit-learn. Each peer's libraries are imported where they are used, so that
no peer's time includes another's imports.
"""

import html
import json
import pickle
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from lxml import etree

PostsById = dict[str, list[str]]
LabelsByTrait = dict[str, list[str]]  # each list is in the order of the authors

TRAITS = ["gender", "variety"]  # in the order of a truth file's columns
LABEL_PREFIX = "__label__"  # how fastText tells a label from a word

# Our default's handling of text and its main tokenizers, with a weighting that the original has.
DEFAULT_LIKE_CONFIG = {
    "hashtags": "keep",
    "numbers": "keep",
    "urls": "group",
    "users": "keep",
    "emoticons": "keep",
    "lowercase": True,
    "strip_diacritics": False,
    "squeeze_repeats": False,
    "strip_punctuation": False,
    "tokenizers": ["word1", "word2", "char4"],
    "weighting": "tfidf",
}


def read_posts(folder: str) -> PostsById:
    """Read the posts of each author file, in the order of the files' names."""
    posts_by_id = {}
    for path in sorted(Path(folder).glob("*.xml")):
        documents = etree.parse(path).iter("document")
        posts_by_id[path.stem] = [html.unescape(document.text or "") for document in documents]
    return posts_by_id


def read_labels(folder: str, authors: PostsById) -> LabelsByTrait:
    """Read these authors' labels from the folder's truth file."""
    labels_by_id = {}
    for line in Path(folder, "truth.txt").read_text().splitlines():
        if line:
            author_id, *labels = line.split(":::")
            labels_by_id[author_id] = labels

    labels_by_trait = {}
    for column, trait in enumerate(TRAITS):
        labels_by_trait[trait] = [labels_by_id[author_id][column] for author_id in authors]
    return labels_by_trait


def write_answers(run: str, authors: PostsById, answers: LabelsByTrait) -> None:
    """Write an XML file with each author's answers, as PAN asks."""
    Path(run).mkdir(parents=True)
    for row, author_id in enumerate(authors):
        element = etree.Element("author", id=author_id)
        for trait in TRAITS:
            element.set(trait, answers[trait][row])
        Path(run, f"{author_id}.xml").write_bytes(etree.tostring(element))


def original_token(tokenizer: str) -> int | list[int]:
    """Spell a tokenizer as the original does: word2 is -2, char4 is 4, and skip2-1 is [2, 1]."""
    kind = tokenizer[:4]
    sizes = [int(size) for size in tokenizer[4:].split("-")]
    token_by_kind: dict[str, int | list[int]] = {"word": -sizes[0], "char": sizes[0], "skip": sizes}
    return token_by_kind[kind]


def original_options(config: dict[str, Any]) -> dict[str, Any]:
    """Translate one of our configs for the original package, whose entropy has no smoothing."""
    handling = {"keep": "none", "group": "group", "remove": "delete"}
    weighting, _, _smoothing = config["weighting"].partition("+")
    return {
        "hashtag_option": handling[config["hashtags"]],
        "num_option": handling[config["numbers"]],
        "url_option": handling[config["urls"]],
        "usr_option": handling[config["users"]],
        "emo_option": handling[config["emoticons"]],
        "lc": config["lowercase"],
        "del_diac": config["strip_diacritics"],
        "del_dup": config["squeeze_repeats"],
        "del_punc": config["strip_punctuation"],
        "token_list": [original_token(tokenizer) for tokenizer in config["tokenizers"]],
        "weighting": "tf" if weighting == "freq" else weighting,
    }


def fit_and_save_svms(vectorizer: Any, features: Any, labels: LabelsByTrait, model: str) -> None:
    """Fit a linear SVM for each trait, and pickle them with the vectorizer."""
    from sklearn.svm import LinearSVC

    svms = {trait: LinearSVC().fit(features, labels[trait]) for trait in TRAITS}
    Path(model).write_bytes(pickle.dumps((vectorizer, svms)))


def predict_with_svms(model: str, documents: list[Any]) -> LabelsByTrait:
    """Load a pickled vectorizer and its SVMs, and answer for each document."""
    vectorizer, svms = pickle.loads(Path(model).read_bytes())
    features = vectorizer.transform(documents)
    return {trait: svm.predict(features) for trait, svm in svms.items()}


def train_original(authors: PostsById, labels: LabelsByTrait, model: str) -> None:
    """Train the original package, which takes an author as a list of posts."""
    from microtc.textmodel import TextModel

    documents = list(authors.values())
    vectorizer = TextModel(**original_options(DEFAULT_LIKE_CONFIG)).fit(documents)
    fit_and_save_svms(vectorizer, vectorizer.transform(documents), labels, model)


def predict_original(authors: PostsById, model: str) -> LabelsByTrait:
    """Answer with a model of the original package."""
    return predict_with_svms(model, list(authors.values()))


def joined_posts(authors: PostsById) -> list[str]:
    """Return one document for each author."""
    return ["\n".join(posts) for posts in authors.values()]


def train_ngram(authors: PostsById, labels: LabelsByTrait, model: str) -> None:
    """Train on the tf-idf of words and of character 3- to 6-grams."""
    from sklearn.feature_extraction.text import TfidfVectorizer
    from sklearn.pipeline import make_union

    vectorizer = make_union(
        TfidfVectorizer(min_df=2, sublinear_tf=True),
        TfidfVectorizer(min_df=2, sublinear_tf=True, analyzer="char", ngram_range=(3, 6)),
    )
    features = vectorizer.fit_transform(joined_posts(authors))
    fit_and_save_svms(vectorizer, features, labels, model)


def predict_ngram(authors: PostsById, model: str) -> LabelsByTrait:
    """Answer with a model of N-GrAM."""
    return predict_with_svms(model, joined_posts(authors))


def fasttext_line(posts: list[str]) -> str:
    """Join an author's posts into a line of lowercase tokens, with one token for all links."""
    text = re.sub(r"https?://\S+", "URL", " ".join(posts))
    tokens = re.findall(r"[\w@#']+|\S", text.lower())
    return " ".join(tokens)


def train_fasttext(authors: PostsById, labels: LabelsByTrait, model: str) -> None:
    """Train fastText with word bigrams, and save a file for each trait.

    It takes more and larger steps than its defaults, with which it learns little from long texts.
    """
    import fasttext

    lines = [fasttext_line(posts) for posts in authors.values()]
    examples = Path(f"{model}.txt")
    for trait in TRAITS:
        with examples.open("w") as file:
            for label, line in zip(labels[trait], lines, strict=True):
                file.write(f"{LABEL_PREFIX}{label.replace(' ', '_')} {line}\n")
        classifier = fasttext.train_supervised(
            str(examples), epoch=50, lr=1.0, wordNgrams=2, dim=16, minCount=2, thread=1, verbose=0
        )
        classifier.save_model(f"{model}.{trait}")
        del classifier  # or it would add to the peak memory of the next trait


def predict_fasttext(authors: PostsById, model: str) -> LabelsByTrait:
    """Answer with fastText's model of each trait."""
    import fasttext

    lines = [fasttext_line(posts) for posts in authors.values()]
    answers = {}
    for trait in TRAITS:
        labels, _probabilities = fasttext.load_model(f"{model}.{trait}").predict(lines)
        answers[trait] = [label.removeprefix(LABEL_PREFIX).replace("_", " ") for [label] in labels]
    return answers


TRAINERS = {"original": train_original, "ngram": train_ngram, "fasttext": train_fasttext}
PREDICTORS = {"original": predict_original, "ngram": predict_ngram, "fasttext": predict_fasttext}


def train(peer: str, folder: str, model: str) -> None:
    """Train a peer on both traits of a folder, and save its model."""
    authors = read_posts(folder)
    TRAINERS[peer](authors, read_labels(folder, authors), model)


def predict(peer: str, model: str, folder: str, run: str) -> None:
    """Answer for the authors of a folder with a peer's model, and write the run."""
    authors = read_posts(folder)
    write_answers(run, authors, PREDICTORS[peer](authors, model))


def parse(folder: str) -> None:
    """Only parse the XML. No program that reads it with lxml can be faster."""
    for path in Path(folder).glob("*.xml"):
        etree.fromstring(path.read_bytes())


def trial(folder: str, config_json: str) -> None:
    """Print the original package's accuracy for variety with one config, over three folds."""
    from microtc.scorewrapper import ScoreKFoldWrapper

    authors = read_posts(folder)
    varieties = read_labels(folder, authors)["variety"]
    examples = []
    for posts, variety in zip(authors.values(), varieties, strict=True):
        examples.append({"text": posts, "klass": variety})
    scorer = ScoreKFoldWrapper(examples, varieties, nfolds=3, score="accuracy", random_state=0)
    options = original_options(json.loads(config_json))
    result = scorer((options, "trial"))
    print(result["_score"])


COMMANDS: dict[str, Callable[..., None]] = {
    "train": train,
    "predict": predict,
    "parse": parse,
    "trial": trial,
}

if __name__ == "__main__":
    command, *arguments = sys.argv[1:]
    COMMANDS[command](*arguments)
