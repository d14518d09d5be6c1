"""A run's conclusions in plain words, for the report and the terminal alike.

Each study has a module with `conclusions(findings)`, the lines for the terminal. It may also have
`for_summary(entry)`, the sentences that summary.json repeats in a data set's entry.
"""
