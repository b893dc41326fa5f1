"""From models to predictors, and the commands that train them."""
