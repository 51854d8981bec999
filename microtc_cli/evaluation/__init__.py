"""Scoring answers against the truth. This layer knows no model, no file format and no layout.

`scores.score_runs` is the entry point. Its steps are:

1. `truth` cuts the labels into one column for each language and measure. A *measure* is a trait,
   or the joint accuracy over all traits that have classes.
2. `matching` lines a run's answers up with those columns.
3. `measures` scores each column, with the formulas of `metrics`, `label_sets` and `confidence`.
4. `ranking` makes one figure of a run's scores, and `baselines` does the same for guessing.
5. `significance` tests the differences between runs.

Where authors come in groups, steps 3 and 5 take their intervals from `grouped` and `clusters`.

A new kind of trait needs a column type in `truth`, a result type in `results`, and a branch in
`matching`, `measures`, `baselines`, `significance` and `mistakes`. Its tables go in `reports/`.
"""
