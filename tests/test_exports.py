"""The files that people really have give the right authors, or a message that names the cause."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest
from support.commands import read_scores, run
from support.corpora import as_csv, invent, post_rows
from support.tables import as_json_lines, write_file

from microtc_cli import read

ONE_TRAIT = [("a", "b")]  # for `invent`
RED = "\x1b[31m"  # would colour the terminal, if a message printed it as it is
RED_ESCAPED = "\\x1b[31m"


# The networks' exports, with invented posts


class Post(NamedTuple):
    number: int
    user: str
    text: str


USERS = ["bird0", "bird1", "bird2", "bird3"]
POSTS = [Post(number, USERS[number % 4], f"tea {number}") for number in range(12)]


def twitter_export():
    tweets = []
    for post in POSTS:
        user = {"id": USERS.index(post.user), "name": post.user}
        tweets.append({"id": post.number, "full_text": post.text, "user": user})
    return as_json_lines(tweets)


def twitter_export_with_cut_off_texts():
    return as_json_lines(
        {"user_id": post.user, "text": "t…", "extended_tweet": {"full_text": post.text}}
        for post in POSTS
    )


def twitter_api_pages():
    tweets = [{"id": post.number, "author_id": post.user, "text": post.text} for post in POSTS]
    pages = [{"data": tweets[:6], "meta": {}}, {"data": tweets[6:], "meta": {}}]
    return as_json_lines(pages)


def mastodon_export():
    return as_json_lines(
        {"id": post.number, "content": post.text, "account": {"id": post.user, "acct": post.user}}
        for post in POSTS
    )


def bluesky_feed():
    feed = [
        {"post": {"author": {"did": post.user}, "record": {"text": post.text}}} for post in POSTS
    ]
    return json.dumps({"feed": feed})


def reddit_dump_with_deleted_accounts():
    comments = []
    for post in POSTS:
        comments.append({"id": post.number, "author": post.user, "body": post.text})
        comments.append({"id": post.number, "author": "[deleted]", "body": post.text})
    return as_json_lines(comments)


@pytest.mark.parametrize(
    "make_export",
    [
        twitter_export,
        twitter_export_with_cut_off_texts,
        twitter_api_pages,
        mastodon_export,
        bluesky_feed,
        reddit_dump_with_deleted_accounts,
    ],
)
def test_an_export_needs_no_options(make_export):
    write_file("t.jsonl", make_export())
    expected = [[post.text for post in POSTS if post.user == user] for user in USERS]
    assert read("t.jsonl").texts == expected


def test_a_removed_post_is_no_text_and_is_counted(caplog):
    write_file("t.csv", "author,body\na,tea\na,[removed]\nb,[deleted]\nb,it was [removed]\n")
    assert read("t.csv").texts == [["tea"], ["it was [removed]"]]
    assert "2 removed post(s)" in caplog.text


def twitter_archive(texts):
    return [{"tweet": {"id_str": str(n), "full_text": text}} for n, text in enumerate(texts)]


def stream_event(kind, **fields):
    return {"did": "ann", "commit": {"record": {"$type": f"app.bsky.feed.{kind}", **fields}}}


def feed_item(user, text, **fields):
    return {"post": {"author": {"did": user}, "record": {"text": text}}, **fields}


def telegram_message(text, **fields):
    return {"type": "message", "from": "Ann", "from_id": "user1", "text": text, **fields}


# In each, one person has written "tea", and has passed on another's post.
EXPORTS_WITH_A_REPOST = {
    "Twitter 1": [
        {"user": {"id": 1}, "text": "tea"},
        {"user": {"id": 1}, "text": "rain", "retweeted_status": {"id": 5, "id_str": "5"}},
    ],
    "Twitter 2": [
        {"author_id": 1, "text": "tea", "referenced_tweets": [{"type": "quoted"}]},
        {"author_id": 1, "text": "rain", "referenced_tweets": [{"type": "retweeted"}]},
    ],
    "Twitter flattened": [
        {"user": 1, "text": "tea", "is_retweet": False},
        {"user": 1, "text": "rain", "is_retweet": True},
    ],
    "Twitter archive": twitter_archive(["tea", "RT @bob: rain"]),
    "Mastodon": [
        {"account": {"id": 1}, "content": "tea", "reblog": None},
        {"account": {"id": 1}, "content": "rain", "reblog": {"id": 5}},
    ],
    "Mastodon archive": {
        "id": "outbox.json",
        "orderedItems": [
            {"id": 1, "type": "Create", "actor": "ann", "object": {"content": "tea"}},
            {"id": 2, "type": "Announce", "actor": "ann", "object": "https://b.example/5"},
        ],
    },
    "Bluesky feed": [
        feed_item("ann", "tea"),
        feed_item("bob", "rain", reason={"$type": "app.bsky.feed.defs#reasonRepost"}),
    ],
    "Bluesky stream": [
        stream_event("post", text="tea"),
        stream_event("repost"),
        stream_event("like"),
        {"did": "bob", "kind": "identity"},
    ],
    "Telegram": {
        "name": "Walkers",
        "messages": [
            {"type": "service", "actor": "Ann", "text": ""},
            telegram_message(["t", {"type": "bold", "text": "e"}, "a"]),
            telegram_message("rain", forwarded_from="Bob"),
        ],
    },
}


@pytest.mark.parametrize("network", EXPORTS_WITH_A_REPOST)
def test_a_repost_is_left_out_and_counted_once(network, caplog):
    write_file("t.json", json.dumps(EXPORTS_WITH_A_REPOST[network]))
    assert read("t.json").texts == [["tea"]]
    assert caplog.text.count("1 retweet(s)") == 1


def test_a_column_of_lists_is_read_only_if_it_is_named():
    write_file("t.jsonl", as_json_lines([{"user": "a", "text": "tea", "to": ["all"], "g": "m"}]))
    assert list(read("t.jsonl").labels) == ["g"]
    assert "to" in read("t.jsonl", multi_label="to").labels


def test_a_retweet_that_the_export_does_not_mark_is_kept():
    write_file("t.csv", "user,text\na,RT @bob: rain\n")
    assert read("t.csv").texts == [["RT @bob: rain"]]


def test_a_mark_that_is_the_trait_leaves_nothing_out():
    write_file("t.csv", "text,is_retweet\ntea,false\nrain,true\n")
    assert read("t.csv", trait="is_retweet").texts == [["tea"], ["rain"]]


def test_a_repost_keeps_its_number_among_rows_without_ids():
    write_file("t.csv", "text,is_retweet\nrain,true\ntea,false\n")
    assert read("t.csv").texts == [[], ["tea"]]


def test_a_cut_off_tweet_gets_its_full_text_in_parquet():
    arrow = pytest.importorskip("pyarrow")
    parquet = pytest.importorskip("pyarrow.parquet")
    tweets = [
        {"user": "a", "text": "t…", "extended_tweet": {"full_text": "tea"}},
        {"user": "a", "text": "rain", "extended_tweet": None},
    ]
    parquet.write_table(arrow.Table.from_pylist(tweets), "t.parquet")
    assert read("t.parquet").texts == [["tea", "rain"]]


def test_the_ids_of_a_discord_chat_go_before_its_names():
    write_file("t.csv", "AuthorID,Author,Content\n1,Ann,tea\n2,Ann,rain\n")
    assert read("t.csv").ids == ["1", "2"]


def test_an_actor_is_no_author_outside_an_archive():
    write_file("t.csv", "actor,review\nAnn,tea\nAnn,rain\n")
    assert read("t.csv").ids == ["1", "2"]


@pytest.mark.parametrize("start", ["02/03/21, 10:00 -", "[02.03.21, 10:00:59]"])
def test_the_log_of_a_chat_is_called_so(start):
    write_file("chat.txt", f"{start} Ann: tea\n{start} Bob: rain\n")
    assert "log of a chat" in run("train", "-i", "chat.txt", "-o", "m", code=1).stderr


# A post in several columns


def test_a_reddit_submission_is_its_title_and_what_remains_of_its_text(caplog):
    write_file("t.csv", "author,title,selftext\na,tea,rain\na,figs,[removed]\na,snow,\n")
    assert read("t.csv").texts == [["tea\nrain", "figs", "snow"]]
    assert "1 removed post(s)" in caplog.text


def test_several_columns_make_one_post_in_the_order_given():
    write_file("t.csv", "user,body,lead\na,rain,tea\n")
    assert read("t.csv", text=["lead", "body"]).texts == [["tea\nrain"]]


@pytest.mark.parametrize(
    ("header", "columns"), [("body,lead", "'lead' and 'body'"), ("lead,text", "'text'")]
)
def test_a_model_remembers_several_columns_of_text(header, columns):
    rows = [[posts[0], posts[1], label] for posts, [label] in invent(ONE_TRAIT)]
    write_file("t.csv", as_csv([["lead", "body", "g"], *rows]))
    run("train", "-i", "t.csv", "-o", "model.microtc", "--text", "lead", "--text", "body")
    write_file("new.csv", f"{header}\ntea,rain\n")
    assert f"posts from {columns}\n" in run("predict", "-i", "new.csv", "-o", "run.csv").stdout


# Lines and cells


def test_a_quote_in_unquoted_tsv_swallows_nothing():
    write_file("t.tsv", 'label\ttext\na\t"pack warm socks\nb\tand go\na\ta tree of 40"\n')
    assert read("t.tsv").texts == [['"pack warm socks'], ["and go"], ['a tree of 40"']]


def test_a_fasttext_label_may_stand_before_or_after_the_text():
    write_file("t.train", "__label__a one two\nthree __label__b\n")
    dataset = read("t.train")
    assert dataset.texts == [["one two"], ["three "]]
    assert dataset.labels == {"label": ["a", "b"]}


def test_a_fasttext_line_with_two_labels_is_refused():
    write_file("t.train", "__label__a __label__b one\n")
    result = run("train", "-i", "t.train", "-o", "model.microtc", code=1)
    assert "--multi-label label" in result.output


@pytest.mark.parametrize(
    "content",
    ['text\na\n""\n\nb\n', "text,x\na,1\n,\n\nb,1\n,\n,\n"],
    ids=["one column", "two columns and padding"],
)
def test_empty_cells_count_as_a_row_and_a_blank_line_does_not(content):
    dataset = read(write_file("t.csv", content))
    assert dataset.ids == ["1", "2", "3"]
    assert dataset.texts == [["a"], [""], ["b"]]


def test_joined_files_may_repeat_their_header_and_byte_order_mark():
    first_file = '\ufeff"user",text,g\na,hello,m\nb,yes,f\n'
    second_file = '\ufeff"user",text,g\nc,hello,m\nd,yes,f\n'
    write_file("t.csv", first_file + second_file)
    assert read("t.csv").labels == {"g": ["m", "f", "m", "f"]}


@pytest.fixture
def joined_posts():
    """Write a table with each author's four posts in one cell. Each post ends in a link."""
    rows = [["type", "posts"]]
    for posts, [label] in invent(ONE_TRAIT):
        cell = "|||".join(f"{post} http://a.example/x" for post in posts)
        rows.append([label, cell])
    return write_file("t.csv", as_csv(rows))


def test_a_model_remembers_how_to_split_a_cell_into_posts(joined_posts):
    run("train", "-i", joined_posts, "-o", "model.microtc", "--split", "|||")
    run("predict", "-i", joined_posts, "-o", "run.csv")
    assert {row["posts"] for row in read_scores(Path("run.csv"))} == {"4"}


def test_a_link_does_not_swallow_the_separator_after_it(joined_posts):
    run("train", "-i", joined_posts, "-o", "model.microtc")
    write_file(
        "new.csv",
        "posts\nhttp://a.example/x|||tea\nhttp://a.example/x |||tea\nhttp://a.example/x\n",
    )
    run("explain", "-i", "new.csv")
    explanation = run("explain", "-i", "new.csv", "--author", 1).stdout
    before_telling_posts = explanation.partition("Most telling")[0]
    assert "|" in before_telling_posts


# Who is the author?


@pytest.fixture
def numbered_posts():
    """Write a table of 160 posts by 40 authors, in which `id` numbers the posts."""
    _, *posts = post_rows(invent(ONE_TRAIT, each=20))
    rows = [[number, *post] for number, post in enumerate(posts)]
    return write_file("t.csv", as_csv([["id", "from_name", "text", "g"], *rows]))


def test_posts_are_not_taken_for_authors(numbered_posts):
    result = run("cv", "-i", numbered_posts, "--trait", "g", code=1)
    assert "--id from_name. If the rows are separate documents, use --no-id" in result.stderr


@pytest.mark.parametrize(
    ("option", "size"),
    [("--id=from_name", "40 authors"), ("--no-id", "160 documents"), ("--id=id", "160 authors")],
)
def test_an_option_settles_who_the_author_is(numbered_posts, option, size):
    result = run("train", "-i", numbered_posts, "-o", "m", "--trait", "g", option)
    assert size in result.stdout


@pytest.mark.parametrize(
    ("training_header", "options", "new_header", "n_answers"),
    [
        pytest.param("id,text,g", [], "id,author_id,text", 2, id="author_id goes before id"),
        pytest.param(
            "x,text,author", ["--trait", "author"], "x,author,text", 6, id="a trait is no id"
        ),
        pytest.param(
            "author,text,g", ["--no-id", "--trait", "g"], "x,author,text", 6, id="--no-id holds"
        ),
        pytest.param("who,text,g", ["--id", "who"], "user,who,text", 2, id="--id holds"),
    ],
)
def test_a_model_remembers_who_the_author_is(training_header, options, new_header, n_answers):
    rows = [[number, posts[0], label] for number, (posts, [label]) in enumerate(invent(ONE_TRAIT))]
    write_file("t.csv", f"{training_header}\n{as_csv(rows)}")
    run("train", "-i", "t.csv", "-o", "model.microtc", *options)

    # There are two authors if the second column is the id, and otherwise six.
    new_rows = [[number, number % 2, "tea"] for number in range(6)]
    write_file("new.csv", f"{new_header}\n{as_csv(new_rows)}")
    assert f"{n_answers} answers" in run("predict", "-i", "new.csv", "-o", "run.csv").stdout


def write_new_posts(heading, cells):
    rows = [[number, cell, "tea"] for number, cell in enumerate(cells)]
    return write_file("new.csv", as_csv([["id", heading, "text"], *rows]))


@pytest.fixture
def model_of_users():
    write_file("t.csv", as_csv(post_rows(invent(ONE_TRAIT))))
    run("train", "-i", "t.csv", "-o", "model.microtc")


@pytest.mark.usefixtures("model_of_users")
def test_predict_asks_who_the_author_is_and_its_advice_works():
    command = ["predict", "-i", write_new_posts("nick", ["ann", "bob"] * 3), "-o", "run.csv"]
    assert (
        "use --id nick. If the rows are separate documents, use --no-id"
        in run(*command, code=1).stderr
    )
    assert "2 answers" in run(*command, "--id", "nick").stdout
    assert "6 answers" in run(*command, "--no-id").stdout


@pytest.mark.usefixtures("model_of_users")
@pytest.mark.parametrize(
    ("heading", "cells"),
    [
        ("user_location", ["Lima", "Oslo"] * 3),
        ("in_reply_to_user_id", ["17", "18"] * 3),
        ("member", ["yes", "no"] * 3),
        ("nick", list("abcdef")),
    ],
)
def test_predict_does_not_ask_about_other_columns(heading, cells):
    result = run("predict", "-i", write_new_posts(heading, cells), "-o", "run.csv")
    assert "6 answers" in result.stdout


def test_predict_does_not_ask_what_was_settled_in_training(numbered_posts):
    run("train", "-i", numbered_posts, "-o", "model.microtc", "--trait", "g", "--no-id")
    assert "160 answers" in run("predict", "-i", numbered_posts, "-o", "run.csv").stdout


# Messages


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(
            "user,text,g\n9.06E+17,a,m\n1,b,f\n9.06E+17,c,m\n",
            "has rounded the id 9.06E+17",
            id="rounded id",
        ),
        pytest.param("user,text,g\na,x,m\na,y,f\n", "use --no-id", id="two labels for an author"),
        pytest.param(
            "north\tsnow and ice\nsouth\tsun and figs\n", "--columns id,text,label", id="no header"
        ),
        pytest.param(
            f"user,text,g\n{RED},x,m\n{RED},y,f\n", f"'{RED_ESCAPED}'", id="terminal code in an id"
        ),
        pytest.param(
            "user,text,g\na,café,m\n".encode() + "b,café,f\n".encode("cp1252"),
            "in some lines, and is in others",
            id="two encodings",
        ),
    ],
)
def test_an_unclear_table_is_refused_with_the_cause(content, message):
    write_file("t.csv", content)
    assert message in run("train", "-i", "t.csv", "-o", "m", code=1).stderr


@pytest.fixture
def continents():
    """Write a table in which NA is a class, and two authors cannot be used."""
    rows = [
        ["user", "text", "continent", "lang"],
        ["a", "tea", "EU", "en"],
        ["b", "tea", "NA", "es"],
        ["c", "tea", "SA", "en"],
        [RED, "", "EU", "es"],
        ["[deleted]", "tea", "EU", "en"],
    ]
    return write_file("t.csv", as_csv(rows))


def test_what_is_left_out_or_merged_is_told(continents):
    warnings = run("train", "-i", continents, "-o", "m").stderr
    assert "1 author(s) have 'NA'" in warnings
    assert "nobody: [deleted]" in warnings
    assert "has en, es" in warnings
    assert f"text: {RED_ESCAPED}" in warnings


def test_na_can_be_kept_as_a_class(continents):
    assert "3 classes" in run("train", "-i", continents, "-o", "m", "--keep-na").stdout


@pytest.mark.parametrize("options", [[], ["--encoding", "cp1252"]])
def test_files_in_two_encodings_are_never_garbled(options):
    Path("c").mkdir()
    write_file("c/a.txt", "café")
    write_file("c/b.txt", "café".encode("cp1252"))
    write_file("c/truth.csv", "id,g\na,m\nb,f\n")

    message = run("train", "-i", "c", "-o", "m", *options, code=1).stderr

    assert "files differ" in message
    assert "a.txt" in message
    assert "name its encoding" not in message  # no encoding would suit both
