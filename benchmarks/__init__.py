"""Measurements that are too slow for the tests. Run them from the checkout with python -m."""
