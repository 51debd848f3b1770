"""The documents of the `terms` index: one a topic."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping

import msgspec
import numpy as np

from blogspider.index.bulk import Action, doc_id, put
from blogspider.model.learned import Equivalent, Learned, Related
from blogspider.text.analysis import is_korean, keystrokes
from rank_jobs.topics import formulas
from rank_jobs.topics.equivalents import equivalents
from rank_jobs.topics.learning import TopicModel
from rank_jobs.topics.related_terms import as_matrix
from rank_jobs.topics.statistics import Statistics


def term_documents(model: TopicModel, theme_sum: Mapping[str, float], blogs: int) -> Iterator[Action]:
    """`theme_sum` is over all of the `blogs`."""
    statistics, topics, labels = model.statistics, model.topics, model.labels
    terms, mean_themes = np.array(topics.terms, object), topics.table(theme_sum) / max(blogs, 1)
    places = {term: place for place, term in enumerate(topics.terms)}
    spellings, unlike = _spellings(statistics), _unlike(statistics)
    space = statistics.space
    if statistics.encoder and space.dimensions:
        space = space.in_context(as_matrix(model.relations))

    def overlaps(term: str) -> dict[str, float]:
        relation = model.relations[places[term]]
        return dict(zip(terms[relation.topics].tolist(), relation.overlap.tolist(), strict=True))

    same = equivalents(topics.terms, overlaps, labels)
    for place, (term, relation) in enumerate(zip(topics.terms, model.relations, strict=True)):
        weights = relation.weights.astype(float)
        usual = float(mean_themes[relation.topics] @ weights)
        learned = Learned(
            term=term,
            label=labels.get(term, term),
            blogs=int(topics.usage.blogs[place]),
            posts=int(topics.usage.posts[place]),
            spellings=spellings.get(term, []),
            unlike=unlike.get(term, []),
            same=[Equivalent(t, labels.get(t, t), spellings.get(t, [])[:1]) for t in same.get(term, [])],
            related=list(map(Related, terms[relation.topics].tolist(), weights.round(2).tolist())),
            idf=statistics.idf[term],
            vector=space.direction(place),
            reliability=round(formulas.reliability(blogs), 3),
            is_encoded=bool(statistics.encoder),
            telling_closeness=round(formulas.telling_closeness(usual, blogs), 4),
        )
        languages = topics.languages(place)
        # Korean bloggers tag with "docker", which speaks for 도커 too.
        originals = [places[other] for other in same.get(term, []) if is_korean(term)]
        prominence = math.sqrt(model.prominence[place] * model.prominence[[place, *originals]].max())
        document = msgspec.structs.asdict(learned) | {
            "keystrokes": keystrokes(learned.label),
            "languages": languages,
            "listed_under": [code for code in languages if (code == "ko") == is_korean(term)],
            "prominence": round(prominence, 4),
            "edition": statistics.edition,
        }
        yield put("terms", doc_id(term), document)


def _spellings(statistics: Statistics) -> dict[str, list[str]]:
    spellings = defaultdict(list)
    for phrase in statistics.phrases:
        spellings[phrase.term].append(phrase.spaced)
    return spellings


def _unlike(statistics: Statistics) -> dict[str, list[str]]:
    """The compounds, and after them the same with a space, commonest first."""
    unlike = {piece: list(compounds) for piece, compounds in statistics.unlike.items()}
    for phrase in statistics.phrases:
        for half in (phrase.first, phrase.second) if phrase.is_one_word else ():
            if phrase.term in unlike.get(half, ()):
                unlike[half].append(phrase.spaced)
    return unlike
