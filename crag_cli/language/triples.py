"""Subject, predicate and object from a plain sentence. It would rather miss a fact than misread one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.names import Span, name_end, text_of
from crag_cli.language.relations import Relation, Relations

IS_A = "is a"

# Any of these makes a sentence a possibility, an instruction or an example, and no fact.
_UNREAL = frozenset(
    """if unless when whenever whether once until will would could should might may must can suppose assuming
    imagine example e say says said think thinks believe hope wish maybe perhaps probably only""".split()  # noqa: SIM905
)
_NO_SUBJECTS = frozenset(
    """everything everyone nothing nobody something someone anything anyone one other another either none most
    more note notes example default today tomorrow yesterday below above next thanks please let lets""".split()  # noqa: SIM905
)
# Nouns that say nothing without the words after them.
_LIGHT_NOUNS = frozenset(
    """way ways lot bit thing things one ones part kind sort type number couple few set list following variety
    range ability same example use support access you us them it me this that these those everything something
    option options place time approach topic concept functionality case feature latter former here there""".split()  # noqa: SIM905
)
_NOT_IN_A_NAME = lexicon.FUNCTION_WORDS | {
    "like",
    "than",
    "how",
    "what",
    "why",
    "such",
    "including",
    "not",
    "up",
    "out",
}
_MOVING = ("moved", "relocated")
_LONGEST_OBJECT = 7
_DATE = r"((?:\d{1,2} )?(?:[A-Z][a-z]+ (?:\d{1,2}, )?)?\d{4}(?:-\d\d-\d\d)?)"
_SINCE = re.compile(rf"\b(?:since|as of|from|(?:moved|relocated) to .*? (?:in|on))\s+{_DATE}", re.IGNORECASE)
_ROLE = re.compile(r" is the (?P<role>[a-z]+(?: [a-z]+)?) of ")
_OWNED = re.compile(r"(?P<owner>.+)['’]s (?P<key>[a-z]+(?: [a-z]+)?) is (?P<value>[^,;]+?)\.?")


class Triple(NamedTuple):
    """The subject and the object are as typed, links included. `since` is a date that the sentence gives."""

    subject: str
    predicate: str
    object: str
    object_is_name: bool
    is_single: bool
    since: str = ""


def triples_in(sentence: Clause, relations: Relations) -> Iterator[Triple]:
    opening = sentence.keys[: sentence.opening]
    is_framed = (
        bool(opening)
        and opening[0] in lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS
        and opening[0] not in ("since", "as")
    )
    if sentence.text.rstrip("*_ ").endswith(("?", ":")) or len(sentence.keys) > 80 or is_framed:
        return
    is_sentence = sentence.text.rstrip("*_ ").endswith((".", "!")) or bool({"he", "she"} & set(sentence.subject))
    since = found[1] if (found := _SINCE.search(sentence.text)) else ""
    if since:  # `has lived in Oslo since 2020` still does
        sentence = Clause(re.sub(r"\bhas (live|reside|work|report)e?d\b", r"\1s", sentence.text))
    if owned := _owned(sentence, relations):
        yield owned
    if not subject_of(sentence) and " and " not in sentence.text:
        return
    for start, end, borrows in sentence.parts() or [(0, len(sentence.text), False)]:
        if start and not borrows and not sentence.text[:start].rstrip().endswith(("and", ";")):
            return
        clause = Clause((sentence.subject_text if borrows else "") + sentence.text[start:end])
        if _UNREAL.intersection(t.key for t in clause.tokens if t.text.islower() or t is clause.tokens[0]) or any(
            map(lexicon.is_negation, Clause(clause.text.partition(", a ")[0]).keys)
        ):
            return
        if subject := subject_of(clause):
            yield from (Triple(subject, *rest, since) for rest in _predications(clause, relations, is_sentence))


def subject_of(clause: Clause) -> str:
    """A name or a pronoun that is the whole subject."""
    if clause.verb is None:
        return ""
    start = clause.opening + (clause.keys[clause.opening] == "the" and clause.verb > clause.opening + 1)
    if clause.subject in (("he",), ("she",), ("it",)):
        return clause.subject[0]
    end = name_end(clause, start)
    if end - start != len(clause.subject) or end == start:
        return ""
    word = clause.keys[start]
    is_bare_word = end == 1 and not clause.tokens[0].in_link and clause.tokens[0].text[1:].islower()
    verb = clause.keys[clause.verb]
    # A capital that only opens the sentence: `Queries are` and `Linking is` name nobody.
    is_common = word in _NO_SUBJECTS or word.endswith(("ing", "ly", "ed")) or word in lexicon.VERBS
    agrees = verb.endswith(("s", "ed")) or verb in lexicon.IRREGULAR_PAST or verb in lexicon.ADVERBS
    is_listed = _is_break(clause, end) and clause.verb == end  # `Texts, likes and replies`
    return "" if (is_bare_word and is_common) or is_listed or not agrees else _typed(clause, Span(start, end))


def _predications(clause: Clause, relations: Relations, is_sentence: bool) -> Iterator[tuple[str, str, bool, bool]]:
    keys, verb = clause.keys, clause.verb or 0
    while verb < len(keys) - 1 and keys[verb] in lexicon.ADVERBS:
        verb += 1
    head = verb + 1 if keys[verb] in ("is", "was", "has") else verb
    while head < len(keys) and (keys[head] in lexicon.ADVERBS or keys[head] == "been"):
        head += 1
    is_finite = keys[verb] not in lexicon.VERBS and not (_is_participle(keys[verb]) and not is_sentence)
    if head >= len(keys) or not is_finite or (verb + 1 < len(keys) and _is_break(clause, verb + 1)):
        return
    known = relations.within(keys, verb, min(len(keys), head + 4))
    relation = next((r for r in known if r.start in (verb, head, head + (keys[head] in lexicon.ARTICLES))), None)
    wording = keys[relation.start : relation.end] if relation else ()
    if relation and (relation.start == verb or keys[verb] == "has" or _needs_copula(wording)):
        yield from _of_a_known_relation(clause, verb, relation)
    elif keys[verb] == "is" and (role := _ROLE.match(clause.text, clause.tokens[verb].start - 1)):
        holders = _objects(clause, keys.index("of", verb) + 1, any_words=False)
        yield from ((f"{role['role']} of", text, True, False) for text, is_name in holders if is_name)
    elif keys[verb] in ("is", "was") and keys[head] in ("a", "an"):
        yield from _description(clause, head + 1, relations, IS_A if keys[verb] == "is" else "was a")
    elif is_sentence and _is_sure_verb(keys, verb, head):
        end = head + 1 + (keys[head + 1 : head + 2] != () and keys[head + 1] in lexicon.PREPOSITIONS)
        for text, is_name in _objects(clause, end, any_words=False) if head == verb or end > head + 1 else []:
            if is_name and _ends_there(clause, text):
                yield " ".join(keys[head:end]), text, True, False


def _of_a_known_relation(clause: Clause, verb: int, relation: Relation) -> Iterator[tuple[str, str, bool, bool]]:
    keys = clause.keys
    wording = keys[relation.start : relation.end]
    if wording[0] in _MOVING:
        if keys[0] == "the":  # a thing that was moved lives nowhere
            return
    elif relation.start == verb and _is_participle(wording[0]) and wording[-1] in ("to", "by"):
        return  # `Issues related to hiring` has no verb
    is_past = keys[verb] == "was" and not re.search(
        r"born|died|founded|released|published|directed|written", relation.name
    )
    for text, is_name in _objects(clause, relation.end, any_words=not relation.single):
        yield "was " * is_past + relation.name, text, is_name, relation.single and not is_past


def _owned(sentence: Clause, relations: Relations) -> Triple | None:
    """`Ila's manager is Bo`, for the nouns that are known to have one value."""
    found = _OWNED.fullmatch(sentence.text)
    relation = relations.named(found["key"].split()) if found else None
    if not found or not relation or not relation.single:
        return None
    owner, value = Clause(found["owner"]), Clause(found["value"])
    if not (owner.keys and value.keys) or name_end(owner, 0) != len(owner.keys):
        return None
    is_name = name_end(value, 0) == len(value.keys)
    is_exact = is_name or (len(value.keys) <= 3 and bool(re.search(r"[\d@]", value.keys[0] + value.keys[-1])))
    return Triple(found["owner"], found["key"], found["value"], is_name, True) if is_exact else None


def _is_sure_verb(keys: tuple[str, ...], verb: int, head: int) -> bool:
    """In a headline, a word that ends in -s is as likely a noun: `Spanish translations in …`."""
    if keys[verb] in lexicon.AUXILIARIES:
        return keys[verb] in ("is", "was") and _is_participle(keys[head])
    return _is_participle(keys[verb]) or keys[verb].removesuffix("s") in lexicon.VERBS


def _needs_copula(wording: tuple[str, ...]) -> bool:
    return wording[-1] in lexicon.PREPOSITIONS or _is_participle(wording[0])


def _is_participle(word: str) -> bool:
    return word.endswith("ed") or word in lexicon.IRREGULAR_PAST


def _description(
    clause: Clause, start: int, relations: Relations, predicate: str
) -> Iterator[tuple[str, str, bool, bool]]:
    """`is a film directed by Ila` gives what it is, and who directed it."""
    end = _phrase_end(clause, start, with_commas=True)
    if end > start:
        yield predicate, text_of(clause, Span(start, end)), False, False
        for relation in relations.within(clause.keys, end, min(len(clause.keys), end + 3))[:1]:
            if relation.start == end and _is_participle(clause.keys[end]):
                yield from (
                    (relation.name, text, True, relation.single)
                    for text, is_name in _objects(clause, relation.end, False)
                    if is_name
                )


def _objects(clause: Clause, start: int, any_words: bool) -> Iterator[tuple[str, bool]]:
    """Names joined by `and`; else a date or an amount; else, with `any_words`, a short noun phrase."""
    keys = clause.keys
    start += start < len(keys) and keys[start] in lexicon.ARTICLES
    if start >= len(keys):
        return
    end = name_end(clause, start)
    if (
        end > start
        and _is_whole(clause, end)
        and (clause.tokens[start].is_capitalised or "[[" in _typed(clause, Span(start, end)))
    ):
        yield _typed(clause, Span(start, end)), True
        if keys[end : end + 1] == ("and",) and end + 1 < len(keys):
            more = name_end(clause, end + 1)
            yield from [(_typed(clause, Span(end + 1, more)), True)] if end + 1 < more == len(keys) else []
    elif lexicon.is_quantity(keys[start].lstrip("$€£") or "0"):
        end = next((n for n in range(start, len(keys)) if keys[n] in _NOT_IN_A_NAME), len(keys))
        if end - start <= 4 and "(" not in text_of(clause, Span(start, end)):
            yield text_of(clause, Span(start, end)), False
    elif any_words and (end := _phrase_end(clause, start, with_commas=False)) > start:
        yield text_of(clause, Span(start, end)), False


def _is_whole(clause: Clause, end: int) -> bool:
    """`Rust` in `uses Rust macros` and in `Rust's` is only part of the object."""
    if clause.keys[end - 1].endswith("'s"):
        return False
    return end == len(clause.keys) or clause.keys[end] in _NOT_IN_A_NAME - {"of"} or _is_break(clause, end)


def _ends_there(clause: Clause, name: str) -> bool:
    """With a verb that isn't known, more words after the name may change what it means."""
    rest = clause.text[clause.text.rfind(name) + len(name) :]
    return not re.search(r"\w", rest) or bool(re.match(r"[*_]*(?:,| (?:in|on|from|until) \d| and )", rest))


def _phrase_end(clause: Clause, start: int, with_commas: bool) -> int:
    """Where a noun phrase ends; at `start` if it is too long or too vague to stand alone."""
    keys = clause.keys
    end = segment = start
    while end < len(keys):
        if end > start and _is_break(clause, end):
            # `a free, easy-to-use tool`: the comma is between adjectives.
            is_adjective = with_commas and len(_typed(clause, Span(segment, end)).split()) <= 2
            if not is_adjective or keys[end] in _NOT_IN_A_NAME or _is_participle(keys[end]):
                break
            segment = end
        elif _ends_a_phrase(clause, start, end):
            break
        end += 1
    is_vague = keys[end - 1] in _LIGHT_NOUNS | _NOT_IN_A_NAME or keys[start : start + 1] in (
        ("both",),
        ("same",),
        ("bunch",),
    )
    is_vague = is_vague or (end == start + 1 and keys[start].endswith("ing") and end < len(keys))
    # In `a fast and simple tool`, the noun is still to come.
    is_cut = (
        end < len(keys)
        and keys[end] in ("and", "or")
        and len(_typed(clause, Span(segment, max(end, segment + 1))).split()) < 2
    )
    return start if is_vague or is_cut or end - start > _LONGEST_OBJECT + 4 * with_commas else end


def _ends_a_phrase(clause: Clause, start: int, index: int) -> bool:
    keys, token = clause.keys, clause.tokens[index]
    if token.in_link or clause.text[token.start - 1] == "-" or clause.text[token.end : token.end + 1] == "-":
        return False
    word, after = keys[index], keys[index + 1] if index + 1 < len(keys) else ""
    if word == "of" or (word in lexicon.ARTICLES and keys[index - 1] == "of"):
        return index == start
    opens_more = (word.endswith(("ing", "ly")) or _is_participle(word)) and (not after or after in _NOT_IN_A_NAME)
    return (
        word in _NOT_IN_A_NAME
        or word == "too"
        or (index > start and after != "of" and opens_more and token.text.islower())
    )


def _is_break(clause: Clause, index: int) -> bool:
    return bool(re.search(r"[,;:()—–]|\s-\s", clause.text[clause.tokens[index - 1].end : clause.tokens[index].start]))


def _typed(clause: Clause, span: Span) -> str:
    return clause.text[clause.tokens[span.start].start : clause.tokens[span.end - 1].end]
