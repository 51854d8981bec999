"""Recognising the training authors by some of their lines."""

from support.corpora import prose

from microtc_cli.model.fingerprint import Fingerprint
from microtc_cli.text.tokens import Batch

POSTED_BY_AN_APP = [f"Today's saying number {number}, " + "so very long " * 20 for number in "123"]


def test_lines_that_an_app_posts_for_many_do_not_make_a_stranger_known():
    *training, stranger = [[*posts, *POSTED_BY_AN_APP] for posts in prose(4)]
    is_known = Fingerprint.of(training).recognises(Batch([*training, stranger]))
    assert is_known.tolist() == [True, True, True, False]


def test_a_document_that_occurred_twice_in_training_is_known():
    document = ["a sentence that is long enough to tell by"]
    assert Fingerprint.of([document, document]).recognises(Batch([document])).tolist() == [True]
