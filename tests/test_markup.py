"""A document's HTML and entities become the text that a reader would see."""

from pathlib import Path

import pytest

from microtc_cli import read
from microtc_cli.formats.markup import visible_text

# Each case is a document and its visible text.
DOCUMENTS = {
    "entities are decoded once": ("Q&amp;A &lt;3 &#8217;&#x1F600; &amp;lt;", "Q&A <3 ’😀 &lt;"),
    "escaped tags are text": ("&lt;b&gt;x&lt;/b&gt;", "<b>x</b>"),
    "plain text keeps its brackets and ampersands": (
        "<3 a<b or c>d <grin> R&D ?x=1&copy=2",
        "<3 a<b or c>d <grin> R&D ?x=1&copy=2",
    ),
    "inline tags do not part words": (
        '<a href="/x"><s>@</s><b>name</b></a>&nbsp;hi <3',
        "@name hi <3",
    ),
    "block tags part words": (
        "one<br>two<BR/>three</p>four<div>five</div>six",
        "one two three four five six",
    ),
    "styles, scripts and comments are hidden": (
        "<style>p {}</style>a<script>b<c</script><!-- d -->é",
        "aé",
    ),
    "only an emoji's image has text": (
        'hi<img class="Emoji" alt="😊"><img src="a.png" alt="banner">',
        "hi😊",
    ),
    "an unclosed bracket swallows nothing": ("<b>x</b> a<b then the rest", "x a<b then the rest"),
    "comparisons in HTML are text": ("if a<b then c>d<br>e <f", "if a<b then c>d e <f"),
    "unknown names and an unclosed comment are text": (
        "<p>List<String> <me@a.example> <!-- open</p>",
        "List<String> <me@a.example> <!-- open",
    ),
    "an unclosed script or title is text": (
        "<i>a</i> the <script> tag and <title> stay",
        "a the <script> tag and <title> stay",
    ),
    "unusual tags and attributes are markup": (
        '<st1:city w="x>y">a</st1:city><input checked type=radio><g:plus/> <hr noshade>b</p>',
        "a b",
    ),
    "any element may wrap a document": ("<content>a &amp; b</content>", "a & b"),
    "surrogate pairs are joined": (
        "a &#55357;&#56834; &#xD83D;&#xde02; &#55357;b &#55000;",
        "a 😂 😂 \ufffdb \ud6d8",
    ),
    "surrogate pairs are joined in HTML": ("<p>&#55357;&#xDE02;</p>", "😂"),
    "text after the end of the page is kept": ("<p>a</p></body></html>b", "a b"),
    "a declared charset is ignored": ('<meta charset="latin-1"><p>é</p>', "é"),
    "deep nesting loses nothing": ("<b>" * 5000 + "deep</b> end", "deep end"),
}

# Each case is the content of a <document> in an author's XML file, and its visible text.
DOCUMENT_ELEMENTS = {
    "plain text in a wrapper": (
        "<content><![CDATA[hola & adiós <3]]></content>",
        "hola & adiós <3",
    ),
    "HTML in a wrapper": (
        "\n<content a='b'><![CDATA[<p>buen <b>día</b></p>]]></content>\n",
        "buen día",
    ),
    "HTML in two wrappers is decoded once": (
        "<body><text><![CDATA[a<br>b &amp;amp;]]></text></body>",
        "a b &amp;",
    ),
    "several wrappers and a script": (
        "<subject>a</subject><text>b</text>c<script>d</script>",
        "a b c",
    ),
    "HTML that is not escaped": ("un<b>believ</b>able<br/>x", "unbelievable x"),
    "surrogate pairs, which XML forbids": ("a &#55357;&#56834; &#xd83d;&#xDE02;", "a 😂 😂"),
}


@pytest.mark.parametrize("case", DOCUMENTS)
def test_a_document_becomes_what_a_reader_sees(case):
    document, expected = DOCUMENTS[case]
    words = visible_text(document).split()
    assert " ".join(words) == expected


@pytest.mark.parametrize("case", DOCUMENT_ELEMENTS)
def test_a_document_element_becomes_what_a_reader_sees(case):
    content, expected = DOCUMENT_ELEMENTS[case]
    Path("en").mkdir()
    Path("en/a.xml").write_text(f"<author><document>{content}</document></author>", "utf-8")
    assert read("en").texts == [[expected]]
