"""All rank jobs, in order, one run at a time."""

from functools import partial
from typing import NamedTuple

from blogspider.config import Config
from blogspider.events import Report, Stage
from blogspider.index.lease import lease
from blogspider.index.store import Store
from blogspider.index.verdicts import read_verdicts
from blogspider.text import models
from rank_jobs import labels, topics, trust
from rank_jobs.trust.publishing import verdicts_lease
from rank_jobs.verdicts import apply_verdicts
from rank_jobs.workers import open_workers


class Summary(NamedTuple):
    trust: trust.Summary
    topics: topics.Summary

    def __str__(self) -> str:
        return f"{self.trust}\n{self.topics}"


def run_all(
    store: Store,
    config: Config,
    *,
    full: bool = False,
    provisional: bool = False,
    encode: bool = True,
    report: Report = lambda line: None,
) -> Summary:
    """Trust goes first, since spam and mirrors must not teach topics or pass anchor text."""
    settings = topics.Settings.from_env()
    with (
        open_workers() as workers,
        lease(store, "rank", lambda holder: report(Stage("waiting_to_rank", str(holder)))),
    ):
        verdicts = read_verdicts(store)
        report(Stage("trust"))
        judged = trust.run(store, config, workers, full=full)
        report(Stage("topics"))
        rank = partial(topics.run, store, settings, judged.anchors, workers, provisional=provisional)
        model = config.encoding.model
        is_first = encode and model != models.NO_MODEL and not store.count("topics")
        if is_first and not rank().blogs:  # The first results wait for no model.
            encode = False
        english = labels.LabelEncoder(store, "english", models.for_english(model), report if encode else None)
        ranked = rank(full=full, encoder=english)
        if changed := verdicts.items() ^ read_verdicts(store).items():  # The scores may predate them.
            with verdicts_lease(store):
                apply_verdicts(store, read_verdicts(store), (key for key, _ in changed))
        if english.is_ready:
            labels.encode_leading(store, model, report)
        return Summary(judged, ranked)
