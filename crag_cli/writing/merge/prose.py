"""Whether a new sentence repeats an old one, replaces it, or says something else.

Overwriting a true fact is the worst result, so a sentence is replaced only on some evidence that both
can't hold: a relation with one value, a changed quantity, a negation, an announced change, or a long
sentence given again with an edit in it. Near misses without such evidence are doubts.
"""

from crag_cli.language import lexicon
from crag_cli.language.clause import Clause
from crag_cli.language.relations import Relation, Relations
from crag_cli.language.tokens import Token
from crag_cli.writing.merge.alignment import Alignment
from crag_cli.writing.merge.verdict import Bearing

Finding = tuple[Bearing, str] | None

# How many words must be given again before that alone shows an edit: of any sentence, and of one that
# says what its subject is.
_RESTATED = 10
_RESTATED_DESCRIPTION = 6
_UNSURE: Finding = ("doubt", "nothing shows whether both can be true")
_AFTER_AN_IDENTIFIER = lexicon.FUNCTION_WORDS | {"$", "€", "£", "¥", "=", "version", "port", "age", "rate"}


def compare(aligned: Alignment, relations: Relations, *, announces_change: bool, announces_more: bool) -> Finding:
    old, new = aligned.old, aligned.new
    if not aligned.differences or _is_implied(aligned):
        return "same", ""
    if old.verb in (None, len(old.keys) - 1) or new.verb is None:
        finding = _without_a_verb(aligned)
    elif old.subject != new.subject:
        return _of_another_subject(aligned)
    elif announces_more and not {"also", "another", "too"} & set(old.keys):
        return _beside_if_close(aligned)
    else:
        finding = _of_one_subject(aligned, relations, announces_change)
    # Whatever its grammar, a sentence that repeats so much of an old one is never simply added.
    return finding or (_UNSURE if aligned.shared >= _RESTATED_DESCRIPTION and aligned.closeness >= 0.6 else None)


def _of_one_subject(aligned: Alignment, relations: Relations, announces_change: bool) -> Finding:
    old, new = aligned.old, aligned.new
    if _is_negated(old, new):
        return "replaces", "it says the opposite"
    first = aligned.differences[0]
    in_the_opening = first.old_start < old.opening or first.new_start < new.opening
    if in_the_opening and {old.keys[0], new.keys[0]} & lexicon.PREPOSITIONS:
        # `On Mondays, …` and `On Fridays, …` are about different occasions.
        return _UNSURE if aligned.shared >= _RESTATED else _beside_if_close(aligned)
    if not aligned.removed and _adds_detail(aligned):
        return "replaces", "it says the same with more detail"
    if first.old_start < (old.verb or 0) and aligned.differences[-1].old_end <= (old.verb or 0):
        return ("replaces", "an aside changed") if aligned.closeness >= 0.7 and aligned.inserted else _UNSURE
    if first.old_start <= _last_verb(old):
        return _with_another_verb(aligned)
    return _with_another_value(aligned, relations, announces_change)


def _beside_if_close(aligned: Alignment) -> Finding:
    return ("beside", "") if aligned.closeness >= 0.5 else None


def _is_implied(aligned: Alignment) -> bool:
    """The old sentence says this and then more: `lives in Oslo, near the park`."""
    old, new = aligned.old, aligned.new
    if aligned.inserted or new.verb is None or any(lexicon.is_negation(token.key) for token in aligned.removed):
        return False
    left_out = [
        token for token in aligned.removed if not token.in_brackets and token.key not in ("now", "currently", "also")
    ]
    if not left_out:
        return True
    is_tail = left_out == [token for token in old.tokens if token.start >= left_out[0].start and not token.in_brackets]
    before = old.text[: left_out[0].start].rstrip()
    return is_tail and (before.endswith((",", ";")) or left_out[0].key in ("and", "since", "with", "in", "at", "near"))


def _adds_detail(aligned: Alignment) -> bool:
    last = aligned.differences[-1]
    if last.old_start < len(aligned.old.keys):
        return aligned.shared >= _RESTATED_DESCRIPTION
    word = aligned.new.tokens[last.new_start]
    return word.key in lexicon.FUNCTION_WORDS or aligned.new.text[: word.start].rstrip().endswith((",", "("))


def _is_negated(old: Clause, new: Clause) -> bool:
    def claim(clause: Clause) -> tuple[int, list[str]]:
        idle = {"do", "does", "did", "don't", "doesn't", "didn't", "longer", "anymore", "any", "more", "also"}
        kept = (key for key in clause.keys if key not in idle and key not in lexicon.NEGATIONS - {"cannot"})
        positive = (
            {"can't": "can", "cannot": "can", "won't": "will"}.get(key, key.removesuffix("n't")) for key in kept
        )
        return sum(map(lexicon.is_negation, clause.keys)) % 2, [lexicon.stem(key) for key in positive]

    (old_sign, old_words), (new_sign, new_words) = claim(old), claim(new)
    return old_sign != new_sign and old_words == new_words


def _without_a_verb(aligned: Alignment) -> Finding:
    """Headlines, tasks and other languages: there is no telling the subject from the value."""
    old, new = (
        [lexicon.stem(key) for key in c.keys if not lexicon.is_quantity(key)] for c in (aligned.old, aligned.new)
    )
    if old and old == new:
        return _UNSURE
    if aligned.shared < 3 or aligned.differences[0].old_start == 0:
        return None
    if _are_quantities(aligned) and aligned.closeness >= 0.6:
        return _UNSURE
    return _UNSURE if aligned.closeness >= 0.75 else None


def _of_another_subject(aligned: Alignment) -> Finding:
    """Mostly another fact. But `Ila is the treasurer` sits badly with `Bo is the treasurer`."""
    old, new = aligned.old, aligned.new
    said, other = old.keys[old.verb :], new.keys[new.verb :]
    if aligned.shared >= _RESTATED + 2 and aligned.closeness >= 0.75:
        return "doubt", "it is nearly the same sentence, about another subject"
    if said != other or len(said) < 2:
        return None
    is_office = said[0] in lexicon.COPULAS and (said[1] in {"the"} | lexicon.POSSESSIVES or said[1].endswith("'s"))
    if is_office or said[0] in ("leads", "heads", "chairs", "owns", "manages"):
        return "doubt", "the same role is given to another"
    return None


def _last_verb(clause: Clause) -> int:
    """The index of the verb itself, past its adverbs."""
    index = clause.verb or 0
    while index + 1 < len(clause.keys) and clause.keys[index] in lexicon.ADVERBS | lexicon.NEGATIONS:
        index += 1
    return index


def _with_another_verb(aligned: Alignment) -> Finding:
    if aligned.shared >= _RESTATED and aligned.closeness >= 0.65:
        return "replaces", "the sentence is given again with an edit"
    same_ending = aligned.differences[-1].old_end < len(aligned.old.keys)
    return _UNSURE if same_ending and aligned.closeness >= 0.6 else None


def _with_another_value(aligned: Alignment, relations: Relations, announces_change: bool) -> Finding:
    old, first = aligned.old, aligned.differences[0]
    between = old.keys[_last_verb(old) : first.old_start]
    relation = _governing(aligned, relations)
    restated = aligned.shared >= _RESTATED and aligned.closeness >= 0.55
    if any(map(lexicon.is_negation, set(between) & set(aligned.new.keys))) and not restated:
        return _beside_if_close(aligned)
    if _is_within_a_list(aligned):
        return "replaces", "the list is given again with an edit"
    if relation and not relation.single:
        is_suspect = announces_change and aligned.closeness >= 0.7
        return _UNSURE if is_suspect else _of_a_many_valued(aligned, relation, restated)
    if restated and (relation or not _is_an_open_object(aligned, between)):
        return "replaces", "the sentence is given again with an edit"
    if _are_quantities(aligned) and aligned.inserted:
        return _of_a_quantity(aligned, relation)
    if relation and _is_one_value(aligned, relation):
        return "replaces", f'"{relation.name}" has one value'
    describes = between[0] in lexicon.COPULAS and not lexicon.PREPOSITIONS.intersection(between)
    if (
        describes
        and aligned.shared >= _RESTATED_DESCRIPTION
        and aligned.closeness >= 0.5
        and _is_noun_phrase(aligned, len(between))
    ):
        return "replaces", "the description is given again with an edit"
    if not _is_same_slot(aligned, between):
        return None
    return ("replaces", "it announces a change") if announces_change and _is_one_value(aligned, None) else _UNSURE


def _is_within_a_list(aligned: Alignment) -> bool:
    """One item of three or more changed, and the others were given again."""
    old, first = aligned.old, aligned.differences[0]
    items_around = old.text[old.tokens[old.verb or 0].end :].count(", ") >= 2 and "and" in old.keys
    is_item = first.old_end < len(old.keys) and old.text[old.tokens[first.old_end - 1].end :].startswith(",")
    return len(aligned.differences) == 1 and items_around and is_item and aligned.closeness >= 0.8


def _is_an_open_object(aligned: Alignment, between: tuple[str, ...]) -> bool:
    """The one change is what the subject does something to, or with. However long the sentence, that may be several."""
    verb = between[0]
    is_past = verb.endswith("ed") or verb in lexicon.IRREGULAR_PAST or verb in ("was", "were")
    acts = verb not in lexicon.COPULAS or any(word.endswith("ing") for word in between[1:2])
    content = [word for word in between if word not in lexicon.FUNCTION_WORDS]
    return acts and not is_past and len(content) <= 2 and len(aligned.differences) == 1 and not _are_quantities(aligned)


def _governing(aligned: Alignment, relations: Relations) -> Relation | None:
    """The known relation nearest before the first change."""
    old, first = aligned.old, aligned.differences[0]
    before = relations.within(old.keys, old.verb or 0, first.old_start)
    return before[-1] if before else None


def _of_a_many_valued(aligned: Alignment, relation: Relation, restated: bool) -> Finding:
    first = aligned.differences[0]
    at_object = all(key in lexicon.DETERMINERS for key in aligned.old.keys[relation.end : first.old_start])
    at_object = at_object and len(aligned.old.keys) - first.old_end < _RESTATED
    if restated and first.old_start - relation.end > 2:  # the change is in some later part of the sentence
        return "replaces", "the sentence is given again with an edit"
    return _UNSURE if _are_quantities(aligned) or (restated and not at_object) else ("beside", "")


def _are_quantities(aligned: Alignment) -> bool:
    changed = [token.key for token in aligned.removed + aligned.inserted]
    content = [key for key in changed if key not in lexicon.FUNCTION_WORDS - {"first"}]
    return bool(content) and all(map(lexicon.is_quantity, content)) and bool(aligned.removed)


def _of_a_quantity(aligned: Alignment, relation: Relation | None) -> Finding:
    """A changed number or date replaces the old one, unless it may count another occasion or thing."""
    old = aligned.old
    verb = old.keys[_last_verb(old)]
    days = {token.key in lexicon.DAYS for token in aligned.removed}
    happened = verb.endswith("ed") or verb in lexicon.IRREGULAR_PAST or verb in ("was", "were", "had", "did")
    before = old.keys[aligned.differences[0].old_start - 1]
    labels = before not in _AFTER_AN_IDENTIFIER and before != verb and not lexicon.is_quantity(before)
    recurs = any(token.key in lexicon.DAYS and token.key.endswith("days") for token in aligned.removed)
    # In `opens at nine on Monday`, the day only says when the other quantity holds.
    frames = True in days and any(lexicon.is_quantity(key) for key in old.keys if key not in lexicon.DAYS)
    if len(days) > 1 or frames or len(aligned.differences) > 1 or recurs or ((happened or labels) and not relation):
        return _UNSURE
    return "replaces", "a quantity changed"


def _is_one_value(aligned: Alignment, relation: Relation | None) -> bool:
    """One stretch of words changed, and it takes no further claim away with it."""
    first = aligned.differences[0]
    lost = aligned.old.tokens[first.old_start : first.old_end]
    adjacent = relation is None or not lexicon.PREPOSITIONS.intersection(
        aligned.old.keys[relation.end : first.old_start]
    )
    text = aligned.old.text[lost[0].start : lost[-1].end] if lost else ""
    more = any(_opens_a_phrase(token) for token in lost[1:]) or (", " in text and not _are_quantities(aligned))
    alike = len({_sort_of(words) for words in (lost, aligned.inserted)}) == 1
    return len(aligned.differences) == 1 and adjacent and bool(lost and aligned.inserted) and alike and not more


def _sort_of(words: list[Token]) -> str:
    """`born in Oslo` and `born in 1990` don't compete, nor do `lives in Oslo` and `lives in a flat`."""
    if any(lexicon.is_quantity(word.key) for word in words):
        return "quantity"
    return "name" if any(word.is_capitalised or word.in_link for word in words) else "words"


def _opens_a_phrase(token: Token) -> bool:
    return not token.in_link and token.key in (lexicon.PREPOSITIONS | lexicon.CONJUNCTIONS) - {"of"}


def _is_noun_phrase(aligned: Alignment, since_verb: int) -> bool:
    """Both say `is a …` or `is the …`, and not `is used by …`."""
    after_verb = aligned.differences[0].old_start - since_verb + 1, aligned.differences[0].new_start - since_verb + 1
    openings = [clause.keys[at : at + 1] for clause, at in zip((aligned.old, aligned.new), after_verb, strict=True)]
    return all(opening and opening[0] in lexicon.ARTICLES for opening in openings)


def _is_same_slot(aligned: Alignment, between: tuple[str, ...]) -> bool:
    """Whether the two fill the same gap, and don't merely both begin `She was`."""
    if any(key not in lexicon.FUNCTION_WORDS for key in between):
        return aligned.closeness >= 0.4
    return aligned.closeness >= 0.55
