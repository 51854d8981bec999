"""The weightings and the counting members, written the slow, obvious way, on dicts.

The fast code is tested against this. The formulas and their symbols are those of docs/method.md.
A *bag* is one author's count of each term, from `plain_text.count`.
"""

import math
from collections import Counter

from support.plain_text import count

MEMBER_MIN_AUTHORS = 2  # a counting member knows only terms that training authors share


def entropy_weight(class_counts, smoothing):
    """Compute H from a term's count in each class: 0 if they are equal, and more the less so."""
    n_classes = len(class_counts)
    total = sum(class_counts) + smoothing * n_classes
    shares = [(class_count + smoothing) / total for class_count in class_counts]
    entropy = -sum(share * math.log2(share) for share in shares if share)
    return max(math.log2(n_classes) - entropy, 0)


def scaled(vector, length=1):
    """Scale a vector to a length. A vector of zeros stays as it is."""
    norm = math.sqrt(sum(value**2 for value in vector.values())) or 1
    return {term: value * length / norm for term, value in vector.items()}


def damped(term_count):
    """Compute t, the local value of `idf` and `blend`."""
    return 1 + math.log(term_count)


class TrainingCounts:
    """The statistics of one tokenizer's terms among the training authors."""

    def __init__(self, bags, labels, min_authors):
        self.bags = bags
        self.document_frequency = Counter(term for bag in bags for term in bag)
        self.terms = [
            term for term, n_authors in self.document_frequency.items() if n_authors >= min_authors
        ]
        bags_by_label = {label: [] for label in sorted(set(labels))}
        for bag, label in zip(bags, labels, strict=True):
            bags_by_label[label].append(bag)
        self.bags_by_class = list(bags_by_label.values())

    def uses_by_class(self, term):
        """Count how often each class uses a term."""
        return [sum(bag[term] for bag in bags) for bags in self.bags_by_class]

    def authors_by_class(self, term):
        """Count how many authors of each class use a term."""
        return [sum(term in bag for bag in bags) for bags in self.bags_by_class]

    def plain_idf(self, term):
        return math.log(len(self.bags) / self.document_frequency[term])

    def smoothed_idf(self, term):
        return 1 + math.log((1 + len(self.bags)) / (1 + self.document_frequency[term]))

    def energy(self, term):
        """Sum t² over the authors who use a term."""
        return sum(damped(bag[term]) ** 2 for bag in self.bags if term in bag)


def blend_weights(training, smoothing):
    """Compute √(idf² / A + H / B) for each term."""
    terms = training.terms
    squared_idf = {term: training.smoothed_idf(term) ** 2 for term in terms}
    entropy = {term: entropy_weight(training.authors_by_class(term), smoothing) for term in terms}
    energy = {term: training.energy(term) for term in terms}
    idf_total = sum(energy[term] * squared_idf[term] for term in terms)
    entropy_total = sum(energy[term] * entropy[term] for term in terms)
    if entropy_total == 0:
        entropy_total = math.inf  # no term leans towards a class, so that half is left out
    return {
        term: math.sqrt(squared_idf[term] / idf_total + entropy[term] / entropy_total)
        for term in terms
    }


def term_weights(training, weighting):
    """Compute the weight of each term that is kept."""
    match weighting.scheme:
        case "freq":
            return dict.fromkeys(training.terms, 1)
        case "tfidf":
            return {term: training.plain_idf(term) for term in training.terms}
        case "idf":
            return {term: training.smoothed_idf(term) for term in training.terms}
        case "entropy":
            return {
                term: entropy_weight(training.uses_by_class(term), weighting.smoothing)
                for term in training.terms
            }
        case "blend":
            return blend_weights(training, weighting.smoothing)
    raise ValueError(weighting)


def local_value(term_count, scheme):
    """Compute the factor of a coordinate that comes from the author's own count."""
    if scheme == "entropy":
        return 1
    if scheme in ("idf", "blend"):
        return damped(term_count)
    return term_count


def vectors(train, labels, others, config):
    """Return the vectors of the training authors, and then of the others.

    A vector is a dict whose keys are pairs of a tokenizer and a term.
    """
    scheme = config.weighting.scheme
    authors = [*train, *others]
    block_length = 1 / math.sqrt(len(config.tokenizers))

    author_vectors = [{} for _ in authors]
    for tokenizer in config.tokenizers:
        bags = [count(posts, config.text, tokenizer) for posts in authors]
        training = TrainingCounts(bags[: len(train)], labels, config.min_authors)
        weights = term_weights(training, config.weighting)
        for vector, bag in zip(author_vectors, bags, strict=True):
            block = {
                (tokenizer, term): local_value(bag[term], scheme) * weight
                for term, weight in weights.items()
                if term in bag
            }
            if scheme in ("idf", "blend"):
                block = scaled(block, block_length)
            vector.update(block)

    if scheme in ("freq", "tfidf"):
        return [scaled(vector) for vector in author_vectors]
    return author_vectors


def bayes_values(training):
    """Compute what each term adds to each class: its log-likelihood, less the classes' mean."""
    smoothed_counts = {}
    class_totals = [0] * len(training.bags_by_class)
    for term in training.terms:
        smoothed_counts[term] = [n_authors + 1 for n_authors in training.authors_by_class(term)]
        class_totals = added(class_totals, smoothed_counts[term])

    values = {}
    for term, class_counts in smoothed_counts.items():
        pairs = zip(class_counts, class_totals, strict=True)
        logs = [math.log(class_count / total) for class_count, total in pairs]
        mean = sum(logs) / len(logs)
        values[term] = [log - mean for log in logs]
    return values


def vote_values(training):
    """Compute what each term adds to each class: (p − 1 / |C|) · H²."""
    n_classes = len(training.bags_by_class)
    values = {}
    for term in training.terms:
        class_counts = training.authors_by_class(term)
        total = sum(class_counts) + n_classes
        shares = [(class_count + 1) / total for class_count in class_counts]
        strength = entropy_weight(class_counts, smoothing=1) ** 2
        values[term] = [(share - 1 / n_classes) * strength for share in shares]
    return values


def added(first, second):
    """Add two lists, element by element."""
    return [a + b for a, b in zip(first, second, strict=True)]


def counting_member(kind, train, labels, others, options, tokenizer):
    """Score the others as a `bayes` or a `votes` member does, by class in alphabetical order."""
    bags = [count(posts, options, tokenizer) for posts in train]
    training = TrainingCounts(bags, labels, MEMBER_MIN_AUTHORS)
    values = bayes_values(training) if kind == "bayes" else vote_values(training)

    scores = []
    for posts in others:
        known_terms = [term for term in count(posts, options, tokenizer) if term in values]
        sums = [0] * len(training.bags_by_class)
        for term in known_terms:
            sums = added(sums, values[term])
        divisor = len(known_terms) if kind == "bayes" else math.sqrt(sum(map(abs, sums)))
        scores.append([class_sum / (divisor or 1) for class_sum in sums])
    return scores
