# The support agent's policy, unchanged.
version: 1
extends: [../support-agent/trifence.yaml]
