"""The data model: databases, their labels, amounts and taxonomies."""
