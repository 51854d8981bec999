"""The method written the slow, obvious way, on strings. The fast code is tested against it."""

import math
import string
import unicodedata
from collections import Counter

import regex

from microtc_cli import kernel

WORD = r"[\p{L}\p{N}_]"
NAME = rf"{WORD}(?:{WORD}|[\p{{M}}\u200c\u200d--\u20e3])*"
SPACED = r"[\p{L}\p{N}_--[\p{Han}\p{Hiragana}]]"
ADDRESS = (
    rf"(?:[!#-;=?-{{}}~’٫٬＃＠]|{SPACED}|[\p{{M}}--\u20e3])*(?:{SPACED}|[/=\-]|[\p{{M}}--\u20e3])"
)
EMOJI = r"[\p{Extended_Pictographic}\p{Emoji_Modifier}][\p{M}\p{Emoji_Modifier}]*"
ITEMS = [
    ("urls", "url", rf"(?i)https?://{ADDRESS}"),
    ("urls", "url", rf"(?i)(?<!{SPACED})www\.(?={SPACED}){ADDRESS}"),
    ("users", "user", rf"(?<![a-zA-Z\d_])@(?:{NAME.replace(WORD, SPACED)}|{NAME})"),
    ("hashtags", "hashtag", rf"#{NAME}"),
    ("emoticons", "picture", r"[\d#*]\ufe0f?\u20e3"),
    ("emoticons", "flag", r"\p{Regional_Indicator}{1,2}\p{M}*"),
    ("emoticons", None, rf"{EMOJI}(?:\u200d(?:{EMOJI})?)*"),
    ("emoticons", "happy", r":-?\)+"),
    ("emoticons", "sad", rf":-?\(++(?!{WORD})"),
    ("numbers", "number", r"\d+(?:[.,٫٬]\d+)*"),
]
EMOJI_CLASSES = {"😀": "happy", "👍": "happy", "😢": "sad", "❤": "love"}
PLACEHOLDERS = {
    name: chr(0xE000 + number)
    for number, name in enumerate(
        ["url", "user", "hashtag", "number", "happy", "sad", "love", "face", "picture", "flag"]
    )
}
CLUSTER = regex.compile(
    rf"\p{{Regional_Indicator}}{{2}}\p{{M}}*|{EMOJI}(?:\u200d(?:{EMOJI})?)*|\S[\p{{M}}\u200c\u200d]*| ",
    regex.V1,
)


def pieces(text):
    """(text, option, class) for each item, and (text, None, None) for what lies between."""
    parts = [(unicodedata.normalize("NFC", text).replace("\u200f", ""), None, None)]
    for option, name, pattern in ITEMS:
        split = []
        for part in parts:
            if part[1]:
                split.append(part)
                continue
            for number, piece in enumerate(regex.split(f"({pattern})", part[0], flags=regex.V1)):
                found = option, name or EMOJI_CLASSES.get(piece[:1], "picture")
                split.append((piece, *found) if number % 2 else (piece, None, None))
        parts = split
    return parts


def normalise(text, options):
    result = ""
    for piece, option, name in pieces(text):
        handling = getattr(options, option) if option else None
        if handling in ("group", "remove"):
            result += PLACEHOLDERS[name] if handling == "group" else " "
            continue
        if options.strip_punctuation and not option:
            piece = regex.sub(
                rf"[\p{{P}}{regex.escape(string.punctuation)}]", " ", regex.sub("['’]", "", piece)
            )
        if options.lowercase:
            piece = piece.lower().replace("ς", "σ")
        if options.strip_diacritics:
            bare = regex.sub(
                r"[\u0300-\u036f\u064b-\u065f\u0640]", "", unicodedata.normalize("NFD", piece)
            )
            piece = unicodedata.normalize("NFC", bare)
        result += piece
    result = " ".join(result.split())
    if options.squeeze_repeats:
        clusters = CLUSTER.findall(result)
        result = "".join(
            this for this, before in zip(clusters, ["", *clusters], strict=False) if this != before
        )
    return f" {result} " if result else ""


def words(text):
    found, open_word = [], False
    for cluster in CLUSTER.findall(text):
        wordy = bool(regex.match(r"[\p{L}\p{N}\p{M}_@#'’\u200c\u200d]", cluster))
        if wordy and open_word:
            found[-1] += cluster
        elif cluster != " ":
            found.append(cluster)
        open_word = wordy
    return found


def count(texts, options, tokenizer):
    counter = Counter()
    for text in texts:
        text = normalise(text, options)
        units = list(text) if tokenizer.characters else words(text)
        step = tokenizer.gap + 1
        reach = (tokenizer.size - 1) * step
        counter.update(
            tuple(units[start : start + reach + 1 : step]) for start in range(len(units) - reach)
        )
    return counter


def as_string(codes):
    """Normalised codes, with this module's placeholders and a bar between texts."""
    shifted = [
        code - kernel.PLACEHOLDER + 0xE000 if code >= kernel.PLACEHOLDER else code for code in codes
    ]
    return "".join(map(chr, shifted)).replace(chr(kernel.BREAK), "|")


def entropy(frequencies, b):
    shares = [
        (frequency + b) / (b * len(frequencies) + sum(frequencies)) for frequency in frequencies
    ]
    return max(math.log2(len(shares)) + sum(p * math.log2(p) for p in shares if p), 0)


def unit(vector, length=1):
    norm = math.sqrt(sum(value**2 for value in vector.values())) or 1
    return {term: value * length / norm for term, value in vector.items()}


def vectors(train, labels, others, config):
    """Dict vectors of the training authors, then of the others, with one key for each term."""
    scheme, b = config.weighting.scheme, config.weighting.smoothing
    result = [{} for _ in [*train, *others]]
    for tokenizer in config.tokenizers:
        bags = [count(texts, config.text, tokenizer) for texts in [*train, *others]]
        seen = bags[: len(train)]
        users = Counter(term for bag in seen for term in bag)
        terms = [term for term in users if users[term] >= config.min_authors]
        groups = [
            [bag for bag, own in zip(seen, labels, strict=True) if own == label]
            for label in set(labels)
        ]
        if scheme == "blend":
            idf = {term: 1 + math.log((1 + len(seen)) / (1 + users[term])) for term in terms}
            skew = {
                term: entropy([sum(term in bag for bag in group) for group in groups], b)
                for term in terms
            }
            energy = {
                term: sum((1 + math.log(bag[term])) ** 2 for bag in seen if term in bag)
                for term in terms
            }
            total_a = sum(energy[term] * idf[term] ** 2 for term in terms)
            total_b = sum(energy[term] * skew[term] for term in terms) or math.inf
        for vector, bag in zip(result, bags, strict=True):
            block = {}
            for term in (term for term in terms if term in bag):
                if scheme == "freq":
                    block[tokenizer, term] = bag[term]
                elif scheme == "tfidf":
                    block[tokenizer, term] = bag[term] * math.log(len(seen) / users[term])
                elif scheme == "idf":
                    block[tokenizer, term] = (1 + math.log(bag[term])) * (
                        1 + math.log((1 + len(seen)) / (1 + users[term]))
                    )
                elif scheme == "entropy":
                    block[tokenizer, term] = entropy(
                        [sum(one[term] for one in group) for group in groups], b
                    )
                else:
                    weight = math.sqrt(idf[term] ** 2 / total_a + skew[term] / total_b)
                    block[tokenizer, term] = (1 + math.log(bag[term])) * weight
            vector |= (
                unit(block, len(config.tokenizers) ** -0.5) if scheme in ("blend", "idf") else block
            )
    return [unit(vector) for vector in result] if scheme in ("freq", "tfidf") else result


def counting_member(kind, train, labels, others, options, tokenizer):
    """The scores of `bayes` or `votes` for the others, by class in alphabetical order."""
    classes, bags = sorted(set(labels)), [count(texts, options, tokenizer) for texts in train]
    terms = [
        term for term, users in Counter(term for bag in bags for term in bag).items() if users >= 2
    ]
    users = {
        term: [
            sum(term in bag for bag, own in zip(bags, labels, strict=True) if own == label)
            for label in classes
        ]
        for term in terms
    }
    totals = [sum(users[term][place] + 1 for term in terms) for place in range(len(classes))]
    result = []
    for texts in others:
        known, sums = (
            [term for term in count(texts, options, tokenizer) if term in users],
            [0] * len(classes),
        )
        for term in known:
            logs = [
                math.log((own + 1) / total) for own, total in zip(users[term], totals, strict=True)
            ]
            for place, own in enumerate(users[term]):
                share = (own + 1) / (sum(users[term]) + len(classes))
                vote = (share - 1 / len(classes)) * entropy(users[term], 1) ** 2
                sums[place] += logs[place] - sum(logs) / len(logs) if kind == "bayes" else vote
        divisor = len(known) if kind == "bayes" else math.sqrt(sum(map(abs, sums)))
        result.append([value / (divisor or 1) for value in sums])
    return result
