"""Write the invented multi-label task in examples/dialects, for the guide to shared tasks."""

import random
from pathlib import Path

FOLDER = Path(__file__).parent / "dialects"

PEOPLE = ["My sister", "The teacher", "A stranger", "Our friend", "His father", "The doctor"]
ACTIONS = ["talked about", "looked at", "asked about", "forgot about", "photographed"]
TIMES = ["yesterday", "last week", "this morning", "again", "on Monday"]
THINGS_BY_LABELS = {
    "EN-GB": ["lorry", "pavement", "neighbour", "harbour", "theatre", "motorway"],
    "EN-US": ["truck", "sidewalk", "neighbor", "harbor", "theater", "freeway"],
    "EN-GB,EN-US": ["river", "window", "bridge", "school", "weather", "kitchen"],
}
# Some texts get a thing of any kind, so that no model can be perfect.
SHARE_OF_NOISE = 0.2


def invent_text(labels: str, generator: random.Random) -> str:
    """Return a sentence that usually fits the labels."""
    if generator.random() < SHARE_OF_NOISE:
        labels = generator.choice(list(THINGS_BY_LABELS))
    person = generator.choice(PEOPLE)
    action = generator.choice(ACTIONS)
    thing = generator.choice(THINGS_BY_LABELS[labels])
    time = generator.choice(TIMES)
    return f"{person} {action} the {thing} {time}."


def main() -> None:
    """Write the training and development sets with labels, and the test set without."""
    generator = random.Random(0)
    FOLDER.mkdir(exist_ok=True)
    used_texts = set()
    for name, n_texts in {"train.tsv": 120, "dev.tsv": 30, "test.txt": 30}.items():
        lines: list[str] = []
        while len(lines) < n_texts:
            labels = generator.choice(list(THINGS_BY_LABELS))
            text = invent_text(labels, generator)
            if text in used_texts:
                continue
            used_texts.add(text)
            lines.append(text if name == "test.txt" else f"{labels}\t{text}")
        (FOLDER / name).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
