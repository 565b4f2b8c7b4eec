"""The shape of every setting. Its default and its meaning are in configs/default.toml."""

import math
from typing import Annotated, Literal, NamedTuple, get_args

Hemisphere = Literal["work", "life", "coding", "kernel"]
HEMISPHERES: tuple[str, ...] = get_args(Hemisphere)

Count = Annotated[int, 1, math.inf]
Whole = Annotated[int, 0, math.inf]
Share = Annotated[float, 0, 1]
Weight = Annotated[float, 0, math.inf]
Points = Annotated[float, 0, 100]
Blankable = Annotated[str, "may be empty"]
State = Literal["optimal", "fatigued", "overtired", "critical", "protective"]
Stage = Literal["nap", "slow-wave", "rem", "recovery"]
Skippable = Literal["map", "semantic", "salience", "temporal", "graph"]


class Notes(NamedTuple):
    ignore: list[str]
    template_folders: list[str]
    link_order: Literal["auto", "target-first", "label-first"]
    max_megabytes: Count


class Chunks(NamedTuple):
    size: Annotated[int, 200, 20_000]
    overlap: Whole


class Listings(NamedTuple):
    enabled: bool
    max_rows: Count


class Embedding(NamedTuple):
    backend: Literal["onnx", "sentence-transformers", "openai"]
    model: str
    file: str
    window: Annotated[int, 16, 32_768]
    catch_up_chunks: Whole
    query_prefix: Blankable
    passage_prefix: Blankable
    device: str
    batch: Count
    url: Blankable
    timeout_seconds: Count
    retries: Whole
    send_life: bool


class Meilisearch(NamedTuple):
    url: Blankable


class Qdrant(NamedTuple):
    url: Blankable
    shards: Count
    replicas: Count


class Engines(NamedTuple):
    enabled: bool
    answer_seconds: Annotated[float, 0.05, 60]
    catch_up_notes: Whole
    meilisearch: Meilisearch
    qdrant: Qdrant


class Watch(NamedTuple):
    debounce_seconds: Annotated[float, 0.01, 60]
    rescan_seconds: Annotated[float, 0.1, 86_400]
    quiet_seconds: Weight
    bulk: Count
    idle_minutes: Weight


class Weights(NamedTuple):
    keyword: Weight
    names: Weight
    map: Weight
    semantic: Weight
    intent: Weight
    salience: Weight
    temporal: Weight


class Hop(NamedTuple):
    seeds: Whole
    rare: Count
    weight: Weight


class Search(NamedTuple):
    fusion: Literal["weighted", "rrf"]
    rrf_k: Count
    candidates: Count
    half_life_days: Count
    sink: Share
    min_similarity: Share
    good_similarity: Share
    good_coverage: Share
    weights: Weights
    hop: Hop


class Writing(NamedTuple):
    stamp: bool
    owner: str
    inbox: str
    duplicate_similarity: Share


class Schema(NamedTuple):
    types: list[str]
    statuses: list[str]
    category_types: dict[str, str]


class Trust(NamedTuple):
    promote_after: Count
    tolerance: Share


class Confidence(NamedTuple):
    owner: Share
    trusted: Share
    established: Share
    new: Share
    unrecorded: Share


class Merge(NamedTuple):
    half_life_days: Count
    confidence: Confidence


class Relations(NamedTuple):
    single_valued: list[str]
    many_valued: list[str]
    single_fields: list[str]
    many_fields: list[str]


class Graph(NamedTuple):
    conflicts: Literal["highest_confidence", "most_recent", "source_priority", "temporal_context"]
    source_priority: list[str]
    same_as: dict[str, str]
    inverses: dict[str, str]
    hierarchies: list[str]


class Costs(NamedTuple):
    search: Points
    read: Points
    write: Points


class Entropy(NamedTuple):
    per_note: Points
    most_from_notes: Points
    per_point_spent: Weight
    degrades_above: Points


class States(NamedTuple):
    optimal: Points
    fatigued: Points
    overtired: Points
    critical: Points


class Skips(NamedTuple):
    fatigued: list[Skippable]
    overtired: list[Skippable]
    critical: list[Skippable]
    protective: list[Skippable]


class Energy(NamedTuple):
    recovery_per_minute: Weight
    runaway: Points
    throttle_minutes: Weight
    costs: Costs
    entropy: Entropy
    states: States
    skips: Skips


class Experience(NamedTuple):
    max_searches: Count
    half_life_days: Count
    open_minutes: Weight
    similar: Share
    spread: Share


class StageChoice(NamedTuple):
    optimal: Stage
    fatigued: Stage
    overtired: Stage
    critical: Stage
    protective: Stage
    disordered: Stage


class PerStage(NamedTuple):
    nap: Weight
    slow_wave: Weight
    rem: Weight
    recovery: Weight

    def of(self, stage: str) -> float:
        return float(getattr(self, stage.replace("-", "_")))


class Sleep(NamedTuple):
    due_in: list[State]
    high_entropy: Points
    patience_hours: Weight
    busy_load: Weight
    suggestions: Whole
    duplicate_similarity: Share
    retry_minutes: Weight
    recurring: Count
    copies: Whole
    stages: StageChoice
    minutes: PerStage
    restores: PerStage


class Agents(NamedTuple):
    context_tokens: Annotated[int, 100, 1_000_000]
    conversation_minutes: Count
    tone: dict[str, str]
    sharing: dict[str, str]


class Serve(NamedTuple):
    max_kilobytes: Count
    busy_requests: Count
    idle_seconds: Annotated[float, 0.1, 86_400]


class Team(NamedTuple):
    search: list[str]
    pull: list[str]
    folder: str
    vaults: dict[str, str]


class Llm(NamedTuple):
    url: Blankable
    model: Blankable
    timeout_seconds: Count
    retries: Whole
    send: list[Literal["work", "life", "coding", "none"]]


class Enrichment(NamedTuple):
    url: Blankable
    contact: Blankable
    min_notes: Count
    per_sleep: Count


class Settings(NamedTuple):
    state_dir: str
    hemispheres: dict[str, Hemisphere]
    notes: Notes
    chunks: Chunks
    listings: Listings
    embedding: Embedding
    search: Search
    writing: Writing
    schema: Schema
    trust: Trust
    merge: Merge
    relations: Relations
    graph: Graph
    energy: Energy
    experience: Experience
    sleep: Sleep
    engines: Engines
    watch: Watch
    agents: Agents
    serve: Serve
    team: Team
    llm: Llm
    enrichment: Enrichment
