"""`pursuit` for comparisons of learners: small batches, in which it learns from few samples, and float32."""

SMALL_BATCHES = [
    f"training.{setting}"
    for setting in (
        "worlds=256",
        "steps=16",
        "epochs=2",
        "minibatches=4",
        "discount=0.99",
        "samples=6000000",
        "phases=[]",
        "mixed_precision=false",
        "priors.approach=true",
    )
]
