"""What must hold of a quick learner and of one who never learns, wherever they took part."""

from cogmodel import build_report
from cogmodel.analysis.responses.exclusions import NON_LEARNER
from simulations.phrase import simulate

SMALL = {"updates": 30, "hidden_size": 8, "jobs": 1, "quiet": True}


def check_own_models(people, trainings, out):
    """Each gets an LSTM with exactly their stored training rows, and the report pairs them."""
    results = simulate(like=people, out=out, **SMALL)
    runs = results.participants.set_index("participant")["run"]
    names = [rows[0]["participant"] for rows in trainings]
    for name, rows in zip(names, trainings, strict=True):
        expected = [((row["phrase"], row["picture"]), str(row["taught"])) for row in rows]
        assert list(results.experiences[runs[name]].training) == expected

    agents = build_report([people, results], min_rt=0).tables["agents"]
    own = agents[agents["paired_with"] != ""].set_index("participant").loc[names]
    assert list(own["reason"]) == ["", NON_LEARNER]
    groups = own["paired_with"].str.removeprefix("human online, ")
    assert list(groups) == ["ambiguous training", "unambiguous training"]
    scores = results.summary.set_index("run").loc[runs[names], "hierarchical"]
    assert list(own["hierarchical"].round(6)) == list(scores.round(6))
