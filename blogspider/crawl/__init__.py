"""Crawling one blog at a time: its pages are fetched and kept, then read together as a whole."""
