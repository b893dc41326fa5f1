"""Tasks, folds, the decision rule, scores, stored results and their comparison."""
