"""Build time, latency and memory as a graph grows. The graph is a made-up catalogue of products."""

import random
from pathlib import Path

from measuring.growth import grow, growth_parser

FACTS_A_PRODUCT, PRODUCTS_A_MAKER = 8, 25
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
KINDS = ("Lamp", "Kettle", "Chair", "Table", "Clock", "Mirror", "Heater", "Speaker")
QUESTIONS = {
    "one hop": "how much is the {name}",
    "with a typo": "how heavy is the {typo}",
    "two hops": "what is the country of the maker of the {name}",
    "there and back": "which other products have the same maker as the {name}",
    "superlative in a class of an eighth": "what is the cheapest {kind}",
}


def write_catalogue(bot: Path, triples: int, messages: int) -> dict[str, list[str]]:
    chance, count = random.Random(0), triples // FACTS_A_PRODUCT
    words = ["".join(chance.choices(SYLLABLES, k=5)).title() for _ in range(count)]
    names = [f"{word} {chance.choice(KINDS)}" for word in words]
    makers = [f"{word[::-1].title()} Works" for word in words[: 1 + count // PRODUCTS_A_MAKER]]
    with (bot / "kg.csv").open("w", encoding="utf-8") as file:
        file.write("subject,relation,object\n")
        for name in names:
            values = {
                "price": f"${chance.randrange(500, 90_000) / 100:.2f}",
                "weight": f"{chance.randrange(50, 9000)} g",
                "height": f"{chance.randrange(5, 200)} cm",
                "colour": chance.choice(("black", "white", "sand", "teal")),
                "material": chance.choice(("steel", "oak", "glass")),
                "warranty": f"{chance.randrange(2, 6)} years",
                "sku": f"K{chance.randrange(10**7)}",
                "maker": chance.choice(makers),
            }
            file.writelines(f"{name},{relation},{value}\n" for relation, value in values.items())
        file.writelines(f"{maker},country,{chance.choice(('Norland', 'Sudland'))}\n" for maker in makers)
    asked = chance.choices(names, k=messages)
    return {
        kind: [wording.format(name=name, typo=name[:3] + name[4:], kind=name.split()[1].lower()) for name in asked]
        for kind, wording in QUESTIONS.items()
    }


if __name__ == "__main__":
    grow("triples", write_catalogue, growth_parser(__doc__, (10_000, 100_000, 1_000_000), messages=150).parse_args())
