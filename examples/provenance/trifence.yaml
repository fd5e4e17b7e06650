version: 1
extends: [./trifecta-only.yaml]

policies:
  - use: provenance
  - use: trifecta
    unless: vouched
