"""From a study file to its plan: data sets, algorithms, measures, and the key of every run."""
