"""Labels and cascade metadata in, folds out."""
