"""The closed classes of English words, and common verbs."""

from collections.abc import Iterable


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


COPULAS = _words("is are was were am isn't aren't wasn't weren't")
AUXILIARIES = COPULAS | _words(
    """has have had does do did will would can could should must might shall hasn't haven't hadn't doesn't don't
    didn't won't wouldn't can't couldn't shouldn't mustn't cannot"""
)
ARTICLES = _words("a an the")
POSSESSIVES = _words("my our your his her its their")
DETERMINERS = ARTICLES | POSSESSIVES | _words("this that these those each every some any all no many several")
PRONOUNS = _words("he she it they")
PERSONAL_PRONOUNS = PRONOUNS | _words("i we you")
PREPOSITIONS = _words(
    """about above across after against along among around as at before behind below beside between by during for
    from in inside into near of off on onto outside over per since through to toward towards under until upon via
    with within without"""
)
CONJUNCTIONS = _words("and or but so because although though while whereas if when unless where which who whom whose")
NEGATIONS = _words("not never no cannot neither nor")
ADVERBS = _words("also now currently still always usually often only just already then first once later longer")
HEDGES = _words("maybe perhaps probably possibly apparently reportedly supposedly might think guess rumour rumor")
FUNCTION_WORDS = AUXILIARIES | DETERMINERS | PERSONAL_PRONOUNS | PREPOSITIONS | CONJUNCTIONS | ADVERBS | {"been", "be"}

MONTHS = _words(
    """january february march april may june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec"""
)
DAYS = _words(
    """monday tuesday wednesday thursday friday saturday sunday
    mondays tuesdays wednesdays thursdays fridays saturdays sundays today tomorrow yesterday"""
)
NUMBERS = _words(
    """zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty ninety hundred thousand million
    billion half first second third fourth fifth sixth seventh eighth ninth tenth noon midnight"""
)

IRREGULAR_PAST = _words(
    """ate became began begun born bought broke brought built came caught chose drew drove fell felt fled flew
    fought found gave got grew held kept knew known led left lost made met paid ran rode rose said sang sat saw
    sent shot sold spent spoke stood swam taught thought told took went won wore wrote written"""
)
VERBS = _words(
    """accept allow approve become begin belong build call charge close collect come contain cost cover depend
    drive earn eat employ end enjoy expire find get give go handle hate help hold host include keep know last
    lead like listen live love maintain make manage meet mentor move need offer open own pay play prefer provide
    read remain replace report require reside run see sell send serve speak start stay store study support take
    teach use visit want weigh work write"""
)
_PRESENT = {"led": "lead", "ran": "run", "built": "build", "held": "hold", "kept": "keep", "taught": "teach"}


def is_negation(word: str) -> bool:
    return word in NEGATIONS or word.endswith("n't")


def is_participle(word: str) -> bool:
    return word.endswith("ed") or word in IRREGULAR_PAST


def is_quantity(word: str) -> bool:
    """A number, a date or a time, or a part of one."""
    return word.lstrip("-−+")[:1].isnumeric() or word in NUMBERS or word in MONTHS or word in DAYS


def stem(word: str) -> str:
    """Enough to let `like`, `likes` and `liked` meet."""
    word = _PRESENT.get(word, word)
    for ending, instead in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("es", ""), ("s", ""), ("e", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 2 and not word.endswith("ss"):
            return word.removesuffix(ending) + instead
    return word


def content_stems(words: Iterable[str]) -> set[str]:
    return {stem(word) for word in words if word not in FUNCTION_WORDS}
