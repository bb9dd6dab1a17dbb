"""Accuracy for each answer: our strategies beside GraphLearning and scikit-activeml."""
