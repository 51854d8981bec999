"""Bad input gets a clear error, and nothing is lost."""

import io
import json
import os
import resource
import shutil
import signal
import zipfile
from pathlib import Path

import pytest
from support.commands import answers, caught, read_scores, run, snapshot, spawn, trap
from support.corpora import author_xml, invent, write_corpus

from microtc_cli.formats.pan.xmlfile import MAX_BYTES


def edit(path, old, new):
    path.write_text(path.read_text("utf-8").replace(old, new), "utf-8")


FAULTS = {
    "does not exist": shutil.rmtree,
    "no author files": lambda corpus: [path.unlink() for path in corpus.iterdir()],
    "no truth for": lambda corpus: (corpus / "truth.txt").unlink(),
    "truth.txt is empty": lambda corpus: (corpus / "truth.txt").write_text("\n"),
    "not UTF-8": lambda corpus: (corpus / "truth.txt").write_text("a:::male", "utf-16"),
    "without an author file: en04": lambda corpus: (corpus / "en04.xml").unlink(),
    "at least two classes": lambda corpus: write_corpus(
        corpus, invent([("male",), ("canada",)], each=18)
    ),
    "line 2: duplicate id 'en00' disagrees": lambda corpus: edit(
        corpus / "truth.txt", "en01:::fe", "en00:::"
    ),
    "line 2: gender 'fenale' is none of": lambda corpus: edit(
        corpus / "truth.txt", "01:::fem", "01:::fen"
    ),
    "line 2: 'en01:::canada'": lambda corpus: edit(corpus / "truth.txt", "01:::female", "01"),
    "2 times duplicate id ('en00')": lambda corpus: edit(
        corpus / "en01.xml", "<author", '<author id="en00"'
    ),
    "links only": lambda corpus: write_corpus(corpus, [([" "], labels) for _, labels in invent()]),
    "not in <document> elements": lambda corpus: edit(corpus / "en01.xml", "document>", "post>"),
}


@pytest.mark.parametrize("command", ["train", "search"])
@pytest.mark.parametrize("message", FAULTS)
def test_bad_corpus(corpus, command, message):
    FAULTS[message](corpus)
    assert message in run(command, "-i", corpus, "-o", "out/x", code=1).stderr
    assert not Path("out").exists()


def test_all_bad_files_are_listed_at_once(corpus):
    bad = [
        *sorted(corpus.glob("*.xml"))[:14],
        write_corpus(corpus.with_name("es"), lang="es") / "es03.xml",
    ]
    for number, path in enumerate(bad):
        path.write_bytes(path.read_bytes()[: number * 12])
    message = run("train", "-i", corpus.parent, "-o", "m", code=1).stderr
    [line] = message.splitlines()[1:]
    assert "15 times malformed or truncated" in line
    assert all(path.name in line for path in bad)


@pytest.mark.parametrize(
    ("command", "output", "message"),
    [
        ("search", "corpus", "it is a folder"),
        ("train", os.devnull, "a device"),
        ("search", "corpus/en/truth.txt/x", "not a folder"),
        ("train", "corpus/en/truth.txt/x", "not a folder"),
    ],
)
def test_unwritable_output(corpus, command, output, message):
    assert message in run(command, "-i", corpus, "-o", output, code=1).stderr


BOMB = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
BAD_AUTHORS = {
    "malformed or truncated": author_xml(["some text"])[:60],
    "Document is empty": "",
    "truncated XML": '<author lang="en &#55357;>\0"><document',
    "Unsupported encoding": '<?xml version="1.0" encoding="none"?>' + author_xml(["text"]),
    "entit": f'<!DOCTYPE author [<!ENTITY e0 "ha">{BOMB}]><author lang="en" type="&e9;"/>',
    "no language fr": author_xml(["texte"], 'lang="fr"'),
    "not a language code": author_xml(["text"], 'lang="../x"'),
    "entities": f'<!DOCTYPE author [<!ENTITY e0 "ha">{BOMB}]><author lang="en"><document>&e9;</document></author>',
    "never expanded": '<!DOCTYPE author [<!ENTITY x SYSTEM "truth.txt">]><author><document>&x;</document></author>',
    "size limit": " " * MAX_BYTES + author_xml(["text"]),
}


@pytest.mark.parametrize("message", BAD_AUTHORS)
def test_predict_answers_everyone_else_and_drops_the_old_answer(corpus, model, message):
    run("predict", "-i", corpus, "-o", "run")
    (corpus / "en05.xml").write_text(BAD_AUTHORS[message])
    errors = run("predict", "-i", corpus, "-o", "run", code=1).stderr
    assert "en05.xml: " in errors
    assert message in errors
    assert sorted(os.listdir("run/en")) == [
        f"en{number:02}.xml" for number in range(18) if number != 5
    ]


def test_an_external_dtd_is_not_loaded(corpus, model):
    Path("x.dtd").write_text("this would not parse")
    edit(
        corpus / "en00.xml",
        "<author",
        f'<!DOCTYPE author SYSTEM "{Path("x.dtd").absolute()}"><author',
    )
    assert "18 answers" in run("predict", "-i", corpus, "-o", "run").stdout


def test_predict_names_duplicates_and_leftovers(corpus, model):
    run("predict", "-i", corpus, "-o", "run")
    edit(corpus / "en01.xml", "<author", '<author id="en00"')
    errors = run("predict", "-i", corpus, "-o", "run", code=1).stderr
    assert "duplicate id ('en00')" in errors
    assert "left over from an earlier run: run/en/en01.xml" in errors
    assert not Path("run/en/en00.xml").exists()


def test_predict_refuses_a_corpus_without_text(corpus, model):
    write_corpus(corpus, [([""], labels) for _, labels in invent()])
    assert "links only" in run("predict", "-i", corpus, "-o", "run", code=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        "train -i corpus -o corpus/en/../en/truth.txt",
        "train -i corpus -o link/en/en00.xml",
        "train -i corpus -o hard",
        "train -i corpus -c c.toml -o ./c.toml",
        "search -i corpus --space c.toml -o corpus/../c.toml",
        "search -i corpus -o corpus/en/truth.txt",
        "predict -i corpus -o link",
        "predict -i corpus/en -o corpus",
        "predict -i corpus -o corpus --edition 2016",
        "predict -i corpus/en -o corpus/en --edition 2016",
        "predict -i corpus -o run --scores model.microtc",
        "predict -i corpus -o run --scores link/en/truth.txt",
        "predict -i corpus -o run --scores run/en/scores.csv",
        "evaluate -i run -t corpus --report hard",
        "evaluate -i run -t corpus --report run/en/en00.xml",
    ],
)
def test_no_command_overwrites_its_input(corpus, model, tmp_path, line):
    Path("link").symlink_to("corpus")
    Path("hard").hardlink_to(corpus / "truth.txt")
    Path("c.toml").write_text("cost = 1")
    run("predict", "-i", corpus, "-o", "run")
    before = snapshot(tmp_path)
    run(*line.split(), code=2)
    assert snapshot(tmp_path) == before


@pytest.mark.parametrize(
    "content",
    [
        author_xml(["text"]),
        '<author id="en07" lang="en"/>',
        '<author id="en07" type="blog" gender="xx"/>',
        "<cut",
    ],
)
def test_predict_replaces_nothing_but_answers(corpus, model, content):
    Path("other/en").mkdir(parents=True)
    Path("other/en/en07.xml").write_text(content)
    assert "not answers" in run("predict", "-i", corpus, "-o", "other", code=1).stderr
    assert snapshot(Path("other")) == {Path("other/en/en07.xml"): content.encode()}


def test_an_id_is_text(corpus, model, tmp_path):
    ids = [
        "../../up",
        str(tmp_path / "absolute"),
        ".hidden",
        'a"<&>',
        "=1+1",
        "@x",
        "ü" * 300,
        "a\\b",
    ]
    for number, name in enumerate(ids):
        escaped = name.replace("&", "&amp;").replace("<", "&lt;").replace('"', "&quot;")
        edit(corpus / f"en{number:02}.xml", "<author", f'<author id="{escaped}"')
    before = snapshot(tmp_path)
    run("predict", "-i", corpus, "-o", "run", "--scores", "s.csv")
    made = snapshot(tmp_path).keys() - before.keys() - {tmp_path / "s.csv"}
    assert [path.parent for path in made if not path.name.startswith(".")] == [
        tmp_path / "run/en"
    ] * 18
    assert {answer["id"] for answer in answers(Path("run")).values()} >= set(ids)
    cells = {row["id"] for row in read_scores(Path("s.csv"))}
    assert cells >= {"'=1+1", "'@x"}


def rezip(data, name, change):
    with (
        zipfile.ZipFile(io.BytesIO(data)) as old,
        zipfile.ZipFile(buffer := io.BytesIO(), "w") as new,
    ):
        for member in old.namelist():
            new.writestr(
                member, change(old.read(member)) if member.endswith(name) else old.read(member)
            )
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("message", "damage"),
    [
        ("is not a microtc model", lambda data: b"hello"),
        ("is not a microtc model", lambda data: b"PK\5\6" + bytes(18)),
        ("is truncated", lambda data: data[: len(data) // 2]),
        ("is truncated", lambda data: data[:-1]),
        ("was altered", lambda data: data[:400] + bytes([data[400] ^ 1]) + data[401:]),
        (
            "was altered",
            lambda data: rezip(
                data, "manifest.json", lambda text: text.replace(b"canada", b"cuba")
            ),
        ),
        (
            "was altered",
            lambda data: rezip(data, "weights.npy", lambda array: array[:-4] + bytes(4)),
        ),
        (
            "newer",
            lambda data: rezip(data, "microtc.json", lambda _: json.dumps({"format_version": 99})),
        ),
    ],
)
def test_bad_model(corpus, model, message, damage):
    model.write_bytes(damage(model.read_bytes()))
    assert message in run("predict", "-i", corpus, "-o", "run", code=1).stderr
    assert not Path("run").exists()


def full_disk(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def test_a_full_disk_loses_nothing(corpus, model, tmp_path):
    run("predict", "-i", corpus, "-o", "run")
    before = snapshot(tmp_path)
    for line, room in [
        ("train -i corpus -o model.microtc --seed 1", 2000),
        ("predict -i corpus -o run", 20),
    ]:
        process = spawn(*line.split(), preexec_fn=full_disk(room))
        errors = process.communicate()[1]
        assert process.returncode == 1
        assert "free space" in errors
        assert "Traceback" not in errors
        assert snapshot(tmp_path) == before


@pytest.mark.parametrize("kill", [signal.SIGKILL, signal.SIGTERM])
def test_a_kill_leaves_the_old_model_and_only_whole_answers(corpus, model, tmp_path, kill):
    before = model.read_bytes()
    process = spawn(
        "train",
        "-i",
        corpus,
        "-o",
        model,
        env=trap("microtc_cli.model.modelfile:_Writer._array", call=3),
    )
    caught().send_signal(kill)
    process.communicate()
    assert model.read_bytes() == before
    assert bool(list(tmp_path.glob(".microtc-*"))) == (kill == signal.SIGKILL)

    process = spawn("predict", "-i", corpus, "-o", "run", env=trap("os:link", call=6))
    caught().send_signal(kill)
    process.communicate()
    assert len(answers(Path("run"))) == len(os.listdir("run/en")) == 5


def test_pathological_text_is_answered(corpus):
    """Quadratic time on any of these would take hours."""
    size = 400_000
    texts = [
        "http://a.example/" + "!" * size,
        "http://" + "." * size,
        "7" * size,
        "1." * size,
        ":" + ")" * size + "a",
    ]
    texts += [
        "a" + "\u0301\u0316" * size,
        "<a " * size,
        "<!--" * size,
        "&#" * size,
        "www." * size,
        "@" * size,
    ]
    texts += [
        "🇪" * size,
        "👨‍" * size,
        "<b>" * size + "</b>",
        "x" + "d" * size + "a",
        "<3" + "3" * size + "4",
    ]
    texts += ["a." * size + " t.co/a", "</p>" + "<a b='" * size + "<!--" * size + "&#55357;" * size]
    Path("c.toml").write_text('numbers = "group"\nsqueeze_repeats = true\nstrip_punctuation = true')
    run("train", "-i", corpus, "-o", "model.microtc", "-c", "c.toml")
    for number, text in enumerate(texts):
        (corpus / f"en{number:02}.xml").write_text(author_xml([text]), "utf-8")
    assert "18 answers" in run("predict", "-i", corpus, "-o", "run").stdout
