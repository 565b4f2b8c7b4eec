"""Subject, predicate and object from a plain sentence. It would rather miss a fact than misread one."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.names import Span, as_typed, name_end, text_of
from crag_cli.language.objects import is_break, objects_at, phrase_end
from crag_cli.language.relations import Relation, Relations

# Any of these makes a sentence a possibility, an instruction or an example, and no fact.
_UNREAL = frozenset(
    """if unless when whenever whether once until will would could should might may must can suppose assuming
    imagine example e say says said think thinks believe hope wish maybe perhaps probably only""".split()  # noqa: SIM905
)
_NO_SUBJECTS = frozenset(
    """everything everyone nothing nobody something someone anything anyone one other another either none most
    more note notes example default today tomorrow yesterday below above next thanks please let lets""".split()  # noqa: SIM905
)
_MOVING = ("moved", "relocated")
_DATE = r"((?:\d{1,2} )?(?:[A-Z][a-z]+ (?:\d{1,2}, )?)?\d{4}(?:-\d\d-\d\d)?)"
_SINCE = re.compile(rf"\b(?:since|as of|from|(?:moved|relocated) to .*? (?:in|on))\s+{_DATE}", re.IGNORECASE)
_ROLE = re.compile(r" is the (?P<role>[a-z]+(?: [a-z]+)?) of ")
_OWNED = re.compile(r"(?P<owner>.+)['’]s (?P<key>[a-z]+(?: [a-z]+)?) is (?P<value>[^,;]+?)\.?")

# A triple without its subject: the predicate, the object, whether that is a name, and whether it is the only one.
_Predication = tuple[str, str, bool, bool]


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
        if _is_unreal(clause):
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
    is_listed = is_break(clause, end) and clause.verb == end  # `Texts, likes and replies`
    return "" if (is_bare_word and is_common) or is_listed or not agrees else as_typed(clause, Span(start, end))


def _is_unreal(clause: Clause) -> bool:
    """A capitalised `May` or `Will` is a name unless it opens the clause."""
    ordinary = (token.key for token in clause.tokens if token.text.islower() or token is clause.tokens[0])
    if _UNREAL.intersection(ordinary):
        return True
    return any(map(lexicon.is_negation, Clause(clause.text.partition(", a ")[0]).keys))


def _predications(clause: Clause, relations: Relations, is_sentence: bool) -> Iterator[_Predication]:
    keys, verb = clause.keys, clause.verb or 0
    while verb < len(keys) - 1 and keys[verb] in lexicon.ADVERBS:
        verb += 1
    head = verb + 1 if keys[verb] in ("is", "was", "has") else verb
    while head < len(keys) and (keys[head] in lexicon.ADVERBS or keys[head] == "been"):
        head += 1
    is_finite = keys[verb] not in lexicon.VERBS and not (lexicon.is_participle(keys[verb]) and not is_sentence)
    if head >= len(keys) or not is_finite or (verb + 1 < len(keys) and is_break(clause, verb + 1)):
        return
    known = relations.within(keys, verb, min(len(keys), head + 4))
    relation = next((r for r in known if r.start in (verb, head, head + (keys[head] in lexicon.ARTICLES))), None)
    wording = keys[relation.start : relation.end] if relation else ()
    if relation and (relation.start == verb or keys[verb] == "has" or _needs_copula(wording)):
        yield from _of_a_known_relation(clause, verb, relation)
    elif keys[verb] == "is" and (role := _ROLE.match(clause.text, clause.tokens[verb].start - 1)):
        holders = objects_at(clause, keys.index("of", verb) + 1, any_words=False)
        yield from ((f"{role['role']} of", text, True, False) for text, is_name in holders if is_name)
    elif keys[verb] in ("is", "was") and keys[head] in ("a", "an"):
        yield from _description(clause, head + 1, relations, f"{keys[verb]} a")
    elif is_sentence and _is_sure_verb(keys, verb, head):
        has_preposition = head + 1 < len(keys) and keys[head + 1] in lexicon.PREPOSITIONS
        end = head + 2 if has_preposition else head + 1
        if head == verb or has_preposition:
            for text, is_name in objects_at(clause, end, any_words=False):
                if is_name and _ends_there(clause, text):
                    yield " ".join(keys[head:end]), text, True, False


def _of_a_known_relation(clause: Clause, verb: int, relation: Relation) -> Iterator[_Predication]:
    keys = clause.keys
    wording = keys[relation.start : relation.end]
    if wording[0] in _MOVING:
        if keys[0] == "the":  # a thing that was moved lives nowhere
            return
    elif relation.start == verb and lexicon.is_participle(wording[0]) and wording[-1] in ("to", "by"):
        return  # `Issues related to hiring` has no verb
    is_past = keys[verb] == "was" and not re.search(
        r"born|died|founded|released|published|directed|written", relation.name
    )
    predicate = f"was {relation.name}" if is_past else relation.name
    for text, is_name in objects_at(clause, relation.end, any_words=not relation.single):
        yield predicate, text, is_name, relation.single and not is_past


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
        return keys[verb] in ("is", "was") and lexicon.is_participle(keys[head])
    return lexicon.is_participle(keys[verb]) or keys[verb].removesuffix("s") in lexicon.VERBS


def _needs_copula(wording: tuple[str, ...]) -> bool:
    return wording[-1] in lexicon.PREPOSITIONS or lexicon.is_participle(wording[0])


def _description(clause: Clause, start: int, relations: Relations, predicate: str) -> Iterator[_Predication]:
    """`is a film directed by Ila` gives what it is, and who directed it."""
    end = phrase_end(clause, start, with_commas=True)
    if end > start:
        yield predicate, text_of(clause, Span(start, end)), False, False
        for relation in relations.within(clause.keys, end, min(len(clause.keys), end + 3))[:1]:
            if relation.start == end and lexicon.is_participle(clause.keys[end]):
                found = objects_at(clause, relation.end, any_words=False)
                yield from ((relation.name, text, True, relation.single) for text, is_name in found if is_name)


def _ends_there(clause: Clause, name: str) -> bool:
    """With a verb that isn't known, more words after the name may change what it means."""
    rest = clause.text[clause.text.rfind(name) + len(name) :]
    return not re.search(r"\w", rest) or bool(re.match(r"[*_]*(?:,| (?:in|on|from|until) \d| and )", rest))
