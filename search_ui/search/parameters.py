"""The weights and thresholds of searching, each with its reason.

Interest is a blog's share of posts on a topic plus its weighted closeness to the related terms, and lies
between 0 and about 1. Frequencies are on the Zipf scale: log10 of a word's uses in a billion words.
"""

from dataclasses import dataclass


@dataclass
class Parameters:
    # Fit

    # Where blogs judged to have the topic as their main subject begin to outnumber the rest.
    main_interest: float = 0.19
    # Where those judged to keep coming back to it begin to outnumber those that only mention it. Most blogs
    # are somewhat close to a topic such as travel, so a part of its `telling_closeness` is added.
    recurring_interest: float = 0.042
    background_weight: float = 0.45
    # Above this, that figure says more of how few the blogs are than of the topic.
    most_background: float = 0.1
    # Closeness alone makes no fit: a rare word's related terms are those of its few posts, so the blog that
    # wrote them is always close to it. This is about three posts in a hundred, or two in thirty.
    fit_share: float = 0.015
    # Of several words, one needs `fit_share`. The others qualify it, and must recur: twice in 200 posts.
    qualifier_share: float = 0.005

    # Ranking

    # Related terms find the blogs that never say the word, but they also go with neighbouring topics.
    closeness_weight: float = 0.5
    # The interest of a blog with only a passing mention, so that its weight can still order it.
    floor: float = 0.001
    # Above any interest, so that a blog's own name leads. Its address gets twice this.
    name_score: float = 100
    # A name that cannot lead, since it is other blogs' topic, still comes before the mentions.
    contested_name_score: float = 0.1
    # Words are a topic of a blog whose matching posts are worth this many: more than any one post can be.
    topic_posts: float = 1.5
    # Anyone can claim a name, so a blog needs this many posts for each that its best rival has on the words.
    posts_to_claim: float = 10
    # What a post with all the words is worth, and what is added if they stand together or in its title or
    # tags. They add up to 1, and a body alone counts about as little as it does in the rank jobs.
    somewhere: float = 0.1
    together: float = 0.2
    headline: float = 0.7
    # The best post is all but left out, as in the rank jobs, so that no one post makes an interest.
    best_post_discount: float = 0.9
    # Of several words, each weighs 1 / √(blogs that use it + this): the rarer word says more.
    prior_blogs: float = 5
    # Merged related terms are cut to this many, or twice that with OR, since each costs a clause.
    related_terms: int = 40

    # The subject of a sentence

    # A word names a topic for sure if this share of the posts that have it are tagged with it.
    naming_rate: float = 0.15
    # Any word gets into titles, so a title counts for this much of a tag.
    title_worth: float = 0.4
    # Until a word is in this many posts, its rarity in the language says more than the collection does.
    prior_posts: float = 30
    # Words as frequent as the first say nothing by themselves, and those as rare as the second name a thing.
    everyday_frequency: float = 5.4
    special_frequency: float = 3.7
    # A word in the form of a verb, an adjective or an adverb is seldom the subject.
    predicate_worth: float = 0.5
    # English puts the subject after a preposition and near the end, and Korean puts it first.
    cue_bonus: float = 0.45
    place_bonus: float = 0.2
    # Phrases this close to the best are part of the subject too.
    subject_margin: float = 0.1
    # "best" goes from "best hiking blogs", but "top" stays in "top gun blogs": a word at the edge of a phrase
    # is dropped only if it is worth less than this part of a neighbour that can stand alone.
    trimmed_worth: float = 0.65
    standalone_worth: float = 0.45
    # Two words are one name if they stand together in this share of the rarer one's titles and tags.
    collocation_share: float = 0.15

    # Typos

    # A word at least this frequent is meant as typed. The Korean list also holds fragments of words.
    real_word_frequency: float = 3
    real_korean_word_frequency: float = 3.5
    # A rarer one, as "tatting" is, is mended only to a word that is 150 times as frequent.
    mending_gain: float = 2.2
    # So is a word that this many posts use, unless it is another way to write the same sounds.
    established_posts: int = 3
    established_posts_if_long: int = 10
    # The mended word must be in this many times as many posts, since bloggers make the same typos.
    mending_posts_ratio: float = 3
    # Shorter words are one key from too many others.
    shortest_mended: int = 4
    # A word of this many keys is seldom near another by chance, so in English it may have two slips.
    long_word: int = 9

    # Other words and the other language, by the cosine of the encoder's vectors

    # Below this, the nearest label is chance.
    near_similarity: float = 0.55
    # From here on a label says the same, so that its posts match and its blogs can fit, if it is in the other
    # language or the collection's posts bear it out.
    same_similarity: float = 0.66
    # Any other label must be all but identical: it is mostly a sister topic, as music is to opera.
    identical_similarity: float = 0.92
    # Beside a better label, one that is this much further off is a sister topic too.
    same_margin: float = 0.15
    # A vector that is shorter than this is partly noise, and is not stretched to length 1.
    familiar_length: float = 0.85
    # The nearest labels differ by chance, so several count, each less by e for this much less similarity.
    neighbours: int = 6
    similarity_scale: float = 0.17
    # A prominent label has better related terms than one blog's tag: it weighs its prominence to this power,
    # up to so many times the median's.
    prominence_power: float = 0.7
    most_prominence: float = 5
    # What the neighbours weigh together, beside words that blogs in the wanted language use, or do not.
    neighbours_weight: float = 0.4
    translation_weight: float = 0.85


PARAMETERS = Parameters()
