"""The one text analyser, and the fingerprints that find copies."""
