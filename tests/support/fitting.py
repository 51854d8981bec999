"""Training a model below the public API, for tests that look inside it."""

from microtc_cli.model.training import TrainingAuthors, train_traits

VARIETY = 1  # its position among the labels of an author from `invent`


def texts_and_labels(authors, trait=0):
    """Split authors from `invent` into their posts, and their labels of the trait at a position."""
    texts = [posts for posts, _ in authors]
    labels = [author_labels[trait] for _, author_labels in authors]
    return texts, labels


def trained_model(texts, labels, config, seed=0):
    """Train one trait as `microtc train` does, and return its TraitModel."""
    authors = TrainingAuthors(texts, {"trait": labels}, seed=seed)
    return train_traits(authors, {"trait": config})["trait"].model
