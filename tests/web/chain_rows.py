"""A synthetic file of chains, of which an audit drops the wrong ones and the copies."""

import json


def chain(n, is_right=True):
    total = 2 * n + 7 if is_right else 2 * n + 9
    thoughts = f"Ann has {n} pears and buys {n + 7} more. {n} + {n + 7} = {total}."
    return {
        "id": f"{'right' if is_right else 'wrong'}{n}",
        "question": f"Ann has {n} pears and buys {n + 7} more. How many has she now?",
        "answer": str(2 * n + 7),
        "solution": f"<think>{thoughts}</think>\nThe answer is {total}.",
    }


def chains():
    """Six are sound, four wrong and two copies."""
    rows = [chain(n) for n in range(6)] + [chain(n, False) for n in range(6, 10)]
    return rows + [rows[n] | {"id": f"copy{n}"} for n in (0, 1)]


def as_lines(rows):
    return "".join(json.dumps(row, separators=(",", ":")) + "\n" for row in rows)


def uploaded(client, name, content, **columns):
    """The route of the review of an upload."""
    id = client.post(f"/api/uploads?name={name}", content=content).json()["id"]
    audit = client.post(f"/api/uploads/{id}/audit", json=columns).json()
    assert audit["problem"] is None
    review = client.post("/api/reviews", json={"run": audit["run"]["id"]}).raise_for_status()
    return f"/api/reviews/{review.json()['id']}"
