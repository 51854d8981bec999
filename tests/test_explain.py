"""Explanations: the terms that tell a class, and the reasons for one author's answer."""

import random
from pathlib import Path

import lxml.html
import pytest
from support.commands import run, run_json
from support.corpora import talkers, write_table
from support.reasons import total_by_spans, total_by_terms

from microtc_cli import MicroTC, load, read
from microtc_cli.evaluation.results import plain

ROOT = Path(__file__).parent.parent
PLANTED_TERMS = {"latin": "marmalade", "arabic": "مَرحبا", "emoji": "👩🏽‍🚀"}
CLASS_SIZE = 15


def planted(term_by_class=PLANTED_TERMS, class_size=CLASS_SIZE):
    """Invent authors whose text tells nothing, but for their class's term in the fourth post."""
    texts, labels = talkers(dict.fromkeys(term_by_class, class_size), posts=5, signal=0)
    generator = random.Random(0)
    for posts, label in zip(texts, labels, strict=True):
        words = posts[3].split()
        words.insert(generator.randrange(len(words)), term_by_class[label])
        posts[3] = " ".join(words)
    return texts, labels


class TestTellingTerms:
    @pytest.fixture(
        params=["", "calibrate = false", 'weighting = "entropy+3"\nmin_authors = 1'],
        ids=["default", "uncalibrated", "entropy"],
        autouse=True,
    )
    def train_on_planted_terms(self, request):
        Path("c.toml").write_text(request.param, "utf-8")
        write_table("t.csv", *planted())
        run("train", "-i", "t.csv", "-o", "model.microtc", "-c", "c.toml")

    @pytest.fixture
    def terms_by_class(self):
        return run_json("explain", "-i", "t.csv", "--top", 5)["terms"]["und"]["gender"]

    def test_the_planted_terms_come_first(self, terms_by_class):
        assert terms_by_class.keys() == PLANTED_TERMS.keys()
        for label, terms in terms_by_class.items():
            assert terms[0]["term"] == PLANTED_TERMS[label]
            assert terms[0]["authors"] == CLASS_SIZE

    def test_each_class_gets_the_asked_number_of_records(self, terms_by_class):
        for terms in terms_by_class.values():
            assert len(terms) == 5
            assert terms[0].keys() == {"term", "weight", "authors"}

    def test_text_with_spaces_is_explained_by_words(self, terms_by_class):
        """A run of characters would be spelled between ‹ and ›."""
        spellings = [term["term"] for terms in terms_by_class.values() for term in terms]
        assert "‹" not in "".join(spellings)

    def test_python_gives_the_commands_terms(self, terms_by_class):
        terms = load("model.microtc").explain(read("t.csv").texts, top=5)["latin"]
        assert plain(terms) == terms_by_class["latin"]

    def test_the_terms_are_printed(self):
        assert "marmalade" in run("explain", "-i", "t.csv").stdout

    def test_the_model_file_holds_no_term(self):
        assert b"marmalade" not in Path("model.microtc").read_bytes()


def test_without_spaces_characters_are_the_terms():
    generator = random.Random(0)
    common_characters = "的一是不了人我在有他这中大来上"
    noise = ["".join(generator.choices(common_characters, k=20)) for _ in range(400)]
    word_by_class = {"a": "熊猫", "b": "老虎"}
    labels = ["a", "b"] * 100
    texts = [noise.pop() + word_by_class[label] + noise.pop() for label in labels]
    model = MicroTC().fit(texts, labels)

    assert "熊猫" in model.explain(texts)["a"][0].term
    spans = model.explain_author(texts[0]).posts[0].spans
    heaviest_span = max(spans, key=lambda span: span.weight)
    assert heaviest_span.text in "熊猫"


def score_of_the_answer(model, posts):
    """Return the decision value of the class that the model answers for an author."""
    [scores] = model.decision_function([posts])
    if len(model.classes_) == 2:
        return abs(scores)  # one number, whose sign gives the class
    return scores.max()


@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"prior": "equal", "urls": "remove"},
        {"calibrate": False},
        {"tokenizers": ["skip2-1", "char3"], "min_authors": 1},
    ],
)
@pytest.mark.parametrize("classes", [["latin", "arabic"], ["latin", "arabic", "emoji"]])
def test_the_parts_add_up_to_the_score(parameters, classes):
    texts, labels = planted({label: PLANTED_TERMS[label] for label in classes}, class_size=20)
    model = MicroTC(**parameters).fit(texts[3:], labels[3:])
    unseen_author = texts[0]
    author_with_odd_posts = [*texts[-1][2:4], "see http://t.co/x", " "]

    for posts in (unseen_author, author_with_odd_posts, []):
        reasons = model.explain_author(posts, top=3)
        assert reasons.answer == model.predict([posts])[0]
        assert reasons.score == pytest.approx(score_of_the_answer(model, posts))
        assert total_by_terms(reasons) == pytest.approx(reasons.score, abs=1e-4)
        assert total_by_spans(reasons) == pytest.approx(reasons.score, abs=1e-4)
        assert {post.text for post in reasons.posts} <= set(posts)


def test_a_terms_weight_is_its_shrunk_mean_part_among_the_authors_who_use_it():
    texts, labels = planted()
    model = MicroTC().fit(texts, labels)
    parts = []
    for posts in texts:
        terms = model.explain_author(posts).terms_for
        parts += [term.weight for term in terms if term.text == "marmalade"]
    assert len(parts) == CLASS_SIZE

    imagined_authors = 10  # their parts are 0, which shrinks the mean of a rare term
    shrunk_mean = sum(parts) / (CLASS_SIZE + imagined_authors)
    assert model.explain(texts)["latin"][0].weight == pytest.approx(shrunk_mean, rel=1e-4)


class TestAnAuthorsReasons:
    """A class's name is HTML, and a post holds a script and control codes. All must stay text."""

    @pytest.fixture
    def texts(self):
        """Train the model that `explain` finds, and return its authors' posts."""
        texts, labels = planted({"<i>a</i>": "marmalade", "b": "مَرحبا"}, class_size=20)
        texts[0][3] += " &lt;script&gt;x&lt;/script&gt; \x1b[2J\u202e"
        run("train", "-i", write_table("t.csv", texts, labels), "-o", "model.microtc")
        return texts

    @pytest.fixture
    def printed(self, texts):
        authors = ["--author", "en00", "--author", "en39"]
        return run("explain", "-i", "t.csv", *authors, "--report", "r.html").stdout

    @pytest.fixture
    def page(self, printed):
        return lxml.html.fromstring(Path("r.html").read_text("utf-8"))

    def test_the_answer_is_printed_with_its_probability(self, texts, printed):
        probability = load("model.microtc").predict_proba(texts[:1]).max()
        assert f"en00, gender: <i>a</i>, probability {probability:.3f}" in printed

    def test_control_codes_are_printed_as_escapes(self, printed):
        assert "<script>x</script> \\x1b[2J\\u202e" in printed

    def test_the_report_shows_markup_as_text(self, page):
        assert not page.xpath("//script | //i | //link | //*[@href or @src]")
        assert "<script>x</script>" in page.text_content()

    def test_the_report_lets_a_post_run_from_right_to_left(self, page):
        assert page.xpath("//div[@dir='auto']/span[starts-with(., 'مَرحبا')]")

    @pytest.mark.usefixtures("texts")
    def test_an_unknown_author_is_refused(self):
        result = run("explain", "-i", "t.csv", "--author", "nobody", code=1)
        assert "no readable author nobody" in result.stderr


def test_a_format_1_model_is_explained():
    corpus = ROOT / "examples/train/es"
    model = ROOT / "tests/formats/1/model.microtc"
    result = run_json("explain", "-i", corpus, "-m", model, "--author", "train-es-000")

    mexican_terms = result["terms"]["es"]["variety"]["mexico"]
    assert mexican_terms[0]["term"] in ("orale", "chamba", "camion")
    assert result["authors"]["es"]["train-es-000"]["gender"]["probability"] is None
