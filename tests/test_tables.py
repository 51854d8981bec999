"""Tables, text folders and class folders: as corpus, truth and run."""

import gzip
import json
import random
from pathlib import Path

import pytest
from support.commands import answers, read_scores, run
from support.corpora import as_csv, author_xml, invent, post_rows, write_corpus

from microtc_cli import read
from microtc_cli.api.containers import as_authors

ROWS = post_rows(invent(signal=0.7))
HEADER, POSTS = ROWS[0], ROWS[1:]
BOTH = ["--trait", "gender", "--trait", "variety"]


def write(name, content):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return name


def scores_after(corpus, *options):
    """What a model trained on this corpus makes of the clean table."""
    run("train", "-i", corpus, "-o", "model.microtc", *options)
    run(
        "predict", "-i", write("clean.csv", as_csv(ROWS)), "-o", "run.csv", "--scores", "scores.csv"
    )
    return [row | {"lang": ""} for row in read_scores(Path("scores.csv"))]


def ranking(*options):
    return json.loads(run("evaluate", "--json", *options).stdout)["runs"][0]["ranking"]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


OBJECTS = [dict(zip(HEADER, row, strict=True)) for row in POSTS]
BY_AUTHOR = [
    own | {"text": [row[1] for row in POSTS if row[0] == own["user"]]} for own in OBJECTS[::4]
]
SAVED = {
    "plain.csv": as_csv(ROWS),
    "shuffled.csv": as_csv([HEADER, *random.Random(0).sample(POSTS, len(POSTS))]),
    "semicolons.csv": as_csv(ROWS, delimiter=";"),
    "excel.csv": "\ufeffsep=;\r\n" + as_csv(ROWS, delimiter=";", lineterminator="\r\n"),
    "tabs.tsv": as_csv(ROWS, delimiter="\t"),
    "tabs.CSV": as_csv(ROWS, delimiter="\t", lineterminator="\r"),
    "quoted.csv": "\ufeff" + as_csv(ROWS, quoting=1),
    "line-breaks.csv": as_csv(
        [HEADER, *([row[0], row[1].replace(" ", "\n"), *row[2:]] for row in POSTS)]
    ),
    "long-cell.csv": as_csv(
        [HEADER, [POSTS[0][0], POSTS[0][1] + " " * 300_000, *POSTS[0][2:]], *POSTS[1:]]
    ),
    "empty.csv": "\n,,,,,\n" + as_csv(["", *row, ""] for row in ROWS).replace("\n", "\n,,,,,\n\n"),
    "index.csv": as_csv([number or "", *row] for number, row in enumerate(ROWS)),
    "post-ids.csv": as_csv([number or "id", *row] for number, row in enumerate(ROWS)),
    "case.csv": as_csv([[" User", "TEXT", "Gender ", "Variety"], *POSTS]).replace(
        "female", "Female", 5
    ),
    "title.csv": "My posts, all of them\nExported,2020\n\n" + as_csv(ROWS),
    "padded-title.csv": "Text;;;\n" + as_csv(ROWS, delimiter=";"),
    "joined.csv": as_csv([HEADER, *POSTS[:9], HEADER, *POSTS[9:]]),
    "labelled-once.csv": as_csv(
        row if number % 4 == 0 else [*row[:2], "", "NA"] for number, row in enumerate(ROWS)
    ),
    "entities.csv": as_csv(ROWS).replace("é", "&eacute;"),
    "packed.csv.gz": gzip.compress(as_csv(ROWS).encode()),
    "posts.jsonl": "\ufeff" + json_lines(OBJECTS).replace("\n", "\r\n\r\n"),
    "array.json": json.dumps(OBJECTS, indent=1),
    "lists.ndjson": json_lines(BY_AUTHOR),
    "objects.jsonl": json_lines(
        own | {"text": [{"text": text} for text in own["text"]]} for own in BY_AUTHOR
    ),
    "no-ids.jsonl": json_lines(
        {key: own[key] for key in HEADER[1:]} for own in reversed(BY_AUTHOR)
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it_gives_the_xml_corpus_model(tmp_path, name):
    expected = scores_after(write_corpus(tmp_path / "en", invent(signal=0.7)))
    assert scores_after(write(name, SAVED[name]), *BOTH) == expected


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(encoding):
    write("t.csv", as_csv(ROWS).encode(encoding))
    assert "--encoding" in run("train", "-i", "t.csv", "-o", "m", *BOTH, code=1).stderr
    assert scores_after("t.csv", *BOTH, "--encoding", encoding) == scores_after("clean.csv", *BOTH)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "user,text,sex\na,x,m\nb,x, y,f\n", "line 3 has 4 cells"),
        ("t.csv", 'user,text,sex\na,"x\nx",m\nb,x\ny,f\n', "line 4 has 2 cells"),
        ("t.csv", 'user,text,sex\na,x,m\nb,"x,f\nc,x,m\n', "line 3: a quote is not closed"),
        ("t.csv", 'user,text,sex\nb,"x,f\nc,"x",m\n', "line 2: a quote is not closed"),
        ("t.csv", "user,text,sex\na,x,m\n,x,f\n", "line 3 has no id"),
        (
            "t.csv",
            "user,text,sex\na,x,m\nb,x,f\na,y,f\n",
            "line 4: duplicate id 'a' disagrees on sex with t.csv, line 2",
        ),
        (
            "t.csv",
            "user,author,text,sex\na,a,x,m\n",
            "user, author could each be meant. Choose with --id",
        ),
        ("t.csv", "user,said,sex\na,x,m\n", "--text. Its columns are 'user', 'said', 'sex'"),
        ("t.csv", "user,text,sex,date\na,x,m,1\n", "--trait, from sex, date"),
        ("t.csv", "user,text\na,x\n", "no column left for labels"),
        ("t.csv", "user,text,sex\n", "no rows"),
        ("t.csv", "\n", "is empty"),
        ("t.csv", b"PK\x03\x04\xff", "Save it as CSV"),
        ("t.xlsx", "x", "Save it as CSV"),
        (
            "t.csv.gz",
            gzip.compress(b"user,text,sex\na,x,m\n", mtime=0)[:-9],
            "not a whole gzip file",
        ),
        ("t.jsonl", '{"text": "a", "sex": "m"}\n{"text": \n', "line 2 is not JSON"),
        ("t.jsonl", '{"text": "a", "sex": "m"}\n"b"\n', "line 2 is no JSON object"),
        ("t.jsonl", '{"text": [1, [2]], "sex": "m"}\n', "line 1: the text is not a string"),
        ("t.jsonl", '{"text": "a", "sex": ["m"]}\n', "line 1: a label is a list"),
    ],
)
def test_a_bad_table_names_its_fault(name, content, message):
    assert message in run("train", "-i", write(name, content), "-o", "m", code=1).stderr


@pytest.mark.parametrize("output", ["run.csv", "run.tsv", "run.jsonl", "run"])
def test_ids_and_labels_stay_as_written_from_corpus_to_score(output):
    ids = ["007", "7", "@ana", "'@ana", "=1+1", "1e3", "a,b", 'say "x"', "مصر", "NA", "-", "'"]
    authors = zip(ids, invent([("=yes", "M")], each=6), strict=True)
    write(
        "t.csv",
        as_csv(
            [
                ["Who", "Said", "My Mood"],
                *([name, text, *own] for name, (texts, own) in authors for text in texts),
            ]
        ),
    )
    printed = run(
        "train", "-i", "t.csv", "-o", "model.microtc", "--id", "who", "--text", "SAID"
    ).stdout
    assert "ids from 'Who', posts from 'Said'" in printed
    assert "und my_mood: 12 authors, 2 classes, default config\n  =yes 6, M 6" in printed
    warned = run("predict", "-i", "t.csv", "-o", output).stderr
    assert warned.count(".jsonl") == output.endswith("sv")
    if output == "run.csv":
        rows = read_scores(Path(output))
        assert list(rows[0].items())[:4] == [
            ("id", "007"),
            ("lang", "und"),
            ("posts", "4"),
            ("my_mood", "'=yes"),
        ]
        assert [row["id"] for row in rows[2:5]] == ["'@ana", "''@ana", "'=1+1"]
    if output == "run.jsonl":
        assert [json.loads(line)["id"] for line in Path(output).read_text().splitlines()] == ids
    result = run("evaluate", "-i", output, "-t", "t.csv", "--id", "who", "--json")
    assert (json.loads(result.stdout)["runs"][0]["ranking"], result.stderr) == (1, "")


def test_rows_without_ids_are_numbered():
    write(
        "t.jsonl",
        json_lines(
            {"text": " ".join(texts), "klass": int(own)} for texts, [own] in invent(["01"], each=6)
        ),
    )
    assert "each row is an author" in run("train", "-i", "t.jsonl", "-o", "model.microtc").stdout
    run("predict", "-i", "t.jsonl", "-o", "run.csv")
    assert [row["id"] for row in read_scores(Path("run.csv"))] == [
        str(number) for number in range(1, 13)
    ]
    assert ranking("-i", "run.csv", "-t", "t.jsonl") == 1


def test_labels_in_a_second_file():
    write(
        "feeds.ndjson",
        json_lines({"id": number, "text": own["text"]} for number, own in enumerate(BY_AUTHOR)),
    )
    labels = [
        {"id": number, "born": 1970 + number, "gender": own["gender"]}
        for number, own in enumerate(BY_AUTHOR)
    ]
    options = "feeds.ndjson", "--truth", write("labels.ndjson", json_lines(labels))
    assert "from born, gender" in run("train", "-o", "m", "-i", *options, code=1).stderr
    assert scores_after(*options, "--trait", "gender") == scores_after(
        "clean.csv", "--trait", "gender"
    )
    write("labels.ndjson", json_lines([*labels, {"id": 99, "gender": "male"}]))
    assert (
        "without an author: 99"
        in run("train", "-o", "m", "-i", *options, "--trait", "gender", code=1).stderr
    )


@pytest.mark.parametrize("blank", ["", "NA", None])
def test_authors_without_a_label_are_left_out_of_that_trait(tmp_path, blank):
    authors = invent(signal=0.7, each=4)
    expected = scores_after(write_corpus(tmp_path / "few/en", authors[:-2]), "--trait", "variety")
    truth = write_corpus(tmp_path / "en", authors) / "truth.txt"
    lines = truth.read_text().splitlines()
    truth.write_text(
        "\n".join(
            lines[:-2]
            + [line.replace("ireland", blank) for line in lines[-2:] if blank is not None]
        )
    )
    found = scores_after("en", "--trait", "variety")
    assert [row["class"] for row in found] == [row["class"] for row in expected]
    assert [float(row["score"]) for row in found] == pytest.approx(
        [float(row["score"]) for row in expected], abs=1e-4
    )
    printed = run("train", "-i", "en", "-o", "model.microtc").stdout
    assert "ireland 6\n  2 author(s) without a label" in printed
    assert ("en gender: 24 authors" in printed) == (blank is not None)
    run("search", "-i", "en", "-o", "c.toml", "--max-trials", 2, "--jobs", 1, "--fraction", 0.8)
    run("predict", "-i", "en", "-o", "run.csv")
    scored = json.loads(run("evaluate", "-i", "run.csv", "-t", "en", "--json").stdout)["runs"][0][
        "languages"
    ]["en"]
    assert (scored["variety"]["authors"], scored["joint"]["authors"]) == (22, 22)


def test_a_table_needs_a_language_only_to_choose_among_several(corpus):
    write_corpus(corpus.with_name("es"), lang="es")
    run("train", "-i", corpus.parent, "-o", "model.microtc")
    write("t.csv", as_csv(post_rows()))
    assert (
        "Choose --lang from en, es" in run("predict", "-i", "t.csv", "-o", "run.csv", code=2).stderr
    )
    run("predict", "-i", "t.csv", "-o", "run.csv", "--lang", "es")
    assert {row["lang"] for row in read_scores(Path("run.csv"))} == {"es"}
    run("train", "-i", "t.csv", "-o", "model.microtc", *BOTH)
    run("predict", "-i", corpus, "-o", "run")
    assert ranking("-i", "run", "-t", corpus) == 1


def test_no_output_replaces_a_table(model):
    write("t.csv", as_csv(ROWS))
    for line in [
        "predict -o t.csv",
        "predict -o r.csv --scores t.csv",
        "predict -o r.csv --scores r.csv",
    ]:
        run(*line.split(), "-i", "t.csv", code=2)
    run("train", "-i", "t.csv", "-o", "t.csv", *BOTH, code=2)
    assert ".csv, .tsv or .jsonl" in run("predict", "-i", "t.csv", "-o", "r.xlsx", code=2).stderr
    assert Path("t.csv").read_text() == as_csv(ROWS)


@pytest.mark.parametrize("ending", ["", ".txt"])
def test_a_folder_of_text_files(ending):
    Path("texts").mkdir()
    for own in BY_AUTHOR:
        write(f"texts/{own['user']}.txt", "\r\n".join(own["text"]))
    write("texts/README.txt", "no author")
    write(
        "texts/Truth.csv",
        as_csv(
            [["FileName", "Gender"], *([own["user"] + ending, own["gender"]] for own in BY_AUTHOR)]
        ),
    )
    assert scores_after("texts") == scores_after("clean.csv", "--trait", "gender")
    assert "18 answers" in run("predict", "-i", "texts", "-o", "run.csv").stdout
    assert ranking("-i", "run.csv", "-t", "texts") == 1


@pytest.mark.parametrize("suffix", ["xml", "txt"])
def test_class_folders_are_no_languages(suffix):
    for number, (texts, [country]) in enumerate(invent([("ar", "cl", "es", "mx")])):
        Path("corpus", country).mkdir(parents=True, exist_ok=True)
        name = f"corpus/{country}/{number if suffix == 'xml' else number % 3}.{suffix}"
        write(name, author_xml(texts, "") if suffix == "xml" else "\n".join(texts))
    printed = run(
        "train", "-i", "corpus", "-o", "model.microtc", "--folders", "variety", "--lang", "es"
    ).stdout
    assert "es variety: 12 authors, 4 classes, default config\n  ar 3, cl 3, es 3, mx 3" in printed
    assert "es: 12 answers" in run("predict", "-i", "corpus", "-o", "run.csv").stdout
    assert ranking("-i", "run.csv", "-t", "corpus", "--folders", "variety") == 1


def test_a_header_names_the_traits_and_an_age_is_no_variety(tmp_path):
    truth = (
        write_corpus(tmp_path / "en", invent([("female", "male"), ("15-19", "25-xx")]))
        / "truth.txt"
    )
    assert "fit no PAN edition" in run("train", "-i", "en", "-o", "model.microtc", code=1).stderr
    truth.write_text("FileName,Gender,Age Group\n" + truth.read_text().replace(":::", ","))
    assert "own columns" in run("train", "-i", "en", "-o", "model.microtc").stdout
    run("predict", "-i", "en", "-o", "run")
    assert answers(Path("run"))["en/en00.xml"] == {
        "id": "en00",
        "lang": "en",
        "gender": "female",
        "age_group": "15-19",
    }
    assert ranking("-i", "run", "-t", "en") == 1


def test_a_header_may_order_an_editions_columns_otherwise(corpus, model):
    rows = [line.split(":::") for line in (corpus / "truth.txt").read_text().splitlines()]
    (corpus / "truth.txt").write_text(
        as_csv([one, variety, sex] for one, sex, variety in [["id", *HEADER[2:]], *rows])
    )
    run("train", "-i", corpus, "-o", "again")
    assert Path("again").read_bytes() == model.read_bytes()


def test_pan_truth_as_a_table_keeps_its_edition_for_one_trait(corpus):
    truth = write(
        "t.csv", "id,gender,variety\n" + (corpus / "truth.txt").read_text().replace(":::", ",")
    )
    assert (
        "PAN 2017"
        in run("train", "-i", corpus, "-o", "m", "--truth", truth, "--trait", "gender").stdout
    )


def test_another_teams_table_of_answers():
    write("answers.csv", "Id,Gender\na0,F\na1,male\na2,male\n")
    assert (
        ranking(
            "-i", "answers.csv", "-t", write("truth.txt", "a0:::female\na1:::male\na2:::female\n")
        )
        == 2 / 3
    )


def test_many_files_with_one_fault_are_one_line(tmp_path):
    folder = write_corpus(tmp_path / "posts", invent(each=20))
    for path in folder.glob("*.xml"):
        path.write_text(
            path.read_text().replace(' lang="en"', "").replace("</documents>", "stray</documents>")
        )
    lines = run("train", "-i", folder, "-o", "m", code=1).stderr.splitlines()
    assert len(lines) == 4
    assert "119 more file(s)" in "".join(lines)
    assert "120 times no language; name it with --lang" in lines[-1]


def test_text_is_decoded_once_wherever_it_goes():
    write("t.csv", as_csv([["text"], ["&amp;lt;b&amp;gt; &amp; <b>x</b>"]]))
    [[post]] = as_authors(read("t.csv").texts)
    assert post.strip() == "&lt;b&gt; & x"
