import math

import pytest


def test_scores_match_a_calculation_by_hand(crag, write):
    write({"a.md": "kiln kiln kiln", "x/b.md": "kiln and some more words", "c.md": "clay"})
    lines = [
        '{"query": "kiln", "relevant": {"x/b.md": 2, "c.md": 1}}',
        '{"query": "kiln", "in": "x", "relevant": {"x/b.md": 1}}',
    ]
    write({"q.jsonl": "\r\n".join(lines).encode("utf-8-sig")})
    scores = crag("eval", "q.jsonl", "--mode", "keyword", "--json").json
    first = (2 / math.log2(3)) / (2 + 1 / math.log2(3))
    assert scores["ndcg_at_10"] == pytest.approx((first + 1) / 2, abs=1e-4)
    assert (scores["queries"], scores["recall_at_5"], scores["mrr_at_10"]) == (2, 0.75, 0.75)


@pytest.mark.parametrize("line", ["{", "[]", '{"query": "a"}', '{"query": "a", "relevant": {"a.md": "high"}}'])
def test_a_bad_line_is_named(crag, write, line):
    write({"q.jsonl": f"\n{line}\n"})
    run = crag("eval", "q.jsonl")
    assert run.code == 1
    assert "q.jsonl:2" in run.err


def test_a_relevant_note_that_is_missing_is_pointed_out(crag, write):
    write({"a.md": "kiln", "q.jsonl": '{"query": "kiln", "relevant": {"gone.md": 1}}'})
    assert "gone.md" in crag("eval", "q.jsonl").err
