"""A blog search engine: which blogs are really about this topic?"""

__version__ = "0.3.0"
