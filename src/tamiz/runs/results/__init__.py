"""The types of what each study finds, one module to a study, and their form as JSON."""
