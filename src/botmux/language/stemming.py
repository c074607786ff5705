"""English stemming. Words of other scripts are their own stems."""

import re
from collections.abc import Iterable
from functools import lru_cache

from Stemmer import Stemmer

_FORMS = """
become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought catch/caught child/children
choose/chose/chosen come/came die/died/death draw/drew/drawn drive/drove/driven fall/fell/fallen fight/fought
foot/feet forget/forgot/forgotten freeze/froze/frozen get/got/gotten give/gave/given go/went/gone grow/grew/grown
hold/held keep/kept know/knew/known lead/led lose/lost make/made man/men mean/meant meet/met pay/paid rise/rose/risen
run/ran say/said see/saw/seen sell/sold send/sent sing/sang/sung speak/spoke/spoken spend/spent steal/stole/stolen
stick/stuck take/took/taken teach/taught tell/told think/thought throw/threw/thrown wear/wore/worn win/won woman/women
write/wrote/written
"""
_IRREGULAR = {form: forms.split("/")[0] for forms in _FORMS.split() for form in forms.split("/")}
_S = re.compile(r"(?<=[a-z]{2}[a-rt-z])s$|'s$")
_PLURAL_STEM = re.compile(r"(?<=[a-z]{2})ie$|(?:(?<=x)|(?<=ch|sh|ss))e$")


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """The Snowball stem. An irregular form has its lemma's: bought and buying give buy."""
    # A stemmer may not be shared between threads, and one with no cache costs next to nothing to make.
    stemmed: str = Stemmer("english", 0).stemWord(_IRREGULAR.get(word, word))
    return stemmed


def stems(words: Iterable[str]) -> list[str]:
    return list(map(stem, words))


def without_s(word: str) -> str:
    return _S.sub("", word)


@lru_cache(maxsize=2**14)
def singular(word: str) -> str:
    """One key for a noun, its plural and its possessive, which is all that names allow. Movie and movies give movy."""
    return _PLURAL_STEM.sub(lambda match: "y" * (match[0] == "ie"), without_s(word))
