"""Where and when earthquakes occur: space-time ETAS, and a richer model on the same kernels.

`fitting.fit` makes the models. `process.Process` gives a model's rates and scores on a catalog, and
`simulation.simulate` continues that catalog. Times are days since 1970 and distances are km.
The method is in docs/space-time-model.md.
"""
