import torch  # noqa: F401  Before Seesay changes how its threads wait, so that the peers keep its defaults.
