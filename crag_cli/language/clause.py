"""The subject and the main verb of a sentence, found by word lists and endings."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache

from crag_cli.language import lexicon
from crag_cli.language.tokens import Token, tokens_of

_VERB_STEMS = frozenset(map(lexicon.stem, lexicon.VERBS))
_SUBORDINATING = {"which", "who", "whom", "whose", "where", "that", "because", "while", "when"}
_NEXT_CLAUSE = re.compile(r"(?:,? and|,? but|;)\s+|, (?=(?:so|where|which|who|because|while)\s)")


@dataclass(frozen=True)
class Clause:
    text: str

    @cached_property
    def tokens(self) -> list[Token]:
        return tokens_of(self.text)

    @cached_property
    def keys(self) -> tuple[str, ...]:
        return tuple(token.key for token in self.tokens)

    @cached_property
    def verb(self) -> int | None:
        """The index of the main verb. Adverbs before it count as part of it."""
        strength = [self._verb_strength(index) if index > self.opening else 0 for index in range(len(self.tokens))]
        first = next((index for index, sure in enumerate(strength) if sure), None)
        if first is None:
            return None
        # A surer verb further on counts, unless it is in a clause of its own.
        end = next((n for n in range(first + 1, len(strength)) if self.keys[n] in _SUBORDINATING), len(strength))
        index = strength.index(max(strength[first:end]), first)
        while index > 1 and (self.keys[index - 1] in lexicon.ADVERBS or lexicon.is_negation(self.keys[index - 1])):
            index -= 1
        return index

    @cached_property
    def opening(self) -> int:
        """How many words come before the subject, as in `In 2019,` or `Born in Trieste,`."""
        first = self.keys[0] if self.keys else ""
        is_participle = lexicon.is_participle(first) and len(self.keys) > 1 and self.tokens[1].text.islower()
        if not (first in lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS | {"like", "unlike", "despite"} or is_participle):
            return 0
        verbs = [index for index in range(1, len(self.keys)) if self._verb_strength(index)]
        commas = [index for index in range(1, len(self.keys)) if self._follows_comma(index)]
        main = next((verb for verb in verbs if commas and verb > commas[0]), 0)
        return max((comma for comma in commas if comma < main and not self._follows_comma(main)), default=0)

    @cached_property
    def subject(self) -> tuple[str, ...]:
        """The words before the verb, without an opening phrase, asides and a leading article."""
        end = self.verb or 0
        if end and self._follows_comma(end):  # `Ila, our potter, lives`
            end = next((index for index in range(self.opening + 1, end) if self._follows_comma(index)), end)
        keys = [token.key for token in self.tokens[self.opening : end] if not token.in_brackets]
        return tuple(keys[1:] if keys[1:] and keys[0] == "the" else keys)

    @property
    def subject_text(self) -> str:
        return self.text[: self.tokens[self.verb].start] if self.verb else ""

    def parts(self) -> list[tuple[int, int, bool]]:
        """The spans of its coordinated clauses, and whether each borrows the first one's subject."""
        if not self.verb:
            return []
        spans, start, borrows = [], 0, False
        for joint in _NEXT_CLAUSE.finditer(self.text, self.tokens[self.verb].end):
            rest = Clause(f"It {self.text[joint.end() :]}")
            inside = any(token.start < joint.start() < token.end for token in self.tokens)
            next_borrows = rest.verb == 1 and rest._verb_strength(1) != 1
            if not inside and (next_borrows or (rest.verb or 0) > 1 or joint.group() in (", ", "; ")):
                spans.append((start, joint.start(), borrows))
                start, borrows = joint.end(), next_borrows
        return [*spans, (start, len(self.text), borrows)] if spans else []

    def _follows_comma(self, index: int) -> bool:
        token = self.tokens[index]
        return not token.in_brackets and "," in self.text[self.tokens[index - 1].end : token.start]

    def _verb_strength(self, index: int) -> int:
        """2 for a word that is surely a verb here, 1 for one that only looks like it, else 0."""
        token = self.tokens[index]
        if index == 0 or token.in_brackets or token.in_link or not token.text.islower():
            return 0
        word, before = token.key, self.keys[index - 1]
        after = self.keys[index + 1] if index + 1 < len(self.keys) else ""
        if before in ("who", "which", "that", "to") and index > 1:
            return 0
        if word in lexicon.AUXILIARIES:
            return 2
        modifies = before in lexicon.DETERMINERS or before in lexicon.PREPOSITIONS or before.endswith("'s")
        is_aside = after in lexicon.PREPOSITIONS and not word.endswith("s") and self._follows_comma(index)
        if modifies or is_aside or word in lexicon.FUNCTION_WORDS or after in lexicon.AUXILIARIES or after == "of":
            return 0
        inflected = word.endswith("ed") or (word.endswith("s") and not word.endswith(("ss", "us", "is")))
        follows_pronoun = before in lexicon.PERSONAL_PRONOUNS or (
            before in lexicon.ADVERBS and self.keys[index - 2] in lexicon.PERSONAL_PRONOUNS
        )
        if follows_pronoun or (inflected and lexicon.stem(word) in _VERB_STEMS):
            return 2
        if inflected or word in lexicon.IRREGULAR_PAST:
            return 2 if after in lexicon.DETERMINERS else 1
        return int(word in lexicon.VERBS and before.endswith("s"))


@lru_cache(maxsize=4096)
def clause_of(text: str) -> Clause:
    """A note is read again after each change to it, and most of its sentences are the same."""
    return Clause(text)
