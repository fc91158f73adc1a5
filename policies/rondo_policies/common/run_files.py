"""The names of what a run leaves in its folder for later runs to use."""

CHECKPOINT_NAME = "checkpoint.pt"
POLICY_NAME = "policy.onnx"
POOL_FOLDER = "pool"
EXPERIENCE_FOLDER = "experience"
