"""The weights and thresholds of searching, each with its reason.

Interest adds up a blog's share of posts on a topic, its closeness to the related terms and the nearness of
its meaning. Frequencies are on the Zipf scale: log10 of a word's uses in a billion words.
"""

from dataclasses import dataclass

# The interest of a blog that scores so much by the words, and whose meaning has this cosine.
Level = tuple[float, float]


@dataclass
class Parameters:
    # Fit. Each level is where the blogs that were judged to be on it begin to outnumber the rest.

    main: Level = (0.23, 0.68)
    by_words: Level = (0.09, 0.35)
    by_meaning: Level = (0.14, 0.45)
    # With no encoder, neighbouring fields lie closer together, so those three cosines are this much higher.
    unencoded_margin: float = 0.12
    # The mean of the best three blogs reaches this if the collection has the topic at all.
    present: Level = (0.14, 0.55)
    # Where a topic has blogs of its own, their neighbours are near too, so a fit needs this part of that.
    part_of_lead: float = 0.45
    # By its words, a blog needs about three posts in a hundred, or two in thirty.
    fit_share: float = 0.015
    # Of several words, one needs `fit_share`. The others qualify it, and must recur: twice in 200 posts.
    qualifier_share: float = 0.005
    # Words are a topic of a blog whose matching posts are worth this many: more than any one post can be.
    topic_posts: float = 1.5
    # Fewer posts have too few words to fit by their meaning.
    least_posts: int = 3
    # A blog that fits by its meaning is listed with this part of the closeness that others need.
    least_closeness: float = 0.1

    # Ranking

    # Related terms find the blogs that never say the word, but they also go with neighbouring topics.
    closeness_weight: float = 0.8
    # Merged related terms are cut to this many, or twice that with OR, since each costs a clause.
    related_terms: int = 60
    # From this reliability on, which 500 blogs give, the words of a name add to its meaning,
    # and a meaning helps to list a blog.
    reliable: float = 0.25
    # The words of a known phrase have this part of their say, since they have other uses too.
    word_of_phrase: float = 0.4
    # Of a topic among its own related terms.
    own_weight: float = 0.3
    # Of a blog with the very meaning of the query. It falls by e for each 1 / `sharpness` less cosine.
    meaning_weight: float = 1.0
    sharpness: float = 2.5
    # The interest of a blog with only a passing mention, so that its weight can still order it.
    floor: float = 0.001
    # Above any interest, so that a blog's own name leads. Its address gets twice this.
    name_score: float = 100
    # What a post with all the words is worth, and what is added if they stand together or in its title or
    # tags. They add up to 1, and a body alone counts about as little as it does in the rank jobs.
    somewhere: float = 0.1
    together: float = 0.2
    headline: float = 0.7
    # The best post is all but left out, as in the rank jobs, so that no one post makes an interest.
    best_post_discount: float = 0.9
    # Of several words, each weighs 1 / √(blogs that use it + this): the rarer word says more.
    prior_blogs: float = 5

    # Feedback

    # Of so many blogs that lead by the words, the few that are nearest to the query pull it their way.
    feedback_pool: int = 100
    feedback_blogs: int = 12
    feedback_weight: float = 0.7
    # Only blogs with this part of the pool's last score have their meaning compared, which bounds the time.
    least_words: float = 0.4
    # With less of a cosine to the leading blogs, the rarest word has been left out of the sense.
    word_in_sense: float = 0.1
    # A post on a topic is about the query if its cosine and its weight as a related term add up to this.
    near_topic: float = 0.55
    near_topics: int = 16
    # So many blogs on the word, below the first cosine to its sense and above the second to their own
    # centre, share another one.
    other_sense: float = 0.2
    shared_sense: float = 0.85
    other_sense_blogs: int = 2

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
    near_similarity: float = 0.52
    # From here on a label says the same, if it is in the other language or its posts have one of the words.
    same_similarity: float = 0.66
    # A translation that nobody asked for must be surer, since the encoder lacks much Korean.
    sure_similarity: float = 0.8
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
