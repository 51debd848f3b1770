"""Index mappings and Kibana saved objects, as JSON."""
