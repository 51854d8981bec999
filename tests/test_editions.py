import json
import os
from pathlib import Path

import numpy as np
import pytest
from support.commands import answers, run
from support.corpora import author_xml, invent, write_corpus

from microtc_cli import read
from microtc_cli.editions import EDITIONS
from microtc_cli.formats.markup import visible_text
from microtc_cli.run_table import ClassifierScores, choose_labels

PAN16 = [("MALE", "FEMALE"), ("65-xx", "18-24")]
PAN15 = [("F", "M"), ("50-XX", "25-34"), *[("0.1",)] * 5]


def first_answer(corpus, *options):
    run("predict", "-i", corpus, "-o", "run", *options)
    name, found = min(answers(Path("run")).items())
    assert (found.pop("id"), found.pop("lang")) == ("en00", "en")
    return name, found


@pytest.mark.parametrize(
    ("columns", "title", "name", "attributes"),
    [
        (PAN16, "2014/2016", "en00.xml", {"type": "blog", "gender": "male", "age_group": "65-xx"}),
        ([PAN16[0], ("XX-XX",)], "2014/2016", "en00.xml", {"type": "blog", "gender": "male"}),
        (PAN15, "2015", "en00.xml", {"type": "twitter", "gender": "female", "age_group": "50-XX"}),
        (
            [PAN16[0], ("New Zealand", "x")],
            "2017",
            "en/en00.xml",
            {"gender": "male", "variety": "new zealand"},
        ),
        ([("female", "male")], "2018", "en/en00.xml", {"gender_txt": "female"}),
        ([("1", "0")], "2020/2021", "en/en00.xml", {"type": "1"}),
        ([("NI", "I")], "2022", "en/en00.xml", {"type": "NI"}),
    ],
)
def test_edition_from_truth_to_answers(tmp_path, columns, title, name, attributes):
    corpus = write_corpus(tmp_path / "en", invent(columns), attributes='type="blog"')
    trained = run("train", "-i", corpus, "-o", "model.microtc")
    assert f"PAN {title}\n" in trained.stdout
    assert first_answer(corpus) == (name, attributes)
    assert (
        json.loads(run("evaluate", "-i", "run", "-t", corpus, "--json").stdout)["runs"][0][
            "ranking"
        ]
        == 1
    )


def test_2018_layout(tmp_path):
    folder = write_corpus(tmp_path / "corpus/en/text", invent([("female", "male")]))
    (folder / "truth.txt").rename(folder.parent / "en.txt")
    (folder.parent / "photo").mkdir()
    for corpus in (folder, folder.parent, folder.parent.parent):
        run("train", "-i", corpus, "-o", "model.microtc")
        assert first_answer(corpus) == ("en/en00.xml", {"gender_txt": "female"})
        assert "formula): 1.0000" in run("evaluate", "-i", "run", "-t", corpus).stdout


def chosen(edition, scores):
    parts = [
        ClassifierScores(trait, list(own), np.arange(1), np.array([[*own.values()]]), None)
        for trait, own in scores.items()
    ]
    return {trait: label for trait, [label] in choose_labels(edition, parts, 1)[0].items()}


def test_2019_answers_are_consistent(tmp_path):
    authors = invent([("bot",), ("bot",)]) + invent([("human",), ("male", "female")])
    corpus = write_corpus(tmp_path / "en", authors)
    assert "PAN 2019" in run("train", "-i", corpus, "-o", "model.microtc").stdout
    assert first_answer(corpus) == ("en/en00.xml", {"type": "bot", "gender": "bot"})
    torn = {"type": {"bot": -1, "human": 1}, "gender": {"bot": 2, "male": 0, "female": 1}}
    assert chosen(EDITIONS["2019"], torn) == {"type": "human", "gender": "female"}
    assert chosen(EDITIONS["2018"], torn) == {"gender": "female"}
    torn = {"type": {"bot": 1, "human": -1}, "gender": {"bot": 0, "male": 2, "female": 1}}
    assert chosen(EDITIONS["2019"], torn) == {"type": "bot", "gender": "bot"}


@pytest.mark.parametrize(
    ("year", "expected"),
    [
        ("2015", ("en00.xml", {"type": "twitter", "gender": "male", "age_group": "50-XX"})),
        ("2018", ("en/en00.xml", {"gender_txt": "male"})),
    ],
)
def test_answering_in_another_years_format(tmp_path, year, expected):
    corpus = write_corpus(tmp_path / "en", invent(PAN16))
    run("train", "-i", corpus, "-o", "model.microtc")
    assert first_answer(corpus, "--edition", year) == expected
    assert (
        "no en labels that PAN 2022 uses"
        in run("predict", "-i", corpus, "-o", "x", "--edition", "2022", code=2).stderr
    )


def test_own_columns(tmp_path):
    corpus = write_corpus(tmp_path / "en", invent([('R&B "<x>"', "Jazz"), ("cat", "dog")]))
    assert "--columns" in run("train", "-i", corpus, "-o", "m", code=1).stderr
    assert (
        "has 2 labels a row"
        in run("train", "-i", corpus, "-o", "m", "--columns", "music", code=1).stderr
    )
    for names in ("id,pet", "a,a", "a b,c", "../a,b", ""):
        assert (
            "--columns cannot have"
            in run("train", "-i", corpus, "-o", "m", "--columns", names, code=2).stderr
        )
    (corpus / "truth.txt").write_text("id:::music:::pet\n" + (corpus / "truth.txt").read_text())
    assert (
        "another order"
        in run("train", "-i", corpus, "-o", "m", "--columns", "pet,music", code=1).stderr
    )
    run("train", "-i", corpus, "-o", "model.microtc", "--columns", "music,pet")
    for _ in range(2):
        assert first_answer(corpus) == ("en/en00.xml", {"music": 'R&B "<x>"', "pet": "cat"})
    assert (
        "(mean accuracy): 1.0000"
        in run("evaluate", "-i", "run", "-t", corpus, "--columns", "music,pet").stdout
    )


@pytest.mark.parametrize(
    ("document", "seen"),
    [
        ("Q&amp;A &lt;3 &#8217;&#x1F600; &amp;lt;", "Q&A <3 ’😀 &lt;"),
        ("<3 a<b or c>d <grin> R&D ?x=1&copy=2", "<3 a<b or c>d <grin> R&D ?x=1&copy=2"),
        ('<a href="/x"><s>@</s><b>name</b></a>&nbsp;hi <3', "@name hi <3"),
        ("one<br>two<BR/>three</p>four<div>five</div>six", "one two three four five six"),
        ("<style>p {}</style>a<script>b<c</script><!-- d -->é", "aé"),
        ('hi<img class="Emoji" alt="😊"><img src="a.png" alt="banner">', "hi😊"),
        ("&lt;b&gt;x&lt;/b&gt;", "<b>x</b>"),
        ("<b>x</b> a<b then the rest", "x a<b then the rest"),
        ("if a<b then c>d<br>e <f", "if a<b then c>d e <f"),
        ("<p>List<String> <me@a.example> <!-- open</p>", "List<String> <me@a.example> <!-- open"),
        ("<i>a</i> the <script> tag and <title> stay", "a the <script> tag and <title> stay"),
        (
            '<st1:city w="x>y">a</st1:city><input checked type=radio><g:plus/> <hr noshade>b</p>',
            "a b",
        ),
        ("<content>a &amp; b</content>", "a & b"),
        ("a &#55357;&#56834; &#xD83D;&#xde02; &#55357;b &#55000;", "a 😂 😂 \ufffdb \ud6d8"),
        ("<p>&#55357;&#xDE02;</p>", "😂"),
        ("<p>a</p></body></html>b", "a b"),
        ('<meta charset="latin-1"><p>é</p>', "é"),
        pytest.param("<b>" * 5000 + "deep</b> end", "deep end", id="deep"),
    ],
)
def test_documents_become_what_a_reader_sees(document, seen):
    assert " ".join(visible_text(document).split()) == seen


@pytest.mark.parametrize(
    ("content", "seen"),
    [
        ("<content><![CDATA[hola & adiós <3]]></content>", "hola & adiós <3"),
        ("\n<content a='b'><![CDATA[<p>buen <b>día</b></p>]]></content>\n", "buen día"),
        ("<body><text><![CDATA[a<br>b &amp;amp;]]></text></body>", "a b &amp;"),
        ("<subject>a</subject><text>b</text>c<script>d</script>", "a b c"),
        ("un<b>believ</b>able<br/>x", "unbelievable x"),
        ("a &#55357;&#56834; &#xd83d;&#xDE02;", "a 😂 😂"),
    ],
)
def test_what_lies_in_a_document(content, seen):
    Path("en").mkdir()
    Path("en/a.xml").write_text(f"<author><document>{content}</document></author>")
    assert read("en").texts == [[seen]]


@pytest.mark.parametrize(
    ("ages", "element", "title"),
    [(("10s", "30s"), "conversation", "2013"), (("18-24", "65-xx"), "document", "2014/2016")],
)
def test_file_names_hold_the_language_and_the_truth(ages, element, title):
    for folder in ("train", "test", "misnamed"):
        Path(folder).mkdir()
        for number, (texts, (gender, age)) in enumerate(
            invent([("female", "male"), ages], seed=folder != "train")
        ):
            labels = {"train": f"{age}_{gender}", "test": "XXX_xxx", "misnamed": f"{ages[0]}_male"}[
                folder
            ]
            Path(f"{folder}/u_{number}_es_{labels}.xml").write_text(
                author_xml(texts, "").replace("document", element)
            )
    assert (
        f"PAN {title}\nes gender: 12 authors"
        in run("train", "-i", "train", "-o", "model.microtc").stdout
    )
    for folder in ("test", "misnamed"):
        run("predict", "-i", folder, "-o", f"{folder}-run")
    found = answers(Path("test-run"))
    assert found == answers(Path("misnamed-run"))
    assert (
        found["u_0.xml"].items()
        >= {"id": "u_0", "lang": "es", "gender": "female", "age_group": ages[0]}.items()
    )
    assert "formula): 1.0000" in run("evaluate", "-i", "test-run", "-t", "train").stdout
    assert "no truth for test" in run("train", "-i", "test", "-o", "m", code=1).stderr


def test_several_languages_get_a_folder_each(tmp_path):
    for lang in ("en", "es"):
        write_corpus(tmp_path / "corpus" / lang, invent(PAN16), lang)
    Path("models").mkdir()
    assert "Wrote models/model.microtc" in run("train", "-i", "corpus", "-o", "models").stdout
    run("predict", "-i", "corpus", "-o", "both", "-m", "models")
    run("predict", "-i", "corpus/es", "-o", "one", "-m", "models")
    assert (sorted(os.listdir("both")), min(os.listdir("one"))) == (["en", "es"], "es00.xml")
