"""How the graph bot's build and answers grow with the graph: python benchmarks/graph_scale.py SCRATCH_FOLDER

It makes up a catalogue of each size in the folder. All times are CPU times.
"""

import argparse
import asyncio
import random
import time
from collections.abc import Sequence
from pathlib import Path

from botmux.app.build import build
from botmux.bots import Bot, Part, load_bot
from botmux.models.encoder import Encoder
from botmux.text.analysis import Analyzer
from botmux.text.rewriting import Rewriter
from botmux.v1.bot_pb2 import ProposeRequest

FACTS_A_PRODUCT, PRODUCTS_A_MAKER, ASKED = 8, 25, 300
SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstvz" for vowel in "aeiou"]
KINDS = ("Lamp", "Kettle", "Chair", "Table", "Clock", "Mirror", "Heater", "Speaker")
QUESTIONS = {
    "one hop": "how much is the {name}",
    "with a typo": "how heavy is the {typo}",
    "two hops": "what is the country of the maker of the {name}",
    "there and back": "which other products have the same maker as the {name}",
    "superlative in a class of an eighth": "what is the cheapest {kind}",
}


def write_catalogue(path: Path, triples: int) -> list[str]:
    chance, count = random.Random(0), triples // FACTS_A_PRODUCT
    words = ["".join(chance.choices(SYLLABLES, k=5)).title() for _ in range(count)]
    names = [f"{word} {chance.choice(KINDS)}" for word in words]
    makers = [f"{word[::-1].title()} Works" for word in words[: count // PRODUCTS_A_MAKER]]
    with path.open("w", encoding="utf-8") as file:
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
    return chance.sample(names, ASKED)


async def ask(bot: Bot, names: Sequence[str]) -> None:
    analyzer = Analyzer(["en"], Rewriter({}))
    for kind, wording in QUESTIONS.items():
        texts = [wording.format(name=name, typo=name[:3] + name[4:], kind=name.split()[1].lower()) for name in names]
        requests = [ProposeRequest(analysis=analyzer.analyse(text), min_confidence=0.35) for text in texts]
        started = time.process_time()
        answered = sum([bool((await bot.propose(request)).text) for request in requests])
        print(
            f"  {kind}: {1e3 * (time.process_time() - started) / len(names):.1f} ms, {answered}/{len(names)} answered"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--triples", type=int, nargs="+", default=[10_000, 1_000_000])
    options = parser.parse_args()
    for triples in options.triples:
        root = options.folder / str(triples)
        root.mkdir(parents=True, exist_ok=True)
        names = write_catalogue(root / "kg.csv", triples)
        started = time.process_time()
        release = build(root, lambda line: None, print)
        built = time.process_time()
        bot = load_bot(
            "kg", Part(release.folder / "kg", release.manifest.settings, Encoder(release.folder / "encoder"))
        )
        print(f"{triples:,} facts: built in {built - started:.0f} s, loaded in {time.process_time() - built:.2f} s")
        asyncio.run(ask(bot, names))


if __name__ == "__main__":
    main()
