"""From a vendor's model to a spec: what kind of robot it is, and every figure that its spec needs."""
