"""Tasks, codes and run files: what follows from WICO's classes."""
