"""One file that describes all the evaluations of a paper, and one folder of what they gave."""
