"""The collection's topics in two levels, each with the blogs that fit it.

`building` makes a `Directory` from ordinary searches, so a rank run pays nothing for it. It holds only names
and keys: what is shown of a blog is read from the indices each time, by `listing`.
"""
