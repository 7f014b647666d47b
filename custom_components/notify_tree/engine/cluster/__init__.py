"""Clustering: several sites share notifications and answers, and cover for each other."""
