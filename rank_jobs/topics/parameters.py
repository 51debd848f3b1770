"""Every weight and threshold of the topic job. Those that users set are in `settings.py`.

Where no other reason is given, a value was chosen by nDCG on the reference collection.
"""

# How far a post is about a term. Each of these is a chance, from 0 to 1, that the post is about it.
TITLE_EVIDENCE = 0.6  # Titles also hold words that are no subject.
LABEL_EVIDENCE = 0.75  # A tag or a category is the author's own word on the subject.
TYPICAL_BODY = 200  # Terms. Each so many call for one more mention to show as much.
FULL_WORTH_LABELS = 5  # A post with more tags is not about each of them.
HABIT_SHARE = 0.9  # A tag on so many of a blog's posts says nothing of any one,
HABIT_POSTS = 10  # if they are at least this many.
CATCH_ALL_DISCOUNT = 0.99  # A post in the category "misc" is about nothing for that.

# How far a blog is about a term.
BEST_POST_DISCOUNT = 0.9  # So that one stuffed post or one link makes no interest, yet is still found.
PASSING_MENTION = 0.2  # With less aboutness in a whole blog, a term gets a TRank and no more: it saves room.
ANCHOR_POSTS = 0.5  # What one site's links are worth, in posts about their words.

# A blog's themes, character and main topics.
THEMES = 100  # From 80 to 500 rank alike.
CHARACTER_TERMS, CHARACTER_TERMS_A_POST = 600, 12  # `like:` gains nothing from more.
RARE_TERM_IDF = (
    0.5  # Of the largest, for a word that is no topic: it still shows that a post is on other things.
)
PROFILE_TOPICS = 50
SIGNATURE_TERMS = 50  # What `like:` goes by. With hundreds, large blogs on everything are like all others.
MAIN_TOPICS = 10  # For Kibana's charts.
INTERESTS = 20  # Similar blogs share one of their first topics. With 10, one true pair in four would not.
MAIN_ABOUTNESS = 0.5  # Less than a title gives is no topic of the blog.
PROFILE_DAMPING = 0.75  # An exponent on the count of posts, which lets a rarer but telling topic in.

# Phrases and compounds.
TITLE_PHRASE_BLOGS = 3  # Fewer may put two words side by side by chance.
TAG_PHRASE_USES = 2  # A tag that was used once is often a remark.
UNSPACED_RATIO = 0.25  # Of a phrase's spaced uses. With more unspaced ones, it is one word,
BOUND_HALF_SHARE = 0.5  # if this share of the posts with its first half have the phrase.
PRIOR_CREDIT = 0.2  # What a compound counts for one of its pieces when nothing is known,
PRIOR_BLOGS = 2  # and how many blogs that guess is worth.
LEAST_CREDIT = 0.15  # Below this the compound means something else, as 자바스크립트 is no 자바,
ENOUGH_BLOGS = 5  # on the word of this many blogs.

# Which terms are topics.
TOPIC_POSTS = 2  # Nothing can be learned from one post.
TOPIC_ABOUTNESS = 1.5  # About two posts that are tagged with it.
MOST_TOPICS = 50_000  # Bounds the `terms` index, and the statistics that every worker holds.
FULL_FOCUS = 0.3  # Mean aboutness of the posts that use a term. Everyday words stay near half of this.
NAMING_WORTH = 0.03  # Of a word in a title or a longer tag, against a tag of its own.
LANGUAGE_SHARE = 0.3  # Of the blogs that name a topic, for it to be listed under their language.

# Related terms.
RELATED_TERMS = 40  # From 15 to 1,000 rank alike, and each is a clause of the query.
RELATED_ABOUTNESS = 0.15  # Leaves out a post's passing words, which are most of its pairs.
SAMPLED_POSTS = 100_000  # Bounds memory. A larger collection is sampled by blog.
REACH_PRIOR = 5  # Keeps a rare term from looking related on the word of one post.
REACH_DAMPING = 0.6  # At 0 the commonest words would be related to everything, and at 1 only the rarest.
CLOSENESS_FACTOR = 3  # A blog that never names a topic must be this many times as close as the mean blog,
CLOSENESS_MARGIN = 0.02  # plus this,
CLOSENESS_BLOGS = 1.5  # or plus this over the number of blogs: among few, ordinary words look related.

# The space of meanings.
DIMENSIONS = 192  # More rank no better, and each is a function of the query.
BLOGS_A_DIMENSION = 4  # With more dimensions, a small collection's would each stand for one blog.
ITERATIONS = 4  # Of the latent semantic analysis.
SIZE_POWER = 0.25  # A blog teaches as much as its number of posts to this power.
USE_DAMPING = (
    0.25  # A topic counts less by its use to this power, or the commonest would take every dimension.
)
USE_PRIOR = 0.05
WORTH_POWER = 0.3  # A topic counts by how well it names one, to this power.
LEAST_WORTH = 0.001
WHITENING = 0.45  # At 0.5, every direction of the encoder would count alike.
ENCODED_TOPICS = 16_000  # About a millisecond each. Half as many rank all but as well.
CONTEXT_WEIGHT = 0.5  # Of a topic's related terms in its direction, if its own is 1.
RELIABLE_BLOGS = 1500  # Meanings that were learned from so many blogs count half.

# Equivalents. An overlap is how much a term goes with a topic, if the topic's own figure is 1.
# The shorter a loan word, the more easily it sounds like another word by chance.
# One of a single syllable must also be among the other word's related terms.
LOAN_OVERLAP = {1: 0.35, 2: 0.15}  # By syllables. For longer words, being related at all is enough.
DERIVED_OVERLAP = 0.35  # Of "veganism" with "vegan". A suffix often changes the meaning, as in "contraction",
BASE_OVERLAP = 0.2  # so the base must go with the derived word too.
MOST_EQUIVALENTS = 3  # Each adds clauses to a query.

# When everything is learned again, as a share of the posts that have come or gone since the last time.
TOLERATED_CHANGE = 0.1
PROVISIONAL_CHANGE = 1.0  # During a crawl. All of its full runs then cost about twice the last.

# After a full run on up to so many posts, the indices of scores are merged, which purges the old scores.
MERGED_POSTS = 100_000
